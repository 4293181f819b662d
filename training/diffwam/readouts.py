"""Stages S1 and S2: poses and completion from the frozen world model's features."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.geometry import geometry_of
from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.readout import Proposal, camera_rotations
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_POSES, HORIZON, POSE_TIMES
from flyproof.agents.situation import METRES
from flyproof.training.diffwam.recalling import Recalling

BATCH = 64
SENSED = 0.3  # the share of frames whose geometry comes from the depth sensor
LEAST_SCALE = 3.0  # m; dividing by the s0 of a frame just above a pad would drown every other frame
S2_WEIGHT = 0.5


def readout_losses(
    network: DiffWamNetwork, frames: Recalling, with_s2: Collection[str], rng: np.random.Generator
) -> dict[str, Tensor]:
    """Every readout learns from the same frames and rollout. Those named `with_s2` also learn from its video."""
    evaluations = max(network.readout(name).tapping.evaluations for name in network.readouts)
    with torch.no_grad():
        seen, batch = frames.draw(rng, BATCH)
        noise = network.noise.manual_seed(int(rng.integers(2**63)))
        rollout = network.video.roll_out(seen, noise, EVALUATIONS if with_s2 else evaluations, finish=bool(with_s2))
        estimated = network.depth(seen)
        sensed = torch.rand(BATCH, 1, 1, device=estimated.device) < SENSED
        log_depth = torch.where(sensed, batch["log_depth"].view_as(estimated), estimated)
        geometry, tilt = geometry_of(log_depth), batch["odometry"][:, -1:]
        recovered = network.reconstructor(seen.thumbnail, rollout.video).in_metres(log_depth) if with_s2 else None
    unit = geometry.scale.clamp(min=LEAST_SCALE)[:, None, None] / METRES
    losses: dict[str, Tensor] = {}
    for name in network.readouts:
        proposal = network.readout(name)(seen, rollout.taps, geometry, batch["situation"])
        with torch.autocast(unit.device.type, enabled=False):
            loss = pose_loss(proposal.positions, proposal.rotations, batch["motion"], tilt, unit)
            loss = loss + _rate_loss(proposal, batch["motion"], tilt)
            loss = loss + 0.5 * functional.binary_cross_entropy_with_logits(proposal.completion, batch["done"])
            if recovered is not None and name in with_s2:
                at_frames = proposal.positions[:, FUTURE_POSES], proposal.rotations[:, FUTURE_POSES]
                loss = loss + S2_WEIGHT * pose_loss(*at_frames, recovered, tilt, unit)
        error = (proposal.positions - batch["motion"][..., :3]).square().sum(-1).mean(1).sqrt().mean()
        losses |= {name: loss, f"_{name}_rmse": error}
    return losses


def pose_loss(positions: Tensor, rotations: Tensor, motion: Tensor, tilt: Tensor, unit: Tensor) -> Tensor:
    """A robust position error over the scene's scale, plus the squared geodesic angle."""
    between = rotations.transpose(-1, -2) @ camera_rotations(motion[..., 3], tilt + motion[..., 4])
    cosine = (between.diagonal(dim1=-2, dim2=-1).sum(-1) - 1) / 2
    sine = ((between - between.transpose(-1, -2)).square().sum((-1, -2)) / 8 + 1e-8).sqrt()
    position = functional.smooth_l1_loss(positions / unit, motion[..., :3] / unit, beta=0.05)
    return 1.5 * position + 0.2 * torch.atan2(sine, cosine).square().mean()


def _rate_loss(proposal: Proposal, motion: Tensor, tilt: Tensor) -> Tensor:
    """On velocities, and mostly the early ones: only a plan's start is flown, as a rule."""
    axes = proposal.rotations - camera_rotations(motion[..., 3], tilt + motion[..., 4])
    error = torch.cat([proposal.positions - motion[..., :3], axes[..., :2].flatten(2) / 2], dim=-1)
    rates = error.diff(dim=1, prepend=torch.zeros_like(error[:, :1])) * len(POSE_TIMES) / HORIZON
    soon = torch.tensor(np.exp(-POSE_TIMES / 1.5)).to(error)
    return 0.8 * (rates.abs().sum(-1) * soon / soon.mean()).mean()
