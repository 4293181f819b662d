"""Teaching the reconstructor, on the simulator's videos."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.diffwam.reconstruction import Reconstructor, coarse_depth
from flyproof.agents.diffwam.sizes import FUTURE_POSES, FUTURE_SIZE
from flyproof.agents.networks.encoder import scaled
from flyproof.agents.situation import METRES
from flyproof.runners.training.corpus import Corpus

BATCH = 48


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
