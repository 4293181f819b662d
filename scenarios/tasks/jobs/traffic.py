"""Workers and forklifts that go to and fro among the racks, or in a site."""

import math
from collections.abc import Sequence

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.tasks.jobs.building import on_aisle
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.world import Circle, Corridor, Zone, draw_outfit, walk_track

DRAWS = 12  # beats tried for each
WORKER = (0.55, 1.2)  # m that it needs from what is fixed, and from what the task keeps free
FORKLIFT = (1.0, 2.2)
FROM_START = 3.0  # m


def add_traffic(work: Workplace, workers: int, forklift: bool, in_the_way: bool, seconds: float) -> None:
    """Add up to that many; one that finds no free beat is left out. `in_the_way` lets them cross the task's ways."""
    zones: list[Zone] = [zone for zone in work.keep_out if not in_the_way or isinstance(zone, Circle)]
    zones.append(Circle(work.start[:2], FROM_START - 1.0))
    kinds = {thing.kind for thing in work.draft.objects}
    if forklift and "forklift" not in kinds and (beat := _free_beat(work, zones, *FORKLIFT, overhang=1.5)) is not None:
        track = _to_and_fro(beat, work.within((0.6, 1.2)), seconds)
        track[:, 3] = track[0, 3]  # it reverses, since an aisle has no room to turn in
        work.draft.add_moving(work.prop("forklift", "yellow"), track)
        zones.append(Corridor(beat, 1.6))
    for _ in range(workers):
        if (beat := _free_beat(work, zones, *WORKER)) is not None:
            work.draft.add_worker(draw_outfit(work.rng), _to_and_fro(beat, work.within((0.6, 1.3)), seconds))
            zones.append(Corridor(beat, 0.0))


def _free_beat(
    work: Workplace, zones: Sequence[Zone], room: float, berth: float, overhang: float = 0.0
) -> Floats | None:
    """The ends (2, 2) of a straight line: along an aisle, or anywhere on the floor."""
    aisles = (*work.building.layout.aisles, *work.building.layout.cross_aisles)
    for draw in range(DRAWS * (5 if work.building.site else 1)):
        length = work.within((4.0, 9.0)) + 2 * overhang
        if aisles and draw % 3 != 2:
            aisle = work.pick(aisles)
            first = work.within((0.0, max(aisle.length - length, 0.0)))
            line = np.linspace(on_aisle(aisle, first), on_aisle(aisle, first + length), 25)
        else:
            origin, way = work.pick(work.building.areas).draw_point(work.rng), work.pick(range(4)) * math.pi / 2
            line = origin + np.linspace(0, length, 25)[:, None] * (math.cos(way), math.sin(way))
        free = all(zone.clearance(line).min() >= berth for zone in zones) and work.on_floor(line, room).all()
        if free and work.column(line, (0.35, 1.1, 1.9)).min() >= room:
            return line[0] + np.outer((overhang, length - overhang), line[-1] - line[0]) / length
    return None


def _to_and_fro(beat: Floats, speed: float, seconds: float) -> Floats:
    crossings = math.ceil(seconds * speed / math.dist(*beat))
    return walk_track(beat[np.arange(crossings + 1) % 2], speed)
