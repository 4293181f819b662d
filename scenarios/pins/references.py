"""A reference as plain data: each leg's class name and fields. Only Flyproof's own legs are ever built from it."""

import dataclasses
import importlib
import math
import pkgutil
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from pydantic import FiniteFloat, JsonValue, TypeAdapter

from flyproof.core.storage import Stored
from flyproof.scenarios import legs as leg_package
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.reference import DeclineLeg, Leg, Reference
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.vehicle import Vehicle

_KIND = "class"  # the key of a leg's class name; no field can be called that
_Span = tuple[FiniteFloat, FiniteFloat]


class _StoredAirspace(Stored):
    limits: JsonValue
    floor: tuple[_Span, _Span]


class StoredReference(Stored):
    """Legs name their airspace by its index, so that they still share one search of the scene."""

    legs: tuple[dict[str, JsonValue], ...]
    airspaces: tuple[_StoredAirspace, ...] = ()
    missing: str = ""


class _ForeignLegError(Exception):
    """A user's own leg, or one that this release does not have in that form."""


def store_reference(reference: Reference) -> StoredReference | None:
    """None if a leg is a user's own."""
    airspaces: dict[Airspace, int] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, Airspace):
            return airspaces.setdefault(value, len(airspaces))
        if isinstance(value, np.ndarray | np.generic):
            return plain(value.tolist())
        if isinstance(value, tuple | list):
            return [plain(each) for each in value]
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, int | float):  # as one type, so that what is loaded is stored as the same bytes
            return str(value) if math.isinf(value) else float(value)  # JSON has no infinity
        if _leg_classes().get(type(value).__name__) is not type(value):
            raise _ForeignLegError
        return {_KIND: type(value).__name__} | fields(value)

    def fields(value: Any) -> dict[str, Any]:
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}

    try:
        legs = plain(reference.legs)
    except _ForeignLegError:
        return None
    stored = tuple(_StoredAirspace(limits=fields(each.limits), floor=each.charts.floor) for each in airspaces)
    return StoredReference(legs=legs, airspaces=stored, missing=reference.missing)


def load_reference(stored: StoredReference, scene: Scene, vehicle: Vehicle) -> Reference | None:
    """None if it was written by a release whose legs were others. Raises `ValueError` for a value that is wrong."""
    airspaces = [
        Airspace.of(scene, vehicle, _adapter(Limits).validate_python(each.limits), each.floor)
        for each in stored.airspaces
    ]

    def leg(given: Any) -> Any:
        fields = _adapter(dict[str, Any]).validate_python(given).copy()
        kind = _leg_classes().get(str(fields.pop(_KIND, "")))
        if kind is None or not fields.keys() <= _hints(kind).keys():
            raise _ForeignLegError
        values = {name: field(_hints(kind)[name], value) for name, value in fields.items()}
        try:
            return kind(**values)
        except TypeError as error:  # it has gained a field
            raise _ForeignLegError from error

    def field(hint: Any, given: Any) -> Any:
        if hint is Airspace:
            if given not in range(len(airspaces)):
                raise ValueError(f"its reference has no airspace {given!r}")
            return airspaces[int(given)]
        if hint in (tuple[Leg], tuple[Leg, ...]):
            return tuple(map(leg, _adapter(list).validate_python(given)))
        return leg(given) if hint is Leg else _adapter(hint).validate_python(given)

    try:
        return Reference(tuple(map(leg, stored.legs)), stored.missing)
    except _ForeignLegError:
        return None


@cache
def _leg_classes() -> dict[str, type]:
    names = [f"{leg_package.__name__}.{module.name}" for module in pkgutil.iter_modules(leg_package.__path__)]
    found = [each for name in names for each in vars(importlib.import_module(name)).values()]
    legs = [each for each in found if isinstance(each, type) and dataclasses.is_dataclass(each)]
    return {each.__name__: each for each in (*legs, DeclineLeg) if hasattr(each, "step")}


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)
