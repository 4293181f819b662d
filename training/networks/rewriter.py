"""The rewriter: from a stage's words, the progress in it and what has been seen, to an intention for the next 5 s."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.sizes import HORIZON, POSE_TIMES
from flyproof.agents.mission.prompts import PROGRESS_WIDTH, PROMPT_WIDTH
from flyproof.agents.mission.surroundings import BANDS, PAINT_SIDE, REACH, SECTORS
from flyproof.agents.mission.tokens import GEOMETRY, PRESENT, TOKEN_WIDTH
from flyproof.training.networks.layers import Block, Residual, mlp, normed

INTENTION = 192
CONTEXT, LANDMARK, SECTOR = 128, 96, 16
POINTERS = 4  # the first two are taught what to point at
WINDOW = 5  # sectors of the scan that are read together, at every second one


class Rewritten(NamedTuple):
    intention: Tensor  # (B, INTENTION)
    pointers: Tensor  # (B, POINTERS, 1 + TOKENS) logits; the first is for none


class Rewriter(nn.Module):
    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.context = mlp(PROMPT_WIDTH + PROGRESS_WIDTH, 2 * CONTEXT, CONTEXT)
        self.landmark, self.film = nn.Linear(TOKEN_WIDTH, LANDMARK), nn.Linear(CONTEXT, 2 * LANDMARK)
        self.landmark_feed = Residual(LANDMARK, 2 * LANDMARK)
        self.landmark_blocks = nn.ModuleList(Block(LANDMARK) for _ in range(2))
        self.pointers = nn.Linear(LANDMARK, POINTERS)
        self.sector, self.sector_context = nn.Linear(2 * WINDOW * len(BANDS) + 6, 96), nn.Linear(CONTEXT + LANDMARK, 96)
        self.sector_out = nn.Sequential(nn.SiLU(), nn.Linear(96, 64), nn.SiLU(), nn.Linear(64, SECTOR))
        self.paint = mlp(PAINT_SIDE**2, 128, 64)
        gathered = CONTEXT + PROGRESS_WIDTH + 2 * TOKEN_WIDTH + (POINTERS + 1) * LANDMARK + SECTORS // 2 * SECTOR + 64
        self.trunk = nn.Sequential(nn.Linear(gathered, width), *(Residual(width, 2 * width) for _ in range(blocks)))
        self.intention = nn.Linear(width, INTENTION)
        self.head = nn.Linear(INTENTION, 5 * len(POSE_TIMES) + 2)  # for its own training; no shipped agent flies it

    def forward(self, prompt: Tensor, progress: Tensor, landmarks: Tensor, scan: Tensor, paint: Tensor) -> Rewritten:
        """From a batch of `Situation`."""
        context = normed(self.context(2 * torch.cat([prompt, progress], dim=-1)))
        rows = functional.pad(landmarks, (0, 0, 1, 0))
        absent = functional.pad(30 * landmarks[:, None, :, PRESENT] - 30, (1, 0))
        scale, shift = self.film(context)[:, None].chunk(2, dim=-1)
        tokens = self.landmark_feed(torch.addcmul(shift, self.landmark(2 * rows), 1 + scale))
        for block in self.landmark_blocks:
            tokens = block(tokens, bias=absent.to(tokens))
        tokens = normed(tokens)
        pointers = 2 * self.pointers(tokens).transpose(1, 2).float() + absent
        shares = pointers.softmax(-1)
        pointed, plain = shares @ tokens, shares[:, :2] @ rows
        others = (tokens + absent.transpose(1, 2).to(tokens)).amax(1) / 2
        sectors = self.sector(_sectors(scan, plain[:, 0, GEOMETRY].float()))
        sectors = self.sector_out(
            sectors + self.sector_context(torch.cat([context, pointed[:, 0]], dim=-1))[:, None] / 2
        )
        parts = context, 2 * progress, 2 * plain, pointed, others, 3 * sectors, 3 * self.paint(3 * paint.flatten(1))
        features = self.trunk(torch.cat([part.flatten(1).to(context) for part in parts], dim=-1))
        return Rewritten(normed(self.intention(normed(features))), pointers)

    def motion(self, intention: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 38, 5) as `motion_of` gives it, and logits (B, 2) of being done and of declining."""
        rates, ending = self.head(intention).float().split([5 * len(POSE_TIMES), 2], dim=-1)
        return integrated(rates.unflatten(1, (-1, 5)) / 3), 2 * ending

    def fly(
        self, prompt: Tensor, progress: Tensor, landmarks: Tensor, scan: Tensor, paint: Tensor
    ) -> tuple[Tensor, ...]:
        return self.motion(self(prompt, progress, landmarks, scan, paint).intention)


def integrated(rates: Tensor) -> Tensor:
    return rates.cumsum(1) * (HORIZON / len(POSE_TIMES))


def _sectors(scan: Tensor, target: Tensor) -> Tensor:
    """(B, SECTORS / 2, width): the ranges round each direction, and how that direction lies to the target."""
    nearness = torch.cat([4 * (-scan / 1.2).exp(), 2 - 4 * (scan / REACH).sqrt()], dim=-1)
    middles = torch.arange(0, SECTORS, 2, device=scan.device)
    windows = nearness[:, (middles[:, None] + torch.arange(WINDOW, device=scan.device) - WINDOW // 2) % SECTORS]
    angles = (middles + 0.5) * (math.tau / SECTORS) - math.pi
    cos, sin, (ahead, left, distance, *_, above, _) = angles.cos(), angles.sin(), target[..., None].unbind(1)
    lying = torch.broadcast_tensors(cos, sin, cos * ahead + sin * left, sin * ahead - cos * left, distance, above)
    return torch.cat([windows.flatten(2), 2 * torch.stack(lying, dim=-1)], dim=-1)


def rewrite(rewriter: Rewriter, batch: dict[str, Tensor]) -> Rewritten:
    return rewriter(*(batch[name].float() for name in ("prompt", "progress", "landmarks", "scan", "paint")))
