"""Which of a log's topics or vehicles to judge."""

import re
from collections.abc import Collection, Mapping

from flyproof.core.errors import InputError
from flyproof.scenarios.logs.log import LogOptions

NOT_FLOWN = re.compile(
    r"setpoint|goal|target|waypoint|desired|command|reference|initialpose|clicked|home|error"
    r"|(^|_)(sp|cmd|des|ref|err|plan|offset|origin)(_|$)"
)
"""Matches the names of places where the vehicle was told to be, or should have been."""
AUTOPILOT = re.compile(r"(.*?)(local_position_pose(_pose)?|vehicle_local_position(_v\d+)?)")
MAX_LISTED = 12


def words_of(name: str) -> str:
    """A name in lower case with _ between its words, however they were joined."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def listed(names: Collection[str]) -> str:
    shown = [name[:80] for name in names][:MAX_LISTED]
    return ", ".join(shown) + (f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else "")


def choose_vehicle(source: str, names: Collection[str], asked: str | None) -> str:
    """The one that was asked for, or the only one."""
    if asked is None and len(names) == 1:
        return next(iter(names))
    if asked is None:
        raise InputError(f"{source}: the log holds {len(names)} vehicles; choose with --vehicle from: {listed(names)}")
    found = [name for name in names if name == asked] or [name for name in names if words_of(name) == words_of(asked)]
    if len(found) != 1:
        raise InputError(f"{source}: no vehicle is called {asked!r}; choose with --vehicle from: {listed(names)}")
    return found[0]


def choose_topic(source: str, ranks: Mapping[str, int], options: LogOptions) -> str:
    """The one that was asked for, or the only one of the lowest rank. A setpoint is never chosen unasked."""
    names = list(ranks)
    flown = [name for name in names if not NOT_FLOWN.search(words_of(name))]
    if options.topic is not None:
        exact = [name for name in names if words_of(name) == words_of(options.topic)]
        names = exact or _holding(flown, options.topic) or _holding(names, options.topic)
    elif flown:
        names = flown
    else:
        raise InputError(f"{source}: no topic looks like where the vehicle was; choose with --topic: {listed(ranks)}")
    if options.vehicle is not None:
        names = _holding(names, options.vehicle) or names
    if not names:
        raise InputError(f"{source}: no positions in {options.topic!r}; choose with --topic from: {listed(ranks)}")
    names = [name for name in names if ranks[name] == min(ranks[name] for name in names)]
    # An autopilot publishes one estimate in several forms. Another source, or another vehicle, is a real choice.
    for name in names:
        own = AUTOPILOT.fullmatch(words_of(name))
        if own and all(words_of(other).startswith(own[1]) for other in names):
            return name
    if len(names) > 1:
        raise InputError(f"{source}: several topics hold positions; choose with --topic from: {listed(names)}")
    return names[0]


def refuse_unmatched(source: str, options: LogOptions, topic: str = "") -> None:
    """For a log that names no vehicles, where one that was asked for can be told only by its topic."""
    if options.vehicle is not None and not _holding([topic], options.vehicle):
        raise InputError(
            f"{source}: the log names no vehicle {options.vehicle!r}, and that is no shipped vehicle or YAML file"
        )


def _holding(names: list[str], part: str) -> list[str]:
    return [name for name in names if f"_{words_of(part)}_" in f"_{words_of(name)}_"]
