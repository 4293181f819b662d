"""The task that each of UAV-Flow's ten classes of instruction asks for.

Numbers and sides come from the words, and places from the episode's target. The files give neither an object's size
nor the ground's height, so Approach and Land take those two from where the reference flight ends.
"""

import cmath
import math
import re
from collections.abc import Callable

from flyproof.core.errors import InputError
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.checks.passing import PassCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.turn import TurnCheck
from flyproof.scenarios.logs.uav_flow.episodes import BenchmarkEpisode
from flyproof.scenarios.task import CheckSpec, Task

NUMBER = r"(\d+(?:\.\d+)?)"
CANNOT_SHOW = ("speed and stopping: results have no clock", "collisions: results have no contact")
LANDING = "touchdown: there is no ground height, so a Land flight need only end about as low as its reference"


def task_for(episode: BenchmarkEpisode) -> Task:
    try:
        if episode.kind not in STAGES:
            raise ValueError(f"the classes are {', '.join(STAGES)}")
        return Task(instruction=episode.instruction, stages=(STAGES[episode.kind](episode),))
    except ValueError as error:
        asked = f"{episode.kind} {episode.instruction!r}"
        raise InputError(f"{episode.path}: cannot make a task of {asked}: {' '.join(str(error).split())}") from error


def unjudged(episode: BenchmarkEpisode) -> tuple[str, ...]:
    """What the benchmark's data cannot show."""
    return (*CANNOT_SHOW, LANDING) if episode.kind == "Land" else CANNOT_SHOW


def _words(episode: BenchmarkEpisode, pattern: str) -> tuple[str, ...]:
    found = re.search(pattern, episode.instruction.lower())
    if found is None:
        raise ValueError("its wording is not one that the benchmark uses")
    return found.groups()


def _target(episode: BenchmarkEpisode) -> complex:
    if not episode.target:
        raise ValueError("it has no target_pos away from the start")
    return episode.target


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def _turn_by(degrees: float) -> TurnCheck:
    return TurnCheck(direction="left" if degrees > 0 else "right", degrees=abs(degrees))


def _straight(direction: tuple[float, float, float], distance: float) -> MoveCheck:
    """The corridor narrows for a short move or a slight angle, or flying dead ahead would pass for "5 degrees left"."""
    usual = MoveCheck(direction=direction, distance=distance)
    width = usual.corridor + distance * math.tan(math.radians(usual.spread_deg))
    off_ahead = distance * math.hypot(*direction[1:])
    allowed = min(width, max(0.15, min(distance / 3, 2 / 3 * off_ahead if off_ahead > 0.01 else math.inf)))
    scale = allowed / width
    return usual.model_copy(update={"corridor": scale * usual.corridor, "spread_deg": scale * usual.spread_deg})


def _turn(episode: BenchmarkEpisode) -> CheckSpec:
    return _turn_by(math.degrees(cmath.phase(_target(episode))))


def _rotate(episode: BenchmarkEpisode) -> CheckSpec:
    degrees, side = _words(episode, rf"{NUMBER} degrees to the (left|right)")
    return _turn_by(float(degrees) * (1 if side == "left" else -1))


def _move(episode: BenchmarkEpisode) -> CheckSpec:
    (apart,) = _words(episode, rf"{NUMBER} meters? from")
    target = _target(episode)
    way = target - float(apart) * target / abs(target)
    return MoveCheck(direction=(*_xy(way), 0.0), distance=abs(way))


def _shift(episode: BenchmarkEpisode) -> CheckSpec:
    distance, degrees, side = _words(episode, rf"{NUMBER} meters? at {NUMBER} degrees to the (left|right|forward)")
    angle = math.radians(float(degrees)) * (-1 if side == "right" else 1)
    return _straight((math.cos(angle), math.sin(angle), 0.0), float(distance))


def _ascend_or_descend(episode: BenchmarkEpisode) -> CheckSpec:
    verb, distance, degrees = _words(episode, rf"(ascend|descend|take off|land) {NUMBER} meters?(?: at {NUMBER})?")
    angle = math.radians(float(degrees or 90)) * (1 if verb in ("ascend", "take off") else -1)
    return _straight((math.cos(angle), 0.0, math.sin(angle)), float(distance))


def _surround(episode: BenchmarkEpisode) -> CheckSpec:
    """Setting out to the vehicle's right is counterclockwise from above, though some wordings call it clockwise."""
    radius, side = _words(episode, rf"radius of {NUMBER} meters? in the (left|right)")
    way = "counterclockwise" if side == "right" else "clockwise"
    return OrbitCheck.model_validate({"center": _xy(_target(episode)), "radius": float(radius), "direction": way})


def _approach(episode: BenchmarkEpisode) -> ReachCheck:
    """The benchmark's left and right are those of the starting heading; the front is the side that faces the start."""
    (word,) = _words(episode, r"\b(left|right|front|ahead)\b")
    target = _target(episode)
    side = {"left": 1j, "right": -1j}.get(word, -target)
    radius = max(2.5, abs(complex(*episode.reference.position[-1, :2]) - target) + 1.0)
    return ReachCheck(center=_xy(target), radius=radius, min_radius=0.5, side=_xy(side))


def _land(episode: BenchmarkEpisode) -> CheckSpec:
    ground = float(episode.reference.position[-1, 2])
    return _approach(episode).model_copy(update={"height": (ground - 1.0, ground + min(0.5, abs(ground) / 3))})


def _retreat(episode: BenchmarkEpisode) -> CheckSpec:
    away = (*_xy(-_target(episode)), 0.0)
    return MoveCheck(direction=away, distance=(1.0, 20.0), spread_deg=20, heading="keep", heading_deg=45)


def _pass(episode: BenchmarkEpisode) -> CheckSpec:
    (side,) = _words(episode, r"\b(left|right)\b")
    return PassCheck.model_validate(
        {"center": _xy(_target(episode)), "side": side, "max_offset": 8.0}
    )  # cars and trees


STAGES: dict[str, Callable[[BenchmarkEpisode], CheckSpec]] = {
    "Turn": _turn,
    "Move": _move,
    "Shift": _shift,
    "Rotate": _rotate,
    "Surround": _surround,
    "Ascend/Descend": _ascend_or_descend,
    "Approach": _approach,
    "Retreat": _retreat,
    "Pass": _pass,
    "Land": _land,
}
