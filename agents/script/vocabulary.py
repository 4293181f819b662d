"""The nouns, colours and numbers that the script knows, and how big it expects each kind of object to be."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    pattern: str  # its nouns and uses
    sizes: tuple[tuple[float, float], ...]  # heights and widths in m: first in the standard hall, then other models


KINDS = {
    "forklift": Kind(r"fork ?lift|lift truck|heavy load|raise a pallet", ((2.15, 1.9), (2.15, 2.6), (2.0, 1.3))),
    "drum": Kind(r"drum|barrel|store oil|liquid", ((1.05, 0.7), (0.9, 0.6), (0.77, 0.5))),
    "cone": Kind(r"cone|hazard|spill", ((0.98, 0.4), (0.75, 0.32), (0.5, 0.25), (0.95, 0.4))),
    "crate": Kind(r"crate", ((0.86, 1.05), (0.8, 1.25), (0.64, 1.2))),
    "pallet": Kind(r"pallet|skid", ((0.25, 1.4),)),
    "table": Kind(r"table|bench|paperwork|lunch", ((0.8, 1.5),)),
    "pad": Kind(r"pad", ((0.04, 1.3), (0.03, 1.0))),
    "hoop": Kind(r"hoop|\bring", ((2.5, 1.7),)),
    "gate": Kind(r"\bgate|frame", ((2.5, 1.7),)),
    "pillar": Kind(r"pillar|column", ((3.2, 0.65),)),
    "bollard": Kind(r"bollard|\bpost", ((1.1, 0.25),)),
    "bin": Kind(r"\bbin|trash|rubbish|waste|litter", ((1.16, 0.7), (1.08, 0.75), (1.19, 1.2), (0.93, 0.65))),
    "ladder": Kind(r"ladder|climb up on|high shelf|bulb", ((1.94, 0.9), (1.75, 0.8), (1.22, 0.7))),
    "extinguisher": Kind(r"extinguisher|fire|flames|blaze", ((1.26, 0.5),)),
    "first_aid_box": Kind(r"first.aid|medical|a cut|injury|wound", ((1.41, 0.65),)),
    "chair": Kind(r"chair|seat|\bsit\b", ((1.09, 0.65),)),
    "toolbox": Kind(r"tool|spanner|screwdriver", ((1.03, 1.0),)),
    "broom": Kind(r"broom|sweep (the floor|up)", ((1.5, 0.6),)),
    "trolley": Kind(r"trolley|\bcart\b|carts|parcels|wheel boxes", ((1.12, 1.1),)),
}
USUAL_COLORS = {"extinguisher": "red", "first_aid_box": "green"}
COLOR = r"\b(red|orange|yellow|green|blue|purple|white|black)\b"
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(?:\d+(?:\.\d+)?|\b(?:{'|'.join(NUMBER_WORDS)})\b)(?: and a half)?"
ORDINALS = ("first|1st", "second|2nd", "third|3rd", "fourth|4th", "fifth|5th", "sixth|6th")


def plain(instruction: str) -> str:
    """In lower case, with one name for each colour."""
    return instruction.lower().replace("violet", "purple")


def kind_in(words: str) -> str | None:
    """The kind that is named first."""
    found = [(match.start(), name) for name, kind in KINDS.items() if (match := re.search(kind.pattern, words))]
    return min(found)[1] if found else None


def color_in(words: str) -> str | None:
    """The colour that is named first."""
    return match[1] if (match := re.search(COLOR, words)) else None


def ordinal_in(words: str) -> int | None:
    """Counted from 1."""
    return next((count for count, pattern in enumerate(ORDINALS, 1) if re.search(rf"\b({pattern})\b", words)), None)


def number(words: str) -> float:
    """The value of a match of `NUMBER`."""
    whole = words.split()[0]
    return (NUMBER_WORDS.index(whole) if whole in NUMBER_WORDS else float(whole)) + 0.5 * words.endswith("half")
