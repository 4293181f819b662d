"""AirScape's second phase: generate several videos for an intention, and train on the one that the critic prefers."""

import numpy as np
import torch
from torch import Tensor

from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_POSES
from flyproof.agents.networks.encoder import scaled
from flyproof.runners.training.diffwam.critic import best_of, faults
from flyproof.runners.training.diffwam.recalling import Recalling
from flyproof.runners.training.diffwam.world import denoise

INTENTIONS = 12
CANDIDATES = 4
REAL = 24  # videos from the simulator in each batch, without which the model drifts towards its own blur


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
