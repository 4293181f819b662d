"""Image textures for the kernels: each with its mipmap, and a filtered look-up.

A texel is a word of red, green and blue bytes. Each level has one more row and column that repeat its first, so that a
look-up's four texels are two pairs of neighbours in memory. In a grey texture one word holds all four.
"""

from collections.abc import Sequence
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.core.errors import InputError
from flyproof.envs.camera.lanes import (
    Lanes,
    Mask,
    Triple,
    along,
    floor,
    inlined,
    least,
    load_bytes,
    minus,
    saturate,
    some,
    where,
)
from flyproof.scenarios.meshes import MAX_TEXTURE_SIDE
from flyproof.scenarios.scene import Light, Texture

Mipmaps: TypeAlias = NDArray[np.int64]  # (textures, LEVELS, 4): each level's address, width, height, and 1 if grey
LEVELS = MAX_TEXTURE_SIDE.bit_length()
SHARPNESS = 0.7  # the texel that is aimed at, in pixels; interpolating between texels blurs by the rest
BRIGHTEST = 2.0  # what 255 stands for in a light map
_LIGHT_MAP_SIDE = 128
_levels: WeakKeyDictionary[Texture, tuple[list[NDArray[np.uint8]], Mipmaps]] = WeakKeyDictionary()


def mipmaps_of(textures: Sequence[Texture]) -> Mipmaps:
    """Its addresses hold for as long as the textures live."""
    for texture in textures:
        if texture not in _levels:
            _levels[texture] = _filtered(texture.image)
    return np.array([_levels[texture][1] for texture in textures], dtype=np.int64).reshape(-1, LEVELS, 4)


def _filtered(pixels: NDArray[np.uint8]) -> tuple[list[NDArray[np.uint8]], Mipmaps]:
    sides = pixels.shape[:2]
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not 0 < min(sides) <= max(sides) <= MAX_TEXTURE_SIDE:
        raise InputError(f"a texture is RGB bytes, up to {MAX_TEXTURE_SIDE} a side, not {pixels.dtype} {pixels.shape}")
    image, levels = Image.fromarray(pixels).convert("RGBX"), []
    rows: list[tuple[int, ...]] = []
    grey = bool((pixels == pixels[..., :1]).all())
    while len(rows) < LEVELS:
        width, height = image.size
        level = np.empty((height + 1, width + 1, 4), np.uint8)
        level[:-1, :-1] = np.asarray(image)
        level[-1, :-1] = level[0, :-1]
        level[:, -1] = level[:, 0]
        if grey:
            level[:-1, :-1] = np.dstack([level[:-1, :-1, 0], level[:-1, 1:, 0], level[1:, :-1, 0], level[1:, 1:, 0]])
        levels.append(level)
        rows += [(level.ctypes.data, width, height, grey)] * (LEVELS if width * height == 1 else 1)
        image = image.resize((max(width // 2, 1), max(height // 2, 1)), Image.Resampling.BOX)
    return levels, np.array(rows[:LEVELS])


def light_map(light: Light) -> tuple[Texture, tuple[float, float, float]]:
    """The pools' brightness as a grey picture whose rows run along x; its first corner's x and y, and 1 / its side."""
    x, y, radius, gain = np.array(light.pools).T
    low_x, low_y = (x - 2.5 * radius).min(), (y - 2.5 * radius).min()
    side = max((x + 2.5 * radius).max() - low_x, (y + 2.5 * radius).max() - low_y)
    steps = (np.arange(_LIGHT_MAP_SIDE)[:, None] + 0.5) * side / _LIGHT_MAP_SIDE
    across, down = (np.exp(-(((low + steps - at) / radius) ** 2)) for low, at in ((low_x, x), (low_y, y)))
    grey = np.rint((1 + (down * gain) @ across.T).clip(0, BRIGHTEST) * 255 / BRIGHTEST).astype(np.uint8)
    return Texture(np.dstack([grey] * 3)), (low_x, low_y, 1 / side)


@inlined
def sample(mipmaps: Mipmaps, texture: int, u: Lanes, v: Lanes, du: Lanes, dv: Lanes, own: Mask, repeat: bool) -> Triple:
    """The colour, 0 to 1, at `u` across and `v` down a texture, averaged over a footprint of `du` by `dv`.

    One level serves all the `own` lanes, with the next blended in where the footprint has nearly outgrown it.
    """
    texels = max(du * mipmaps[texture, 0, 1], dv * mipmaps[texture, 0, 2]) * SHARPNESS
    finest, level = least(where(own, texels, 1e9)), 0
    while finest >= 2 and level < LEVELS - 2:
        finest, texels, level = finest * np.float32(0.5), texels * 0.5, level + 1
    color = interpolate(mipmaps, texture, level, u, v, repeat)
    coarser = saturate(texels * 4.0 - 7.0)
    if some(own & (coarser > 0.0)):
        color = _mix(color, interpolate(mipmaps, texture, level + 1, u, v, repeat), coarser)
    return color


@inlined
def interpolate(mipmaps: Mipmaps, texture: int, level: int, u: Lanes, v: Lanes, repeat: bool) -> Triple:
    """Bilinear, in one level."""
    address, width, height = mipmaps[texture, level, 0], mipmaps[texture, level, 1], mipmaps[texture, level, 2]
    (column, right), (row, down) = _texel(u, width, repeat), _texel(v, height, repeat)
    index = row * (width + 1) + column
    if mipmaps[texture, level, 3]:
        a, b, c, d = load_bytes(address, index, 1)
        upper = a + (b - a) * right
        grey = (upper + (c + (d - c) * right - upper) * down) * (1 / 255)
        return grey, grey, grey
    top, low = load_bytes(address, index, 2), load_bytes(address + 4 * (width + 1), index, 2)
    red, green, blue = _mix(_mix(top[:3], top[4:7], right), _mix(low[:3], low[4:7], right), down)
    return red * (1 / 255), green * (1 / 255), blue * (1 / 255)


@inlined
def _texel(share: Lanes, count: int, repeat: bool) -> tuple[Lanes, Lanes]:
    """The texel before a place, and how far it is on to the next. Even NaN gives one that exists."""
    place = (share - floor(share) if repeat else share) * count - 0.5
    place = where(place < 0.0, place + count, place) if repeat else place
    place = min(max(place, 0.0), np.float32(count) - np.float32(1e-3 if repeat else 1))
    return floor(place), place - floor(place)


@inlined
def _mix(a: Triple, b: Triple, share: Lanes) -> Triple:
    return along(a, minus(b, a), share)
