"""The detector, which finds things in a picture, and the recogniser, which says what each is and where it stands."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.vision.crops import CROP, MASK, SIDE
from flyproof.agents.vision.percept import CLASS_SIZES
from flyproof.agents.vocabulary import COLORS
from flyproof.training.networks.layers import Conv, Residual, mlp, normed

MAPS = {"heat": 1, "middle": 2, "log_size": 2, "log_range": 1, "log_depth": 1, "paint": len(COLORS), "paint_at": 2}


def exposed(pixels: Tensor, level: Tensor) -> Tensor:
    """(B, H, W, 3) as (B, 3, H, W) about zero, whatever the light. `level` (B,) is the whole picture's mean."""
    return (pixels * (1.6 / (level + 4.0)).view(-1, 1, 1, 1).to(pixels) - 1.6).permute(0, 3, 1, 2)


class Detector(nn.Module):
    """After CenterNet: a thing is a peak of heat, and the maps there give its box and its range."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Conv(3, 32, 4, 4), Conv(32, 32))
        self.middle = nn.Sequential(Conv(32, 64, 3, 2), Conv(64, 64))
        self.lens = nn.Linear(4, 64)
        self.coarse = nn.Sequential(Conv(64, 128, 3, 2), Conv(128, 128))
        self.whole = nn.Sequential(Conv(128, 128, 3, 2), Conv(128, 128))
        self.rises = nn.ModuleList([Conv(128, 64, 1), Conv(64, 64), Conv(64, 32, 1)])
        self.head = Conv(32, 48)
        self.maps = nn.Linear(48, sum(MAPS.values()))

    def forward(self, image: Tensor, lens: Tensor) -> dict[str, Tensor]:
        """From an `exposed` picture at half size, and its (B, 2) focal length and tilt. Each is (B, SIDE, SIDE, C)."""
        fine = self.fine(image)
        middle = self.middle(fine) + self.lens(_rays(lens)).permute(0, 3, 1, 2).to(fine)
        coarse = self.coarse(middle)
        rising = self.rises[0](coarse + _doubled(self.whole(coarse)))
        rising = self.rises[2](self.rises[1](middle + _doubled(rising)))
        maps = self.maps(self.head(fine + _doubled(rising)).permute(0, 2, 3, 1)).float()
        found = dict(zip(MAPS, maps.split(list(MAPS.values()), dim=-1), strict=True))
        zoom = lens[:, 0].log().view(-1, 1, 1, 1) + 1.5  # a thing that looks as large through a longer lens is further
        offsets = {"heat": -3.0, "log_size": 2.5, "log_range": zoom, "log_depth": zoom}
        return found | {name: found[name] + offset for name, offset in offsets.items()}


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def _rays(lens: Tensor) -> Tensor:
    """(B, SIDE / 2, SIDE / 2, 4): each cell's place across and down, the sine of its elevation, and the zoom."""
    axis = (torch.arange(SIDE // 2, device=lens.device) + 0.5) * 4 / SIDE - 1
    focal, tilt = lens[:, 0, None, None], lens[:, 1, None, None]
    right, down = torch.broadcast_tensors(axis / focal, axis[:, None] / focal)
    elevation = (tilt.sin() - down * tilt.cos()) / (1 + right**2 + down**2).sqrt()
    return torch.stack([right.abs(), down, 3 * elevation, 2 * focal.log().expand_as(down)], dim=-1)


class Recogniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(Conv(3, 32, 4, 2), Conv(32, 64, 3, 2))
        self.late = nn.Sequential(Conv(64, 96, 3, 2), Conv(96, 96))
        self.flat = nn.Linear(96 * CROP[0] * CROP[1] // 64, 256)
        self.bearings = nn.Linear(10, 256)
        self.think = Residual(256, 256)
        self.classes = nn.Linear(256, sum(CLASS_SIZES))
        self.mask, self.local_mask = nn.Linear(256, MASK), nn.Linear(64, 1)
        self.geometry = nn.Sequential(mlp(256 + 10 + MASK + 4, 256, 128), nn.SiLU(), nn.Linear(128, 9))

    def forward(self, image: Tensor, bearings: Tensor) -> tuple[Tensor, tuple[Tensor, ...], Tensor]:
        """From `exposed` crops: features, logits of the kind, each trait and the print, and logits of the mask."""
        early = self.early(image)
        features = self.flat(self.late(early).permute(0, 2, 3, 1).flatten(1)) + self.bearings(bearings)
        features = normed(self.think(features))
        mask = self.mask(features) + self.local_mask(early.permute(0, 2, 3, 1)).flatten(1)
        return features, self.classes(features).float().split(CLASS_SIZES, dim=-1), mask.float()

    def place(self, features: Tensor, bearings: Tensor, depth: Tensor, relief: Tensor) -> Tensor:
        """(B, 9): the geometry of a crop's row, and the log of its place's error. `relief` is zero with no sensor."""
        scale = depth[:, None].log()
        metres = (2 * bearings[:, 2:4] - 1.4 + scale).exp().clamp(max=4.0)
        sensed = (relief.abs().amax(1, keepdim=True) > 0).to(scale)
        return self.geometry(torch.cat([features, 2 * bearings, relief, scale, 2 * metres, sensed], dim=-1)).float()


def relief_of(depths: Tensor, depth: Tensor, mask: Tensor) -> Tensor:
    """How far each of a thing's cells lies behind its middle."""
    return 2 * (depths - depth[:, None]).clamp(-1.5, 1.5) * mask


def masked_median(depths: Tensor, weights: Tensor) -> Tensor:
    """(B,) from (B, cells)."""
    ordered, order = depths.topk(MASK, dim=1, largest=False)
    share = weights.gather(1, order).cumsum(1)
    return ordered.gather(1, (share < share[:, -1:] / 2).sum(1, keepdim=True))[:, 0]


class Vision(nn.Module):
    """Both, as they run in flight."""

    def __init__(self) -> None:
        super().__init__()
        self.detector, self.recogniser = Detector(), Recogniser()

    def detect(self, image: Tensor, level: Tensor, lens: Tensor) -> tuple[Tensor, ...]:
        """For one picture at half size, a row a cell: the score of a peak, its box and range, depth, and paint."""
        maps = self.detector(exposed(image.float(), level), lens)
        heat = maps["heat"][..., 0].sigmoid()
        peaks = heat * (heat >= functional.max_pool2d(heat[None], 3, 1, 1)[0])
        things = torch.cat([maps["middle"], maps["log_size"].exp(), maps["log_range"].exp()], dim=-1)
        parts = peaks, things, maps["log_depth"][..., 0].exp(), maps["paint"].argmax(-1), maps["paint_at"]
        return tuple(part.flatten(0, 2) for part in parts)

    def recognise(self, crops: Tensor, level: Tensor, bearings: Tensor, depths: Tensor) -> tuple[Tensor, ...]:
        """For each crop: the probabilities of its classes, its depth and its geometry.

        With no sensor, each row of `depths` is the detector's range throughout.
        """
        features, classes, mask = self.recogniser(exposed(crops.float(), level), bearings)
        depth = masked_median(depths, mask.sigmoid().square() + 1e-6)
        geometry = self.recogniser.place(features, bearings, depth, relief_of(depths, depth, mask.sigmoid()))
        return torch.cat([logits.softmax(-1) for logits in classes], dim=-1), depth, geometry
