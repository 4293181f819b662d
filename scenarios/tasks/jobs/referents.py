"""Ways to pick out an object that its colour and kind alone do not. Each lays out a scene, and gives two contraries."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.meaning import Description, Relation
from flyproof.scenarios.tasks.jobs.tags import numbered
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.wording import synonyms
from flyproof.scenarios.world import Prop

Form = Literal["nearness", "side", "row", "range", "height", "negation", "number", "neighbour"]
ANCHORS = ("forklift", "forklift", "ladder")
CLEARLY = 1.2  # m by which the one that is meant beats the next
CLEAR_ANGLE = math.radians(7)
SCALES = (0.7, 1.0, 1.4)


class Referent(NamedTuple):
    """A noun phrase, and the object that it picks out."""

    thing: PlacedObject
    words: str
    description: Description


class Setting(NamedTuple):
    """What a form needs to lay out its scene."""

    work: Workplace
    quartet: Sequence[Prop]  # two kinds in two colours each
    stand: Callable[[Sequence[Prop], Callable[[Floats], bool]], list[PlacedObject]]  # on places that pass the test

    def of_one_kind(self, count: int) -> list[Prop]:
        return [self.quartet[at] for at in self.work.rng.integers(2, size=count)]

    def seen(self, places: Floats) -> np.ndarray:
        """As complex numbers: metres ahead + i metres to the left."""
        here = self.work.here
        return (places[..., 0] - here.x + 1j * (places[..., 1] - here.y)) * np.exp(-1j * here.yaw)


Referents = tuple[list[PlacedObject], Referent, Referent]
"""All that the words might be taken to mean, and the two that they do."""


def _ranked(values: Floats, margin: float) -> bool:
    return bool(np.diff(np.sort(values)).min() >= margin)


def _extremes(
    things: list[PlacedObject],
    values: Sequence[float],
    words: tuple[str, str],
    relations: tuple[Relation, Relation],
    anchor: Description | None = None,
) -> Referents:
    least, most = (
        Referent(things[at], phrase, Description(things[at].prop.kind, relation=relation, anchor=anchor))
        for at, phrase, relation in zip((np.argmin(values), np.argmax(values)), words, relations, strict=True)
    )
    return things, least, most


def _places(things: Sequence[PlacedObject]) -> Floats:
    return np.array([thing.xy for thing in things])


def _anchor(setting: Setting) -> PlacedObject:
    work = setting.work
    present = {thing.kind for thing in work.building.scene.objects} | {prop.kind for prop in setting.quartet}
    if (kind := work.settle("anchor", ANCHORS)) in present:
        raise UnfitError(f"the building has a {kind} already")
    return setting.stand([work.prop(kind, work.pick(work.colors_of(kind)))], lambda _: True)[0]


def nearness(setting: Setting) -> Referents:
    anchor = _anchor(setting)

    def gaps(places: Floats) -> Floats:
        return np.linalg.norm(places - anchor.xy, axis=1)

    # A long anchor is nearer to what lies off its ends, so the margin grows with it.
    things = setting.stand(
        setting.of_one_kind(3), lambda places: _ranked(gaps(places), CLEARLY + anchor.prop.radius / 4)
    )
    noun, other = setting.work.noun(things[0].prop.kind), setting.work.noun(anchor.prop.kind)
    words = f"{noun} (nearest|nearest to|closest to) the {other}", f"{noun} (farthest|furthest) from the {other}"
    values = gaps(_places(things)).tolist()
    return _extremes(things, values, words, ("nearest", "farthest"), Description(anchor.prop.kind))


def side(setting: Setting) -> Referents:
    anchor = _anchor(setting)
    middle = complex(setting.seen(np.array(anchor.xy)))

    def either_side(places: Floats) -> bool:
        right, left = sorted(setting.seen(places).tolist(), key=lambda place: place.imag)
        clear = anchor.prop.radius + 0.5
        by_bearing = min(np.angle(left / middle), np.angle(middle / right)) >= math.atan2(clear, abs(middle))
        return bool(by_bearing and min(left.imag - middle.imag, middle.imag - right.imag) >= clear)

    things = setting.stand(setting.of_one_kind(2), either_side)
    noun, other = setting.work.noun(things[0].prop.kind), setting.work.noun(anchor.prop.kind)
    right, left = (f"{noun} that you see (to|on) the {way} of the {other}" for way in ("right", "left"))
    values = setting.seen(_places(things)).imag.tolist()
    return _extremes(things, values, (right, left), ("right_of", "left_of"), Description(anchor.prop.kind))


def row(setting: Setting) -> Referents:
    def in_one_order(places: Floats) -> bool:
        seen = setting.seen(places)
        seen = seen[np.argsort(seen.imag)]
        return bool(np.diff(seen.imag).min() >= CLEARLY and np.diff(np.angle(seen)).min() >= CLEAR_ANGLE)

    things = setting.stand(setting.of_one_kind(3), in_one_order)
    noun = setting.work.noun(things[0].prop.kind)
    right, left = (f"({way}most {noun}|{noun} furthest to your {way})" for way in ("right", "left"))
    return _extremes(things, setting.seen(_places(things)).imag.tolist(), (right, left), ("rightmost", "leftmost"))


def range_(setting: Setting) -> Referents:
    things = setting.stand(setting.of_one_kind(3), lambda places: _ranked(np.abs(setting.seen(places)), 1.5 * CLEARLY))
    noun = setting.work.noun(things[0].prop.kind)
    words = (
        f"((nearest|closest) {noun}|{noun} nearest to you)",
        f"(most distant {noun}|{noun} (farthest|furthest) from you)",
    )
    return _extremes(things, np.abs(setting.seen(_places(things))).tolist(), words, ("nearest", "farthest"))


def height(setting: Setting) -> Referents:
    prop = setting.quartet[0]
    things = setting.stand([_scaled(prop, scale) for scale in SCALES], lambda _: True)
    noun = setting.work.noun(prop.kind)
    words = f"(shortest|smallest) {noun}", f"(tallest|biggest|largest) {noun}"
    return _extremes(things, SCALES, words, ("shortest", "tallest"))


def negation(setting: Setting) -> Referents:
    things = setting.stand(setting.quartet, lambda _: True)
    kind, noun = things[0].prop.kind, setting.work.noun(things[0].prop.kind)
    first, second = (
        Referent(
            thing,
            f"{noun} (that is not|that isn't|which is not) {synonyms(other.color)}",
            Description(kind, without={"color": other.color}),
        )
        for thing, other in (things[:2], things[1::-1])
    )
    return things, first, second


def number(setting: Setting) -> Referents:
    things = setting.stand(numbered(setting.work.rng, setting.quartet), lambda _: True)
    noun = setting.work.noun(things[0].prop.kind)
    words = f"{noun} with the (lowest|smallest) number", f"{noun} with the (highest|largest) number"
    return _extremes(things, [int(thing.prop.traits["tag"]) for thing in things], words, ("lowest", "highest"))


def neighbour(setting: Setting) -> Referents:
    """The anchor is one of them, and only its number says which."""

    def gaps(places: Floats) -> Floats:
        return np.linalg.norm(places[1:] - places[0], axis=1)

    things = setting.stand(numbered(setting.work.rng, setting.quartet), lambda places: _ranked(gaps(places), CLEARLY))
    anchor = things[0].prop
    noun, other = setting.work.noun(anchor.kind), setting.work.words(things[0])
    words = f"{noun} (nearest to|closest to) the {other}", f"{noun} (farthest|furthest) from the {other}"
    described = Description(anchor.kind, {"tag": anchor.traits["tag"]})
    _, near, far = _extremes(things[1:], gaps(_places(things)).tolist(), words, ("nearest", "farthest"), described)
    return things, near, far


def _scaled(prop: Prop, scale: float) -> Prop:
    parts = prop.parts.copy()
    parts["position"] *= scale
    parts["half_size"] *= scale
    return replace(prop, parts=parts, radius=scale * prop.radius, height=scale * prop.height, decals=())


FORMS: dict[Form, Callable[[Setting], Referents]] = {
    "nearness": nearness,
    "side": side,
    "row": row,
    "range": range_,
    "height": height,
    "negation": negation,
    "number": number,
    "neighbour": neighbour,
}
