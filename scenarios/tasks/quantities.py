"""Numbers that an instruction states: how they are drawn, which are held out, and how they are written.

Each function gives slots: NAME in full words, NAME_short as someone would type it, and NAME_UNIT in other units. Those
are rounded so finely that the difference is far inside any check's tolerance.
"""

import numpy as np

from flyproof.scenarios.episode import Split
from flyproof.scenarios.wording import either, length_words, number_word

HELD_OUT = 4  # one value in this many is said only in `test`
FOOT, INCH = 0.3048, 0.0254


def is_held_out(value: float, step: float) -> bool:
    """Whether only `test` states this multiple of `step`."""
    return round(value / step) % HELD_OUT == HELD_OUT - 1


def draw_number(rng: np.random.Generator, span: tuple[float, float], step: float, split: Split) -> float:
    """Any multiple of `step` in the range that the split may state. A range too narrow for one gives its low end."""
    values = step * np.arange(np.ceil(span[0] / step - 1e-9), np.floor(span[1] / step + 1e-9) + 1)
    allowed = [value for value in values if split == "test" or not is_held_out(value, step)]
    return round(float(rng.choice(allowed)), 6) if allowed else span[0]


def length_slots(name: str, metres: float) -> dict[str, str]:
    return {
        name: length_words(metres),
        f"{name}_short": f"{metres:g}m",
        f"{name}_cm": f"{100 * metres:.0f}(cm| cm)",
        f"{name}_ft": f"{round(metres / FOOT, 1):g} (ft|feet)",
        f"{name}_in": f"{round(metres / INCH, 1):g} inches",
    }


def speed_slots(name: str, speed: float) -> dict[str, str]:
    return {
        name: f"{speed:g} (m/s|m/s|metres a second|meters per second)",
        f"{name}_short": f"{speed:g}m/s",
        f"{name}_cms": f"{100 * speed:.0f} cm/s",
        f"{name}_kmh": f"{round(3.6 * speed, 2):g} (km/h|kph)",
    }


def time_slots(name: str, seconds: float) -> dict[str, str]:
    return {name: f"{seconds:g} second{'s' * (seconds != 1)}", f"{name}_short": f"{seconds:g}(s| sec| secs)"}


def energy_slots(name: str, watt_hours: float) -> dict[str, str]:
    return {
        name: f"{watt_hours:g} (Wh|watt-hours)",
        f"{name}_short": f"{watt_hours:g}wh",
        f"{name}_mwh": f"{1000 * watt_hours:.0f} mWh",
        f"{name}_kj": f"{round(3.6 * watt_hours, 2):g} kJ",
    }


def lap_slots(name: str, laps: float) -> dict[str, str]:
    unit = "(lap|turn|circuit)" + "s" * (laps != 1)
    forms = [f"{laps:g} {unit}", f"{laps:g} {unit}", f"{360 * laps:.0f} degrees"]
    if 1 <= laps <= 10 and laps % 1 in (0, 0.5):
        forms.append(f"{number_word(int(laps))}{' and a half' if laps % 1 else ''} {unit}")
    return {name: either(forms), f"{name}_short": f"{laps:g} laps", f"{name}_deg": f"{360 * laps:.0f} deg"}
