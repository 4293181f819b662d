"""AirScape's two phases: the video model learns from flights, then from its own best videos."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.geometry import DepthEstimator
from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_POSES, FUTURE_TIMES
from flyproof.agents.diffwam.video import VideoModel
from flyproof.agents.networks.encoder import Seen, scaled
from flyproof.agents.networks.layers import mlp
from flyproof.training.diffwam.critic import best_of, faults
from flyproof.training.diffwam.recalling import Recalling
from flyproof.training.grounding import Draws, Feeder, Grounding

BATCH = 80
VIDEO_BATCH = 16  # of each batch also denoise video, which costs as much again as the first frame
FIRST_FRAMES = 12  # of each batch, beyond their share: all later frames lean on what is made of the first
PURE_NOISE = 0.45  # the share of videos denoised from nothing, as every rollout begins
# Tasks that are told in words need fewer frames, and a long flight has more than it needs.
SHARES = dict.fromkeys(["forward", "translate", "vertical", "rotate", "forward-turn", "shape"], 0.6)
INTENTIONS = 12
CANDIDATES = 4
REAL = 24  # videos from the simulator in each batch, without which the model drifts towards its own blur


def denoise(model: VideoModel, seen: Seen, clean: Tensor) -> tuple[Tensor, Tensor]:
    """The loss on videos at random levels of noise, and the deepest features."""
    level = (torch.rand(len(clean), device=clean.device) * 0.8 / (1 - PURE_NOISE) + 0.2).clamp(max=1.0)
    last = model.taps(seen, torch.lerp(clean, torch.randn_like(clean), level.view(-1, 1, 1, 1, 1)), level)[-1]
    return functional.mse_loss(model.decode(last), clean), last


class WorldTraining(nn.Module):
    """At 32 px the video alone says little about which small, far object the words mean, so truth is a target too."""

    def __init__(self, feeder: Feeder, video: VideoModel, depth: DepthEstimator) -> None:
        super().__init__()
        width = feeder.perception.widths.tokens
        self.grounding, self.video, self.depth = Grounding(feeder, recalls=True), video, depth
        self.motion_head = mlp(width, width, 5)
        self._corpus, self._draw = feeder.corpus, Draws(feeder.shares(SHARES))

    def forward(self, rng: np.random.Generator) -> dict[str, Tensor]:
        indices = self._draw(rng, BATCH)
        indices[-FIRST_FRAMES:] = self._corpus.glimpse[indices[-FIRST_FRAMES:]]
        losses, seen, batch = self.grounding(indices, rng)
        video_loss, last = denoise(self.video, seen.rows(slice(VIDEO_BATCH)), scaled(batch["future"][:VIDEO_BATCH]))
        motion = 2 * self.motion_head(last.unflatten(1, (len(FUTURE_TIMES), -1)).mean(2)).float()
        return {
            "video": 4 * video_loss,
            "motion": 2 * functional.l1_loss(motion, batch["motion"][:VIDEO_BATCH, FUTURE_POSES]),
            "depth": functional.l1_loss(self.depth(seen).flatten(1), batch["log_depth"].float()),
            **losses,
        }


def self_play_losses(network: DiffWamNetwork, frames: Recalling, rng: np.random.Generator) -> dict[str, Tensor]:
    """Only the video model learns. The critic sees no real future of the intentions that it judges."""
    with torch.no_grad():
        seen, batch = frames.draw(rng, INTENTIONS + REAL)
        each = torch.arange(INTENTIONS).repeat_interleave(CANDIDATES)
        asked = seen.rows(each)
        noise = network.noise.manual_seed(int(rng.integers(2**63)))
        videos = network.video.roll_out(asked, noise, EVALUATIONS, finish=True).video
        assert videos is not None
        first, log_depth = asked.thumbnail.float(), network.depth(asked)
        recovered = network.reconstructor(first, videos).in_metres(log_depth)
        intended, tilt = batch["motion"][each][:, FUTURE_POSES], batch["odometry"][each, -1]
        scores = faults(first, videos, recovered, intended, log_depth, tilt)
        winners = best_of(scores, CANDIDATES)
    clean = torch.cat([videos[winners], scaled(batch["future"][INTENTIONS:])])
    return {
        "video": 4 * denoise(network.video, seen, clean)[0],
        "_misalignment": scores.alignment.mean(),
        "_of_winners": scores.alignment[winners].mean(),
    }
