"""What the detector and the recogniser learn from, through cameras that are worse than the simulator's."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.vision.crops import CELL, IMAGE_SIZE, SIDE
from flyproof.training.shards import Draws, Shards
from flyproof.training.trainer import tensors_of
from flyproof.training.vision.networks import Detector, Recogniser, masked_median, relief_of

PICTURES, CROPS = 32, 256  # in a batch
SENSED = 0.7  # the share of crops that come with a depth sensor


def degraded(pixels: Tensor, level: Tensor) -> Tensor:
    """`exposed`, with another tint, contrast and saturation, and some with blur or noise."""
    count, device = len(pixels), pixels.device
    gains = 0.05 * torch.randn(count, 1, 3, device=device) + 0.14 * torch.randn(count, 1, 1, device=device)
    grey = 0.15 * torch.randn(count, 1, 1, device=device)
    mix = ((1 - grey) * torch.eye(3, device=device) + grey / 3) * gains.exp() * (1.6 / (level + 4.0)).view(-1, 1, 1)
    shift = 0.08 * torch.randn(count, 1, 1, device=device) - 1.6
    image = torch.baddbmm(shift, pixels.flatten(1, 2).float(), mix).view(pixels.shape).permute(0, 3, 1, 2)
    some = count // 8
    soft = functional.avg_pool2d(image[:some], 3, 1, 1, count_include_pad=False)
    image[:some] = torch.lerp(image[:some], soft, torch.rand(some, 1, 1, 1, device=device).to(soft))
    noisy = image[some // 2 : some // 2 + some]
    noisy += torch.randn_like(noisy) * (0.2 * torch.rand(some, 1, 1, 1, device=device)).to(noisy)
    return image


def detector_losses(detector: Detector, pictures: Shards, rng: np.random.Generator) -> dict[str, Tensor]:
    batch = tensors_of(pictures.take(rng.integers(len(pictures), size=PICTURES)), detector)
    if rng.random() < 0.5:
        _mirror(batch)
    level = batch["image"][:, ::4, ::4].float().mean((1, 2, 3))
    maps = detector(degraded(batch["image"], level), batch["lens"])
    with torch.autocast(level.device.type, enabled=False):
        painted = batch["paint"] > 0
        shares = 1 + 7 * painted.flatten()
        paint = functional.cross_entropy(maps["paint"].flatten(0, 2), batch["paint"].flatten().long(), reduction="none")
        return _thing_losses(maps, batch["things"]) | {
            "depth": functional.l1_loss(maps["log_depth"][..., 0], batch["log_depth"].float()),
            "paint": 10 * (paint * shares).mean(),
            "paint_at": (maps["paint_at"] - batch["paint_at"])[painted].abs().sum() / (2 * painted.sum() + 50),
        }


def _mirror(batch: dict[str, Tensor]) -> None:
    for name in ("image", "log_depth", "paint", "paint_at"):
        batch[name] = batch[name].flip(2)
    batch["paint_at"][..., 0] *= -1
    batch["things"][..., [0, 2]] = IMAGE_SIZE - batch["things"][..., [2, 0]]


def _thing_losses(maps: dict[str, Tensor], things: Tensor) -> dict[str, Tensor]:
    """A thing's box and range are learned at its own cell and those round it, where a peak may also fall."""
    owner, row = torch.nonzero(things[..., 4] > 0, as_tuple=True)
    boxes, depth = things[owner, row, :4], things[owner, row, 4]
    middle, size = (boxes[:, :2] + boxes[:, 2:]) / 2 / CELL - 0.5, boxes[:, 2:] - boxes[:, :2]
    axis = torch.arange(SIDE, device=things.device)
    cells = middle.round().clamp(0, SIDE - 1)
    spread = (size / CELL / 7).clamp(0.45, 2.5)
    across, down = (-(((axis - cells[..., None]) / spread[..., None]) ** 2) / 2).exp().unbind(1)
    bumps = (down[:, :, None] * across[:, None]).flatten(1)
    wanted = torch.zeros(len(things), SIDE**2, device=things.device)
    wanted.scatter_reduce_(0, owner[:, None].expand_as(bumps), bumps, "amax")
    logits, count = maps["heat"].flatten(1), len(owner) + 1
    peak, heat = wanted > 0.999, logits.sigmoid()
    missed = -functional.logsigmoid(logits) * (1 - heat) ** 2
    false = -functional.logsigmoid(-logits) * heat**2 * (1 - wanted) ** 4

    which, cell = torch.nonzero((bumps > 0.3) & (bumps >= wanted[owner]), as_tuple=True)
    weights = bumps[which, cell] * (6 / depth[which]).clamp(0.5, 1.5)
    weights = weights / torch.zeros_like(depth).index_add_(0, which, bumps[which, cell])[which] / count
    at = {name: maps[name].flatten(1, 2)[owner[which], cell] for name in ("middle", "log_size", "log_range")}
    offsets = middle[which] - torch.stack([cell % SIDE, cell // SIDE], dim=-1)
    return {
        "heat": torch.where(peak, missed, false).sum() / count,
        "middle": weights @ ((at["middle"] - offsets).abs() / (2 * spread[which])).sum(1),
        "size": weights @ (at["log_size"] - size[which].log()).abs().sum(1),
        "range": 3 * weights @ (at["log_range"][:, 0] - depth[which].log()).abs(),
    }


def recogniser_losses(
    recogniser: Recogniser, things: Shards, draw: Draws, rng: np.random.Generator
) -> dict[str, Tensor]:
    batch = tensors_of(things.take(draw(rng, CROPS)), recogniser)
    features, logits, mask = recogniser(degraded(batch["image"], batch["level"]), batch["bearings"])
    classes, depths = batch["classes"].long(), batch["depths"].float()
    real = classes[:, 0] > 0
    sensed = torch.rand(CROPS, device=mask.device) < SENSED
    shares = mask.detach().sigmoid()
    depth = torch.where(sensed, masked_median(depths, shares.square() + 1e-6), batch["depth"])
    geometry = recogniser.place(features, batch["bearings"], depth, relief_of(depths, depth, shares) * sensed[:, None])
    with torch.autocast(mask.device.type, enabled=False):
        rays = functional.pad(batch["bearings"][:, :2], (0, 1), value=1.0)
        top = batch["geometry"][:, :3] + rays * (batch["depth"] - depth)[:, None]
        error = (geometry[:, :3] - top).norm(dim=1)[real]
        errors = [functional.cross_entropy(each[real], classes[real, at]) for at, each in enumerate(logits) if at]
        printed = classes[:, -1] > 0
        return {
            "kind": functional.cross_entropy(logits[0], classes[:, 0]),
            "traits": errors[0] + 2 * torch.stack(errors[1:-1]).sum(),
            "print": 2 * errors[-1],
            "mask": 2 * functional.binary_cross_entropy_with_logits(mask[real], batch["mask"][real].float()),
            "place": 2 * (3 * error).log1p().mean(),
            "doubt": 0.2 * functional.l1_loss(geometry[real, 8], (error.detach() + 0.02).log()),
            "facing": 3 * functional.l1_loss(geometry[real, 3:6], batch["geometry"][real, 3:6]),
            "size": functional.l1_loss(geometry[real, 6:8], batch["geometry"][real, 6:]),
            "_kind_right": (logits[0].argmax(1) == classes[:, 0]).float().mean(),
            "_print_right": (logits[-1].argmax(1) == classes[:, -1])[printed].float().mean(),
            "_metres": error.median(),
        }
