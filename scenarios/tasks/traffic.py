"""Workers and forklifts that go to and fro in the background, out of the task's way."""

import math
from collections.abc import Sequence

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.world import PROPS, Corridor, SceneBuilder, Zone, draw_outfit, make_prop, walk_track

DRAWS = 40  # beats tried for each
WORKER_BERTH = 1.0
FORKLIFT_BERTH = 1.9
_ALONG = np.linspace(0, 1, 12)[:, None]


def add_traffic(
    hall: SceneBuilder, rng: np.random.Generator, keep_out: Sequence[Zone], workers: int, forklift: bool, seconds: float
) -> None:
    """Add up to that many; one that finds no free beat is left out."""
    zones = list(keep_out)
    unnamed = all(thing.kind != "forklift" for thing in hall.objects)
    if forklift and unnamed and (beat := _free_beat(hall, rng, zones, FORKLIFT_BERTH, overhang=-0.5)) is not None:
        prop = make_prop("forklift", str(rng.choice(PROPS["forklift"].colors)))
        hall.add_moving(prop, _to_and_fro(beat, rng.uniform(0.6, 1.2), seconds))
        zones.append(Corridor(beat, prop.radius))
    for _ in range(workers):
        if (beat := _free_beat(hall, rng, zones, WORKER_BERTH, overhang=1.0)) is not None:
            hall.add_worker(draw_outfit(rng), _to_and_fro(beat, rng.uniform(0.6, 1.3), seconds))
            zones.append(Corridor(beat, 0.0))


def _free_beat(
    hall: SceneBuilder, rng: np.random.Generator, zones: Sequence[Zone], berth: float, overhang: float
) -> Floats | None:
    """The ends (2, 2) of a straight line that keeps `berth` from every zone."""
    limits = np.array([hall.work_floor.half_x, hall.work_floor.half_y]) + overhang
    firsts, headings = rng.uniform(-limits, limits, (DRAWS, 2)), rng.uniform(0, math.tau, DRAWS)
    steps = rng.uniform(4.0, 9.0, (DRAWS, 1)) * np.column_stack([np.cos(headings), np.sin(headings)])
    lines = firsts[:, None] + steps[:, None] * _ALONG
    lines = lines[(np.abs(lines[:, -1]) <= limits).all(axis=1)]
    for zone in zones:
        lines = lines[(zone.clearance(lines.reshape(-1, 2)).reshape(-1, len(_ALONG)) >= berth).all(axis=1)]
    return lines[0, [0, -1]] if len(lines) else None


def _to_and_fro(beat: Floats, speed: float, seconds: float) -> Floats:
    crossings = math.ceil(seconds * speed / math.dist(*beat))
    return walk_track(beat[np.arange(crossings + 1) % 2], speed)
