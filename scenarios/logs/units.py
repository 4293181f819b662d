"""The units that a log's columns may be in, as factors to seconds, metres, radians, volts, amperes and watt-hours."""

import math
import re
from collections.abc import Iterable

from flyproof.core.errors import InputError


def _spelt(factor: float, *spellings: str) -> dict[str, float]:
    return dict.fromkeys(spellings, factor)


def _words(*words: str) -> list[str]:
    return [word + ending for word in words for ending in ("", "s")]


SECONDS = (
    _spelt(1.0, "s", *_words("sec", "second"))
    | _spelt(1e-3, "ms", "millis", *_words("msec", "millisecond"))
    | _spelt(1e-6, "us", "µs", "\N{GREEK SMALL LETTER MU}s", "micros", *_words("usec", "microsecond"))
    | _spelt(1e-9, "ns", *_words("nsec", "nanosec", "nanosecond"))
    | _spelt(60.0, "min", "minutes")
)
METRES = (
    _spelt(1.0, "m", *_words("metre", "meter"))
    | _spelt(0.01, "cm", *_words("centimetre", "centimeter"))
    | _spelt(0.001, "mm", *_words("millimetre", "millimeter"))
    | _spelt(0.3048, "ft", "feet", "foot")
    | _spelt(0.0254, "in", "inch", "inches")
)
RADIANS = _spelt(1.0, *_words("rad", "radian")) | _spelt(math.pi / 180, "deg", "°", "º", *_words("degree"))
SPEEDS = {"m/s": 1.0, "mph": 0.44704, "km/h": 1 / 3.6, "kph": 1 / 3.6, "ft/s": 0.3048}
VOLTS = _spelt(1.0, "v", "volts") | _spelt(1e-3, "mv")
AMPERES = _spelt(1.0, "a", "amps") | _spelt(1e-3, "ma")
WATT_HOURS = {"wh": 1.0, "j": 1 / 3600, "kj": 1 / 3.6}
QUANTITIES = {"time": SECONDS, "length": METRES, "angle": RADIANS}


def symbol(unit: str, scale: dict[str, float]) -> str:
    """The usual spelling, such as ms for milliseconds."""
    return next((name for name, factor in scale.items() if factor == scale.get(unit)), unit)


def symbols(scale: dict[str, float]) -> str:
    return ", ".join(dict.fromkeys(symbol(unit, scale) for unit in scale))


def seconds_in(unit: str) -> float | None:
    """A rate such as 120hz is a unit too, for a column that counts frames."""
    rate = re.fullmatch(r"(\d+\.?\d*) ?hz", unit)
    return 1 / float(rate[1]) if rate and float(rate[1]) else SECONDS.get(unit)


def parse_units(words: Iterable[str]) -> dict[str, str]:
    """By quantity, from words such as "ms", "ft" and "deg"."""
    units: dict[str, str] = {}
    for word in (word.rpartition("=")[2].strip().lower() for word in words):
        quantity = "time" if seconds_in(word) else next((key for key in QUANTITIES if word in QUANTITIES[key]), None)
        if quantity is None:
            known = "; ".join(symbols(scale) for scale in QUANTITIES.values())
            raise InputError(f"--units: unknown unit {word!r}. Choose from: {known}; or a frame rate such as 120hz.")
        if units.setdefault(quantity, word) != word:
            raise InputError(f"--units gives two units of {quantity}: {units[quantity]} and {word}.")
    return units
