"""Numbers and their units, read by rule into metres, seconds and radians. What each is for is left to the network."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

Dimension = Literal["bare", "ordinal", "letter", "length", "time", "angle", "speed", "other"]


class Quantity(NamedTuple):
    value: float  # in SI units, if it has a unit
    dimension: Dimension
    label: str  # as a name: "7" for "07" or "seven", "C" for "c", "1,2" for a list that could be a decimal
    shown: str  # the words that the network sees in its place, the same for any size and unit
    length: int  # in words
    inches: bool = False  # a bare number before "in", which is its unit if it proves to be a length


def _table(dimension: Dimension, sizes: dict[str, float]) -> dict[str, tuple[Dimension, float]]:
    return {name: (dimension, size) for names, size in sizes.items() for name in names.split()}


UNITS = {
    **_table("length", {"m metre metres meter meters mtr mtrs mt mts": 1, "km kilometre kilometres": 1000}),
    **_table("length", {"cm cms centimetre centimetres centimeter centimeters": 0.01, "kilometer kilometers": 1000}),
    **_table("length", {"mm millimetre millimetres millimeter millimeters": 0.001, "dm decimetres decimeters": 0.1}),
    **_table("length", {"ft foot feet": 0.3048, "inch inches ins": 0.0254, "yd yds yard yards": 0.9144}),
    **_table("length", {"mile miles": 1609.344}),
    **_table("time", {"s sec secs seconds": 1, "min mins minute minutes": 60, "hr hrs hour hours": 3600}),
    **_table("time", {"millisecond milliseconds msec": 0.001}),
    **_table("angle", {"° deg degs degree degrees": math.pi / 180, "rad rads radian radians": 1}),
    **_table("speed", {"mps": 1, "kph kmh kmph": 1 / 3.6, "mph": 0.44704, "fps": 0.3048}),
    **_table("speed", {"knot knots kt kts": 0.5144}),
    **_table("other", {"wh mwh kwh kj joules mah watt watts % percent": 1}),
}
_PER = ("/", "per", "a", "an", "each", "every")
_PERIODS = {"second": 1.0, "h": 3600.0} | {name: size for name, (kind, size) in UNITS.items() if kind == "time"}
_SHOWN = {"length": "meters", "time": "seconds", "angle": "degrees", "speed": "mph", "other": "watts"}
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = {
    name: 10 * tens
    for tens, name in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 2)
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PARTS = {"half": 2, "quarter": 4, "quarters": 4, "thirds": 3, "fourths": 4, "fifths": 5, "eighths": 8}
_COUNTS = {"once": 1, "twice": 2, "thrice": 3, "couple": 2, "few": 3, "several": 4, "dozen": 12}
_LAPS = re.compile(r"(lap|turn|circle|loop|orbit|circuit|revolution|rotation|round|spin|time)s?")
_ARTICLES = ("a", "an")
_NOT_AFTER_INCHES = ("a", "an", "the", "this", "that", "your", "one", "total", "all", "aisle", "row")
NUMBER_WORDS = (*_SMALL, *_TENS, *_ORDINALS, *_PARTS, *_COUNTS, "hundred", "point", *filter(str.isalpha, UNITS))


class Words:
    """Lower-case words, each with whether it touches the one before. Past either end they are empty."""

    def __init__(self, words: Sequence[str], joined: Sequence[bool]) -> None:
        self._words, self._joined = words, joined

    def __getitem__(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def joined(self, at: int) -> bool:
        return at < len(self._words) and self._joined[at]


def quantity_at(words: Words, start: int) -> Quantity | None:
    """The number, ordinal or single letter that begins at this word, with any unit."""
    word = words[start]
    if word in _ORDINALS or re.fullmatch(r"\d+(st|nd|rd|th)", word):
        rank = _ORDINALS.index(word) + 1 if word in _ORDINALS else int(word[:-2])
        return Quantity(rank, "ordinal", str(rank), _ORDINALS[max(min(rank, 3) - 1, 0)], 1)
    if not (number := _number(words, start)):
        return Quantity(0, "letter", word.upper(), word, 1) if len(word) == 1 and "a" <= word <= "z" else None
    value, end = number
    coded = re.fullmatch(r"0\d+", word)  # as in "C-07"
    if not coded and (measure := _measure(words, value, end)):
        value, dimension, end = measure
        size = "few" if "few" in (word, words[start + 1]) else "90" if dimension == "angle" else "5"
        return Quantity(value, dimension, "", f"{size} {_SHOWN[dimension]}", end - start)
    listed = "," in word and end == start + 1
    label = word if listed else f"{value:g}"
    if _LAPS.fullmatch(words[end]) and _half_follows(words, end + 1):
        return Quantity(value + 0.5, "bare", "", "15 laps", end + 4 - start)
    inches = words[end] == "in" and words[end + 1] not in _NOT_AFTER_INCHES
    return Quantity(value, "bare", label, "07" if coded else _shown_bare(word, value), end - start, inches)


def _shown_bare(word: str, value: float) -> str:
    """Those that may be no number at all stay as they are: "the red one", "fly 2 the drum"."""
    if word in ("one", "two", "1", "2", "4", "once", "twice") and value in (1, 2, 4):
        return word
    return "half" if 0 < value < 1 else "90" if value > 20 else "15" if value % 1 else "7"


def _measure(words: Words, value: float, at: int) -> tuple[float, Dimension, int] | None:
    """A number with the unit at `at`, and where they end."""
    if value < 1 or words[at - 1] in _COUNTS:  # "half a metre", "a couple of feet"
        at += words[at] == "of"
        at += words[at] in _ARTICLES
    if not (unit := _unit(words, at)):
        return None
    dimension, size, end = unit
    total = value * size
    if _half_follows(words, end):
        return total + size / 2, dimension, end + 3
    if words[end][:1].isdigit() and (rest := _number(words, end)) and dimension in ("length", "time"):
        smaller = ("length", 0.0254, rest[1] + 1) if words[rest[1]] == "in" else _unit(words, rest[1])
        pairs = ((0.3048, 0.0254), (60, 1), (1, 0.01))  # "5 ft 6 in", "1 min 30 s", "1 m 20 cm"
        if smaller and smaller[0] == dimension and (size, smaller[1]) in pairs and rest[0] * smaller[1] < size:
            return total + rest[0] * smaller[1], dimension, smaller[2]
        if size == 1 and dimension == "length" and words.joined(end) and len(words[end]) == 2:  # "1m50"
            return total + rest[0] / 100, dimension, rest[1]
    return total, dimension, end


def _unit(words: Words, at: int) -> tuple[Dimension, float, int] | None:
    word = words[at]
    if words.joined(at) and word in ("'", '"', "in"):
        return "length", 0.3048 if word == "'" else 0.0254, at + 1
    if word == "ms":  # metres a second, or milliseconds: only one of them gives a number that anybody would mean
        return ("time", 0.001, at + 1) if re.fullmatch(r"\d{3,}", words[at - 1]) else ("speed", 1, at + 1)
    starts_code = len(word) == 1 and not words.joined(at) and words.joined(at + 1) and words[at + 1].isdigit()
    names_next = word in ("min", "rad") and UNITS.get(words[at + 2], ("",))[0] == "length"
    if word not in UNITS or starts_code or names_next:  # as in "shelf 2 M-07", and "shelf 2 min 40 cm away"
        return None
    dimension, size = UNITS[word]
    if dimension in ("length", "angle") and words[at + 1] in _PER and words[at + 2] in _PERIODS:
        return "speed" if dimension == "length" else "other", size / _PERIODS[words[at + 2]], at + 3
    return dimension, size, at + 1 + (word == "watt" and words[at + 1] in ("hour", "hours"))


def _half_follows(words: Words, at: int) -> bool:
    """As in "a metre and a half", but not in "a metre and a half turn"."""
    half = (words[at], words[at + 1], words[at + 2]) == ("and", "a", "half")
    return half and words[at + 3] not in ("turn", "lap", "circle", *UNITS)


def _number(words: Words, at: int) -> tuple[float, int] | None:
    """Its value, and where it ends."""
    word = words[at]
    if word in _ARTICLES:
        after = words[at + 1]
        if after in ("half", "quarter", "hundred", "couple", "few", "dozen"):
            return _number(words, at + 1)
        singular = after in ("metre", "meter", "foot", "yard", "inch", "minute", "mile", "kilometre", "kilometer")
        return (1, at + 1) if singular or (_LAPS.fullmatch(after) and _half_follows(words, at + 2)) else None
    if word in _COUNTS:
        return _COUNTS[word], at + 1
    if word in ("half", "quarter"):
        return 1 / _PARTS[word], at + 1
    if fraction := _fraction(words, at):
        return fraction
    if not (whole := _digits(word, at) or _spelt(words, at)):
        return None
    value, end = whole
    if words[end] == "point" and words[end + 1] in _SMALL[:10]:
        digits = ""
        while words[end + 1] in _SMALL[:10]:
            digits, end = digits + str(_SMALL.index(words[end + 1])), end + 1
        return value + float(f"0.{digits}"), end + 1
    more = end + (words[end] == "and")
    if words[end] == "and" and words[(part := more + (words[more] == "a"))] in ("half", "quarter"):
        return value + 1 / _PARTS[words[part]], part + 1
    if (words[end] == "and" or words[end + 1] == "/") and (fraction := _fraction(words, more)):
        return value + fraction[0], fraction[1]
    return value, end


def _fraction(words: Words, at: int) -> tuple[float, int] | None:
    word = words[at]
    if words[at + 1] == "/" and re.fullmatch("[1-7][2-8]", word + words[at + 2]) and word < words[at + 2]:
        return int(word) / int(words[at + 2]), at + 3
    if word in _SMALL[1:8] and (parts := _PARTS.get(words[at + 1], 0)) > _SMALL.index(word):
        return _SMALL.index(word) / parts, at + 2
    return None


def _digits(word: str, at: int) -> tuple[float, int] | None:
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", word):
        return float(word.replace(",", "")), at + 1
    if re.fullmatch(r"[\d.,]*\d", word):
        return float(".".join(re.split("[.,]", word)[:2])), at + 1
    return None


def _spelt(words: Words, at: int) -> tuple[float, int] | None:
    if words[at] == "point" and words[at + 1] in _SMALL[:10] and words[at + 2] in UNITS:
        return 0, at
    value, end = (1, at) if words[at] == "hundred" else _below_hundred(words, at) or (-1, at)
    if value < 0:
        return None
    if words[end] == "hundred":
        rest = _below_hundred(words, end + 1 + (words[end + 1] == "and")) or (0, end + 1)
        return 100 * value + rest[0], rest[1]
    if 1 <= value <= 7 and words[end] in _TENS and (tens := _below_hundred(words, end)):  # "one eighty"
        angle = 100 * value + tens[0]
        return (angle, tens[1]) if angle % 15 == 0 else (value, end)
    return value, end


def _below_hundred(words: Words, at: int) -> tuple[int, int] | None:
    if words[at] in _TENS:
        ones = _SMALL.index(words[at + 1]) if words[at + 1] in _SMALL[1:10] else 0
        return _TENS[words[at]] + ones, at + 1 + bool(ones)
    return (_SMALL.index(words[at]), at + 1) if words[at] in _SMALL else None
