"""Shortest ways on a 3D grid. It knows nothing of scenes, so a map built from depth serves as well as the truth."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from flyproof.core.frames import Floats

LEAST_ROOM = 0.12  # m; a cell with less is blocked
AMPLE_ROOM = 0.65  # m; a cell with less costs more to cross
CRAMPED = 8.0  # what a metre with no room at all would cost, on top of its length
CLIMB_COST = 1.5  # of a metre up or down, against one across

_STEPS = np.array([(x, y, 0) for x, y in product((-1, 0, 1), repeat=2) if x or y] + [(0, 0, -1), (0, 0, 1)])
_AIMS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48])  # cells down the way at which it may head straight
_EDGES = np.linspace(0.0, 1.0, 33) ** 1.5  # a straight line is costed in pieces, the nearest the shortest
_MIDDLES, _WIDTHS = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_EDGES)
_WEIGHTS = np.array([1.0, 1.0, CLIMB_COST])


class Way(NamedTuple):
    """How to get from a point to a goal."""

    points: Floats  # (N, 3), N >= 2: the point itself, where to head straight for, and some metres of what follows
    length: float  # m to the goal; a few percent long, since the far part of it is measured from cell to cell


class _Graph(NamedTuple):
    edges: csr_array
    nodes: NDArray[np.int32]  # for each cell its node, or -1 if it is blocked
    cells: NDArray[np.intp]  # for each node its cell, as a flat index


@dataclass(frozen=True, eq=False)
class Grid:
    """For each cell, how far the vehicle could move from its centre before it touched something."""

    room: NDArray[np.float32]  # (X, Y, Z), m
    origin: Floats  # the centre of cell (0, 0, 0)
    cell: Floats  # its size along each axis
    toll: NDArray[np.float32] | None = None  # added to the cost of a metre in each cell, such as one not yet seen

    @classmethod
    def from_occupancy(
        cls, occupied: ArrayLike, origin: ArrayLike, cell: ArrayLike, radius: float, toll: ArrayLike | None = None
    ) -> "Grid":
        """For a vehicle of that radius, among occupied cells (X, Y, Z). `cell` is one size, or one for each axis."""
        free, sizes = ~np.asarray(occupied, dtype=bool), np.broadcast_to(np.asarray(cell, dtype=float), 3)
        apart = np.full(free.shape, np.inf) if free.all() else ndimage.distance_transform_edt(free, sampling=sizes)
        room = np.minimum(apart - radius - sizes[:2].max() / 2, AMPLE_ROOM).astype(np.float32)
        return cls(room, np.asarray(origin, dtype=float), sizes, None if toll is None else np.asarray(toll, np.float32))

    def room_at(self, points: Floats) -> Floats:
        """At points (..., 3). Beyond the grid it is that of the nearest cell."""
        return self._read(self.room, points)

    def cost_at(self, points: Floats) -> Floats:
        """Of a metre flown at each point (..., 3). A blocked one costs so much that only the least bad is chosen."""
        room = self.room_at(points)
        cost = _cost(room) + 1000.0 * np.maximum(LEAST_ROOM - room, 0.0)
        return cost if self.toll is None else cost + self._read(self.toll, points)

    def route_to(self, goal: ArrayLike) -> "Route":
        """Ways to that point from everywhere. Nothing is searched until one is asked for."""
        return Route(self, np.asarray(goal, dtype=float))

    def centres(self, nodes: ArrayLike) -> Floats:
        """Of the cells (N, 3) of these nodes."""
        cells = np.unravel_index(self.graph.cells[np.asarray(nodes)], self.room.shape)
        return self.origin + np.array(cells).T * self.cell

    def nodes_near(self, point: Floats) -> NDArray[np.int32]:
        """The free cells at the corners round a point. If all are blocked, the one nearest it; none if none is free."""
        corner = np.floor((point - self.origin) / self.cell).astype(int).tolist()
        x, y, z = (min(max(index, 0), size - 1) for index, size in zip(corner, self.room.shape, strict=True))
        for reach in (0, 2, 8, max(self.room.shape)):
            block = self.graph.nodes[tuple(slice(max(index - reach, 0), index + reach + 2) for index in (x, y, z))]
            if len(nodes := block[block >= 0]):
                return nodes[[np.linalg.norm(self.centres(nodes) - point, axis=1).argmin()]] if reach else nodes
        return nodes

    @cached_property
    def graph(self) -> _Graph:
        """Each free cell leads to its eight neighbours on the level, and to those above and below it."""
        free = self.room >= LEAST_ROOM
        padded = np.pad(free, 1)
        places = np.flatnonzero(padded)
        own = np.arange(len(places), dtype=np.int32)
        nodes = np.full(padded.shape, -1, dtype=np.int32)
        nodes.ravel()[places] = own
        neighbours = nodes.ravel()[places[:, None] + _STEPS @ (np.array(nodes.strides) // nodes.itemsize)]
        # A blocked step leads back to its own cell, which does no harm and keeps every row the same length.
        neighbours = np.where(neighbours < 0, own[:, None], neighbours)
        cost = _cost(self.room[free]) + (0.0 if self.toll is None else self.toll[free])
        weights = np.outer(cost, np.linalg.norm(_STEPS * self.cell * _WEIGHTS, axis=1))
        rows = np.arange(len(own) + 1, dtype=np.int32) * len(_STEPS)
        edges = csr_array((weights.ravel(), neighbours.ravel(), rows), shape=(len(own), len(own)))
        return _Graph(edges, nodes[1:-1, 1:-1, 1:-1], np.flatnonzero(free))

    def _read(self, values: NDArray[np.float32], points: Floats) -> Floats:
        indices = ((points - self.origin) / self.cell).reshape(-1, 3).T
        return ndimage.map_coordinates(values, indices, float, order=1, mode="nearest").reshape(points.shape[:-1])


def _cost(room: NDArray[np.floating]) -> Floats:
    return 1.0 + CRAMPED * (np.maximum(AMPLE_ROOM - room, 0.0) / AMPLE_ROOM) ** 2


class Route:
    """Dijkstra's search outwards from a goal, taken only as far as it has been asked about.

    How far it has gone changes no answer, so the order of the questions does not matter.
    """

    def __init__(self, grid: Grid, goal: Floats) -> None:
        self.grid, self.goal = grid, goal
        self._limit = 0.0
        self._costs: Floats = np.empty(0)
        self._next: NDArray[np.int32] = np.empty(0, dtype=np.int32)

    def way(self, point: ArrayLike) -> Way | None:
        """From any point, or None if there is none. It heads straight for the cell that makes the whole cheapest."""
        start = np.asarray(point, dtype=float)
        chain = self._chain(start)
        if not chain:
            return None
        points = np.vstack([self.grid.centres(chain), self.goal])
        last = len(chain)
        aims = np.minimum(_AIMS[: np.searchsorted(_AIMS, last) + 1], last)
        lines = points[aims] - start
        costs = self.grid.cost_at(start + lines[:, None] * _MIDDLES[:, None]) @ _WIDTHS
        lengths = np.sqrt((lines * lines) @ _WEIGHTS**2)
        onward = np.append(self._costs[chain] + math.dist(points[-2], self.goal), 0.0)[aims]
        # Among lines that cost much the same the longest wins, and one too short to steer by never does.
        totals = lengths * (costs - 0.03) + onward + 1e3 * ((lengths < 0.6 * self.grid.cell[0]) & (aims < last))
        points = np.vstack([start, points[aims[totals.argmin()] :]])
        steps = points[1:] - points[:-1]
        return Way(points[: _AIMS[-1]], float(np.sqrt((steps * steps).sum(axis=1)).sum()))

    def costs(self) -> Floats:
        """(X, Y, Z): of the way from each cell to the goal, which is its length where there is ample room; or inf."""
        costs = np.full(self.grid.room.shape, np.inf)
        if len(self.grid.graph.cells):
            if self._limit < math.inf:
                self._search(math.inf)
            costs.ravel()[self.grid.graph.cells] = self._costs
        return costs

    def _chain(self, start: Floats) -> list[int]:
        """The nodes from there to the goal; none if it cannot be reached."""
        nodes = self.grid.nodes_near(start)
        if not len(nodes):
            return []
        apart = np.linalg.norm(self.grid.centres(nodes) - start, axis=1)
        if not self._limit:
            self._search(1.4 * math.dist(start, self.goal) + 6.0)
        # The slack covers a neighbour that is just beyond the limit, and would have been the better one.
        while (totals := self._costs[nodes] + 2.0 * apart).min() + 3.0 > self._limit:
            self._search(math.inf if self._limit > 40.0 else 2.5 * self._limit)
        if not np.isfinite(totals.min()):
            return []
        chain, following = [int(nodes[totals.argmin()])], self._next.item
        while (node := following(chain[-1])) >= 0:
            chain.append(node)
        return chain

    def _search(self, limit: float) -> None:
        ends = self.grid.nodes_near(self.goal)
        end = ends[np.linalg.norm(self.grid.centres(ends) - self.goal, axis=1).argmin()]
        self._costs, self._next = dijkstra(self.grid.graph.edges, indices=end, return_predecessors=True, limit=limit)
        self._limit = limit
