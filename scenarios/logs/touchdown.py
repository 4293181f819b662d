"""When a vehicle touched down, from what its autopilot logged.

A land detector fires only once the vehicle has been still for a while, when even a crash looks gentle. The height
estimate does not show the moment either: after contact it sinks on, and then recovers, as the rotors' wash presses on
the barometer. So the moment is looked for in the accelerometer, the velocity and the range finder, in that order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.scenarios.logs.log import Signal

LOOK_BACK = 30.0  # s before the detector fired, at the most,
LOOK_UP = 2.0  # and back to when it was this many metres above its resting height
RECOVERY = 5.0  # s after the detector fired, by when the estimate has settled
GROUND_BAND = 0.03  # m above the resting height
SINKING = 0.45  # m by which the estimate may be above its resting height at a touchdown
SHOCK_SECONDS = 0.15  # within which the ground stops a vehicle
STOP_SECONDS = 0.2  # and within which the estimator's velocity shows that
REBOUND = 1.6  # the most by which the change of velocity in an impact exceeds its speed


@dataclass(frozen=True, eq=False)
class Approach:
    """The samples from the top of a descent until the detector fired."""

    time: Floats
    height: Floats
    descent: Floats  # m/s downwards
    rest: float  # the height at which the estimate settled
    lift: Signal | None
    ground_distance: Signal | None

    def touchdown(self) -> tuple[int, str, float]:
        """The first sample on the ground, what showed it, and the least speed that the shock proves."""
        above = self._range_above_ground()
        shock = self._shock(above)
        if shock is not None:
            return shock[0], "accelerometer", shock[1] / REBOUND
        stop = self._sudden_stop(above)
        low = self._reaches_rest() if above is None else int(np.argmax(above <= GROUND_BAND))
        if stop is not None and stop <= self._later(low, STOP_SECONDS):
            return stop, "velocity", 0.0
        return low, "height" if above is None else "range finder", 0.0

    def _range_above_ground(self) -> Floats | None:
        """None unless a range finder followed the descent all the way down."""
        if self.ground_distance is None:
            return None
        distance = self.ground_distance.nearest(self.time, within=0.5)
        above = np.nan_to_num(distance - distance[-1], nan=np.inf)
        return above if np.isfinite(distance[-1]) and np.nanmax(distance) - distance[-1] > 0.3 else None

    def _is_low(self, sample: int, above: Floats | None, slack: float = SINKING) -> bool:
        if above is not None:  # it lags a little
            return bool(above[self._later(sample, STOP_SECONDS)] <= 0.1)
        return bool(self.height[sample] - self.rest <= slack)

    def _later(self, sample: int, seconds: float) -> int:
        return min(int(np.searchsorted(self.time, self.time[sample] + seconds - 1e-3)), len(self.time) - 1)

    def _shock(self, above: Floats | None) -> tuple[int, float] | None:
        """The first blow from below, and the change of velocity that it gave. Braking by the rotors lasts longer."""
        if self.lift is None:
            return None
        rows = slice(*np.searchsorted(self.lift.time, self.time[[0, -1]] + [-0.5, 0.5]))
        time, lift = self.lift.time[rows], self.lift.values[rows]
        if len(time) < 10 or np.median(np.diff(time)) > SHOCK_SECONDS / 3:
            return None
        gained = np.cumsum((lift - np.median(lift)) * np.minimum(np.diff(time, prepend=time[0]), SHOCK_SECONDS))
        edges = [np.interp(time + SHOCK_SECONDS * (step - 1.5), time, gained) for step in range(4)]
        before, during, after = np.diff(edges, axis=0)
        blow = during - np.maximum(np.maximum(before, after), 0)
        vibration = np.median(np.abs(during - before)) / 0.6745
        for row in np.flatnonzero(blow > max(0.25, 4 * vibration)):
            near = slice(row, np.searchsorted(time, time[row] + 2 * SHOCK_SECONDS))
            strongest = row + int(blow[near].argmax())
            rise = np.flatnonzero(np.abs(time - time[strongest]) <= SHOCK_SECONDS / 2)
            began = time[rise[np.argmax(lift[rise] >= (lift[rise].max() + np.median(lift)) / 2)]]
            sample = min(int(np.searchsorted(self.time, began - 0.01)), len(self.time) - 1)
            hard = blow[strongest] > 0.8
            falling = self.descent[max(sample - 2, 0) : sample + 1].max() > 0.1
            if (hard or falling) and self._is_low(sample, above, 3 * SINKING if hard else SINKING):
                return sample, float(blow[strongest])
        return None

    def _sudden_stop(self, above: Floats | None) -> int | None:
        """Where most of the descent rate was lost at once. A flare does that too, but then the vehicle flies on."""
        then = np.interp(self.time + STOP_SECONDS, self.time, self.descent)
        lost = self.descent - then
        stops = (lost >= 0.12) & (lost >= 0.6 * self.descent) & (self.descent > 0.12)
        for start in np.flatnonzero(stops & (lost >= 0.2)).tolist():
            sample = start + int(np.argmax(self.descent[start:] <= self.descent[start] - 0.4 * lost[start]))
            onward = slice(self._later(sample, STOP_SECONDS), None)
            lower = self.height[onward] < self.height[sample] - 0.12
            stops_again = (stops[onward] & lower & (self.height[onward] > self.rest - GROUND_BAND)).any()
            flies_on = stops_again or (self.descent[onward] > max(then[start], 0) + 0.15).any()
            beyond_rotors = lost[start] >= 0.7
            if self._is_low(sample, above) and (beyond_rotors or above is not None or not flies_on):
                return sample
        return None

    def _reaches_rest(self) -> int:
        """Where it came down to its resting height."""
        sample = int(np.argmax(self.height <= max(self.rest, self.height.min()) + GROUND_BAND))
        if self.height.min() > self.rest - 0.08:
            return sample
        # The estimate sank through the ground and may not have recovered yet, so go back to where it began to slow.
        near = np.flatnonzero(self.height[: sample + 1] <= self.height[sample] + 0.25)
        fast = near[self.descent[near] >= 0.88 * self.descent[near].max()]
        return min(int(fast[-1]) + 1, sample) if len(fast) else sample


def after_any_fall(time: Floats, descent: Floats, fired: int) -> int:
    """Disarming counts as landed, even in the air. Then the vehicle is down only when its fall has ended."""
    soon = descent[fired : np.searchsorted(time, time[fired] + 0.6)]
    if soon.max() < 1.0:
        return fired
    fastest = fired + int(soon.argmax())
    slow = np.flatnonzero(descent[fastest:] < 0.3)
    return fastest + int(slow[0]) if len(slow) else len(time) - 1


def bounce(height: Floats, descent: Floats) -> Floats:
    """Metres off the ground, from a touchdown on. An estimate that merely recovers does not come down again."""
    lifted = np.zeros(len(height))
    rising: NDArray[np.intp] = np.flatnonzero(descent < -0.3)
    if len(rising):
        begin = int(height[: rising[0] + 1].argmin())
        peak = begin + int(height[begin:].argmax())
        end = peak + int(height[peak:].argmin())
        if height[peak] - height[end] > (height[peak] - height[begin]) / 2:
            lifted[begin:end] = np.maximum(height[begin:end] - np.linspace(height[begin], height[end], end - begin), 0)
    return lifted
