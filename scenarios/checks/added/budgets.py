"""energy and deadline: what may be spent until the work is done. Holding still after that costs nothing."""

from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from flyproof.scenarios.checks.conditions import NotShownError, Reading
from flyproof.scenarios.checks.gauges import Gauge
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import DenseTrajectory, total
from flyproof.scenarios.flight import TAKEN_OFF
from flyproof.scenarios.task import RuleSpec


class EnergyRule(RuleSpec):
    """Use no more than `budget` watt-hours."""

    rule: Literal["energy"] = "energy"
    budget: PositiveFloat

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        energy, window = path.flight.energy, slice(stretch.begin, stretch.done + 1)
        if energy is None:
            raise NotShownError("the flight has no energy column")
        flew = np.ptp(path.position, axis=0).max() > TAKEN_OFF
        if not np.isfinite(energy).all() or (flew and energy[-1] <= energy[0]):
            raise NotShownError("the flight's energy column does not rise, so it is not the energy used so far")
        # A counter that is reset, as when a battery is changed, gives nothing back.
        used = path.between_samples(total(np.diff(energy).clip(min=0)))[window]
        return [Gauge("energy", "Wh", "used {}", path.time[window], used - used[0], high=self.budget).at(-1)]


class DeadlineRule(RuleSpec):
    """Be done within `seconds`. The words state this limit, so waiting for the policy counts."""

    rule: Literal["deadline"] = "deadline"
    seconds: PositiveFloat

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        time = path.time[stretch.begin : stretch.done + 1]
        return [Gauge("deadline", "s", "took {}", time, time - time[0], high=self.seconds).at(-1)]
