"""A log that ends at the moment of Stop leaves out the braking, on which the verdict can turn. This estimates it."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from flyproof.scenarios.flight import Ending, Flight

COAST = 0.28  # s: the default vehicle brakes in this many seconds' worth of its top speed, and 0.23 s of a low one
AFTER = np.arange(1, 21) / 10  # s after Stop
BRAKES = (Ending.STOPPED, Ending.DECLINED)
_COASTING = ("position", "yaw", "clearance", "person_distance")


def lacks_braking(flight: Flight) -> bool:
    return flight.ending in BRAKES and flight.braking is None and bool(np.ptp(flight.time) > 0)


def with_braking(flight: Flight) -> Flight:
    """The flight, coasting to rest along its last step. It collides if its clearance, shrinking so, runs out."""
    if not lacks_braking(flight):
        return flight
    before = int(np.searchsorted(flight.time, flight.time[-1])) - 1
    steps = COAST * (1 - np.exp(-AFTER / COAST)) / (flight.time[-1] - flight.time[before])
    landed = flight.contact is not None and flight.contact[-1]
    columns: dict[str, Any] = {}
    for name, column in ((field.name, getattr(flight, field.name)) for field in fields(flight)):
        if isinstance(column, tuple):
            columns[name] = column + column[-1:] * len(AFTER)
        elif isinstance(column, np.ndarray):
            column = np.unwrap(column) if name == "yaw" else column
            added = np.repeat(column[-1:], len(AFTER), axis=0)
            if name in _COASTING and not landed and np.isfinite(column[[before, -1]]).all():
                added = added + np.multiply.outer(steps, column[-1] - column[before])
            columns[name] = np.concatenate([column, added])
    columns["time"] = np.append(flight.time, flight.time[-1] + AFTER)
    columns["braking"] = np.arange(len(columns["time"])) >= len(flight.time)
    if flight.waiting is not None:
        columns["waiting"] = columns["waiting"].astype(bool) & ~columns["braking"]
    if flight.person_distance is not None:
        columns["person_distance"] = np.maximum(columns["person_distance"], 0.0)
    if flight.clearance is not None and columns["clearance"][-1] < 0:
        columns["ending"] = Ending.COLLISION
    return replace(flight, **columns)
