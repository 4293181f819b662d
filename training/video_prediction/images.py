"""Resizing and filling square images of floats, (N, N, ...), whose side is a power of two."""

import numpy as np

from flyproof.core.frames import Floats


def reduced(image: Floats, factor: int) -> Floats:
    while factor > 1:
        rows = image[::2] + image[1::2]
        image, factor = (rows[:, ::2] + rows[:, 1::2]) / 4, factor // 2
    return image


def enlarged(image: Floats, factor: int) -> Floats:
    """By linear doublings, which together approach a quadratic spline."""
    while factor > 1:
        image, factor = _doubled(_doubled(image).swapaxes(0, 1)).swapaxes(0, 1), factor // 2
    return image


def filled(image: Floats, known: Floats) -> Floats:
    """(N, N, C), continued smoothly from where `known` (N, N) is 1 to where it is 0. Zero if nothing is known."""
    weight = known[..., None]
    if len(image) == 1 or known.min() >= 1:
        return image * (weight > 0)
    share = reduced(known, 2)
    coarse = filled(reduced(image * weight, 2) / share.clip(min=1e-9)[..., None], (2 * share).clip(max=1))
    return weight * image + (1 - weight) * enlarged(coarse, 2)


def _doubled(rows: Floats) -> Floats:
    quarter = rows / 4
    out = np.repeat(rows - quarter, 2, axis=0)
    out[2::2] += quarter[:-1]
    out[1:-1:2] += quarter[1:]
    out[[0, -1]] = rows[[0, -1]]
    return out
