"""The families of floor plan. Each draws its own sizes, with the building's corner at the origin."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from flyproof.scenarios.world.varied.layout import Area
from flyproof.scenarios.world.varied.sketch import Block, Mezzanine, Racking, Sketch
from flyproof.scenarios.world.zones import Aisle

EDGE = 0.5  # along every wall, for its columns and fittings
STORE = 1.9  # from a wall to the open floor, where things are kept along it
STAIRS = 1.5  # the strip that a mezzanine's stairs stand in
EAST, WEST, NORTH, SOUTH = (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)
Span = tuple[int, int]


def _between(rng: np.random.Generator, span: Span) -> int:
    return int(rng.integers(span[0], span[1] + 1))


def _pallets(rng: np.random.Generator, levels: Span) -> Racking:
    count, pitch, lowest = _between(rng, levels), rng.uniform(1.15, 1.6), rng.uniform(0.4, 0.48)
    shelves = tuple(lowest + pitch * level for level in range(count))
    return Racking("pallets", 1.1, rng.uniform(2.5, 2.7), shelves, shelves[-1] + pitch - 0.2)


def _shelving(rng: np.random.Generator) -> Racking:
    pitch, lowest = rng.uniform(0.78, 0.88), rng.uniform(0.4, 0.48)
    shelves = tuple(lowest + pitch * level for level in range(3))
    return Racking("shelving", rng.uniform(0.75, 0.9), rng.uniform(1.8, 2.2), shelves, shelves[-1] + pitch - 0.2)


def _any_racking(rng: np.random.Generator, levels: Span) -> Racking:
    return _shelving(rng) if rng.random() < 0.25 else _pallets(rng, levels)


def _width(rng: np.random.Generator, least: float, most: float) -> float:
    """In steps of 0.1 m, so that the ends of the range occur."""
    return _between(rng, (round(10 * least), round(10 * most))) / 10


def _along_y(x_min: float, width: float, y_min: float, y_max: float) -> Aisle:
    return Aisle((x_min + width / 2, y_min), (x_min + width / 2, y_max), width)


def _along_x(y_min: float, width: float, x_min: float, x_max: float) -> Aisle:
    return Aisle((x_min, y_min + width / 2), (x_max, y_min + width / 2), width)


def _with_front(size: tuple[float, float], front: float, blocks: list[Block], crosses: list[Aisle]) -> Sketch:
    """With open floor from the wall at x = 0, which has the loading doors, to x = `front`."""
    width = size[1]
    stores = Area(EDGE, EDGE, front, STORE), Area(EDGE, width - STORE, front, width - EDGE)
    floor, dock = Area(EDGE, STORE, front, width - STORE), ((0.0, STORE), (0.0, width - STORE))
    return Sketch(size, tuple(blocks), tuple(crosses), (floor,), (dock,), stores)


def _front_and_cross(rng: np.random.Generator) -> tuple[float, float]:
    return rng.uniform(9.6, 13.0), rng.uniform(3.0, 3.8)


def narrow(rng: np.random.Generator) -> Sketch:
    """Long, narrow aisles between tall racks, with a cross aisle at each end."""
    block = Block(_pallets(rng, (4, 5)), _between(rng, (4, 5)), _between(rng, (5, 6)), _width(rng, 1.8, 2.2))
    (front, cross), width = _front_and_cross(rng), block.breadth + 2 * EDGE
    back = front + cross + block.length
    crosses = [_along_y(x, cross, EDGE, width - EDGE) for x in (front, back)]
    return _with_front((back + cross + EDGE, width), front, [block.at(front + cross, EDGE, EAST)], crosses)


def grid(rng: np.random.Generator) -> Sketch:
    """Four islands of short aisles, parted by three cross aisles and a main aisle."""
    block = Block(_any_racking(rng, (3, 4)), 2, _between(rng, (3, 4)), _width(rng, 2.2, 3.0))
    (front, cross), main = _front_and_cross(rng), rng.uniform(3.2, 4.2)
    width, step = 2 * (EDGE + block.breadth) + main, cross + block.length
    length = front + 2 * step + cross + EDGE
    blocks = [block.at(front + cross + rank * step, y, EAST) for rank in (0, 1) for y in (EDGE, (width + main) / 2)]
    crosses = [_along_y(front + rank * step, cross, EDGE, width - EDGE) for rank in range(3)]
    crosses.append(_along_x((width - main) / 2, main, front, length - EDGE))
    return _with_front((length, width), front, blocks, crosses)


def dead_ends(rng: np.random.Generator) -> Sketch:
    """Aisles that lead off both sides of one spine, and end at the walls."""
    count, aisle = _between(rng, (3, 4)), _width(rng, 1.8, 2.8)
    south = Block(_pallets(rng, (3, 4)), count, _between(rng, (3, 4)), aisle)
    north = Block(south.racking if rng.random() < 0.6 else _shelving(rng), count, _between(rng, (3, 4)), aisle)
    (front, cross), spine = _front_and_cross(rng), rng.uniform(3.0, 4.0)
    first, middle = front + cross, EDGE + south.length
    length, width = first + south.breadth + EDGE, middle + spine + north.length + EDGE
    blocks = [south.at(first, EDGE, SOUTH), north.at(first, middle + spine, NORTH)]
    crosses = [_along_y(front, cross, EDGE, width - EDGE), _along_x(middle, spine, front, length - EDGE)]
    return _with_front((length, width), front, blocks, crosses)


def mezzanine(rng: np.random.Generator) -> Sketch:
    """Shelving under a steel deck, beside tall pallet racks."""
    tall = Block(_pallets(rng, (4, 4)), 2, _between(rng, (4, 5)), _width(rng, 2.2, 3.0))
    shelving = _shelving(rng)
    bays = round(tall.length / shelving.bay_length)
    shelving = replace(shelving, bay_length=tall.length / bays)
    low = Block(shelving, 3, bays, _width(rng, 1.8, 2.2))
    front, cross = _front_and_cross(rng)
    first, edge = front + cross, EDGE + low.breadth + 0.25
    width, back = edge + STAIRS + tall.breadth + EDGE, first + tall.length
    length, middle = back + cross + EDGE, edge + STAIRS / 2 - 0.2
    stairs = Aisle((first + 0.3, middle), (first + 5.3, middle), STAIRS - 0.4)
    deck = Mezzanine(Area(first, 0.0, length, edge), rng.uniform(3.4, 3.7), stairs)
    blocks = [low.at(first, EDGE, EAST), tall.at(first, edge + STAIRS, EAST)]
    crosses = [_along_y(x, cross, EDGE, width - EDGE) for x in (front, back)]
    return replace(_with_front((length, width), front, blocks, crosses), mezzanine=deck)


def cross_dock(rng: np.random.Generator) -> Sketch:
    """Loading doors in two facing walls, and one low row of short aisles between their floors."""
    block = Block(_pallets(rng, (2, 3)), _between(rng, (5, 7)), _between(rng, (2, 3)), _width(rng, 2.4, 3.0))
    (front, cross), width = _front_and_cross(rng), block.breadth + 2 * STORE
    back = front + cross + block.length
    length = back + cross + rng.uniform(6.0, 8.5)
    floors = Area(EDGE, STORE, front, width - STORE), Area(back + cross, STORE, length - EDGE, width - STORE)
    return Sketch(
        (length, width),
        (block.at(front + cross, STORE, EAST),),
        tuple(_along_y(x, cross, EDGE, width - EDGE) for x in (front, back)),
        floors,
        tuple(((x, STORE), (x, width - STORE)) for x in (0.0, length)),
        tuple(Area(f.x_min, y, f.x_max, y + STORE - EDGE) for f in floors for y in (EDGE, width - STORE)),
    )


def block_stacks(rng: np.random.Generator) -> Sketch:
    """Goods piled on the floor between two lanes, with short dead-end aisles behind them."""
    block = Block(_any_racking(rng, (3, 4)), _between(rng, (5, 6)), 3, _width(rng, 2.0, 2.8))
    (front, cross), depth, lane = _front_and_cross(rng), rng.uniform(6.5, 9.5), rng.uniform(3.0, 3.4)
    first, width = front + cross, block.breadth + 2 * EDGE
    back, pile = first + depth, (block.breadth - 2 * lane) / 3
    rows = [EDGE + row * (pile + lane) for row in range(3)]
    crosses = [_along_y(x, cross, EDGE, width - EDGE) for x in (front, back)]
    crosses += [_along_x(y + pile, lane, front, back + cross) for y in rows[:2]]
    stacks = tuple(Area(first, y, back, y + pile) for y in rows)
    size = back + cross + block.length + EDGE, width
    return replace(_with_front(size, front, [block.at(back + cross, EDGE, EAST)], crosses), stacks=stacks)


def corner(rng: np.random.Generator) -> Sketch:
    """An L-shaped building: two wings of aisles at right angles, with the open floor where they meet."""
    east = Block(_pallets(rng, (3, 4)), 3, _between(rng, (3, 5)), _width(rng, 2.2, 3.0))
    north = Block(_any_racking(rng, (3, 4)), 3, _between(rng, (3, 4)), _width(rng, 1.8, 2.6))
    cross, x, y = rng.uniform(3.0, 3.8), EDGE + north.breadth, EDGE + east.breadth
    back = x + cross + east.length
    length, width = back + cross + EDGE, y + cross + north.length + EDGE
    return Sketch(
        (length, width),
        (east.at(x + cross, EDGE, EAST), north.at(EDGE, y + cross, NORTH)),
        (_along_y(x, cross, EDGE, y + cross), _along_x(y, cross, EDGE, x + cross), _along_y(back, cross, EDGE, y)),
        (Area(EDGE, EDGE, x, y),),
        (((0.0, EDGE), (0.0, y)),),
        rooms=(Area(x + cross + 0.2, y + 0.2, length, width), Area(x + 0.2, y + cross + 0.2, x + cross + 0.2, width)),
    )


FAMILIES: dict[str, Callable[[np.random.Generator], Sketch]] = {
    family.__name__: family for family in (narrow, grid, dead_ends, mezzanine, cross_dock, block_stacks, corner)
}
