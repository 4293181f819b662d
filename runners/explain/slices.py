"""The slices that are looked at: each is the episodes that share a word, a colour, a stretch of range and so on."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.runners.explain.circumstances import BESIDE, Circumstances
from flyproof.runners.records import EpisodeResult
from flyproof.runners.records.summary import disturbance_of
from flyproof.scenarios.disturbance import Disturbance

Flags = NDArray[np.bool_]

CUTS = 24  # of each measure, at even shares of the episodes
BAND_CUTS = 7
_WORD = re.compile(r"\w+(?:['\u2019.]\w+)*")  # "don't" and "1.5" are one word each


@dataclass(frozen=True, eq=False)
class Measure:
    """A number that most episodes have."""

    dimension: str
    sentence: str  # with {} for such as "above 3 m"
    values: Floats  # for each episode; NaN where it has none
    unit: str = ""
    bands: bool = False  # a stretch in its middle is a slice too


class Slice(NamedTuple):
    """Some of the episodes."""

    dimension: str  # such as "word" or "range"
    value: str  # such as "violet" or "above 6 m"
    description: str  # it can follow "it fails when"
    members: Flags
    measure: Measure | None = None
    above: float | None = None
    below: float | None = None


def make_slices(results: Sequence[EpisodeResult], circumstances: Sequence[Circumstances]) -> list[Slice]:
    """Where two hold the same episodes, the earlier is the better name for them."""
    members: dict[tuple[int, str, str, str], list[int]] = defaultdict(list)
    for index, (result, facts) in enumerate(zip(results, circumstances, strict=True)):
        for label in set(_labels(result, facts)):
            members[label].append(index)
    named = []
    for (_, dimension, value, description), indices in sorted(members.items()):
        if len(indices) > 1:
            flags = np.zeros(len(results), bool)
            flags[indices] = True
            named.append(Slice(dimension, value, description, flags))
    measures = list(_measures(results, circumstances))
    return named + [each for one in measures for each in (*one_sided(one, CUTS), *_bands(one))]


def _labels(result: EpisodeResult, facts: Circumstances) -> Iterator[tuple[int, str, str, str]]:
    """Each with its order of preference, dimension, value and description."""
    for color in facts.colors:
        yield 0, "colour", color, f"the target is {color}"
    for kind in facts.kinds:
        yield 1, "kind", kind, f"the target is of the kind {kind.replace('_', ' ')}"
    for factor, held_out in result.factors.items():
        state = "held out of training" if held_out else "seen in training"
        dimension = "wording set" if "wording" in factor else "factor"
        yield 2, dimension, f"{factor}: {'held out' if held_out else 'seen'}", f"the {factor} is {state}"
    yield 3, "wording set", result.split, f"the split, and so the set of wordings, is {result.split}"
    said = " ".join([result.instruction, *(change.instruction for change in result.changes)])
    for word in _WORD.findall(said.casefold()):
        yield 4, "word", word, f'the instruction says "{word}"'
    if result.paraphrase:
        wording = result.paraphrase.removesuffix(" {rules}")
        yield 3, "wording set", wording, f'the paraphrase is "{wording}"'
    for tag in result.tags:
        yield 6, "tag", tag, f"the episode has the tag {tag}"


def _measures(results: Sequence[EpisodeResult], circumstances: Sequence[Circumstances]) -> Iterator[Measure]:
    def column(read: Callable[[Circumstances], float | None]) -> Floats:
        return np.array([read(each) for each in circumstances], dtype=float)

    in_force = [disturbance_of(result) for result in results]
    for name, default in Disturbance().model_dump().items():
        values = np.array([settings.get(name, default) for settings in in_force])
        yield Measure(
            name if name in ("light", "clutter") else "disturbance", f"the disturbance {name} is {{}}", values
        )
    bearing = column(lambda each: each.bearing_deg)
    yield Measure("range", "the target's range at the start is {}", column(lambda each: each.range), " m", bands=True)
    yield Measure("bearing", "the target's bearing at the start is {} (left is positive)", bearing, "°", bands=True)
    yield Measure("bearing", "the target's bearing at the start is {} to either side", np.abs(bearing), "°")
    yield Measure("light", "the hall's light is {}", column(lambda each: each.light))
    yield Measure("light", "the light at the target is {}", column(lambda each: each.target_light))
    clutter = f"the number of loose objects within {BESIDE:g} m of the way is {{}}"
    yield Measure("clutter", clutter, column(lambda each: each.clutter))
    yield Measure("traffic", "the number of people and vehicles moving is {}", column(lambda each: each.traffic))
    yield Measure("aisle width", "the aisle's width is {}", column(lambda each: each.aisle_width), " m")


def one_sided(measure: Measure, most: int) -> list[Slice]:
    """Those above and those below each of at most this many cuts."""
    return [
        each for cut in _cuts(measure.values, most) for each in (_slice(measure, cut, None), _slice(measure, None, cut))
    ]


def _bands(measure: Measure) -> list[Slice]:
    cuts = _cuts(measure.values, BAND_CUTS) if measure.bands else []
    return [_slice(measure, low, high) for low, high in itertools.combinations(cuts, 2)]


def _slice(measure: Measure, above: float | None, below: float | None) -> Slice:
    members = (measure.values > (-np.inf if above is None else above)) & (
        measure.values < (np.inf if below is None else below)
    )
    ends = [f"{word} {end:g}{measure.unit}" for word, end in (("above", above), ("below", below)) if end is not None]
    value = " and ".join(ends)
    return Slice(measure.dimension, value, measure.sentence.format(value), members, measure, above, below)


def _cuts(values: Floats, most: int) -> list[float]:
    """Round numbers that fall between the values."""
    known = np.sort(values[np.isfinite(values)])
    steps = np.flatnonzero(np.diff(known) > 1e-9)
    if len(steps) > most:
        wanted = np.linspace(0, len(known), most + 2)[1:-1]
        steps = np.unique(steps[np.searchsorted(steps, wanted).clip(max=len(steps) - 1)])
    return [_round_between(float(known[step]), float(known[step + 1])) for step in steps]


def _round_between(low: float, high: float) -> float:
    middle = (low + high) / 2
    return next((cut + 0.0 for digits in range(9) if low < (cut := round(middle, digits)) < high), middle)
