"""The losses of all that follows the rewriter: AirScape's two phases, then DiffWAM's stages S1 and S2."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.sizes import EVALUATIONS
from flyproof.training.diffwam.critic import best_of, faults
from flyproof.training.diffwam.network import DiffWamNetwork
from flyproof.training.diffwam.readout import geometry_of
from flyproof.training.diffwam.video import Video, at_slots, noise_for, video_losses
from flyproof.training.shards import Draws, Shards
from flyproof.training.teaching.losses import motion_losses
from flyproof.training.teaching.rounds import CAUTION
from flyproof.training.trainer import tensors_of

VIDEOS, FRAMES = 64, 128  # in a batch
INTENTIONS, CANDIDATES = 16, 4
REAL = 32  # videos from the simulator in each batch of self-play, without which the model drifts towards its own blur
S2_WEIGHT = 0.5


def world_losses(network: DiffWamNetwork, films: Shards, rng: np.random.Generator) -> dict[str, Tensor]:
    batch = tensors_of(films.take(rng.integers(len(films), size=VIDEOS)), network)
    with torch.no_grad():
        prompt = network.prompt(batch)
    return video_losses(
        network.video, prompt, Video(batch["future"].float(), at_slots(batch["motion"].float()).float())
    )


def self_play_losses(network: DiffWamNetwork, films: Shards, rng: np.random.Generator) -> dict[str, Tensor]:
    """The critic sees no real future of the intentions that it judges."""
    batch = tensors_of(films.take(rng.integers(len(films), size=INTENTIONS + REAL)), network)
    with torch.no_grad():
        prompt, intended = network.prompt(batch), at_slots(batch["motion"].float()).float()
        each = torch.arange(INTENTIONS).repeat_interleave(CANDIDATES)
        asked = prompt.rows(each)
        frames = network.video.generate(asked, noise_for(asked)).frames
        scores = faults(asked, frames, network.reconstructor(asked.frame, frames, asked.lens), intended[each])
        winners = best_of(scores, CANDIDATES)
    clean = Video(torch.cat([frames[winners], batch["future"][INTENTIONS:].float()]), intended)
    reported = {"_misalignment": scores.alignment.mean(), "_of_winners": scores.alignment[winners].mean()}
    return video_losses(network.video, prompt, clean) | reported


def readout_losses(
    network: DiffWamNetwork, lessons: Shards, draw: Draws, with_s2: Collection[str], rng: np.random.Generator
) -> dict[str, Tensor]:
    """Every readout learns from the same frames and rollout. Those named `with_s2` also learn from its video."""
    batch = tensors_of(lessons.take(draw(rng, FRAMES)), network)
    evaluations = max(network.readout(name).tapping.evaluations for name in network.readouts)
    with torch.no_grad():
        prompt = network.prompt(batch)
        evaluated = network.video.roll_out(prompt, noise_for(prompt), EVALUATIONS if with_s2 else evaluations)
        geometry = geometry_of(prompt.frame, prompt.lens)
        if with_s2:
            recovered = network.reconstructor(prompt.frame, network.video.decode(evaluated[-1]).frames, prompt.lens)
        losses = {
            "_rewriter": sum(
                motion_losses(*network.rewriter.motion(prompt.intention), batch, CAUTION).values(), torch.zeros(())
            )
        }
    for name in network.readouts:
        motion, ending = network.readout(name)(evaluated, geometry, batch["progress"].float())
        with torch.autocast(motion.device.type, enabled=False):
            losses[name] = torch.stack(list(motion_losses(motion, ending, batch, CAUTION).values())).sum()
            if name in with_s2:
                losses[name] = losses[name] + S2_WEIGHT * functional.l1_loss(at_slots(motion), recovered)
    return losses
