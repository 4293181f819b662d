"""Bringing a log and a task into one frame: places in latitude and longitude, and logs with an origin of their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, Field, ValidationError, model_validator

from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.earth import Origin
from flyproof.scenarios.logs.log import Log
from flyproof.scenarios.task import Task

FARTHEST = 100_000.0  # m from a log's origin; a place beyond this has its latitude and longitude wrong
NO_OFFSET = Pose(0.0, 0.0, 0.0, 0.0)

Names = Callable[[dict[str, Any]], dict[str, Any]]
"""Writes out a stage that names something of a site."""


class Fix(Settings):
    """Degrees, in WGS 84."""

    lat: float = Field(ge=-90, le=90, validation_alias=AliasChoices("lat", "latitude"))
    lon: float = Field(ge=-180, le=180, validation_alias=AliasChoices("lon", "longitude", "lng"))


class Place(Fix):
    """Stands for [x, y], [x, y, z] or, in a track, [t, x, y]."""

    z: float | None = Field(default=None, validation_alias=AliasChoices("z", "height"))  # m, in the task's frame
    t: float | None = None


class TaskOrigin(Fix):
    """Where on Earth the task's x and y are zero."""

    heading_deg: float | None = None  # of its x axis, clockwise from north; None: north


class PlacedTask(Task):
    """A task that may say where on Earth it is."""

    origin: TaskOrigin | None = None


@dataclass(frozen=True)
class Placing:
    """How one log lies in a task's frame."""

    log: Log | None  # None before any is read, when the task file is only checked
    offset: Pose  # the log's origin and x axis, as the user gave them
    names: Names = dict

    def shift(self, origin: TaskOrigin | None) -> Pose:
        """The log's origin and x axis in the task's frame."""
        if origin is None or self.log is None or self.log.origin is None:
            return self.offset
        north, east = self.log.origin.north_east(origin.lat, origin.lon)
        turn = np.radians(origin.heading_deg or 0.0)
        return _then(Pose(-north, east, 0.0, 0.0), _then(Pose(0.0, 0.0, 0.0, turn), self.offset))

    def point(self, place: Fix, origin: TaskOrigin | None) -> list[float]:
        if self.log is None:  # any origin will do to check the file, so long as places stay apart
            return [place.lat * 1e5, place.lon * 1e5]
        if self.log.origin is not None:
            zero, move = self.log.origin, self.shift(origin)
        elif origin is None:
            raise ValueError("it gives a latitude and longitude, and the log has none; give the task an `origin`")
        elif origin.heading_deg is None and not self.log.compass:
            raise ValueError("nothing says where north is in this log; give the task's `origin` a `heading_deg`")
        else:
            zero, move = Origin(origin.lat, origin.lon), Pose(0.0, 0.0, 0.0, np.radians(origin.heading_deg or 0.0))
        north, east = zero.north_east(place.lat, place.lon)
        if abs(place.lat - zero.latitude) > 1 or np.hypot(north, east) > FARTHEST:
            here = f"{zero.latitude:.5f}, {zero.longitude:.5f}"
            raise ValueError(f"{place.lat:g}, {place.lon:g} is over {FARTHEST / 1000:g} km from the flight, at {here}")
        return [float(value) for value in _then(Pose(north, -east, 0.0, 0.0), move)[:2]]

    def in_metres(self, given: Any, origin: TaskOrigin | None) -> Any:
        """Part of a task file, with lists of metres for its places."""
        if isinstance(given, list):
            self._refuse_bare_degrees(given)
            return [self.in_metres(item, origin) for item in given]
        if not isinstance(given, dict):
            return given
        if not given.keys() & {"lat", "latitude"}:
            kept = ("origin", "settings")  # a custom check's settings are its own affair
            return self.names({key: one if key in kept else self.in_metres(one, origin) for key, one in given.items()})
        try:
            place = Place.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(f"a place's {fault['loc'][0]}: {fault['msg'].lower()}; give lat, lon and z") from None
        return [value for value in (place.t, *self.point(place, origin), place.z) if value is not None]

    def _refuse_bare_degrees(self, given: list[Any]) -> None:
        pair = given[:2]
        if self.log is None or self.log.origin is None or len(pair) < 2 or any(type(x) is not float for x in pair):
            return
        for lat, lon in (pair, pair[::-1]):
            near = abs(lat - self.log.origin.latitude) < 0.02 and abs(lon - self.log.origin.longitude) < 0.02
            if near and round(lat, 3) != lat:
                raise ValueError(f"{given} would be metres; for degrees write {{lat: {lat}, lon: {lon}}}")


def load_task(path: Path, log: Log | None = None, offset: Pose = NO_OFFSET, names: Names = dict) -> PlacedTask:
    """A task file, with its places in metres as they lie for this log."""
    placing = Placing(log, offset, names)

    class TaskFile(PlacedTask):
        @model_validator(mode="before")
        @classmethod
        def _places_in_metres(cls, given: Any) -> Any:
            try:
                origin = TaskOrigin.model_validate(given["origin"]) if given.get("origin") is not None else None
            except (ValidationError, AttributeError):  # the fields' own validation words these faults better
                return given
            return placing.in_metres(given, origin)

    return load_yaml(path, TaskFile)


def placed(log: Log, task: PlacedTask, offset: Pose = NO_OFFSET) -> Log:
    """The log in the task's frame, with that frame's origin among its notes."""
    shift = Placing(log, offset).shift(task.origin)
    notes = list(log.notes)
    if log.origin is not None:
        if np.hypot(shift.x, shift.y) > FARTHEST + np.hypot(offset.x, offset.y):
            raise InputError(f"the task's origin is over {FARTHEST / 1000:g} km from the flight")
        notes.append(f"its origin is at latitude {log.origin.latitude:.7f}, longitude {log.origin.longitude:.7f}")
    if not any(shift):
        return replace(log, notes=tuple(notes))
    where = f"({shift.x:z.2f}, {shift.y:z.2f}, {shift.z:z.2f}) and turned {np.degrees(shift.yaw):z.0f}°"
    doubts = tuple(doubt._replace(flight=_moved(doubt.flight, shift)) for doubt in log.doubts)
    notes.append(f"its origin was moved to {where}")
    return replace(log, flight=_moved(log.flight, shift), doubts=doubts, notes=tuple(notes))


def _then(first: Pose, second: Pose) -> Pose:
    """`first`, which is given in a frame that lies at `second`, in the frame that `second` is given in."""
    xy = complex(first.x, first.y) * np.exp(1j * second.yaw) + complex(second.x, second.y)
    return Pose(xy.real, xy.imag, first.z + second.z, first.yaw + second.yaw)


def _moved(flight: Flight, shift: Pose) -> Flight:
    cos, sin = np.cos(shift.yaw), np.sin(shift.yaw)
    position = flight.position @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + shift[:3]
    return replace(flight, position=position, yaw=None if flight.yaw is None else flight.yaw + shift.yaw)
