"""stand_off: keep the hull away from racks, people or anything else."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.clearance import hull_gaps, people_gaps, places
from flyproof.scenarios.checks.conditions import SLACK, NotShownError, Reading, tightest
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.scene import SceneObject
from flyproof.scenarios.task import RuleSpec

LONGEST_STEP = 1.0  # s between samples, beyond which a logged distance or a mean speed can hide anything
UNDERFOOT = 0.3  # m; `anything` leaves out what is lower, such as the floor and landing pads
USUAL = ("rack", "forklift")  # kinds that a scene may simply have none of, once it names such things at all


class StandOffRule(RuleSpec):
    """Keep a distance from some of the scene's objects."""

    rule: Literal["stand_off"] = "stand_off"
    objects: tuple[str, ...] = Field(min_length=1, max_length=100)  # people, racks, anything, a kind or a name
    distance: PositiveFloat  # from the hull

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        readings, lacks = [], []
        for word in self.objects:
            try:
                readings.append(self._people(path, stretch) if word == "people" else self._things(word, path, stretch))
            except NotShownError as lack:
                lacks.append(lack)
        if lacks and all(reading.condition.passed for reading in readings):
            raise lacks[0]
        measured = [reading for reading in readings if reading.series]
        return [tightest(*(measured or readings))]

    def _people(self, path: DenseTrajectory, stretch: Stretch) -> Reading:
        time, gaps = path.time[stretch.window], distance_to_people(path)[stretch.window]
        if not (about := np.isfinite(gaps)).any():
            return fact("stand_off", True, time[-1], "nobody was about")
        gauge = Gauge("stand_off", "m", "came within {} of a person", time[about], gaps[about], low=self.distance)
        return shown_by_samples(gauge.throughout(), path, stretch)

    def _things(self, word: str, path: DenseTrajectory, stretch: Stretch) -> Reading:
        if path.scene is None:
            raise NotShownError(f"the building is not known, so the distance to {word} is not; give a site")
        objects = path.scene.objects
        among = [index for index, thing in enumerate(objects) if is_called(thing, word)]
        if not among:
            # Only a generated scene is sure to call a forklift one, and so to have none if it names none.
            if word.removesuffix("s") in USUAL and any(thing.kind == "rack" for thing in objects):
                return fact("stand_off", True, path.time[stretch.end], f"there was no {word.removesuffix('s')} about")
            known = sorted({thing.name if thing.kind == "building" else thing.kind for thing in objects})
            raise NotShownError(f"the building has nothing called {word!r}; it has {', '.join(known[:20])}")
        gaps = hull_gaps(path, among, places(path, stretch.window))
        says = f"came within {{}} of {objects[gaps.objects[gaps.metres.argmin()]].name}"
        time, metres = path.time[gaps.moments], gaps.metres.clip(min=0)
        return shown_by_samples(
            Gauge("stand_off", "m", says, time, metres, low=self.distance).throughout(), path, stretch
        )


def is_called(thing: SceneObject, word: str) -> bool:
    """A site's solids are all of one kind, so `racks` also finds those named "rack A" or "racks"."""
    if word == "anything":
        return thing.kind != "floor" and thing.position[2] + thing.height > UNDERFOOT
    word, name = word.casefold(), thing.name.casefold()
    forms = {word, word.removesuffix("s")}
    named = thing.kind == "building" and not forms.isdisjoint(name.replace("_", " ").replace("-", " ").split())
    return name in forms or thing.kind in forms or named


def distance_to_people(path: DenseTrajectory) -> Floats:
    """From the hull to the nearest person, at every moment; inf with nobody about."""
    if (found := people_gaps(path)) is None:
        raise NotShownError("the flight has no person_distance column, so it is not known where people were")
    moments, gaps = found
    return np.nan_to_num(np.interp(np.arange(len(path.time)), moments, gaps), nan=np.inf, posinf=np.inf)


def shown_by_samples(reading: Reading, path: DenseTrajectory, stretch: Stretch) -> Reading:
    """A sparse log can show that a rule was broken, but not that it was kept."""
    if reading.condition.passed and (step := path.longest_step(stretch.window)) > LONGEST_STEP + SLACK:
        raise NotShownError(f"samples {step:.1f} s apart cannot show that it was kept")
    return reading
