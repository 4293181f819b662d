"""What an instruction means, as a perfect listener would take it. It holds no position and no object's index."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Verb = Literal[
    "take_off",
    "go_to",  # `target`, and stop beside it
    "circle",  # `target`
    "land",  # on `target`; with none, wherever the vehicle is
    "face_slot",  # `aisle`, `bay`, `shelves[0]`
    "scan",  # `aisle`, `sides`, `shelves`
    "dock",  # land where the flight began, facing as it did
    "aisle_end",  # the far end of the aisle in or before which it starts
    "follow",  # `target`
    "hold",
    "carry_on",
    "cross",  # fly through or over `target`, a marked zone
]
Relation = Literal[
    "nearest",  # to `anchor`; with none, to the start
    "farthest",  # likewise
    "behind",  # `anchor`, as seen from the start
    "left_of",  # likewise
    "right_of",
    "leftmost",  # as seen from the start
    "rightmost",
    "tallest",
    "shortest",
    "highest",  # by the number on it
    "lowest",
]


@dataclass(frozen=True)
class Description:
    """A noun phrase, in the terms of `SceneObject.kind` and `SceneObject.traits`. It may fit nothing in the scene."""

    kind: str
    traits: Mapping[str, str] = field(default_factory=dict)  # that it has, such as {"color": "blue"}
    without: Mapping[str, str] = field(default_factory=dict)  # that it has not
    relation: Relation | None = None
    anchor: "Description | None" = None


@dataclass(frozen=True)
class Deed:
    """One clause. A field is set only if the words say it."""

    verb: Verb
    target: Description | None = None
    aisle: str | None = None  # its name on the signs; None for "this aisle"
    sides: tuple[Literal["left", "right"], ...] = ()  # as seen on entering the aisle; none for both
    bay: int | None = None
    shelves: tuple[int, ...] = ()  # numbered as the labels are; none for all
    clockwise: bool | None = None
    laps: float = 1.0
    speed: float | None = None  # m/s
    distance: float | None = None  # m from the target, or a circle's radius
    height: float | None = None  # m above the floor
    seconds: float | None = None
    here: bool = False  # the target is in `aisle`, or if that is None in the aisle ahead


Meaning = tuple[Deed, ...]
"""An instruction's clauses, in order."""
