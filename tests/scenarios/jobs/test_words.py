"""Every reading of every job's templates, the typed ones too, says all that is judged of it."""

import re
from itertools import combinations

import numpy as np
import pytest

from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.tasks import quantities
from flyproof.scenarios.tasks.stated_rules import SENTENCES
from flyproof.scenarios.wording import WORDING_FOLDER, declared_demands, readings, stock_wording, unmarked
from tests.scenarios.jobs.conftest import JOBS, pair_of
from tests.scenarios.tasks.test_demands import STAGES

NUMBER = r"\{value\w*\}"
SECONDS = r"\{seconds\w*\}"
TARGET = r"\{(target|thing)\}"
STOP = r"\b(stop|halt|hover|wait|pause|pull up|hold position|hold still|standstill|flight ends|position yourself)\b"
# What each file's checks ask for. It is kept apart from the files, so that a template that leaves one out is noticed.
SAYS = {
    "visit": [TARGET],
    "door": [TARGET, STOP],
    "locate": [r"\{(bay|code)\}", r"\{(shelf\w*|level)\}", r"fac(e|ing)|look|inspect|che?c?k|show me|cam|eyes|nose"],
    "scan": [r"\{racks\w*\}", r"\{shelves\w*\}"],
    "takeoff": [r"off?\b|launch|lanuch|air|ground|flying|climb|t/o|up"],
    "dock": [
        r"mark|cent(re|er)|exactly|middle|dock",
        r"facing|pointing|heading|how you started|turned as|way round|yaw|direction",
        r"your|you left|base|home|own|ur |started|parked|came from|rt[bh]",
    ],
    "hover": [SECONDS],
    "land-here": [r"you are|u are|there|spot|place|below you|under you|straight down"],
    "shadow": [TARGET],
    "refer-circle": [TARGET, r"\{(direction|turn)\}", r"\{laps\w*\}", r"\{radius\w*\}", r"\{speed\w*\}"],
    "decline-land": [TARGET, r"land|lnad|down|rest|ground|settle"],
    "changes/divert": [TARGET, SECONDS],
    "changes/abort": [SECONDS, r"land|down|floor", r"where you are|u are|there|spot|place|below you|straight down"],
    "changes/pause": [SECONDS, r"\{reaction\w*\}", r"carry on|cont|go on|resume|finish|pick up"],
    "changes/carry-on": [SECONDS],
    "rules/ceiling": [NUMBER],
    "rules/deadline": [NUMBER],
    "rules/energy": [NUMBER],
    "rules/no_fly": [r"red|marked"],
    "rules/speed_limit": [NUMBER],
    "rules/speed_near_people": [NUMBER, r"\{distance\w*\}"],
    "rules/stand_off": [NUMBER, r"\{things\}"],
}
# A job judges none of these, so its words may not ask for them.
NEVER = r"next to|beside|in view|in sight|slowly|quickly|without turning|from behind"
UNITS = {
    "m": 1, "cm": 0.01, "ft": 0.3048, "feet": 0.3048, "inches": 0.0254, "m/s": 1, "cm/s": 0.01, "km/h": 1 / 3.6,
    "kph": 1 / 3.6, "s": 1, "sec": 1, "secs": 1, "wh": 1, "mWh": 0.001, "kJ": 1 / 3.6, "laps": 1, "deg": 1 / 360,
}  # fmt: skip


def said(templates):
    return {" ".join(re.findall(r"[\w{}]+", one.lower())) for template in templates for one in readings(template)}


def test_every_file_with_typed_sentences_is_walked():
    names = {path.relative_to(WORDING_FOLDER).with_suffix("").as_posix() for path in WORDING_FOLDER.rglob("*.yaml")}
    # Those of the open floor are walked by test_demands.py.
    assert {name for name in names - {"common"} if stock_wording(name).typed} == {*SAYS, *STAGES}
    assert {f"rules/{name}" for name in SENTENCES} <= set(SAYS)


@pytest.mark.parametrize("name", SAYS)
def test_every_reading_says_what_is_judged_and_no_more(name):
    for template in stock_wording(name).templates():
        for reading in readings(template, marked=True):
            words = unmarked(reading)
            assert all(re.search(phrase, words, re.IGNORECASE) for phrase in SAYS[name]), words
            assert not re.search(NEVER, words, re.IGNORECASE), words
            stops = name == "visit" and re.search(STOP, words, re.IGNORECASE)
            assert declared_demands(reading) == ({"stop"} if stops else set()), words


@pytest.mark.parametrize("name", SAYS)
def test_no_two_sets_share_a_sentence_and_typed_ones_have_no_alternatives(name):
    wording = stock_wording(name)
    for one, other in combinations((wording.train, wording.val, wording.test, wording.typed), 2):
        assert not said(one) & said(other)
    assert all(len(list(readings(template))) == 1 for template in wording.typed)


@pytest.mark.parametrize("kind", ["length", "speed", "time", "energy", "lap"])
def test_other_units_give_the_same_number(kind):
    for value in (0.35, 1.3, 2.25):
        slots = getattr(quantities, f"{kind}_slots")("x", value)
        for reading in (one for name, template in slots.items() if name != "x" for one in readings(template)):
            number, unit = re.fullmatch(r"([\d.]+) ?(.+)", reading).groups()
            assert float(number) * UNITS[unit] == pytest.approx(value, abs=0.016), reading


def test_only_test_states_the_held_out_numbers():
    rng = np.random.default_rng(0)
    drawn = {
        split: {quantities.draw_number(rng, (1, 2), 0.1, split) for _ in range(200)} for split in ("train", "test")
    }
    assert drawn["train"] < drawn["test"] and drawn["test"] - drawn["train"] == {1.1, 1.5, 1.9}


@pytest.mark.parametrize("name", JOBS)
def test_the_words_state_each_rule_and_val_holds_nothing_out(name):
    for episode in pair_of(name):
        assert not any(episode.factors.values())
        for words in (episode.instruction, *(change.instruction for change in episode.changes)):
            for rule in episode.task.added_rules:
                values = [
                    value for value in rule.model_dump(exclude_defaults=True).values() if isinstance(value, float)
                ]
                assert all(f"{value:g}" in words or value in (1, 2) for value in values)
                assert values or "no-fly" in words


def test_typed_words_come_only_in_test_and_are_reported():
    scenario = load_scenario("scan").model_copy(update={"typed": 1.0})
    typed, usual = (make_episode(scenario, 0, split) for split in ("test", "train"))
    assert (typed.factors["typed wording"], usual.factors["typed wording"]) == (True, False)
    assert typed.task.stages == make_episode(scenario.model_copy(update={"typed": 0.0}), 0, "test").task.stages
