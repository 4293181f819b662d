"""The critic, which judges a generated video by the camera motion in it, and the training of its reconstructor."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.geometry import rays
from flyproof.agents.diffwam.readout import camera_rotations
from flyproof.agents.diffwam.reconstruction import Reconstructor, coarse_depth
from flyproof.agents.diffwam.sizes import FUTURE_POSES, FUTURE_SIZE
from flyproof.agents.networks.encoder import scaled
from flyproof.agents.situation import METRES
from flyproof.training.corpus import Corpus

BATCH = 48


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


def reconstruction_losses(model: Reconstructor, corpus: Corpus, rng: np.random.Generator) -> dict[str, Tensor]:
    """Lengths are learned in units of the first frame's median depth."""
    samples, device = corpus.take(rng.integers(len(corpus), size=BATCH)), model.out.weight.device
    image, video, motion, log_depth = (
        torch.from_numpy(samples[name].copy()).to(device) for name in ("image", "future", "motion", "log_depth")
    )
    log_depth = coarse_depth(log_depth.float().unflatten(1, (round(log_depth.shape[1] ** 0.5), -1)))
    shrunk = functional.interpolate(image.permute(0, 3, 1, 2), FUTURE_SIZE, mode="bilinear", antialias=True)
    found = model(scaled(shrunk.permute(0, 2, 3, 1)), _blurred(scaled(video)))
    unit = log_depth.flatten(1).median(1).values[:, None, None] - np.log(METRES)
    error = (torch.cat([found.motion[..., :3] * unit.exp(), found.motion[..., 3:]], -1) - motion[:, FUTURE_POSES]).abs()
    return {
        "position": error[..., :3].mean(),
        "angle": 2 * error[..., 3:].mean(),
        "depth": functional.l1_loss(found.log_depth, log_depth - unit),
    }


def _blurred(video: Tensor) -> Tensor:
    """Two in three, more or less: a generated video is far softer than the simulator's."""
    frames = video.flatten(0, 1).permute(0, 3, 1, 2)
    soft = functional.interpolate(functional.avg_pool2d(frames, 4), FUTURE_SIZE, mode="bilinear")
    share = (3 * torch.rand(len(video), 1, 1, 1, 1, device=video.device) - 1).clamp(0, 1)
    return torch.lerp(video, soft.permute(0, 2, 3, 1).view_as(video), share)
