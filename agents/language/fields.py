"""What the reader's network gives for each token. Its weight file records these tables, and must agree with them."""

from itertools import accumulate
from typing import get_args

from flyproof.agents.language.intent import Direction, Place, Relation, Verb
from flyproof.agents.language.quantities import Dimension
from flyproof.agents.vocabulary import COLORS, KINDS

VAGUE = {
    "distance": {"tiny": 0.5, "little": 1.0, "far": 5.0},  # m
    "degrees": {"little": 30.0, "square": 90.0, "half": 180.0, "full": 360.0},
    "seconds": {"moment": 2.0, "while": 10.0},
    "speed": {"slow": 0.6, "fast": 1.5},  # m/s
    "shelf": {"bottom": 1.0},
    "bends": {"two": 2.0},
}
"""The numbers that words such as "slowly" and "turn around" stand for, by their role."""

FIELDS: dict[str, tuple[str, ...]] = {
    "verb": ("", *get_args(Verb)),
    # To the stage before it in the text. With none, it simply follows.
    "link": ("", "before", "replaces", "diagonal"),
    # A "thing" has no noun, "same" is a pronoun, "one" has the last noun, and "other" is a noun outside `KINDS`.
    "kind": ("", "thing", "same", "one", "other", *KINDS[1:]),
    "anchorkind": ("", "thing", "other", *KINDS[1:]),
    **dict.fromkeys(("color", "notcolor", "headwear", "upper", "lower", "anchorcolor"), COLORS),
    "relation": get_args(Relation),
    "place": get_args(Place),
    "direction": get_args(Direction),
    "nose": ("", "first"),
    "here": ("", "yes"),
    **{role: ("", *words) for role, words in VAGUE.items()},
}
"""The closed fields of a stage. The first value of each means that the words do not say it."""

_ENDS = list(accumulate(len(values) - 1 for values in FIELDS.values()))
COLUMNS = {name: slice(end - len(values) + 1, end) for (name, values), end in zip(FIELDS.items(), _ENDS, strict=True)}
"""Where each field's scores are. Its first value has no column: that one's score is 0."""
VALUES = _ENDS[-1]

_LENGTH: tuple[Dimension, ...] = ("bare", "length")
_COUNT: tuple[Dimension, ...] = ("bare", "ordinal")
ROLES: dict[str, tuple[Dimension, ...]] = {
    "": get_args(Dimension),
    **dict.fromkeys(("distance", "diameter", "height", "ceiling", "frompeople", "fromracks", "fromboth"), _LENGTH),
    "degrees": ("bare", "angle"),
    "laps": _COUNT,  # an ordinal, in "a third of a turn"
    "seconds": ("bare", "time"),
    **dict.fromkeys(("speed", "speedlimit"), ("bare", "speed")),
    **dict.fromkeys(("ordinal", "bay", "shelf", "lastshelf", "shelfcount", "bends"), _COUNT),
    **dict.fromkeys(("print", "anchorprint", "aisle"), ("bare", "letter")),
}
"""What a quantity can be for, and which quantities can be for that. The first is for those to ignore."""
