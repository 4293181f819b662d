"""The critic of self-play, which judges a generated video by the camera motion that it recovers from the frames."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.frames import SIDE
from flyproof.training.diffwam.video import CHANNELS, Prompt, at_slots
from flyproof.training.networks.layers import Conv, mlp
from flyproof.training.shards import Shards
from flyproof.training.trainer import tensors_of

BATCH = 64


class Reconstructor(nn.Module):
    """Convolutions over each two frames that follow each other. It sees the frames alone, never the intention."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs = nn.Sequential(Conv(2 * CHANNELS, 32, 3, 2), Conv(32, 64, 3, 2))
        self.step = mlp(64 * (SIDE // 4) ** 2 + 2, 192, 5)

    def forward(self, first: Tensor, frames: Tensor, lens: Tensor) -> Tensor:
        """(B, SLOTS, 5), as a `Video` has its camera."""
        frames = torch.cat([first[:, None], frames], dim=1)
        pairs = torch.cat([frames[:, 1:], 2 * frames.diff(dim=1)], dim=-1)
        features = self.pairs(pairs.flatten(0, 1).permute(0, 3, 1, 2)).flatten(1).unflatten(0, (-1, pairs.shape[1]))
        steps = (
            self.step(torch.cat([features, lens[:, None].expand(-1, pairs.shape[1], -1).to(features)], -1)).float() / 2
        )
        yaw = steps[..., 3].cumsum(1) - steps[..., 3]
        ahead, left, cos, sin = steps[..., 0], steps[..., 1], yaw.cos(), yaw.sin()
        level = torch.stack([cos * ahead - sin * left, sin * ahead + cos * left], dim=-1)
        return torch.cat([level, steps[..., 2:]], dim=-1).cumsum(1)


def reconstruction_losses(model: Reconstructor, films: Shards, rng: np.random.Generator) -> dict[str, Tensor]:
    batch = tensors_of(films.take(rng.integers(len(films), size=BATCH)), model)
    error = model(batch["frame"].float(), _blurred(batch["future"].float()), batch["lens"].float())
    error = error - at_slots(batch["motion"].float())
    return {
        "steps": 5 * error.diff(dim=1, prepend=torch.zeros_like(error[:, :1])).abs().mean(),
        "poses": error.abs().mean(),
    }


def _blurred(frames: Tensor) -> Tensor:
    """Two in three, more or less: a generated video is softer than the simulator's."""
    soft = functional.avg_pool2d(frames.flatten(0, 1).permute(0, 3, 1, 2), 3, 1, 1, count_include_pad=False)
    share = (3 * torch.rand(len(frames), 1, 1, 1, 1, device=frames.device) - 1).clamp(0, 1)
    return torch.lerp(frames, soft.permute(0, 2, 3, 1).view_as(frames).to(frames), share)


class Faults(NamedTuple):
    """Each is (B,), and less is better."""

    alignment: Tensor  # the recovered motion against the intended one
    consistency: Tensor  # the hall's colours against the first frame's
    continuity: Tensor  # jolts in the recovered motion, and flicker
    geometry: Tensor  # the next frame against the first, as seen from the recovered pose


def faults(prompt: Prompt, frames: Tensor, recovered: Tensor, intended: Tensor) -> Faults:
    whole = torch.cat([prompt.frame[:, None], frames], dim=1)
    colors = torch.cat([whole.mean((2, 3)), whole.std((2, 3))], dim=-1)
    steps = recovered.diff(dim=1, prepend=torch.zeros_like(recovered[:, :1]))
    return Faults(
        (recovered - intended).abs().mean((1, 2)),
        (colors[:, 1:] - colors[:, :1]).abs().mean((1, 2)),
        steps.diff(dim=1).abs().mean((1, 2)) + colors.diff(dim=1, n=2).abs().mean((1, 2)),
        reprojection_error(prompt.frame, frames[:, 0], recovered[:, 0], prompt.lens),
    )


def best_of(scores: Faults, candidates: int) -> Tensor:
    """The index of the best-ranked in each run of `candidates` videos. Alignment counts as much as all the rest."""
    ranks = torch.stack(list(scores)).unflatten(1, (-1, candidates)).argsort(-1).argsort(-1)
    total = 3 * ranks[0] + ranks[1:].sum(0)
    return total.argmin(-1) + candidates * torch.arange(len(total), device=total.device)


def reprojection_error(first: Tensor, later: Tensor, motion: Tensor, lens: Tensor) -> Tensor:
    """(B,): how far the points of `first` change colour in `later`, taken after `motion` (B, 5)."""
    axis, (focal, tilt) = (torch.arange(SIDE, device=first.device) + 0.5) * 2 / SIDE - 1, lens.unbind(1)
    right, down = (each.flatten() / focal[:, None] for each in torch.meshgrid(axis, axis, indexing="xy"))
    points = (
        torch.stack([torch.ones_like(right), -right, -down], -1) * (first[..., 3] + 1.5).exp().flatten(1)[..., None]
    )
    points = points @ _axes(torch.zeros_like(tilt), tilt).transpose(1, 2)
    forward, left, up = ((points - motion[:, None, :3]) @ _axes(motion[:, 3], tilt + motion[:, 4])).float().unbind(-1)
    places = torch.stack([-left, -up], dim=-1) * (focal[:, None] / forward.clamp(min=0.01))[..., None]
    shown = (places.abs() < 1).all(-1) & (forward > 0.01)
    there = functional.grid_sample(later[..., :3].permute(0, 3, 1, 2), places[:, None], "bilinear", "border", False)
    error = (there[:, :, 0].transpose(1, 2) - first[..., :3].flatten(1, 2)).abs().mean(-1)
    return (error * shown).sum(1) / shown.sum(1).clamp(min=1)


def _axes(yaw: Tensor, tilt: Tensor) -> Tensor:
    """(B, 3, 3): the columns are a camera's forward, left and up axes."""
    forward = torch.stack([yaw.cos() * tilt.cos(), yaw.sin() * tilt.cos(), tilt.sin()], dim=-1)
    left = torch.stack([-yaw.sin(), yaw.cos(), torch.zeros_like(yaw)], dim=-1)
    return torch.stack([forward, left, torch.linalg.cross(forward, left)], dim=-1)
