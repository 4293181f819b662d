"""The distance from each cell of a grid to the nearest part, exact within a short reach."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds, extents, rotations
from flyproof.scenarios.scene import Parts, Shape

SNUG = 0.06  # m by which a part's bounding box may stand off it and still be used in its place


def distance_field(parts: Parts, axes: Sequence[Floats], reach: float) -> NDArray[np.float32]:
    """(X, Y, Z) for the cells centred on these three axes: 0 inside a part, and at most `reach`.

    It is measured to the parts themselves and not to cells that they fill, so a wire counts as surely as a wall.
    """
    squares = np.full([len(axis) for axis in axes], reach**2, dtype=np.float32)
    low, high = bounds(parts)
    first = np.column_stack([np.searchsorted(axis, low[:, n] - reach) for n, axis in enumerate(axes)])
    last = np.column_stack([np.searchsorted(axis, high[:, n] + reach) for n, axis in enumerate(axes)])
    near = (last > first).all(axis=1)
    parts, low, high, first, last = parts[near], low[near], high[near], first[near], last[near]

    turns, half = rotations(parts["quaternion"]), extents(parts)
    # How far the bounding box reaches past the part's own box, along the part's axes; then past a round one's sides.
    loose = (np.einsum("nij,ni->nj", np.abs(turns), (high - low) / 2) - half).max(axis=1)
    loose += np.where(parts["shape"] == Shape.BOX, 0.0, 0.42 * half[:, 0])
    x, y, z = (
        (np.maximum(np.maximum(low[:, n, None] - axis, axis - high[:, n, None]), 0.0) ** 2).astype(np.float32)
        for n, axis in enumerate(axes)
    )
    for index, ((i, j, k), (p, q, r), snug) in enumerate(
        zip(first.tolist(), last.tolist(), (loose <= SNUG).tolist(), strict=True)
    ):
        if snug:
            found = x[index, i:p, None, None] + (y[index, j:q, None] + z[index, k:r])
        else:
            found = _squares(parts[index], turns[index], axes[0][i:p], axes[1][j:q], axes[2][k:r])
        block = squares[i:p, j:q, k:r]
        np.minimum(block, found, out=block)
    return np.sqrt(squares)


def _squares(part: np.void, turn: Floats, x: Floats, y: Floats, z: Floats) -> Floats:
    """Squared distances (X, Y, Z) to one part."""
    at, half, turn = part["position"], part["half_size"], turn[..., None, None, None]
    local = np.abs(turn[0] * (x - at[0])[:, None, None] + (turn[1] * (y - at[1])[:, None] + turn[2] * (z - at[2])))
    if part["shape"] == Shape.BOX:
        return (np.maximum(local - half[:, None, None, None], 0.0) ** 2).sum(axis=0)
    radial = np.hypot(local[0], local[1])
    along = local[2] if part["shape"] == Shape.SPHERE else np.maximum(local[2] - half[2], 0.0)
    if part["shape"] == Shape.CYLINDER:
        return np.maximum(radial - half[0], 0.0) ** 2 + along**2
    return np.maximum(np.hypot(radial, along) - half[0], 0.0) ** 2
