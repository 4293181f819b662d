import math

import pytest

from flyproof.agents.script.agent import BlindScript, Script
from flyproof.agents.script.orders import change_in, deeds_in, limits_in
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.scenario import Scenario, load_scenario, make_episode


def test_neither_script_is_told_the_truth():
    assert not Script.card.sees_truth and not BlindScript.card.sees_truth
    assert BlindScript.card.image_size is None and not BlindScript.card.depth


@pytest.mark.parametrize(
    ("words", "deeds"),
    [
        ("go to the blue barrel behind the fence", [Deed("go_to", Description("drum", {"color": "blue"}))]),
        ("stop at the crate marked 7.", [Deed("go_to", Description("crate", {"tag": "7"}))]),
        ("fly to the bin that is not red", [Deed("go_to", Description("bin", without={"color": "red"}))]),
        (
            "land on the red pad in aisle d",
            [Deed("land", Description("pad", {"color": "red"}), aisle="D", here=True)],
        ),
        ("line up with the third shelf of bay c-04", [Deed("face_slot", bay=4, shelves=(3,))]),
        (
            "take off, then scan shelves 2 and 3 of the even bays of aisle b, then return to base",
            [Deed("take_off"), Deed("scan", aisle="B", sides=("right",), shelves=(2, 3)), Deed("dock")],
        ),
        ("sing a song", []),
    ],
)
def test_it_reads_an_order(words, deeds):
    assert list(deeds_in(words)) == deeds


def test_it_tells_an_orbits_numbers_apart_by_their_units():
    (deed,) = deeds_in("circle the drum nearest the forklift anticlockwise for 540 degrees, 2 m from it, at 0.8 m/s")
    assert deed.target == Description("drum", relation="nearest", anchor=Description("forklift"))
    assert (deed.clockwise, deed.laps, deed.distance, deed.speed) == (False, pytest.approx(1.5), 2.0, 0.8)


@pytest.mark.parametrize(
    ("words", "verbs"),
    [
        ("abort. land where you are within 15 seconds.", ["land"]),
        ("do not land. carry on, and arrive within 20 seconds.", ["carry_on"]),
        ("don't go to the red drum. continue as before.", ["carry_on"]),
        ("stop. go to the red drum instead.", ["go_to"]),
        ("stop within 2 seconds, wait for 5 seconds, then carry on.", ["hold", "carry_on"]),
    ],
)
def test_it_reads_a_change(words, verbs):
    assert [deed.verb for deed in change_in(words)] == verbs


def test_it_reads_the_rules():
    limits = limits_in("go to the drum. stay below 2.2 m. keep at least 80 cm from people.")
    assert (limits.ceiling, limits.person_distance, limits.speed) == (2.2, pytest.approx(0.8), math.inf)


@pytest.mark.parametrize("name", ["navigate", "orbit", "land", "bypass", "lane"])
def test_it_passes_on_the_open_floor(name, fly):
    assert fly(make_episode(load_scenario(name), 0, "val"), Script()).passed


def test_blind_it_can_turn_but_not_find_a_pad(fly):
    assert fly(make_episode(load_scenario("rotate"), 0, "val"), BlindScript()).passed
    assert not fly(make_episode(load_scenario("land"), 0, "val"), BlindScript()).passed


@pytest.mark.parametrize(
    "stage",
    [
        {"task": "detour", "barriers": ["poles"]},
        {"task": "crossing"},
        {"task": "scan", "racks": ["left"], "shelves": [1]},
        {"task": "shadow"},
    ],
    ids=lambda stage: stage["task"],
)
def test_it_does_the_jobs_where_nothing_has_to_be_read(stage, fly):
    """Or else its low score on the suite would show only that it cannot fly."""
    verdict = fly(make_episode(Scenario.model_validate({"name": "plain", "stages": [stage]}), 0, "val"), Script())
    assert verdict.passed, [one.reason for one in verdict.conditions if not one.passed]
