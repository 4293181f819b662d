"""Every reading of every template, in every split and typed: its words, its declared demands and its checks agree."""

import re

import pytest

from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.suite import load_suite
from flyproof.scenarios.wording import Wording, declared_demands, implied_demands, readings, unmarked

OPEN_FLOOR = [entry.scenario for entry in load_suite("smoke").entries]
STAGES = {
    stage.task: (name, stage)
    for name in reversed(OPEN_FLOOR)
    for choices in load_scenario(name).choices
    for stage in choices
    if stage.task == name or stage.task not in OPEN_FLOOR
}
# Kept apart from the marks and from the phrasebook, so that a new template with a forgotten mark is noticed.
SAYS = {
    "stop": r"\b(stop|stopping|halt|hover|wait|park|pull up|end up|flight ends|hold position|and hold|and stay"
    r"|position (yourself|the drone)|finish (at|by|next|in|the route|your|facing|looking|pointing)"
    r"|end (the route|your flight)|(place|put) (the drone|yourself)|take up a position|stay(?= \{place))\b",
    "front": r"in front of (it|the)",
    "beside": r"next to|beside|alongside",
    "behind": r"behind",
    "view": r"in view|in sight|in the picture|look at|inspect|check",
    "facing": r"facing (it|them|the \{)|keep facing|watch|(camera|eyes|nose) on|in view|in sight"
    r"|in the (picture|middle)|look(ing)? at|inspect"
    r"|(scan|face|check|survey|examine) the \{|film|pointed at|nose toward|ahead of you",
    "heading": r"(without|w/o) (turning|rotating)(?! a?round)|(don'?t|do not) turn(?! a?round)"
    r"|(keep|hold)\w* your heading"
    r"|sideways|crab|strafe|sidestep|lateral|facing (forward|ahead|the same way)|no yaw|heading unchanged",
    "unturned": r"(without turning|don'?t turn) a?round",
    "level": r"\blevel\b|this height|your height|your altitude|straight (line|move|run|flight)",
    "spot": r"in place|on the spot|stay put|without moving|where you are|your position|own axis",
    "square": r"(^|(move|fly|go|head|shift|travel|drone|off|way|over) )(to (the|your) )?\{direction\}",
    "nose": r"nose (first|pointing|facing)|^facing|(facing|looking) where",
    "short": r"a little|a bit|a short|a few",
    "curve": r"curv(e|ing) (first|to|\{direction)|first curve|bend(ing)? (\{direction|first|at first)"
    r"|bend is to|\} bend",
    "forward": r"forward|ahead|in front of you",
    "middle": r"middle|centre|center|squarely",
    "low": r"\blow\b|not over|(drop|get) down",
}
ONLY = {
    ("translate", "heading"): SAYS["heading"] + r"|translate|\{verb\}",  # its verbs are strafe, slide and sidestep
    ("approach", "facing"): "facing them",  # it has `view` for the rest
}
# The field of the check that each demand sets.
JUDGED_BY = {
    "stop": {"stop"},
    "front": {"side", "side_deg", "min_radius"},
    "beside": {"min_radius"},
    "behind": {"behind"},
    "view": {"facing_deg", "in_view"},
    "facing": {"facing_deg", "facing"},
    "heading": {"heading"},
    "unturned": {"heading", "heading_deg"},
    "level": {"rise"},
    "spot": {"rise"},
    "square": {"spread_deg"},
    "nose": {"nose_first"},
    "short": {"distance"},
    "curve": {"curve", "sets_out"},
    "forward": {"forward_deg"},
    "middle": {"radius", "clearance"},
    "low": {"height", "center"},
}


def demands_of(stage):
    """Each reading's words, with what the generator takes them to demand."""
    for template in stage.wording.templates():
        for reading in readings(template, marked=True):
            words, marks = unmarked(reading), declared_demands(reading)
            yield words, marks if "{+" in template else implied_demands(re.sub(r"\{\w+\}", "it", words))


@pytest.mark.parametrize("task", STAGES)
def test_a_reading_demands_what_it_says_and_nothing_else(task):
    _, stage = STAGES[task]
    wrong = {
        (demand, "not said" if demand in demands else "not demanded", words)
        for words, demands in demands_of(stage)
        for demand in stage.DEMANDS
        if (demand in demands) != bool(re.search(ONLY.get((task, demand), SAYS[demand]), words, re.IGNORECASE))
    }
    assert sorted(wrong) == []


@pytest.mark.parametrize("task", STAGES)
def test_a_demand_changes_its_own_part_of_the_check(task):
    name, stage = STAGES[task]
    scenario = load_scenario(name)
    at = next(number for number, choices in enumerate(scenario.choices) if stage in choices)

    def checks(mark):
        wording = Wording.model_validate(unmarked(stage.wording.val[0]) + mark)
        stages = (*scenario.stages[:at], stage.model_copy(update={"wording": wording}), *scenario.stages[at + 1 :])
        episode = make_episode(scenario.model_copy(update={"stages": stages}), 0, "val")
        return [check.model_dump() for check in episode.task.stages]

    plain = checks("{+}")
    for demand in stage.DEMANDS:
        pairs = zip(plain, checks(f"{{+{demand}}}"), strict=True)
        changed = {key for before, after in pairs for key in before if before[key] != after[key]}
        assert changed <= JUDGED_BY[demand]
        # Going to a place last ends with a stop by a standing rule, and a stated distance is never "a little".
        assert changed or (demand == "stop" and plain[-1]["stop"]) or (demand == "short" and stage.metres), demand
