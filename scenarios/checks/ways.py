"""The shortest way round the building's obstacles, seen from above. No planner is asked: the checks trust none."""

from itertools import product

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.trajectory import Mask
from flyproof.scenarios.geometry import bounds, extents, rotations
from flyproof.scenarios.scene import Parts, Scene

CELL = 0.2  # m
MAX_CELLS = 150_000  # a larger building gets larger cells
BERTH = 0.4  # m from an obstacle to the vehicle's centre
KERB = 0.3  # m; anything lower is flown over without a thought
CRUISE = 2.0  # m; a climb above this and above both ends makes no obstacle of the roof
HEADROOM = 0.3  # m above the flight, beyond which nothing is in its way
SURROUNDINGS = 10.0  # m round the flight, in which a shorter way is looked for
MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))  # at most 2.8% longer than straight
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_FACES = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5))


def way_left(scene: Scene, flown: Floats) -> Floats:
    """From each point of a flight (N, 3) to its last, in metres.

    Nobody has to fly over a rack or through an empty shelf, so all from the floor up to the flight is in the
    way. Wherever the flight did go is open.
    """
    from PIL import Image, ImageDraw  # scoring a log with no building loads none of these
    from scipy.ndimage import distance_transform_edt
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    corner = flown[:, :2].min(axis=0) - SURROUNDINGS
    span = flown[:, :2].max(axis=0) + SURROUNDINGS - corner
    cell = max(CELL, float(np.sqrt(span.prod() / MAX_CELLS)))
    columns, rows = np.ceil(span / cell).astype(int).tolist()
    solid = scene.parts[scene.parts["solid"]]
    low, high = bounds(solid)
    top = min(flown[:, 2].max(), max(flown[0, 2], flown[-1, 2], CRUISE)) + HEADROOM
    standing = (high[:, 2] > KERB) & (low[:, 2] < top)
    standing &= ((high[:, :2] > corner) & (low[:, :2] < corner + span)).all(axis=1)
    if not standing.any():
        return np.linalg.norm(flown[:, :2] - flown[-1, :2], axis=1)
    free = distance_transform_edt(~_covered(solid[standing], corner, cell, (columns, rows))) * cell > BERTH

    cells = ((flown[:, :2] - corner) / cell).astype(int)
    trail = Image.fromarray(free)
    ImageDraw.Draw(trail).line(cells.repeat(2, axis=0).ravel().tolist(), 1)
    free = np.array(trail)

    number = np.pad(np.where(free, np.arange(free.size).reshape(free.shape), -1), 2, constant_values=-1)
    here, edges = number[2:-2, 2:-2], []
    for down, across in MOVES:
        there = number[2 + down : 2 + down + rows, 2 + across : 2 + across + columns]
        open_ = (here >= 0) & (there >= 0)
        edges.append((np.full(open_.sum(), cell * np.hypot(down, across)), here[open_], there[open_]))
    lengths, starts, ends = (np.concatenate(column) for column in zip(*edges, strict=True))
    nodes = cells[:, 1] * columns + cells[:, 0]
    graph = coo_array((lengths, (starts, ends)), shape=(free.size, free.size))
    return dijkstra(graph, directed=False, indices=nodes[-1])[nodes]


def _covered(parts: Parts, corner: Floats, cell: float, size: tuple[int, int]) -> Mask:
    """The cells (rows, columns) under the box of any part."""
    from PIL import Image, ImageDraw

    turns = rotations(parts["quaternion"])
    corners = parts["position"][:, None] + np.einsum("nij,nkj->nki", turns, extents(parts)[:, None] * _CORNERS)
    cells = np.floor((corners[..., :2] - corner) / cell).clip(-1e6, 1e6).astype(int)
    square = (np.abs(turns).max(axis=2) > 1 - 1e-6).all(axis=1)
    image = Image.new("1", size)
    draw = ImageDraw.Draw(image)
    for box in np.unique(np.hstack([cells[square].min(axis=1), cells[square].max(axis=1)]), axis=0).tolist():
        draw.rectangle(box, 1)
    for face in cells[~square][:, _FACES].reshape(-1, 8).tolist():
        draw.polygon(face, 1)
    return np.array(image)
