"""The same legs in another airspace: the finished scene's, or one in which the reference is careless on purpose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.reference import Leg, Reference


def changed(legs: tuple[Leg, ...], change: Callable[[Airspace], Airspace]) -> tuple[Leg, ...]:
    """The legs, and those inside them, each with its airspace changed."""

    def one(leg: Any) -> Leg:
        fields: dict[str, Any] = {"airspace": change(leg.airspace)} if hasattr(leg, "airspace") else {}
        if hasattr(leg, "legs"):
            fields["legs"] = changed(leg.legs, change)
        return replace(leg, **fields) if fields else leg

    return tuple(map(one, legs))


def delayed(reference: Reference, delays: Sequence[float]) -> Reference:
    """For when movers have waited for the vehicle. Give it the episode's reference and `Truth.delays` at each step."""
    if not any(delays):
        return reference
    late = cache(lambda airspace: replace(airspace, delays=tuple(delays)))
    return replace(reference, legs=changed(reference.legs, late))


def ignoring_movers(reference: Reference) -> Reference:
    """Plans round what is fixed, and flies as if nothing moved."""
    return replace(reference, legs=changed(reference.legs, lambda airspace: replace(airspace, heeds_movers=False)))


def flying_straight(reference: Reference) -> Reference:
    """Heads straight for each goal, whatever is in the way."""
    return replace(reference, legs=changed(reference.legs, lambda airspace: replace(airspace, heeds_obstacles=False)))
