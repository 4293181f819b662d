"""`Controller.push` as machine code, made from the very source of `Controller` and `Rotors`, and the same to the bit.

Each class becomes a numba structure with the attributes of an instance, and its methods become the structure's.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any

import numpy as np
from numba import typeof, types
from numba.experimental import structref
from numba.extending import intrinsic, overload, overload_method

from flyproof.envs.backends.stepped import Push
from flyproof.envs.compiling import cached, digest
from flyproof.envs.controller import PHYSICS_DT, Controller, hypot
from flyproof.envs.rotors import Rotors, wrench
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

_INNER: dict[str, Any] = {"jit_options": {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}}  # quicker to compile
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


@structref.register
class _RotorsType(types.StructRef):
    pass


@structref.register
class _ControllerType(types.StructRef):
    pass


def compiled_push(controller: Controller) -> Push:
    """The `push` of a copy of this controller and its rotors. It takes tuples, not lists."""
    copy, push = _machine_code()
    return partial(push, copy(*_values(controller)))


def _values(controller: Controller) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    rotors, *others = vars(controller).values()
    return tuple(vars(rotors).values()), tuple(others)


@cache
def _machine_code() -> tuple[Any, Any]:
    rotors = Rotors(Vehicle(), PHYSICS_DT, 0.0)
    controller = Controller(Vehicle(), rotors, 0.0)
    of_rotors, of_others = (tuple(map(typeof, values)) for values in _values(controller))
    structure = _declare(_ControllerType, controller, (_declare(_RotorsType, rotors, of_rotors), *of_others))
    structref.define_boxing(_ControllerType, structref.StructRefProxy)
    overload(wrench, **_INNER)(_itself(wrench))
    sources = digest([Path(inspect.getfile(each)) for each in (Controller, Rotors)], GRAVITY)

    def copy(rotors: Any, others: Any) -> Any:
        _ = sources
        # Here the classes stand for their structures' constructors, which take every attribute.
        return Controller(Rotors(*rotors), *others)  # type: ignore[arg-type]

    def push(
        controller: Any, setpoint: Any, wind: Any, quaternion: Any, velocity: Any, spin: Any, supported: Any
    ) -> Any:
        _ = sources
        return controller.push(setpoint, wind, quaternion, velocity, spin, supported)

    # Compiling for stated types gives the bare function: working them out at each call would cost more than the call.
    three, four = types.UniTuple(types.float64, 3), types.UniTuple(types.float64, 4)
    return (
        cached(copy).compile((types.Tuple(of_rotors), types.Tuple(of_others))),
        cached(push).compile((structure, four, three, four, three, three, types.boolean)),
    )


def _declare(kind: Any, example: object, attribute_types: tuple[Any, ...]) -> Any:
    structref.define_constructor(type(example), kind, list(vars(example)))
    for name, method in inspect.getmembers(type(example), inspect.isfunction):
        if name != "__init__":
            overload_method(kind, name, **_INNER)(_itself(method))
    return kind(list(zip(vars(example), attribute_types, strict=True)))


def _itself(function: Any) -> Any:
    """What numba's `overload` takes, for a function that is its own implementation."""
    return wraps(function)(lambda *_: function)


@overload(math.remainder, **_INNER)
def _remainder(x: Any, y: Any) -> Any:
    def remainder(x: Any, y: Any) -> Any:
        rest = np.fmod(x, y)
        return rest - math.copysign(y, rest) if abs(rest) > abs(y) / 2 else rest

    return remainder


@_intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return types.float64(a, b, c), lambda _, builder, signature, values: builder.fma(*values)


@overload(hypot, **_INNER)
def _hypot(x: Any, y: Any) -> Any:
    """A square root, then one Newton step on the exact excess of its square. That rounds correctly, as Python does."""

    def hypot(x: Any, y: Any) -> Any:
        long, short = max(abs(x), abs(y)), min(abs(x), abs(y))
        root = math.sqrt(_fma(long, long, short * short))
        square, most = root * root, long * long
        excess = _fma(-short, short, square - most) + _fma(root, root, -square) - _fma(long, long, -most)
        return root - excess / (2 * root) if root else root

    return hypot
