"""The energy that a flight used, from the power that its batteries gave."""

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.logs.log import Signal

LONGEST_SILENCE = 5.0  # s without a reading


def energy_used(time: Floats, batteries: list[Signal]) -> Floats | None:
    """Wh since the first sample. None unless a current was measured from start to end."""
    used = []
    for battery in batteries:
        edges = np.concatenate([time[:1], np.clip(battery.time, time[0], time[-1]), time[-1:]])
        if battery.values.max() > 0 and np.diff(edges).max() <= LONGEST_SILENCE:
            stamps = np.union1d(edges, time)
            watts = np.interp(stamps, battery.time, battery.values)
            joules = np.append(0.0, np.cumsum((watts[1:] + watts[:-1]) / 2 * np.diff(stamps)))
            used.append(np.interp(time, stamps, joules) / 3600)
    return np.sum(used, axis=0) if used else None
