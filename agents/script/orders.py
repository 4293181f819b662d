"""Regular expressions from an instruction to deeds and limits, for work among the racks."""

import math
import re
from dataclasses import replace
from typing import Literal

from flyproof.agents.script.vocabulary import COLOR, NUMBER, color_in, kind_in, number, ordinal_in
from flyproof.scenarios.meaning import Deed, Description, Meaning, Relation
from flyproof.scenarios.planning.limits import Limits

METRES = {r"cm|centimet\w+": 0.01, r"ft|feet|foot": 0.3048, r"inch\w*": 0.0254, r"m|met\w+": 1.0}
SPEEDS = {r"cm/s": 0.01, r"km/h|kph": 1 / 3.6, r"m/s|met\w+ (?:a|per) second": 1.0}
SECONDS = {r"s|secs?|seconds?": 1.0}
LAPS = {r"laps?|turns?|circuits?|times|loops?": 1.0, r"deg\w*": 1 / 360}
RELATIONS: dict[Relation, str] = {
    "left_of": r"left of",
    "right_of": r"right of",
    "leftmost": r"left.?most|est to (the|your) left|far left",
    "rightmost": r"right.?most|est to (the|your) right|far right",
    "highest": r"(highest|largest|biggest) number",
    "lowest": r"(lowest|smallest) number",
    "nearest": r"nearest|closest",
    "farthest": r"farthest|furthest|most distant",
    "tallest": r"tallest|biggest|largest",
    "shortest": r"shortest|smallest",
}
GARMENTS = {"headwear": "helmet|hat|cap", "upper": "vest|jacket|shirt", "lower": "trousers|pants|shorts"}
TAKE_OFF = r"take.?off|lift.?off|launch|airborne|into the air|(leave|off) the ground|start flying|climb away"
DOCK = r"\b(return|home|base|rtb|come back|(go|fly|head|get) back|your (own )?(pad|dock)|pad you)\b"
LAND = r"\bland|(touch|set|come|put|drone) down|to rest|on the (ground|floor)"
SCAN = r"scan|count\b|inventory|labels?\b|codes?\b|shelves|survey"
CARRY_ON = r"carry on|continue|keep going|resume|go on\b|nothing has changed|as before|no change|proceed"
TAG = r"(?:marked|label+ed|tagged|number(?:ed)?|no\.?|#|drum|crate|bin) ?(\d)\b(?!\.\d)"
NEGATED = r"(do not|don'?t|never|no need to|leave|ignore) [^.,;]*"
JOIN = r"\bthen\b|after that|afterwards|\bnext\b(?! to)|once that is done|[.;](?!\d)"


def quantity(words: str, units: dict[str, float], before: str = "", after: str = "") -> float | None:
    """The first number with one of those units, between those patterns, in SI units."""
    found = []
    for unit, scale in units.items():
        if match := re.search(
            rf"(?:{before})(?P<number>{NUMBER}) ?(?:{unit})\b(?!/| a sec| per sec)(?:{after})", words
        ):
            found.append((match.start("number"), scale * number(match["number"])))
    return min(found)[1] if found else None


def limits_in(words: str) -> Limits:
    """The stated ceiling, stand-offs and speed limits."""
    limits = Limits()
    for clause in re.split(JOIN, words):
        length, speed = quantity(clause, METRES), quantity(clause, SPEEDS)
        people = re.search("people|person|worker|anyone|somebody|forklift", clause)
        if speed and re.search("limit|exceed|faster|below|under|slow|max", clause):
            slow = {"slow_within": length, "slow_speed": speed} if length else {"speed": speed}
            limits = replace(limits, **slow)  # type: ignore[arg-type]
        elif length and re.search("ceiling|below|under|above|higher|height|alt", clause):
            limits = replace(limits, ceiling=length)
        elif length and re.search("at least|within|stand.?off|clear|away|keep", clause):
            limits = replace(limits, person_distance=length) if people else replace(limits, standoff=length)
    return limits


def deeds_in(words: str) -> Meaning:
    """Of a first instruction. Empty if it holds nothing that is understood."""
    deeds = [Deed("take_off")] if re.search(TAKE_OFF, words) else []
    deeds += filter(None, [_main_deed(words)])
    return (*deeds, *([Deed("dock")] if re.search(DOCK, words) else []))


def change_in(words: str) -> Meaning:
    """Of an instruction that arrives in flight. If it is not understood, the flight goes on."""
    words = re.sub(NEGATED, "", words)
    if target := _description(words):
        return (Deed("land" if re.search(LAND, words) else "go_to", target),)
    if re.search(rf"{LAND}|abort", words):
        return (Deed("land"),)
    if re.search(r"stop|halt|hold|wait|still|pause|hover|stand by|freeze", words):
        said = [number(match) for match in re.findall(rf"({NUMBER}) ?(?:s|secs?|seconds?)\b", words)]
        # Of two times, one is for stopping and the longer is for waiting.
        return (Deed("hold", seconds=max(said)), Deed("carry_on")) if said else (Deed("hold"),)
    return (Deed("carry_on"),)


def _main_deed(words: str) -> Deed | None:
    worn = {
        slot: match[0]
        for slot, nouns in GARMENTS.items()
        if (match := re.search(rf"{COLOR} (?:(?!and )[\w-]+[ -]){{0,2}}(?:{nouns})", words))
    }
    if worn:
        return Deed("follow", Description("worker", worn))
    if re.search(r"\bbay\b|\bslot|location|\b[a-z]-?\d\d\b", words):
        return _slot(words)
    if re.search(SCAN, words) and re.search("rack|aisle|side|shel[fv]", words):
        return Deed("scan", aisle=_aisle(words), sides=_sides(words), shelves=_shelves(words))
    if re.search(r"door\b", words):
        return Deed("go_to", Description("loading_door"))
    if re.search("end of (the|this) aisle", words):
        return Deed("aisle_end")
    task = next((clause for clause in re.split(JOIN, words) if kind_in(re.sub(DOCK, "", clause))), "")
    if (target := _description(re.sub(r"\b(from|of) (people and )?forklifts", "", task))) is None:
        return None
    if re.search(r"clockwise|\bc?cw\b", words):
        backwards = re.search("counter|anti|ccw", words)
        laps, radius, speed = quantity(words, LAPS) or 1.0, quantity(words, METRES), quantity(words, SPEEDS)
        return Deed("circle", target, clockwise=not backwards, laps=laps, distance=radius, speed=speed)
    lands = target.kind == "pad" or re.search(LAND, task)
    return Deed("land" if lands else "go_to", target, aisle=_aisle(task), here="aisle" in task)


def _aisle(words: str) -> str | None:
    return match[1].upper() if (match := re.search(r"(?:aisle|row) ([a-z])\b", words)) else None


def _sides(words: str) -> tuple[Literal["left", "right"], ...]:
    """Odd bays are on the left."""
    if re.search(r"\b(l|left|odd)\b", words):
        return ("left",)
    return ("right",) if re.search(r"\b(r|right|even)\b", words) else ()


def _slot(words: str) -> Deed:
    bay = re.search(r"(?:\b[a-z]-?|bay )(\d\d?)\b", words)
    return Deed("face_slot", bay=int(bay[1]) if bay else 1, shelves=_shelves(words))


def _description(words: str) -> Description | None:
    words = re.split(r"\b(?:behind|beyond|past) the (?!\w+ (?:drum|crate|cone|bin))", words)[0] or words
    if (kind := kind_in(words)) is None:
        return None
    if negated := re.search(rf"(?:not|n't|isnt|non)[ -]{COLOR}", words):
        return Description(kind, without={"color": negated[1]})
    traits = {"color": color} if (color := color_in(words)) else {}
    for relation, pattern in RELATIONS.items():
        if match := re.search(pattern, words):
            rest = words[match.end() :]
            anchor = None if kind_in(rest) == kind and not re.search(TAG, rest) else kind_in(rest)
            return Description(kind, traits, {}, relation, Description(anchor) if anchor else None)
    return Description(kind, traits | ({"tag": tag[1]} if (tag := re.search(TAG, words)) else {}))


def _shelves(words: str) -> tuple[int, ...]:
    if match := re.search(rf"(?:bottom|lowest) ({NUMBER}) (?:shel|level)", words):
        return tuple(range(1, math.floor(number(match[1])) + 1))
    if match := re.search(r"(?:shel\w+|levels?|lvls?) ?(\d)(?![.\d]\d)(?: ?(?:and|to|-|&) ?(\d))?", words):
        return tuple(range(int(match[1]), int(match[2] or match[1]) + 1))
    if count := 1 if re.search("bottom shelf|lowest", words) else ordinal_in(words):
        return (count,)
    return ()
