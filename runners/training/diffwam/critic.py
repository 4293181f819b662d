"""Judging a generated video by the camera motion that can be recovered from it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.geometry import rays
from flyproof.agents.diffwam.readout import camera_rotations
from flyproof.agents.diffwam.sizes import FUTURE_SIZE


class Faults(NamedTuple):
    """Each is (B,), and less is better."""

    alignment: Tensor  # the recovered motion against the intended one
    consistency: Tensor  # the hall's colours against the first frame's
    continuity: Tensor  # jolts in the recovered motion, and flicker
    geometry: Tensor  # the next frame against the first, as seen from the recovered pose


def faults(
    first: Tensor, video: Tensor, recovered: Tensor, intended: Tensor, log_depth: Tensor, tilt: Tensor
) -> Faults:
    """Motions are (B, slots, 5) in metres; `log_depth` and `tilt` are the first frame's."""
    frames = torch.cat([first[:, None], video], dim=1)
    colors = torch.cat([frames.mean((2, 3)), frames.std((2, 3))], dim=-1)
    steps = recovered.diff(dim=1, prepend=torch.zeros_like(recovered[:, :1]))
    return Faults(
        (recovered - intended).abs().mean((1, 2)),
        (colors[:, 1:] - colors[:, :1]).abs().mean((1, 2)),
        steps.diff(dim=1).abs().mean((1, 2)) + colors.diff(dim=1, n=2).abs().mean((1, 2)),
        reprojection_error(first, video[:, 0], recovered[:, 0], log_depth, tilt),
    )


def best_of(scores: Faults, candidates: int) -> Tensor:
    """The index of the best-ranked in each run of `candidates` videos. Alignment counts as much as all the rest."""
    ranks = torch.stack(list(scores)).unflatten(1, (-1, candidates)).argsort(-1).argsort(-1)
    total = 3 * ranks[0] + ranks[1:].sum(0)
    return total.argmin(-1) + candidates * torch.arange(len(total), device=total.device)


def reprojection_error(first: Tensor, later: Tensor, motion: Tensor, log_depth: Tensor, tilt: Tensor) -> Tensor:
    """(B,): how far the points of `first` change colour in `later`, taken after `motion` (B, 5)."""
    depth = functional.interpolate(log_depth[:, None], FUTURE_SIZE, mode="bilinear")[:, 0, ..., None].exp()
    right, down, ahead = (rays(FUTURE_SIZE).to(depth) * depth).flatten(1, 2).unbind(-1)
    before, after = camera_rotations(torch.zeros_like(tilt), tilt), camera_rotations(motion[:, 3], tilt + motion[:, 4])
    points = torch.stack([ahead, -right, -down], dim=-1) @ before.transpose(1, 2)
    forward, left, up = ((points - motion[:, None, :3]) @ after).float().unbind(-1)
    places = torch.stack([-left, -up], dim=-1) / forward.clamp(min=0.01)[..., None]
    shown = (places.abs() < 1).all(-1) & (forward > 0.01)
    there = functional.grid_sample(later.permute(0, 3, 1, 2), places[:, None], "bilinear", "border", False)
    error = (there[:, :, 0].transpose(1, 2) - first.flatten(1, 2)).abs().mean(-1)
    return (error * shown).sum(1) / shown.sum(1).clamp(min=1)
