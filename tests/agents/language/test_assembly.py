"""Stages become intents in the order of flight."""

import math

import pytest

from flyproof.agents.language.assembly import DECLINE, Stage, assemble
from flyproof.agents.language.fields import FIELDS
from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.language.quantities import Quantity

DRUM = Referent("drum", "red")


def stage(verb, numbers=(), **values):
    quantities = [(role, Quantity(value, "bare", f"{value:g}", "", 1)) for role, value in dict(numbers).items()]
    return Stage(dict.fromkeys(FIELDS, "") | values | {"verb": verb}, quantities)


def test_a_pronoun_takes_the_last_target_and_one_takes_its_kind():
    first = stage("go_to", kind="drum", color="red", relation="nearest")
    _, _, again, other = assemble(
        [first, stage("turn"), stage("circle", kind="same"), stage("go_to", kind="one", color="blue")]
    )
    assert (again, other) == (Intent("circle", DRUM, "nearest"), Intent("go_to", Referent("drum", "blue")))


def test_links_reorder_replace_and_share_a_distance():
    assert assemble([stage("land"), stage("take_off", link="before")]) == [Intent("take_off"), Intent("land")]
    assert assemble([stage("decline"), stage("dock", link="replaces")]) == [Intent("dock")]
    moves = assemble([stage("move", direction="up"), stage("move", {"distance": 2}, direction="left", link="diagonal")])
    assert math.hypot(*(move.distance for move in moves)) == pytest.approx(2)


def test_a_rule_holds_in_every_stage_and_the_stricter_of_two_does():
    intents = assemble(
        [stage("take_off", {"ceiling": 3, "frompeople": 2}), stage("land", {"ceiling": 2, "fromboth": 1})]
    )
    assert {(one.ceiling, one.from_people, one.from_racks) for one in intents} == {(2, 2, 1)}


def test_some_clauses_need_two_intents():
    beside = stage("land", kind="drum", color="red", place="beside")
    assert assemble([beside]) == [Intent("go_to", DRUM, place="beside"), Intent("land")]
    waiting = stage("go_to", {"seconds": 4}, kind="drum", color="red")
    assert assemble([waiting]) == [Intent("go_to", DRUM), Intent("hold", seconds=4)]


def test_only_the_last_hold_is_endless():
    assert [one.seconds for one in assemble([stage("hold"), stage("hold")])] == [2, None]


@pytest.mark.parametrize(
    "stages",
    [
        [stage("take_off"), stage("decline")],
        [stage("go_to", kind="other")],
        [stage("go_to", {"print": 57}, kind="drum")],
        [stage("move", {"distance": math.inf})],
        [stage("turn")] * 9,
    ],
)
def test_any_part_that_cannot_be_done_declines_the_whole(stages):
    assert assemble(stages) == [DECLINE]
