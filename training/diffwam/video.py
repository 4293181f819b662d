"""The world model, after AirScape (arXiv 2507.08885): a first frame and an intention in, five seconds of video out.

Most of a future frame is the first frame seen from elsewhere. So it predicts how the camera moves, which says how the
first frame's pixels move, and paints only small frames, for what that leaves uncovered.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.frames import SIDE, SLOT_TIMES, SLOTS
from flyproof.agents.diffwam.sizes import EVALUATIONS, POSE_TIMES
from flyproof.training.networks.layers import Block, learned_tokens, mlp, normed
from flyproof.training.networks.rewriter import INTENTION

PATCH = 4
GRID = SIDE // PATCH  # cells along each side of a time slot
CHANNELS = 4  # colour and log depth
DEPTHS = 3
WIDTH = 64
PURE_NOISE = 0.45  # the share of videos denoised from nothing, as every rollout begins


class Prompt(NamedTuple):
    frame: Tensor  # (B, SIDE, SIDE, CHANNELS)
    lens: Tensor  # (B, 2): focal length and tilt
    intention: Tensor  # (B, INTENTION)

    def rows(self, chosen: slice | Tensor) -> "Prompt":
        return Prompt(*(part[chosen] for part in self))


class Video(NamedTuple):
    frames: Tensor  # (B, SLOTS, SIDE, SIDE, CHANNELS)
    camera: Tensor  # (B, SLOTS, 5): the change of x, y, z, yaw and tilt, in the first frame's heading frame


Taps = list[Tensor]
"""One evaluation's features at three depths, each (B, 1 + SLOTS, GRID^2, WIDTH) with the first frame first."""


class VideoModel(nn.Module):
    """A diffusion transformer that predicts the clean frames from (1 - level) * frames + level * noise."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Linear(2 * PATCH**2 * CHANNELS, WIDTH)
        self.places = learned_tokens((1 + SLOTS) * GRID**2, WIDTH)
        self.condition = nn.Linear(INTENTION + 3, (1 + SLOTS) * WIDTH)
        self.blocks = nn.ModuleList(Block(WIDTH) for _ in range(DEPTHS))
        self.paint = mlp(WIDTH, 2 * WIDTH, PATCH**2 * CHANNELS)
        self.flow = mlp(WIDTH, 2 * WIDTH, 5)

    def taps(self, prompt: Prompt, noisy: Tensor, level: Tensor) -> Taps:
        """`level` is (B,), with 1 for pure noise."""
        first = prompt.frame[:, None]
        # Pure noise says nothing, and at full size it would drown the features that a readout takes.
        frames = torch.cat([first, noisy * (1.1 - level).view(-1, 1, 1, 1, 1)], dim=1)
        tokens = self.patches(_patches(torch.cat([frames, first.expand_as(frames)], dim=-1))) / 2
        condition = 2 * self.condition(torch.cat([prompt.intention, 2 * prompt.lens, 2 * level[:, None]], dim=-1))
        tokens = (tokens + condition.unflatten(1, (-1, 1, WIDTH))).flatten(1, 2) + self.places.weight.to(tokens)
        taps = []
        for block in self.blocks:
            tokens = block(tokens)
            taps.append(normed(tokens).unflatten(1, (1 + SLOTS, -1)))
        return taps

    def decode(self, taps: Taps) -> Video:
        last = taps[-1][:, 1:]
        cells = self.paint(last).float().unflatten(3, (PATCH, PATCH, CHANNELS)).unflatten(2, (GRID, GRID))
        return Video(cells.transpose(3, 4).flatten(4, 5).flatten(2, 3), self.flow(last.mean(2)).float().cumsum(1) / 2)

    def roll_out(self, prompt: Prompt, noise: Tensor, evaluations: int) -> list[Taps]:
        """The first `evaluations` steps from pure noise. The last stops at its deepest tap."""
        noisy, evaluated = noise, list[Taps]()
        for left in range(EVALUATIONS, EVALUATIONS - evaluations, -1):
            if evaluated:
                noisy = noisy + (self.decode(evaluated[-1]).frames - noisy) / (left + 1)
            evaluated.append(self.taps(prompt, noisy, torch.full_like(prompt.lens[:, 0], left / EVALUATIONS)))
        return evaluated

    def generate(self, prompt: Prompt, noise: Tensor) -> Video:
        return self.decode(self.roll_out(prompt, noise, EVALUATIONS)[-1])


def _patches(frames: Tensor) -> Tensor:
    """(B, T, SIDE, SIDE, C) to (B, T, GRID^2, PATCH^2 C)."""
    return frames.unflatten(3, (GRID, PATCH)).unflatten(2, (GRID, PATCH)).transpose(3, 4).flatten(4).flatten(2, 3)


def noise_for(prompt: Prompt) -> Tensor:
    return torch.randn(len(prompt.frame), SLOTS, SIDE, SIDE, CHANNELS, device=prompt.frame.device)


def at_slots(motion: Tensor) -> Tensor:
    """(B, 38, C) at the poses' times to (B, SLOTS, C) at the frames'."""
    places = torch.tensor(SLOT_TIMES / POSE_TIMES[0] - 1).to(motion)
    return (1 - (places[:, None] - torch.arange(len(POSE_TIMES)).to(motion)).abs()).clamp(min=0) @ motion


def video_losses(model: VideoModel, prompt: Prompt, clean: Video) -> dict[str, Tensor]:
    """On videos at random levels of noise."""
    level = (torch.rand(len(clean.frames), device=clean.frames.device) * 0.8 / (1 - PURE_NOISE) + 0.2).clamp(max=1.0)
    found = model.decode(
        model.taps(prompt, torch.lerp(clean.frames, noise_for(prompt), level.view(-1, 1, 1, 1, 1)), level)
    )
    error = found.camera - clean.camera
    steps = error.diff(dim=1, prepend=torch.zeros_like(error[:, :1]))
    return {
        "paint": 2 * functional.mse_loss(found.frames, clean.frames),
        "flow": 10 * steps.abs().mean() + error.abs().mean(),
    }
