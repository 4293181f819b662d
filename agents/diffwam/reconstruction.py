"""The camera's path, recovered from a video: for the critic, for stage S2 and for generate-then-reconstruct."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.sizes import FUTURE_SIZE, FUTURE_TIMES
from flyproof.agents.networks.layers import Conv, mlp

DEPTH_SIDE = 4
PAIR_WIDTH = 96
FEATURES = 128


class Reconstruction(NamedTuple):
    """Lengths are in a unit of its own, as from any single camera."""

    motion: Tensor  # (B, slots, 5): the change of x, y, z, yaw and tilt, in the first frame's heading frame
    log_depth: Tensor  # (B, DEPTH_SIDE, DEPTH_SIDE), of the first frame
    features: Tensor  # (B, FEATURES)

    def in_metres(self, metric_log_depth: Tensor) -> Tensor:
        """The motion, scaled by the median ratio of metric to reconstructed depth."""
        ratio = (coarse_depth(metric_log_depth) - self.log_depth).flatten(1).nanmedian(1).values.nan_to_num(0.0).exp()
        return torch.cat([self.motion[..., :3] * ratio[:, None, None], self.motion[..., 3:]], dim=-1)


class Reconstructor(nn.Module):
    """Convolutions over each two frames that follow each other. It sees the pictures alone, never the words."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs = nn.Sequential(Conv(6, 32, 2), Conv(32, 48, 2), Conv(48, 64, 1), Conv(64, 64, 2))
        self.pair = nn.Linear(64 * (FUTURE_SIZE // 8) ** 2, PAIR_WIDTH)
        self.whole = mlp(len(FUTURE_TIMES) * PAIR_WIDTH, 2 * FEATURES, FEATURES)
        self.out = nn.Linear(FEATURES, 5 * len(FUTURE_TIMES) + DEPTH_SIDE**2)

    def forward(self, first: Tensor, video: Tensor) -> Reconstruction:
        """From (B, FUTURE_SIZE, FUTURE_SIZE, 3) and the frames after it, both scaled."""
        frames = torch.cat([first[:, None].to(video), video], dim=1)
        pairs = self.pairs(torch.cat([frames[:, :-1], frames[:, 1:]], dim=-1).flatten(0, 1))
        features = self.whole(functional.silu(self.pair(pairs.flatten(1))).view(len(video), -1)).float()
        steps, depth = self.out(functional.silu(features)).float().split([5 * len(FUTURE_TIMES), DEPTH_SIDE**2], -1)
        return Reconstruction(steps.unflatten(1, (-1, 5)).cumsum(1) / 3, depth.unflatten(1, (DEPTH_SIDE, -1)), features)


def coarse_depth(log_depth: Tensor) -> Tensor:
    """(B, side, side) on the reconstructor's grid."""
    return log_depth.unflatten(2, (DEPTH_SIDE, -1)).unflatten(1, (DEPTH_SIDE, -1)).nanmean(dim=(2, 4))
