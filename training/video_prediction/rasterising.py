"""Drawing an image with depth from another place. Nearness is 1 / planar depth, which is linear across a plane."""

import math

import numpy as np
from numba import njit

from flyproof.core.frames import Floats
from flyproof.envs.compiling import cached

CLOSEST = 0.02  # m in front of the camera, within which nothing is drawn
SAME_SURFACE = 0.12  # the share of a pixel's nearness within which a neighbour's colour is blended with its own


@njit(inline="always", error_model="numpy")
def _shade(colors: Floats, nearness: Floats, row: int, column: int, down: float, right: float, out: Floats) -> None:
    """Bilinear, at an offset from a pixel's centre, without the colours of whatever lies across an edge."""
    last, total = len(colors) - 1, 0.0
    red = green = blue = 0.0
    for corner in range(4):
        y = min(max(row + (corner // 2) * (1 if down > 0 else -1), 0), last)
        x = min(max(column + (corner % 2) * (1 if right > 0 else -1), 0), last)
        if abs(nearness[y, x] - nearness[row, column]) <= SAME_SURFACE * nearness[row, column]:
            weight = (abs(down) if corner // 2 else 1 - abs(down)) * (abs(right) if corner % 2 else 1 - abs(right))
            red, green, blue = (
                red + weight * colors[y, x, 0],
                green + weight * colors[y, x, 1],
                blue + weight * colors[y, x, 2],
            )
            total += weight
    out[0], out[1], out[2], out[3] = red / total, green / total, blue / total, 1.0
    out[4] = min(row + down, column + right, last - row - down, last - column - right) / last


def _rasterise(colors: Floats, nearness: Floats, corners: Floats, transfer: Floats, side: int) -> Floats:
    """(side, side, 5): colour, 1 where there is any, and how far inside the image that lies, in widths.

    Each pixel is drawn as two triangles, between the nearness at its `corners` (N, N, 4), row by row. `transfer` (3, 4)
    takes (column, row, 1, nearness) to homogeneous pixel coordinates in the new picture.
    """
    picture, nearest, quad = np.zeros((side, side, 5)), np.zeros((side, side)), np.empty((4, 4))
    for row in range(len(colors)):
        for column in range(len(colors)):
            ahead = True
            for corner in range(4):
                x, y, near = column + corner % 2 - 0.5, row + corner // 2 - 0.5, corners[row, column, corner]
                scale = 1 / (transfer[2, 0] * x + transfer[2, 1] * y + transfer[2, 2] + transfer[2, 3] * near)
                for axis in range(2):
                    along = transfer[axis, 0] * x + transfer[axis, 1] * y + transfer[axis, 2] + transfer[axis, 3] * near
                    quad[corner, axis] = along * scale
                quad[corner, 2] = near * scale
                ahead = ahead and 0 < near * scale < 1 / CLOSEST
            if not ahead:
                continue
            left = max(math.ceil(min(quad[0, 0], quad[1, 0], quad[2, 0], quad[3, 0])), 0)
            right = min(math.floor(max(quad[0, 0], quad[1, 0], quad[2, 0], quad[3, 0])), side - 1)
            top = max(math.ceil(min(quad[0, 1], quad[1, 1], quad[2, 1], quad[3, 1])), 0)
            bottom = min(math.floor(max(quad[0, 1], quad[1, 1], quad[2, 1], quad[3, 1])), side - 1)
            if left > right or top > bottom:
                continue
            for apex, across, along, sign in ((0, 1, 2, 1.0), (3, 2, 1, -1.0)):
                ax, ay = quad[across, 0] - quad[apex, 0], quad[across, 1] - quad[apex, 1]
                bx, by = quad[along, 0] - quad[apex, 0], quad[along, 1] - quad[apex, 1]
                area = ax * by - ay * bx
                if abs(area) < 1e-9:
                    continue
                for down in range(top, bottom + 1):
                    for over in range(left, right + 1):
                        px, py = over - quad[apex, 0], down - quad[apex, 1]
                        u, v = (px * by - py * bx) / area, (ax * py - ay * px) / area
                        if u < -1e-6 or v < -1e-6 or u + v > 1 + 1e-6:
                            continue
                        near = (1 - u - v) * quad[apex, 2] + u * quad[across, 2] + v * quad[along, 2]
                        if near > nearest[down, over]:
                            nearest[down, over] = near
                            offset = sign * (v - 0.5), sign * (u - 0.5)
                            _shade(colors, nearness, row, column, offset[0], offset[1], picture[down, over])
    return picture


rasterise = cached(_rasterise, error_model="numpy")
