"""What a search draws: a seed, and changes to its episode that mean the same in any other seed's."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from flyproof.core.storage import Stored
from flyproof.runners.falsify.limits import SearchLimits
from flyproof.scenarios.world import PROPS

IN_USE = 0.75  # the chance of each change in a fresh draw, so that it is also seen to be absent
REDRAWN, NUDGED = 0.2, 0.5  # the chances for each value of a parent's
NUDGE = 0.12  # of a range, as a standard deviation


class Shift(NamedTuple):
    """Of the start, in its own heading frame."""

    ahead: float
    left: float
    turn_deg: float


class AddedObject(NamedTuple):
    """It stands by the target, or with no fixed target by the end of the reference flight."""

    kind: str
    color: str
    gap: float  # m from edge to edge
    angle_deg: float  # round the target, counterclockwise from the side that faces the start


class Variation(Stored):
    """None leaves a thing as the generator made it."""

    seed: int
    words_seed: int | None = None
    shift: Shift | None = None
    added: AddedObject | None = None
    delay: float | None = None  # s by which passers-by are late
    disturbance: dict[str, float] = Field(default_factory=dict)  # over the scenario's own
    removed: tuple[str, ...] = ()  # names of loose objects


def draw(rng: np.random.Generator, limits: SearchLimits, seed: int, parent: Variation | None = None) -> Variation:
    """Evenly within the limits, or else near a parent."""

    def number(ends: tuple[float, float], old: float | None) -> float:
        if old is None or rng.random() < REDRAWN:
            value = rng.uniform(*ends)
        else:
            value = old + (rng.random() < NUDGED) * rng.normal(0, NUDGE * (ends[1] - ends[0]))
        return float(np.clip(round(value, 2), *ends))

    def pick(options: tuple[str, ...], old: str | None) -> str:
        return old if old in options and rng.random() >= REDRAWN else options[int(rng.integers(len(options)))]

    def change(allowed: object, old: Any, make: Callable[[Any], Any]) -> Any:
        fresh = parent is None or (rng.random() < REDRAWN / 2 if old is not None else rng.random() < 2 * REDRAWN)
        return make(old) if allowed and (rng.random() < IN_USE if fresh else old is not None) else None

    def shift(old: Shift | None) -> Shift:
        reaches = limits.start, limits.start, limits.turn_deg
        ahead, left, turn = (number((-most, most), old and old[axis]) for axis, most in enumerate(reaches))
        scale = min(1.0, limits.start / max(math.hypot(ahead, left), 1e-9))
        return Shift(math.trunc(100 * scale * ahead) / 100, math.trunc(100 * scale * left) / 100, turn)

    def added(old: AddedObject | None) -> AddedObject:
        kind = pick(limits.objects, old.kind if old else None)
        color = pick(PROPS[kind].colors, old.color if old else None)
        gap, angle = (old.gap, old.angle_deg) if old else (None, None)
        return AddedObject(kind, color, number(limits.object_gap, gap), number((-180, 180), angle))

    before = parent or Variation(seed=seed)
    disturbance = {}
    for name, ends in (limits.disturbance or {}).items():  # always set: its neutral value may be outside the range
        disturbance[name] = number(ends, before.disturbance.get(name))
    keeps_words = before.words_seed is not None and rng.random() >= REDRAWN
    return Variation(
        seed=seed,
        words_seed=before.words_seed if keeps_words else int(rng.integers(2**31)) if limits.wording else None,
        shift=change(limits.start or limits.turn_deg, before.shift, shift),
        added=change(limits.objects, before.added, added),
        delay=change(limits.timing, before.delay, lambda old: number((-limits.timing, limits.timing), old)),
        disturbance=disturbance,
    )


def features_of(variation: Variation, limits: SearchLimits) -> list[str]:
    """Its changes as labels. Each number gets a coarse one and a fine one, which starts with `~`."""
    features: list[str] = []
    for name, value in variation.disturbance.items():
        features += binned(name, value, (limits.disturbance or {}).get(name, (0.0, 0.0)))
    if shift := variation.shift:
        for name, value, most in zip(shift._fields, shift, (limits.start, limits.start, limits.turn_deg), strict=True):
            features += binned(name, value, (-most, most))
    if added := variation.added:
        features += [f"added {added.kind}", f"added {added.color}", *binned("angle", added.angle_deg, (-180, 180))]
        gaps = list(binned("gap", added.gap, limits.object_gap))
        features += [*gaps, " ".join([f"~added {added.color} {added.kind}", *gaps[:1]])]  # this very thing, this near
    if variation.delay is not None:
        features += binned("delay", variation.delay, (-limits.timing, limits.timing))
    return features


def binned(name: str, value: float, ends: tuple[float, float]) -> Iterator[str]:
    """Which quarter and which tenth of the range it is in."""
    if ends[0] < ends[1]:
        share = min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 0.999)
        yield from (f"{name} {int(4 * share)}/4", f"~{name} {int(10 * share)}/10")
