"""The world model, after AirScape (arXiv 2507.08885): a first frame and an intention in, five seconds of video out."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_SIZE, FUTURE_TIMES
from flyproof.agents.networks.encoder import Seen
from flyproof.agents.networks.layers import Block, learned_tokens, mlp, patches, unpatch

PATCH = 8
SIDE = FUTURE_SIZE // PATCH  # of each time slot's grid
DEPTHS = 3


class PredictedVideo(NamedTuple):
    taps: list[list[Tensor]]  # for each evaluation and depth, (B, slots x SIDE^2, tokens)
    video: Tensor | None  # (B, slots, FUTURE_SIZE, FUTURE_SIZE, 3), scaled


class VideoModel(nn.Module):
    """A diffusion transformer that predicts the clean frames from (1 - level) * frames + level * noise."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.video_in = nn.Linear(2 * PATCH**2 * 3, width)
        self.video_places = learned_tokens(len(FUTURE_TIMES) * SIDE**2, width)
        self.video_condition = mlp(2 * width + 1, width, width)
        self.video_blocks = nn.ModuleList(Block(width) for _ in range(DEPTHS))
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.video_out = nn.Linear(width, PATCH**2 * 3)

    def taps(self, seen: Seen, noisy: Tensor, level: Tensor) -> list[Tensor]:
        """One denoising evaluation: its normalised features at an early, a middle and a late depth.

        `noisy` is (B, slots, FUTURE_SIZE, FUTURE_SIZE, 3) and `level` is (B,), with 1 for pure noise.
        """
        frames = torch.cat([noisy.to(seen.thumbnail), seen.thumbnail[:, None].expand_as(noisy)], dim=-1)
        tokens = self.video_in(patches(frames, PATCH)).flatten(1, 3)
        condition = self.video_condition(torch.cat([seen.gist, level[:, None]], dim=-1))
        tokens = tokens + self.video_places.weight.to(tokens) + condition[:, None]
        taps = []
        for block in self.video_blocks:
            tokens = block(tokens, seen.context)
            taps.append(self.norm(tokens))
        return taps

    def decode(self, last_tap: Tensor) -> Tensor:
        """The predicted clean frames."""
        return unpatch(self.video_out(last_tap).unflatten(1, (-1, SIDE, SIDE)), PATCH).float()

    def roll_out(
        self, seen: Seen, generator: torch.Generator, evaluations: int, finish: bool = False
    ) -> PredictedVideo:
        """The first `evaluations` steps from pure noise. Without `finish`, the last stops at its deepest tap."""
        shape = (len(seen.heat), len(FUTURE_TIMES), FUTURE_SIZE, FUTURE_SIZE, 3)
        noisy = torch.randn(shape, generator=generator).to(seen.heat)
        taps: list[list[Tensor]] = []
        for left in range(EVALUATIONS, EVALUATIONS - evaluations, -1):
            if taps:
                noisy = torch.lerp(noisy, self.decode(taps[-1][-1]), 1 / (left + 1))
            taps.append(self.taps(seen, noisy, torch.full(shape[:1], left / EVALUATIONS).to(noisy)))
        return PredictedVideo(taps, self.decode(taps[-1][-1]) if finish else None)
