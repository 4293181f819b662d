"""How far a planned motion is from the teacher's."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.sizes import HORIZON, POSE_TIMES
from flyproof.agents.mission.prompts import HEIGHT, RADIUS
from flyproof.agents.mission.surroundings import BANDS, LAYER, LAYERS, SECTORS
from flyproof.training.networks.rewriter import Rewriter, rewrite
from flyproof.training.shards import Draws, Shards
from flyproof.training.trainer import tensors_of

BATCH = 512
WATCHED = [3, 7, 12]  # the poses, at about 0.5, 1 and 1.7 s, that must keep their distance
BERTH = 0.5  # m from the hull


def motion_losses(motion: Tensor, ending: Tensor, batch: dict[str, Tensor], caution: float) -> dict[str, Tensor]:
    """Mostly on the early velocities: only a plan's start is flown, as a rule."""
    error = motion - batch["motion"].float()
    rates = error.diff(dim=1, prepend=torch.zeros_like(error[:, :1])) * (len(POSE_TIMES) / HORIZON)
    soon = torch.tensor(np.exp(-POSE_TIMES / 1.2)).to(error)
    level = (rates[..., :2].square().sum(-1) + 1e-4).sqrt()
    sizes = level + rates[..., 2].abs() + rates[..., 3].abs() + 0.3 * rates[..., 4].abs()
    endings = functional.binary_cross_entropy_with_logits(ending, batch["ending"].float(), reduction="none").mean(0)
    return {
        "rates": 2 * (sizes * soon / soon.mean()).mean(),
        "poses": 0.5 * error.abs().mean(),
        "risk": caution * _risk(motion, batch),
        "done": endings[0],
        "declines": 2 * endings[1],
    }


def rewriter_losses(
    rewriter: Rewriter, lessons: Shards, draw: Draws, caution: float, rng: np.random.Generator
) -> dict[str, Tensor]:
    batch = tensors_of(lessons.take(draw(rng, BATCH)), rewriter)
    intention, pointers = rewrite(rewriter, batch)
    with torch.autocast(pointers.device.type, enabled=False):
        pointing = functional.cross_entropy(pointers[:, :2].transpose(1, 2), batch["pointers"].long())
        return motion_losses(*rewriter.motion(intention.float()), batch, caution) | {"pointing": 1.5 * pointing}


def _risk(motion: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """How much nearer than the teacher it comes to whatever is near. An error towards a rack is worse than one away."""
    progress, scan = batch["progress"].float(), batch["scan"].float()
    angles = (torch.arange(SECTORS, device=scan.device)[:, None] + 0.5) * (math.tau / SECTORS) - math.pi
    edges = (torch.tensor([*BANDS, LAYERS]).to(scan) - LAYERS / 2) * LAYER
    height = 6 * (progress[:, HEIGHT, None] / 3).atanh()

    def room(places: Tensor) -> Tensor:
        x, y, z = places[:, WATCHED, :3, None, None].unbind(2)
        over = (edges[:-1] - z).relu() + (z - edges[1:]).relu()
        squared = (scan[:, None] * angles.cos() - x) ** 2 + (scan[:, None] * angles.sin() - y) ** 2 + over**2
        return torch.minimum((squared.amin((2, 3)) + 1e-4).sqrt(), height + z[..., 0, 0] + 0.2)

    wanted = torch.minimum(room(batch["motion"].float()), progress[:, RADIUS, None] / 3 + BERTH)
    return (wanted - room(motion)).relu().mean()
