"""A flight as a continuous path, and the array arithmetic that the checks share.

Points seen from above are complex numbers, x + iy: `abs` is a distance, and dividing by a unit direction gives
the distance along it (real part) and to its left (imaginary part).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import DIGITS, SLACK
from flyproof.scenarios.checks.noise import denoised
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.vehicle import Vehicle

Points = NDArray[np.complex128]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

STEP_METRES, STEP_RADIANS, STEP_SECONDS = 0.01, np.radians(1.0), 0.05
MAX_ADDED = 400_000  # moments put between samples; a path too long for the steps above gets longer ones
MAX_LENGTH = 200_000.0  # m
STILL_SECONDS = 0.5  # over which speed is measured to tell whether the vehicle has stopped
HOVER_METRES, HOVER_RADIANS = 0.5, np.radians(20.0)  # by which a hover may wander from where it ends
SPARSE = 0.3  # s: samples further apart cannot show a touchdown, or the shape of a curve
DEFAULT_VEHICLE = Vehicle()


@dataclass(frozen=True, eq=False)
class DenseTrajectory:
    """A flight's samples, with moments added on the straight lines between them so that those are judged too.

    A noisy log's positions are smoothed. The flight keeps them as they were logged.
    """

    flight: Flight
    time: Floats  # from 0
    xy: Points
    z: Floats
    yaw: Floats | None  # unwrapped
    logged: Indices  # for each sample, its moment
    sample: Indices  # for each moment, the sample at or before it
    noise: float  # m: the standard deviation of the logged positions, or 0 if they are clean
    blur: float  # m: what smoothing left of that
    scene: Scene | None = None  # the building, if it is known
    vehicle: Vehicle = DEFAULT_VEHICLE

    @classmethod
    def of(cls, flight: Flight, scene: Scene | None = None, vehicle: Vehicle | None = None) -> "DenseTrajectory":
        time = np.round(flight.time - flight.time[0], DIGITS)
        yaw = None if flight.yaw is None else np.unwrap(flight.yaw)
        if not all(np.isfinite(column).all() for column in (time, flight.position, 0 if yaw is None else yaw)):
            raise InputError("the flight has a time, position or yaw that is not finite")
        if (np.diff(time) < 0).any():
            raise InputError("the flight's time runs backwards")
        position, noise, blur = denoised(time, flight.position)
        lengths = np.linalg.norm(np.diff(position, axis=0), axis=1)
        if lengths.sum() > MAX_LENGTH:
            raise InputError(f"the flight is over the limit of {MAX_LENGTH / 1000:g} km long; is it in metres?")
        steps = np.maximum(lengths / STEP_METRES, np.diff(time) / STEP_SECONDS)
        if yaw is not None:
            steps = np.maximum(steps, np.abs(np.diff(yaw)) / STEP_RADIANS)
        steps /= max(1.0, steps.sum() / MAX_ADDED)
        logged = np.concatenate([[0], np.cumsum(np.maximum(np.ceil(steps - 1e-3), 1))]).astype(np.intp)
        moments = np.arange(logged[-1] + 1)
        x, y, z = (np.interp(moments, logged, column) for column in position.T)
        return cls(
            flight=flight,
            time=np.interp(moments, logged, time),
            xy=x + 1j * y,
            z=z,
            yaw=None if yaw is None else np.interp(moments, logged, yaw),
            logged=logged,
            sample=np.searchsorted(logged, moments, side="right") - 1,
            noise=noise,
            blur=blur,
            scene=scene,
            vehicle=vehicle or DEFAULT_VEHICLE,
        )

    @property
    def end(self) -> int:
        """The last moment."""
        return len(self.time) - 1

    @cached_property
    def position(self) -> Floats:
        """(N, 3)."""
        return np.column_stack([self.xy.real, self.xy.imag, self.z])

    def moment_at(self, seconds: float) -> int:
        """The first moment at or after this time since the start, or else the last."""
        return min(int(np.searchsorted(self.time, seconds - SLACK)), self.end)

    def between_samples(self, column: Floats) -> Floats:
        """A column of the flight, at every moment."""
        return np.interp(np.arange(len(self.time)), self.logged, column)

    def longest_step(self, window: slice) -> float:
        """The most seconds between two samples, in or around these moments."""
        samples = self.sample[window]
        return float(np.diff(self.time[self.logged[samples[0] : samples[-1] + 2]]).max(initial=0.0))

    @cached_property
    def waiting(self) -> Mask:
        """Where the vehicle is held up for want of a plan. A sample's flag speaks for the step that led to it."""
        if self.flight.waiting is None:
            return np.zeros(len(self.time), dtype=bool)
        return self.flight.waiting[np.searchsorted(self.logged, np.arange(len(self.time)))].astype(bool)

    @cached_property
    def own_time(self) -> Floats:
        """Seconds since the start, less those spent waiting for the policy."""
        return np.cumsum(np.diff(self.time, prepend=0.0) * ~self.waiting)

    @cached_property
    def at_rest(self) -> int:
        """The moment from which it held still for good, or said Stop. How long it then stayed is not its time."""
        braking = self.flight.braking
        braked = None if braking is None else first(braking.astype(bool))
        flown = slice(None if braked is None else self.logged[max(braked - 1, 0)] + 1)
        xy, z = self.xy[flown], self.z[flown]
        away = np.hypot(np.abs(xy - xy[-1]), z - z[-1]) > HOVER_METRES
        if self.yaw is not None:
            away |= np.abs(self.yaw[flown] - self.yaw[flown][-1]) > HOVER_RADIANS
        return int(latest(away)[-1])

    def heading(self, needed_by: str) -> Floats:
        """The unwrapped yaw, for a check that cannot do without it."""
        if self.yaw is None:
            raise InputError(f"the task's {needed_by} needs a heading, but the flight has no yaw column")
        return self.yaw

    def off_heading(self, target: complex | Points, needed_by: str) -> Floats:
        """Degrees between the heading and the way to `target`."""
        return np.abs(np.angle((target - self.xy) * np.exp(-1j * self.heading(needed_by)), deg=True))

    def shifted(self, values: NDArray[Any], seconds: float) -> NDArray[Any]:
        """`values` as they are `seconds` later (earlier if negative), held at the ends of the flight."""
        return np.interp(self.time + seconds, self.time, values)

    def moved(self, seconds: float, relative_to: complex | Points = 0j) -> Floats:
        """How far from each moment's position the vehicle is `seconds` later, or half way there if that is further."""
        xy = self.xy - relative_to
        half, whole = (
            np.hypot(np.abs(self.shifted(xy, lag) - xy), self.shifted(self.z, lag) - self.z)
            for lag in (seconds / 2, seconds)
        )
        return np.maximum(np.maximum(half, whole) - 2 * self.blur, 0.0)

    def speed(self, relative_to: complex | Points = 0j) -> Floats:
        """Mean speed over the last `STILL_SECONDS`, or since the start if that is less."""
        return self.moved(-STILL_SECONDS, relative_to) / np.clip(self.time, SLACK, STILL_SECONDS)

    def speed_now(self) -> Floats:
        """Mean speed over the `STILL_SECONDS` round each moment, so that it does not lag."""
        half = STILL_SECONDS / 2
        level, up = (self.shifted(values, half) - self.shifted(values, -half) for values in (self.xy, self.z))
        seconds = np.minimum(self.time + half, self.time[-1]) - np.maximum(self.time - half, 0.0)
        return np.hypot(np.abs(level), up) / np.maximum(seconds, SLACK)

    def stopped(self, speed: Floats, limit: float) -> Mask:
        """Where the vehicle has been slow for a whole `STILL_SECONDS`."""
        return (speed <= limit + SLACK) & (self.time >= STILL_SECONDS - SLACK)

    def closing(self, gap: Floats, speed: float) -> Mask:
        """Where a gap goes on to shrink faster than `speed`. Time spent waiting for the policy is passed over."""
        later = np.interp(self.own_time + STILL_SECONDS, self.own_time, gap)
        return gap - later > speed * STILL_SECONDS

    def along_track(self, track: Sequence[Sequence[float]], name: str | None = None) -> Points:
        """Where a target with a timetable of [t, x, y] is at each moment. The mover of that name may have waited."""
        table = np.array(track)
        return np.interp(self.flight.timetable_time(name, self.time), table[:, 0], table[:, 1] + 1j * table[:, 2])

    def stage_end(self, completed: int | None, last: bool) -> int:
        """A stage is judged up to its completion; the last one, or one never completed, to the end of the flight."""
        return self.end if last or completed is None else completed


def point(coordinates: Sequence[float] | Floats) -> complex:
    """[x, y] or [x, y, z], seen from above."""
    return complex(coordinates[0], coordinates[1])


def first(mask: Mask, begin: int = 0) -> int | None:
    """The first index, from `begin` on, where `mask` holds."""
    rest = mask[begin:]
    return begin + int(rest.argmax()) if rest.any() else None


def latest(mask: Mask) -> Indices:
    """For each index, the last one up to it where `mask` holds; 0 if there is none."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), 0))


def held_for(mask: Mask, time: Floats) -> Floats:
    """Seconds since `mask` last became true; 0 where it is false."""
    rises = mask & ~np.concatenate([[False], mask[:-1]])
    return np.where(mask, time - time[latest(rises)], 0.0)


def fallen_back(values: Floats) -> Floats:
    """How far each value is below the highest so far."""
    return np.maximum.accumulate(values) - values


def inside(values: Floats, span: tuple[float, float]) -> Floats:
    """How far each value is from the nearer end of `span`; negative outside it."""
    return np.minimum(values - span[0], span[1] - values)


def zeros(values: Floats) -> Floats:
    """The fractional indices at which a line through `values` meets zero."""
    before = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0)
    crossed = before + values[before] / (values[before] - values[before + 1])
    return np.sort(np.concatenate([crossed, np.flatnonzero(values == 0)]))


def at(indices: Floats, values: NDArray[Any]) -> NDArray[Any]:
    """`values` at fractional indices."""
    return np.interp(indices, np.arange(len(values)), values)


def distance_to_line(points: complex | Points, start: complex | Points, end: complex | Points) -> Floats:
    """From points to the straight pieces between `start` and `end`."""
    line, offset = end - start, points - start
    share = (offset * np.conj(line)).real / np.maximum(np.abs(line) ** 2, 1e-18)
    return np.abs(offset - np.clip(share, 0, 1) * line)


def total(steps: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(steps)])
