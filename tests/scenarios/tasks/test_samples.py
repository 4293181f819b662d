"""Flights that release 0.2.0 judged wrongly. expected.csv has their right verdicts, which are model-labelled."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest

from flyproof.core.settings import load_yaml
from flyproof.scenarios.checks import judge
from flyproof.scenarios.logs import read_flight
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.task import Task
from tests.scenarios.tasks.conftest import Pen, at, come_down, told, unit

SAMPLES = Path(__file__).parents[1] / "samples" / "verdicts"
LABELS = {row["name"]: row["right_verdict"] for row in csv.DictReader((SAMPLES / "expected.csv").open())}

# The fault was in a check: the cause of failure, or None.
STORED = {
    "lane-wrong-line-first": "look-alike",
    "log-1hz-free-fall": "not judged",
    "log-noise-5cm-land": None,
    "orbit-both-ways": "orbit: direction",
    "orbit-off-centre": None,
    "orbit-square": "orbit: roundness",
    "orbit-triangle": "orbit: roundness",
    "tour-look-alikes": "look-alike",
    "traverse-wrong-hoop-backwards": "look-alike",
}
# The fault was in the episode or its ending, so the path is flown again: scenario, seed, whether opposite, cause.
FLOWN_AGAIN = {
    "between-at-start-height": ("between", 7, False, None),
    "climb-while-turning": ("vertical", 0, False, None),
    "follow-in-front": ("follow", 1, False, "follow: behind"),
    "land-then-say-stop": ("land", 0, False, None),
    "move-no-halt": ("forward", 1, False, "move: distance"),
    "orbit-then-wander": ("orbit", 0, True, "did something else"),
    "precise-behind": ("precise", 0, False, "reach: side"),
    "route-wrong-turn": ("route", 0, False, "did something else"),
    "s-curve-as-told": ("shape", 1, False, None),
    "s-curve-contrary": ("shape", 1, False, "shape: curve"),
    "search-wait-beside": ("search", 0, False, None),
    "stop-at-full-speed": ("navigate", 1, False, "collision"),
    "turn-towards-60": ("forward-turn", 4, False, None),
}
# Their seeds now give other layouts: whether the words ask for a halt, and for how long it halts.
DRAWN = {"mission-halt-3s": (True, 3.0), "mission-no-halt": (False, 0.0)}


def test_each_has_a_test_that_agrees_with_its_label():
    causes = STORED | {name: row[-1] for name, row in FLOWN_AGAIN.items()} | dict.fromkeys(DRAWN)
    assert {name: cause is None for name, cause in causes.items()} == {n: v == "pass" for n, v in LABELS.items()}
    assert len(causes) == 24


@pytest.mark.parametrize("name", STORED)
def test_a_stored_flight(name):
    verdict = judge(read_flight(SAMPLES / f"{name}.csv"), load_yaml(SAMPLES / f"{name}.yaml", Task))
    assert (verdict.cause and verdict.cause.key) == STORED[name]


@pytest.mark.parametrize("name", FLOWN_AGAIN)
def test_a_path_flown_again(name, bullet):
    scenario, seed, opposite, cause = FLOWN_AGAIN[name]
    episode = make_episode(load_scenario(scenario), seed, "test", opposite=opposite)
    stored, pen = read_flight(SAMPLES / f"{name}.csv"), Pen(episode)
    assert stored.position[0] == pytest.approx(episode.start[:3], abs=1e-3)
    rows = np.column_stack([stored.time, stored.position, np.unwrap(stored.yaw), stored.contact])
    pen.rows = [*rows, rows[-1] + 10 * (rows[-1] - rows[-2])]  # so that it does not slow down ahead of its Stop
    verdict = judge(pen.fly(bullet, until=stored.time[-1]), episode.task)
    assert (verdict.cause and verdict.cause.key) == cause


def mission(halt):
    episodes = (told("mission", seed=seed) for seed in itertools.count())
    wanted = [("reach", halt), ("land", False)]
    return next(one for one in episodes if [(stage.check, stage.stop) for stage in one.task.stages] == wanted)


def visit_and_land(episode, seconds, bullet):
    pen, first = Pen(episode).to(z=2.8), episode.task.stages[0]
    ahead = unit(at(episode.task.stages[1]) - pen.here)
    pen.to(at(first) - 0.4 * ahead, speed=1.0)
    if seconds:
        pen.wait(seconds)
    return judge(come_down(pen.to(at(pen.stage), speed=1.0), 0.4).wait(contact=True).fly(bullet), episode.task)


@pytest.mark.parametrize("name", DRAWN)
def test_a_mission(name, bullet):
    halt, seconds = DRAWN[name]
    assert visit_and_land(mission(halt), seconds, bullet).cause is None


def test_a_halt_that_the_words_ask_for_is_judged(bullet):
    assert visit_and_land(mission(True), 0.0, bullet).cause.key == "reach: stopped"
