"""A procedural texture for each `Pattern`.

Every feature is averaged over the pixel's footprint or faded out before it gets smaller than a pixel, so nothing
shimmers. Textures stay close to a gain of one: a named colour must remain that colour.
"""

from typing import NamedTuple

from flyproof.envs.camera.lanes import (
    Lanes,
    Mask,
    Triple,
    floor,
    inlined,
    kernel,
    saturate,
    scramble,
    some,
    spread,
    where,
)
from flyproof.scenarios.scene import Pattern

_CONCRETE, _CARDBOARD, _WOOD = int(Pattern.CONCRETE), int(Pattern.CARDBOARD), int(Pattern.WOOD)
_CORRUGATED, _SHUTTER, _HAZARD = int(Pattern.CORRUGATED), int(Pattern.SHUTTER), int(Pattern.HAZARD)
_FABRIC, PLAIN, METAL, LAMP = int(Pattern.FABRIC), int(Pattern.PLAIN), int(Pattern.METAL), int(Pattern.LAMP)
_SLAB = 3.0  # metres between the joints in concrete


class Face(NamedTuple):
    """Points on a part's face, in metres from its middle. On a side `s` runs across and `t` up; on top, x and y."""

    s: Lanes
    t: Lanes
    ds: Lanes  # a pixel's footprint
    dt: Lanes
    half_s: Lanes
    half_t: Lanes
    side: Mask


@inlined
def paint(pattern: int, color: Triple, seed: float, boxy: bool, face: Face) -> Triple:
    """The colour of a textured surface. `seed`, from 0 to 1, makes parts of one pattern differ."""
    s, t, ds, dt = face.s, face.t, face.ds, face.dt
    blur, shift = max(ds, dt), seed * 97.0
    white = spread(0.0)
    if pattern == _CONCRETE:
        # Joints miss a small part, and their place on the floor says nothing of where the origin is.
        u, v = s + _SLAB * (0.15 + 0.7 * seed), t + _SLAB * (0.15 + 0.7 * (shift - int(shift)))
        slab = scramble(floor(u * (1 / _SLAB)) + int(shift), floor(v * (1 / _SLAB))) - 0.5
        stain = saturate(_grain(s + shift, t, blur, 0.55) * 3.5 - 0.45)
        mottle = 0.16 * _grain(s, t + shift, blur, 1.7) + 0.13 * _grain(s + t * 0.4, t - s * 0.4, blur, 5.5)
        joints = max(_stripes(u, ds, _SLAB, 0.04), _stripes(v, dt, _SLAB, 0.04))
        gain = (1.02 + 0.08 * slab - 0.14 * stain + mottle + 0.09 * _grain(s, t, blur, 21.0)) * (1.0 - 0.45 * joints)
    elif pattern == _CARDBOARD:
        tape = _band(s, ds, 0.03) * where(face.side, _band(t - face.half_t, dt, face.half_t * 0.6), 1.0)
        across, up = s - face.half_s * (0.5 if seed > 0.5 else -0.5), t + face.half_t * (0.1 + 0.3 * seed)
        half_across, half_up = min(face.half_s * 0.26, 0.09), min(face.half_t * 0.22, 0.06)
        label = where(face.side, _band(across, ds, half_across) * _band(up, dt, half_up), 0.0)
        code = _band(across, ds, half_across * 0.75) * _band(up, dt, half_up * 0.4) * _stripes(s, ds, 0.014, 0.007)
        white = label * (0.88 - 0.8 * code)
        gain = (1.0 + 0.08 * _grain(s + shift, t, blur, 6.0) + 0.17 * tape) * (1.0 - label)
    elif pattern == _WOOD:
        lengthwise = face.half_t < face.half_s
        run, across, step = where(lengthwise, s, t), where(lengthwise, t, s), where(lengthwise, dt, ds)
        plank = (scramble(floor(across * (1 / 0.14) + 0.5), int(shift)) - 0.5) * saturate(1.5 - step * 10.0)
        grain = _grain(run * 0.08 + shift, across, step, 40.0)
        gain = (1.04 + 0.16 * plank + 0.18 * grain) * (1.0 - 0.5 * _stripes(across + 0.07, step, 0.14, 0.016))
    elif pattern == METAL:
        gain = 1.0 + 0.08 * _grain(s + shift, t, blur, 4.0)
    elif pattern == _CORRUGATED:
        seams = max(_stripes(s + 1.6, ds, 3.2, 0.06), _stripes(t + 1.2, dt, 2.4, 0.04))
        weather = _grain(s + shift, t * 0.3, blur, 0.8)
        gain = (1.05 - 0.17 * _stripes(s, ds, 0.4, 0.14) + 0.1 * weather) * (1.0 - 0.3 * seams)
    elif pattern == _SHUTTER:
        gain = 1.05 - 0.32 * _stripes(t, dt, 0.25, 0.05) + 0.06 * _grain(s * 0.4 + shift, t, blur, 2.0)
    elif pattern == _HAZARD:
        gain = 1.0 - 0.9 * _stripes(s + t, ds + dt, 0.36, 0.18)
    elif pattern == _FABRIC:
        folds = _grain(s + t * 0.5 + shift, t * 0.5, blur, 14.0)
        gain = 1.0 + 0.2 * folds + 0.1 * _grain(s, t, blur, 70.0)
    else:
        return spread(color[0]), spread(color[1]), spread(color[2])
    if boxy:
        gain = gain * rim_gain(face)
    return color[0] * gain + white, color[1] * gain + white, color[2] * gain + white


@inlined
def rim_gain(face: Face) -> Lanes:
    """Darker edges part one box from the next of the same colour."""
    rims = max(_band(face.half_s - abs(face.s), face.ds, 0.01), _band(face.half_t - abs(face.t), face.dt, 0.01))
    return 1.0 - 0.22 * rims


@inlined
def noise(x: Lanes, y: Lanes) -> Lanes:
    """Smooth value noise from -0.5 to 0.5, with features one unit across."""
    i, j = floor(x), floor(y)
    u, v = x - i, y - j
    u, v = u * u * (3.0 - 2.0 * u), v * v * (3.0 - 2.0 * v)
    a, b, c, d = scramble(i, j), scramble(i + 1.0, j), scramble(i, j + 1.0), scramble(i + 1.0, j + 1.0)
    low, high = a + (b - a) * u, c + (d - c) * u
    return low + (high - low) * v - 0.5


@kernel
def _grain(s: Lanes, t: Lanes, footprint: Lanes, per_metre: float) -> Lanes:
    """Noise that fades out as its features shrink to a pixel."""
    fade = saturate(1.4 - footprint * (1.2 * per_metre))
    return noise(s * per_metre, t * per_metre) * fade if some(fade > 0.0) else fade


@inlined
def _band(x: Lanes, footprint: Lanes, half_width: Lanes) -> Lanes:
    """The share of a pixel that lies within `half_width` of zero."""
    return saturate((min(x + footprint * 0.5, half_width) - max(x - footprint * 0.5, -half_width)) / footprint)


@inlined
def _stripes(x: Lanes, footprint: Lanes, period: float, width: float) -> Lanes:
    """The share of a pixel that stripes cover: the difference of their integral across it."""
    phase, span, duty = x * (1 / period), footprint * (1 / period), width / period
    low = phase - span * 0.5 + duty * 0.5
    low = low - floor(low)
    high = low + span
    whole = floor(high)
    cover = (whole * duty + min(high - whole, duty) - min(low, duty)) / span
    return duty + (cover - duty) * saturate(2.0 - 2.0 * span)  # stripes finer than a pixel would beat against the grid
