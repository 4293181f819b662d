"""From the frozen world model's features, the geometry and the mission's progress, to 38 poses and an ending."""

from typing import NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.frames import SIDE, SLOTS
from flyproof.agents.diffwam.sizes import EVALUATIONS, POSE_TIMES
from flyproof.agents.mission.prompts import PROGRESS_WIDTH
from flyproof.core.settings import Settings
from flyproof.training.diffwam.video import DEPTHS, GRID, WIDTH, Taps
from flyproof.training.networks.layers import Attention, Block, Residual, learned_tokens, normed
from flyproof.training.networks.rewriter import integrated

CONDITION = 256
LAGS = (1, 4)  # time slots
MEMORY_TOKENS = 8  # for each time slot
GEOMETRY_WIDTH = 8
SCALE_RANGE = (0.1, 100.0)  # m
USUAL_SCALE = 4.0  # m


class Tapping(Settings):
    """Which of the world model's features a readout takes."""

    evaluations: int = Field(default=EVALUATIONS, ge=1, le=EVALUATIONS)
    depths: int = Field(default=DEPTHS, ge=1, le=DEPTHS)  # counted from the deepest


class Geometry(NamedTuple):
    cells: Tensor  # (B, GRID^2, GEOMETRY_WIDTH): position over `scale`, normal, log depth and validity
    scale: Tensor  # (B,): s0, the median depth


def geometry_of(frame: Tensor, lens: Tensor) -> Geometry:
    """Of the first frame, whose last channel is its log depth less 1.5."""
    logs = frame[..., 3]
    scale = (logs.flatten(1).topk(SIDE**2 // 2, dim=1).values[:, -1] + 1.5).exp().clamp(*SCALE_RANGE)
    axis = (torch.arange(SIDE, device=logs.device) + 0.5) * 2 / SIDE - 1
    right, down = torch.broadcast_tensors(axis / lens[:, :1, None], axis[:, None] / lens[:, :1, None])
    points = (
        torch.stack([right, down, torch.ones_like(down)], -1) * ((logs + 1.5).exp() / scale[:, None, None])[..., None]
    )
    cells = (
        torch.cat([points, logs[..., None], logs[..., None] < 1.85], -1)
        .unflatten(2, (GRID, -1))
        .unflatten(1, (GRID, -1))
    )
    downwards, across = (
        (cells[:, :, -1] - cells[:, :, 0]).mean(3),
        (cells[:, :, :, :, -1] - cells[:, :, :, :, 0]).mean(2),
    )
    normals = functional.normalize(torch.linalg.cross(downwards[..., :3], across[..., :3]), dim=-1)
    return Geometry(torch.cat([cells.mean((2, 4)).clamp(-4, 4), normals], dim=-1).flatten(1, 2), scale)


class GridMotion(nn.Module):
    """Finds motion between the time slots' grids, before any pooling loses where it is."""

    def __init__(self) -> None:
        super().__init__()
        self.space, self.time, self.anchor, self.pool = (Attention(WIDTH) for _ in range(4))
        self.lags = nn.ModuleList(Attention(WIDTH) for _ in LAGS)
        self.gates = nn.Parameter(torch.full((len(LAGS) + 1, WIDTH), -2.0))
        self.memory = learned_tokens(SLOTS * MEMORY_TOKENS, WIDTH)

    def forward(self, grids: Tensor, geometry: Tensor) -> Tensor:
        """(B, 1 + SLOTS, cells, WIDTH), the first frame's grid first, to (B, SLOTS, MEMORY_TOKENS, WIDTH)."""
        grids = (grids + self.space(grids, grids)).transpose(1, 2)
        grids = (grids + self.time(grids, grids)).transpose(1, 2)
        first, future = grids[:, :1], grids[:, 1:]
        found = [
            future - attend(future, torch.cat([first.expand(-1, lag, -1, -1), future[:, :-lag]], dim=1))
            for lag, attend in zip(LAGS, self.lags, strict=True)
        ]
        found.append(self.anchor(future.flatten(1, 2), first[:, 0], first[:, 0] + geometry).unflatten(1, (SLOTS, -1)))
        for gate, features in zip(self.gates.sigmoid().to(future), found, strict=True):
            future = torch.addcmul(future, gate, features)
        queries = self.memory.weight.to(future).view(SLOTS, MEMORY_TOKENS, WIDTH)
        return queries + future.mean(2, keepdim=True) + self.pool(queries, future)


class Latent2Pose(nn.Module):
    """One learned query a pose attends to the others, to the motion memory and to the geometry."""

    def __init__(self) -> None:
        super().__init__()
        self.summary = nn.Sequential(
            nn.Linear(SLOTS * WIDTH + PROGRESS_WIDTH, CONDITION), Residual(CONDITION, CONDITION)
        )
        self.condition = nn.Linear(CONDITION, WIDTH)
        self.queries = learned_tokens(len(POSE_TIMES), WIDTH)
        self.blocks = nn.ModuleList(Block(WIDTH) for _ in range(2))
        self.rates = nn.Linear(WIDTH, 5)
        self.direct = nn.Linear(CONDITION, 5 * len(POSE_TIMES) + 3)

    def forward(self, memory: Tensor, geometry: Tensor, scale: Tensor, progress: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.summary(torch.cat([memory.mean(2).flatten(1), progress.to(memory)], dim=-1))
        tokens = self.condition(summary)[:, None] + self.queries.weight.to(memory)
        tokens = self.blocks[1](self.blocks[0](tokens, torch.cat([memory.flatten(1, 2), geometry], dim=1)))
        with torch.autocast(memory.device.type, enabled=False):
            direct, power, ending = self.direct(summary.float()).split([5 * len(POSE_TIMES), 1, 2], dim=-1)
            motion = integrated(self.rates(normed(tokens.float())) / 20 + direct.unflatten(1, (-1, 5)) / 3)
            # A learned power of s0, since "two metres" is as far in a small room as in a large one.
            stretch = (scale[:, None] / USUAL_SCALE) ** (power - 4).sigmoid()
            return torch.cat([motion[..., :3] * stretch[..., None], motion[..., 3:]], dim=-1), 3 * ending


class Readout(nn.Module):
    def __init__(self, tapping: Tapping) -> None:
        super().__init__()
        self.tapping = tapping
        # Later evaluations start with little weight, so that a readout of one is a good start for a readout of all.
        self.evaluation_mix = nn.Parameter(torch.tensor([0.0] + [-3.0] * (EVALUATIONS - 1)))
        self.depth_mix = nn.Parameter(torch.zeros(DEPTHS))
        self.depths = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(DEPTHS))
        self.geometry = nn.Linear(GEOMETRY_WIDTH, WIDTH)
        self.grid_motion = GridMotion()
        self.latent2pose = Latent2Pose()

    def forward(self, evaluated: list[Taps], geometry: Geometry, progress: Tensor) -> tuple[Tensor, Tensor]:
        """As `Rewriter.motion` gives them. `evaluated` may hold more evaluations than this readout takes."""
        evaluations, depths = self.tapping.evaluations, range(DEPTHS - self.tapping.depths, DEPTHS)
        shares = self.evaluation_mix[:evaluations].softmax(0)
        projected = [self.depths[at](_blend(shares, [taps[at] for taps in evaluated[:evaluations]])) for at in depths]
        grids, cells = 2 * _blend(self.depth_mix[depths.start :].softmax(0), projected), self.geometry(geometry.cells)
        return self.latent2pose(self.grid_motion(grids, cells), cells, geometry.scale, progress)


def _blend(shares: Tensor, features: list[Tensor]) -> Tensor:
    blended = features[0]
    for at, feature in enumerate(features[1:], 1):
        blended = torch.addcmul(blended, shares[at].to(feature), feature - features[0])
    return blended
