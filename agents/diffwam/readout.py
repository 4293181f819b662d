"""From the frozen world model's features to 38 poses and a completion score."""

from typing import NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.geometry import GEOMETRY_WIDTH, Geometry
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_TIMES, HORIZON, POSE_TIMES
from flyproof.agents.diffwam.video import DEPTHS, SIDE
from flyproof.agents.networks.encoder import Seen
from flyproof.agents.networks.layers import Attention, Block, learned_tokens, mlp, patches
from flyproof.agents.situation import ESTIMATE_WIDTH, METRES, SITUATION_WIDTH, TILT
from flyproof.agents.sizes import Widths
from flyproof.core.settings import Settings

WIDTH = 64
CONDITION = 256
LAGS = (1, 4)  # time slots
MEMORY_TOKENS = 8  # for each time slot


class Tapping(Settings):
    """Which of the world model's features a readout takes."""

    evaluations: int = Field(default=EVALUATIONS, ge=1, le=EVALUATIONS)
    depths: int = Field(default=DEPTHS, ge=1, le=DEPTHS)  # counted from the deepest


class Proposal(NamedTuple):
    """The camera at each of the 38 times, in the heading frame at capture."""

    positions: Tensor  # (B, 38, 3)
    rotations: Tensor  # (B, 38, 3, 3): the columns are its forward, left and up axes
    completion: Tensor  # (B,) logits


class GridMotion(nn.Module):
    """Finds motion between the time slots' grids, before any pooling loses where it is."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH, elementwise_affine=False)
        self.space, self.time, self.anchor, self.pool = (Attention(WIDTH) for _ in range(4))
        self.lags = nn.ModuleList(Attention(WIDTH) for _ in LAGS)
        self.gates = nn.Parameter(torch.zeros(len(LAGS) + 1, WIDTH))
        self.memory = learned_tokens(len(FUTURE_TIMES) * MEMORY_TOKENS, WIDTH)

    def forward(self, grids: Tensor, frame: Tensor, geometry: Tensor) -> Tensor:
        """(B, 1 + slots, cells, WIDTH), the first frame's grid first, to (B, slots x MEMORY_TOKENS, WIDTH)."""
        grids = self.norm(grids + self.space(grids, grids)).transpose(1, 2)
        grids = self.norm(grids + self.time(grids, grids)).transpose(1, 2)
        future, slots = grids[:, 1:], torch.arange(1, grids.shape[1])
        found = [
            future - attend(future, grids[:, (slots - lag).clamp(min=0)])
            for lag, attend in zip(LAGS, self.lags, strict=True)
        ]
        found.append(self.anchor(future.flatten(1, 2), frame, frame + geometry).view_as(future))
        for gate, features in zip(self.gates.sigmoid().to(future), found, strict=True):
            future = torch.addcmul(future, gate, features)
        queries = self.memory.weight.to(future).view(-1, MEMORY_TOKENS, WIDTH)
        return self.norm(queries + self.pool(queries, self.norm(future))).flatten(1, 2)


class Latent2Pose(nn.Module):
    """One learned query a pose attends to the others, to the motion memory and to the geometry."""

    def __init__(self) -> None:
        super().__init__()
        self.condition = nn.Linear(CONDITION, WIDTH)
        self.queries = learned_tokens(len(POSE_TIMES), WIDTH)
        self.blocks = nn.ModuleList(Block(WIDTH) for _ in range(2))
        self.norm = nn.LayerNorm(WIDTH)
        self.rates = nn.Linear(WIDTH, 9)
        self.direct = nn.Linear(CONDITION, 9 * len(POSE_TIMES))
        self.power = nn.Linear(CONDITION, 1)
        self.completion = mlp(CONDITION + WIDTH, WIDTH, 1)

    def forward(self, condition: Tensor, memory: Tensor, scale: Tensor, tilt: Tensor) -> Proposal:
        tokens = self.condition(condition)[:, None]
        tokens = tokens + self.queries.weight.to(tokens)
        for block in self.blocks:
            tokens = block(tokens, memory)
        tokens = self.norm(tokens)
        rates = self.rates(tokens).float() / 4 + self.direct(condition).view(len(tokens), -1, 9).float() / 2
        shift, forward, left = (rates.cumsum(1) * (HORIZON / len(POSE_TIMES))).split(3, dim=-1)
        # A learned power of s0, since "two metres" is as far in a small room as in a large one.
        positions = shift * ((scale[:, None] / METRES) ** (self.power(condition).float() - 2).sigmoid())[..., None]
        now = camera_rotations(torch.zeros_like(tilt), tilt)[:, None]
        rotations = _gram_schmidt(now[..., 0] + forward, now[..., 1] + left)
        completion = self.completion(torch.cat([tokens.mean(1), condition], dim=-1))
        return Proposal(positions, rotations, completion.float().squeeze(-1))


class Readout(nn.Module):
    def __init__(self, widths: Widths, tapping: Tapping) -> None:
        super().__init__()
        self.tapping = tapping
        self.evaluation_mix = nn.Parameter(torch.zeros(EVALUATIONS))
        self.depth_mix = nn.Parameter(torch.zeros(DEPTHS))
        self.depths = nn.ModuleList(nn.Linear(widths.tokens, WIDTH) for _ in range(DEPTHS))
        self.frame = nn.Linear(widths.tokens, WIDTH)
        self.geometry = nn.Linear(GEOMETRY_WIDTH, WIDTH)
        self.grid_motion = GridMotion()
        self.situation = nn.Linear(SITUATION_WIDTH + ESTIMATE_WIDTH + 1, CONDITION // 2)
        self.condition = mlp(2 * widths.tokens + widths.text + CONDITION // 2, CONDITION, CONDITION)
        self.latent2pose = Latent2Pose()

    def forward(self, seen: Seen, taps: list[list[Tensor]], geometry: Geometry, situation: Tensor) -> Proposal:
        """`taps` may hold more evaluations than this readout takes."""
        frame, cells = self.frame(seen.context[:, 2:]), self.geometry(geometry.cells.flatten(1, 2))
        grids = torch.cat([_coarse(frame), self._mixed(taps)], dim=1).unflatten(1, (-1, SIDE**2))
        memory = torch.cat([self.grid_motion(grids, frame, cells), _coarse(cells)], dim=1)
        told = torch.cat([situation, seen.estimate.tanh(), (geometry.scale[:, None] / METRES).log() / 2], dim=-1)
        condition = functional.silu(self.condition(torch.cat([seen.gist, seen.text, self.situation(2 * told)], -1)))
        return self.latent2pose(condition, memory, geometry.scale, situation[:, TILT])

    def _mixed(self, taps: list[list[Tensor]]) -> Tensor:
        evaluations, depths = self.tapping.evaluations, range(DEPTHS - self.tapping.depths, DEPTHS)
        shares = self.evaluation_mix[:evaluations].softmax(0)
        projected = [
            self.depths[depth](_blend(shares, [each[depth] for each in taps[:evaluations]])) for depth in depths
        ]
        return _blend(self.depth_mix[depths.start :].softmax(0), projected)


def camera_rotations(yaw: Tensor, tilt: Tensor) -> Tensor:
    """(..., 3, 3), as in a `Proposal`."""
    forward = torch.stack([yaw.cos() * tilt.cos(), yaw.sin() * tilt.cos(), tilt.sin()], dim=-1)
    return _gram_schmidt(forward, torch.stack([-yaw.sin(), yaw.cos(), torch.zeros_like(yaw)], dim=-1))


def _gram_schmidt(forward: Tensor, left: Tensor) -> Tensor:
    """Left comes first, since it alone gives the heading of a camera that looks straight down."""
    left = functional.normalize(left, dim=-1)
    forward = functional.normalize(forward - (forward * left).sum(-1, keepdim=True) * left, dim=-1)
    return torch.stack([forward, left, torch.linalg.cross(forward, left)], dim=-1)


def _blend(shares: Tensor, features: list[Tensor]) -> Tensor:
    blended = features[0]
    for share, feature in zip(shares[1:], features[1:], strict=True):
        blended = torch.addcmul(blended, share.to(feature), feature - features[0])
    return blended


def _coarse(tokens: Tensor) -> Tensor:
    """The frame's (B, 4 SIDE^2, C) on a time slot's grid."""
    return patches(tokens.unflatten(1, (2 * SIDE, -1)), 2).flatten(1, 2).unflatten(-1, (4, -1)).mean(2)
