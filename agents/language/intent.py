"""What one stage of an instruction asks for. A field is set only if the words say it. Metres, seconds and radians."""

from dataclasses import dataclass
from typing import Literal

Verb = Literal[
    "move",  # in `direction`, by `distance`
    "turn",  # on the spot in `direction`, by `angle`
    "weave",  # `bends` times, curving first to `direction`
    "hold",  # for `seconds`, or until told otherwise
    "carry_on",  # with what was being done before these words
    "take_off",  # to `height`
    "land",  # on `target`; with none, wherever the vehicle is
    "dock",  # land where the flight began, facing as it did
    "come_back",  # to where the flight began, and stay in the air
    "go_to",  # `target`, and stop at its `place`, `distance` from it
    "circle",  # `target` through `angle`, at a radius of `distance`
    "retreat",  # from `target`, facing it
    "bypass",  # `target`, flying by on the side `direction` of it
    "pass",  # `target`, on either side
    "corner",  # turn to `direction` at `target`
    "traverse",  # `target`, which is a hoop or a gate
    "between",  # two of `target`, or `target` and `anchor`
    "follow_line",  # `target`, which is a lane
    "aisle_end",  # of the aisle ahead, or of the next one in `direction`
    "follow",  # `target`
    "face_slot",  # `aisle`, `bay`, `shelves[0]`
    "scan",  # `shelves` of `aisle`, on the side `direction` as seen on entering it, or on both
    "decline",  # the words make no sense, or ask for what the policy has no means to do or to recognise
]
Direction = Literal["", "forward", "back", "left", "right", "up", "down"]
Place = Literal["", "front", "behind", "left", "right", "beside"]  # of a target, as seen from the stage's start
Relation = Literal[
    "",
    "nearest",  # to the anchor; with none, to the start
    "farthest",  # likewise
    "behind",  # the anchor, as seen from the start
    "left_of",  # likewise
    "right_of",
    "leftmost",  # as seen from the start; with `ordinal`, counted from that end
    "rightmost",
    "middle",
    "tallest",
    "shortest",
    "highest",  # by the number on it
    "lowest",
]


@dataclass(frozen=True)
class Referent:
    """A noun phrase, in the words of `flyproof.agents.vocabulary`."""

    kind: str = ""  # empty for "the red thing"
    color: str = ""
    headwear: str = ""
    upper: str = ""
    lower: str = ""
    print: str = ""
    not_color: str = ""


@dataclass(frozen=True)
class Intent:
    verb: Verb
    target: Referent | None = None
    relation: Relation = ""
    ordinal: int = 0  # 2 for "second from the left"; 0 if unsaid, or first
    anchor: Referent | None = None
    place: Place = ""
    direction: Direction = ""  # of a circle or a turn: "left" is counter-clockwise from above
    nose_first: bool = False  # a move that ends facing the way it went
    distance: float | None = None
    angle: float | None = None  # positive; a lap is 2 pi
    speed: float | None = None  # m/s to fly at
    height: float | None = None  # above the floor, to fly at
    seconds: float | None = None  # for which to hold or follow; never a deadline
    bends: int = 0
    aisle: str = ""  # its letter
    here: bool = False  # the target is said to be in the aisle ahead
    bay: int = 0
    shelves: tuple[int, ...] = ()  # numbered from 1 at the bottom; none for all
    # Stated rules. Each is repeated in every stage for which it holds.
    ceiling: float | None = None
    speed_limit: float | None = None
    from_people: float | None = None  # and from forklifts
    from_racks: float | None = None
