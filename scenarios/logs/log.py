"""What a reader is told, what it finds in a file, and the flight that comes of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.earth import Origin
from flyproof.scenarios.logs.frames import Frame

PER_SAMPLE = ("time", "position", "quaternion", "yaw", "climb", "corrections")

Fault = Callable[[int, str], InputError]
"""Makes the error for a sample's index and a message."""


@dataclass(frozen=True)
class LogOptions:
    """What the user knows of a log that the log does not say."""

    columns: tuple[str, ...] = ()  # "x=title", or every column's name in order for a table with no header
    frame: Frame | None = None
    units: Mapping[str, str] = field(default_factory=dict)  # by quantity, for columns that state none
    topic: str | None = None
    vehicle: str | None = None  # which of several in the log
    nose: str | None = None  # the body's forward axis, such as "-y"
    decimal_mark: Literal[".", ","] | None = None
    height_only: bool = False  # x and y are taken to be 0, so they need not be in the log


class Signal(NamedTuple):
    """Readings at a rate of their own, on the track's clock."""

    time: Floats
    values: Floats

    @classmethod
    def of(cls, time: Floats, values: Any) -> "Signal | None":
        """The finite readings in order of time; None if there are none."""
        values = np.asarray(values, dtype=float)
        kept = np.flatnonzero(np.isfinite(time) & np.isfinite(values).all(axis=tuple(range(1, values.ndim))))
        kept = kept[np.argsort(time[kept], kind="stable")]
        return cls(time[kept], values[kept]) if len(kept) else None

    def latest(self, time: Floats) -> Floats:
        """The last reading at or before each time; before there is one, the first."""
        return self.values[np.maximum(np.searchsorted(self.time, time, side="right") - 1, 0)]

    def nearest(self, time: Floats, within: float = 1.0) -> Floats:
        """The nearest reading to each time; NaN where none is within so many seconds."""
        index = np.rint(np.interp(np.nan_to_num(time), self.time, np.arange(len(self.time)))).astype(int)
        values = self.values[index]
        values[np.abs(self.time[index] - time) > within] = np.nan
        return values


@dataclass(eq=False)
class Track:
    """N samples in the log's own axes, in seconds, metres and radians. What a sample lacks is NaN."""

    format: str  # such as "PX4 ULog, vehicle_local_position"
    units: str  # as they were in the file
    time: Floats
    position: Floats  # (N, 3)
    frame: Frame
    frame_assumed: bool = False  # it is the format's custom, which a file need not follow
    length_assumed: bool = False  # nothing says that positions are in metres
    quaternion: Floats | None = None  # (N, 4) xyzw, from the body to the log's axes
    nose: str | None = None  # the body's forward axis, if the format fixes it
    yaw: Floats | None = None  # about the log's upright axis; it takes precedence over `quaternion`
    yaw_assumed: bool = False  # nothing says that it is in radians
    which_way: str = ""  # what to ask, if nothing says whether it runs from east or clockwise from north
    no_heading: str = ""  # why there is neither, if the log has something like one
    origin: Origin | None = None
    climb: Floats | None = None  # m/s upwards, by the estimator
    corrections: Floats | None = None  # m: the sum of the jumps so far by which the estimator corrected its height
    landed: Signal | None = None  # the autopilot's land detector, 0 or 1
    lift: Signal | None = None  # m/s^2: the accelerometer's reading along the body's up axis
    ground_distance: Signal | None = None  # m, by a range finder that points down
    batteries: list[Signal] = field(default_factory=list)  # W drawn from each
    columns: dict[str, Any] = field(default_factory=dict)  # further fields of `Flight`, in the task's frame
    own_clock: bool = False  # the flight keeps these times, where others count from their first sample
    sparse: bool = False  # most rows belong to other topics, so those with no position are no fault
    fault: Fault | None = None
    notes: list[str] = field(default_factory=list)

    def rows(self, rows: NDArray[np.intp]) -> "Track":
        """A copy with these samples."""

        def taken(values: Any) -> Any:
            if isinstance(values, tuple):
                return tuple(values[row] for row in rows)
            return values[rows] if isinstance(values, np.ndarray) else values

        columns = {name: taken(values) for name, values in self.columns.items()}
        return replace(self, columns=columns, **{name: taken(getattr(self, name)) for name in PER_SAMPLE})


class Doubt(NamedTuple):
    """Another way to read the file. If it gives another verdict, neither can be trusted."""

    flight: Flight
    question: str  # why the file is ambiguous, and the option that settles it
    remote: bool = False  # little speaks for it, so it counts only if it passes where the usual reading fails


@dataclass(frozen=True, eq=False)
class Log:
    """A flight in the task's frame, and how it was read."""

    flight: Flight
    format: str
    frame: str
    units: str
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    no_heading: str = ""
    origin: Origin | None = None
    compass: bool = False  # x is north
