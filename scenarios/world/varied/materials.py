"""Pictures of building materials and goods, made from noise. Each tiles, and multiplies the colour of its part."""

from collections.abc import Callable
from functools import cache

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Material, Texture

VARIANTS = 3  # of each material
CARTON = 0.4  # the side of one carton in the picture of a pile of them; its seams meet at the middle of a face
SIDE = 128
_PRINTS = ((0.2, 0.2, 0.25), (0.75, 0.25, 0.2), (0.25, 0.4, 0.75))  # inks on packaging, one for each variant


def _noise(rng: np.random.Generator, across: float, up: float | None = None, side: int = SIDE) -> Floats:
    """Noise of unit deviation that tiles, with about so many blotches across the picture and up it."""
    waves = np.fft.fftfreq(side, 1 / side)
    fade = np.exp(-((waves[None, : side // 2 + 1] / across) ** 2) - (waves[:, None] / (up or across)) ** 2)
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(side, side))) * fade)
    return (field - field.mean()) / field.std()


def _courses(
    rng: np.random.Generator, columns: int, rows: int, joint: float, bond: float = 0.0, side: int = SIDE
) -> tuple[Floats, Floats]:
    """Units laid in rows, each row shifted by `bond` of a unit: where the joints are (0 to 1), and a value a unit."""
    v, u = (np.indices((side, side)) + 0.5) / side
    row = np.floor(v * rows).astype(int)
    u = u * columns + bond * row
    gap = np.minimum(np.abs(u - np.rint(u)) / columns, np.abs(v * rows - np.rint(v * rows)) / rows) * side
    return (joint / 2 - gap + 0.5).clip(0, 1), rng.normal(size=(rows, columns))[row, np.floor(u).astype(int) % columns]


def _stains(rng: np.random.Generator, count: float, side: int = SIDE) -> Floats:
    return (_noise(rng, count, side=side) + 0.45 * _noise(rng, 5 * count, side=side) - 1.0).clip(0, 1)


def _patch(columns: int, across: tuple[float, float], down: tuple[float, float]) -> Floats:
    """The same rectangle in each of `columns` by `columns` cells, in shares of a cell."""
    v, u = ((np.indices((SIDE, SIDE)) + 0.5) * columns / SIDE) % 1
    return ((u > across[0]) & (u < across[1]) & (v > down[0]) & (v < down[1])).astype(float)


def _mix(under: Floats, over: tuple[float, float, float], share: Floats) -> Floats:
    under = under[..., None] if under.ndim == 2 else under
    return under + (np.array(over) - under) * share[..., None]


def _concrete(rng: np.random.Generator, variant: int) -> Floats:
    grain = 0.025 * _noise(rng, 4, side=256) + 0.02 * _noise(rng, 18, side=256) + 0.018 * _noise(rng, 90, side=256)
    return (0.92 + grain - 0.04 * variant * _stains(rng, 3, 256)) * (1 - 0.4 * _courses(rng, 1, 1, 1.6, side=256)[0])


def _cracked(rng: np.random.Generator, variant: int) -> Floats:
    veins = np.abs(_noise(rng, 2.5, side=256) + 0.14 * _noise(rng, 22, side=256))
    cracks = (1 - veins / 0.035).clip(0, 1) * (_noise(rng, 2, side=256) > 0.2)
    return _concrete(rng, variant) * (1 - 0.4 * cracks) * (1 - 0.2 * _stains(rng, 4, 256))


def _epoxy(rng: np.random.Generator, variant: int) -> Floats:
    scuffs = (_noise(rng, 2, 40, 256) + _noise(rng, 3, side=256) - 1.8).clip(0, 1)
    return 0.94 + 0.018 * _noise(rng, 3, side=256) + 0.006 * variant * _noise(rng, 100, side=256) - 0.1 * scuffs


def _asphalt(rng: np.random.Generator, variant: int) -> Floats:
    grit = 0.06 * _noise(rng, 110, side=256) + 0.03 * _noise(rng, 5, side=256)
    return 0.86 + grit - 0.14 * _stains(rng, 2 + variant, 256)


def _pavers(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, 8, 16, 1.6, 0.5, 256)
    return (0.88 + 0.04 * units + 0.025 * _noise(rng, 40, side=256) - 0.1 * _stains(rng, 2, 256)) * (1 - 0.4 * joints)


def _tiles(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, 4, 4, 1.5)
    chequer = (np.indices((SIDE, SIDE)) // (SIDE // 4)).sum(axis=0) % 2
    return (0.94 + 0.02 * units + 0.012 * _noise(rng, 30) - 0.09 * variant * chequer) * (1 - 0.35 * joints)


def _planks(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, 1, 12, 1.6, 5 / 12, 256)
    return (0.84 + 0.06 * units + 0.045 * _noise(rng, 4, 90, 256)) * (1 - 0.55 * joints)


def _boards(rng: np.random.Generator, variant: int) -> Floats:
    return _planks(rng, variant).T


def _brick(rng: np.random.Generator, variant: int) -> Floats:
    """Its part has the colour of the mortar."""
    joints, units = _courses(rng, 8, 24, 2.0, 0.5, 256)
    clay = np.array([(0.78, 0.42, 0.32), (0.62, 0.4, 0.34), (0.9, 0.72, 0.48)][variant])
    bricks = clay * (0.92 + 0.1 * units + 0.04 * _noise(rng, 60, side=256))[..., None]
    return _mix(bricks, (0.92, 0.92, 0.9), joints) * (1 - 0.15 * _stains(rng, 2, 256))[..., None]


def _stone(rng: np.random.Generator, variant: int) -> Floats:
    """Rubble: each pixel belongs to the nearest of some scattered stones."""
    centres = (np.indices((5, 9)).reshape(2, -1).T + rng.uniform(0.1, 0.9, (45, 2))) / (5, 9)
    apart = (np.indices((SIDE, SIDE))[::-1].transpose(1, 2, 0)[:, :, None] / SIDE - centres + 0.5) % 1 - 0.5
    ranges = np.linalg.norm(apart * (0.7, 1.0), axis=3)
    nearest, second = np.moveaxis(np.sort(ranges, axis=2)[..., :2], 2, 0)
    stones = 0.86 + 0.07 * rng.normal(size=45)[ranges.argmin(axis=2)] + 0.025 * _noise(rng, 35)
    return stones * (0.55 + 0.45 * ((second - nearest) / 0.016).clip(0, 1))


def _blockwork(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, 4, 8, 1.5, 0.5)
    return (0.93 + 0.012 * (1 + variant) * units + 0.015 * _noise(rng, 50)) * (1 - 0.28 * joints)


def _precast(rng: np.random.Generator, variant: int) -> Floats:
    ties = _patch(4, (0.46, 0.54), (0.46, 0.54))
    weather = 0.025 * _noise(rng, 14, 1.5) + 0.02 * _noise(rng, 5)
    return (0.92 + weather - 0.3 * ties) * (1 - 0.4 * _courses(rng, 1, 1, 1.5)[0])


def _panels(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, *((3, 1), (1, 3), (2, 2))[variant], 1.4)
    return (0.97 + 0.012 * units + 0.005 * _noise(rng, 4)) * (1 - 0.3 * joints)


def _ribbed(rng: np.random.Generator, variant: int) -> Floats:
    phase = (np.arange(SIDE) + 0.5) * (8, 16, 8)[variant] / SIDE * 2 * np.pi
    ribs = 0.88 + 0.1 * (2 * np.sin(phase)).clip(-1, 1) + 0.015 * _noise(rng, 12, 1.5)
    return ribs.T if variant == 2 else ribs


def _rusty(rng: np.random.Generator, variant: int) -> Floats:
    rust = (_noise(rng, 9, 1.6) + 0.5 * _noise(rng, 25) - 0.7).clip(0, 1)
    return _mix(_ribbed(rng, variant % 2) * (1 - 0.3 * _courses(rng, 2, 1, 1.2)[0]), (0.72, 0.48, 0.32), 0.6 * rust)


def _cartons(rng: np.random.Generator, variant: int) -> Floats:
    joints, units = _courses(rng, 4, 4, 1.8)
    card = (0.88 + 0.045 * units + 0.012 * _noise(rng, 30)) * (1 - 0.55 * joints)
    card += 0.08 * _patch(4, (0.44, 0.56), (0.0, 0.35))
    printed = _mix(card, _PRINTS[variant], 0.75 * _patch(4, (0.15, 0.55), (0.52, 0.7)) * (units > -0.6))
    return _mix(printed, (1.0, 1.0, 1.0), _patch(4, (0.64, 0.88), (0.62, 0.84)))


def _wrapped(rng: np.random.Generator, variant: int) -> Floats:
    film = (0.45 + 0.2 * _noise(rng, 2, 30) + 0.1 * _noise(rng, 5)).clip(0, 1)
    return _mix(0.85 * _cartons(rng, variant), (1.0, 1.0, 1.0), film)


def _sacks(rng: np.random.Generator, variant: int) -> Floats:
    bulge = 1 - _courses(rng, 2, 8, 9.0, 0.5)[0] * 0.16 - _courses(rng, 2, 8, 3.0, 0.5)[0] * 0.4
    stripe = _patch(8, (-1, 2), (0.4, 0.62)) * (_noise(rng, 4, 9) > 0.2)
    return _mix((0.95 + 0.025 * _noise(rng, 12, 25)) * bulge, _PRINTS[variant], 0.6 * stripe)


def _pallet(rng: np.random.Generator, variant: int) -> Floats:
    """The holes for the forks lie level with the middle of a face."""
    holes = np.roll(_patch(1, (0.11, 0.89), (0.42, 0.58)), SIDE // 2, axis=0)
    return (0.9 + 0.05 * _noise(rng, 3, 40)) * (1 - 0.8 * holes)


def _grating(rng: np.random.Generator, variant: int) -> Floats:
    return 0.95 - 0.5 * _courses(rng, 8, 4 + 2 * variant, 2.5)[0]


def _worn(rng: np.random.Generator, variant: int) -> Floats:
    """Dirt and chips only darken, so that a named colour keeps its hue."""
    chips = (_noise(rng, 30, 55) + 0.9 * _noise(rng, 3) - 2.9 + 0.25 * variant).clip(0, 0.45)
    return 0.97 + 0.015 * _noise(rng, 6) - 0.05 * (1 + variant) * _stains(rng, 3) - 0.8 * chips


_RECIPES: dict[str, tuple[Callable[[np.random.Generator, int], Floats], float]] = {
    "concrete": (_concrete, 5.0),
    "cracked": (_cracked, 6.0),
    "epoxy": (_epoxy, 6.0),
    "asphalt": (_asphalt, 5.0),
    "pavers": (_pavers, 2.6),
    "tiles": (_tiles, 2.4),
    "planks": (_planks, 3.0),
    "boards": (_boards, 3.6),
    "brick": (_brick, 2.2),
    "stone": (_stone, 2.6),
    "blockwork": (_blockwork, 1.8),
    "precast": (_precast, 4.0),
    "panels": (_panels, 3.6),
    "ribbed": (_ribbed, 2.8),
    "rusty": (_rusty, 4.0),
    "cartons": (_cartons, 4 * CARTON),
    "wrapped": (_wrapped, 4 * CARTON),
    "sacks": (_sacks, 1.2),
    "pallet": (_pallet, 0.55),
    "grating": (_grating, 1.0),
    "worn": (_worn, 1.3),
}


@cache
def make_material(name: str, variant: int) -> Material:
    """One of `VARIANTS` pictures of a material."""
    recipe, metres = _RECIPES[name]
    picture = recipe(np.random.default_rng([variant, *name.encode()]), variant)
    # Every fourth level is enough to look at, and a saved scene is half the size.
    levels = (np.rint(63 * picture.clip(0, 1)) * 4 + 3).astype(np.uint8)
    image = np.ascontiguousarray(np.broadcast_to(np.atleast_3d(levels), (*levels.shape[:2], 3)))
    image.flags.writeable = False
    return Material(Texture(image), metres)
