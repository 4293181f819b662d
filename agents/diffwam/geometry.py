"""The first frame's geometry, from a monocular estimator or a depth sensor."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.networks.encoder import Seen
from flyproof.agents.networks.layers import unpatch
from flyproof.agents.sizes import CELL

GEOMETRY_WIDTH = 8
DEPTH_RANGE = (0.05, 50.0)  # m; anything outside reads as that end
SCALE_RANGE = (0.1, 100.0)


class Geometry(NamedTuple):
    cells: Tensor  # (B, side, side, GEOMETRY_WIDTH): position over `scale`, normal, log depth and validity
    scale: Tensor  # (B,): s0, the median depth, or 1 if none is valid


class DepthEstimator(nn.Module):
    """A head on the encoder's frame tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head = nn.Linear(width, 4)

    def forward(self, seen: Seen) -> Tensor:
        """(B, side, side): the log of each cell's planar depth."""
        tokens = self.head(seen.context[:, 2:]).unflatten(1, (seen.grid.shape[1] // 2, -1))
        return unpatch(tokens, 2).squeeze(-1).float() + 1.5


def sensed_log_depth(depth: Tensor) -> Tensor:
    """A sensor's (B, H, W) image in the estimator's form, with NaN for a cell that has no reading."""
    logs = depth.clamp(*DEPTH_RANGE).log().where(depth.isfinite() & (depth > 0), torch.nan)
    return logs.unflatten(2, (-1, CELL)).unflatten(1, (-1, CELL)).nanmean(dim=(2, 4))


def rays(side: int) -> Tensor:
    """(side, side, 3): through each cell of a 90 degree camera, to unit depth; x right, y down, z forward."""
    axis = (torch.arange(side) + 0.5) * 2 / side - 1
    return torch.stack([*torch.meshgrid(axis, axis, indexing="xy"), torch.ones(side, side)], dim=-1)


def geometry_of(log_depth: Tensor) -> Geometry:
    """On a grid half as fine, which is that of the frame's tokens."""
    scale = log_depth.flatten(1).nanmedian(1).values.nan_to_num(0.0).exp().clamp(*SCALE_RANGE)
    coarse = log_depth.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).nanmean(dim=(2, 4))[..., None]
    points = rays(coarse.shape[1]).to(coarse) * coarse.exp() / scale.view(-1, 1, 1, 1)
    down, right = torch.gradient(points, dim=(1, 2))
    normals = functional.normalize(torch.linalg.cross(down, right), dim=-1)
    cells = torch.cat([points.clamp(-4, 4), normals, coarse - 1.5, coarse.isfinite()], dim=-1)
    return Geometry(cells.nan_to_num(0.0), scale)
