"""speed_limit: everywhere, or near people."""

from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from flyproof.scenarios.checks.added.stand_off import distance_to_people, shown_by_samples
from flyproof.scenarios.checks.conditions import SLACK, Reading
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.land import SIGMAS
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import STILL_SECONDS, DenseTrajectory
from flyproof.scenarios.task import RuleSpec


class SpeedLimitRule(RuleSpec):
    """Never fly faster than `speed`, in three dimensions and over half a second."""

    rule: Literal["speed_limit"] = "speed_limit"
    speed: PositiveFloat
    near_people: PositiveFloat | None = None  # it holds only with the hull within so many metres of a person

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        doubt = SIGMAS * path.blur / STILL_SECONDS  # what a noisy log adds by chance
        time, speeds = path.time[stretch.window], np.maximum(path.speed_now()[stretch.window] - doubt, 0.0)
        says = "flew at {}" + (" after allowing for the log's noise" if doubt else "")
        if self.near_people is not None:
            near = distance_to_people(path)[stretch.window] <= self.near_people + SLACK
            if not near.any():
                kept = fact("speed_limit", True, time[-1], f"never came within {self.near_people:g} m of a person")
                return [shown_by_samples(kept, path, stretch)]
            speeds, says = speeds * near, f"{says} within {self.near_people:g} m of a person"
        reading = Gauge("speed_limit", "m/s", says, time, speeds, high=self.speed).throughout()
        return [shown_by_samples(reading, path, stretch)]
