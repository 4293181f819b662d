"""Look-alikes, the simulator's rules, gaps, and the lines between samples."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.scenarios.checks import judge, margins, outlines
from flyproof.scenarios.checks.custom import CustomCheck
from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.checks.lane import LaneCheck
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.checks.passing import PassCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.traverse import TraverseCheck
from flyproof.scenarios.checks.turn import TurnCheck
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.task import Rules, Task


def key(flight, stage, look_alike=None, rules=None):
    verdict = judge(flight, Task(stages=[stage], look_alikes=[look_alike] if look_alike else [], rules=rules))
    assert verdict.passed == (verdict.cause is None)
    return verdict.cause and verdict.cause.key


def corners(*rows):
    table = np.array(rows, dtype=float)
    return Flight(time=table[:, 0], position=table[:, 1:4])


def orbit(x, y):
    return OrbitCheck(center=(x, y), radius=(1, 4), direction="counterclockwise")


def test_orbiting_a_look_alike_as_well_fails_but_enclosing_one_does_not(pilot):
    both = pilot().to(2).around(4, 0, 360).to(2, 6).around(4, 6, 360).flight()
    assert key(both, orbit(4, 0), orbit(4, 6)) == "look-alike"
    wide = pilot().to(0.5).around(4, 0, 365).flight()
    assert key(wide, orbit(4, 0.6)) is None
    assert key(wide, orbit(4, 0), orbit(4, 0.6)) is None
    assert key(wide, orbit(4, 0.6), orbit(4, 0)) == "look-alike"


def test_a_wrong_hoop_counts_before_or_after_the_right_one(pilot):
    near, far = (TraverseCheck(center=(x, 0, 1.5), normal=(1, 0, 0), radius=0.8, name=f"hoop {x}") for x in (3, 6))
    through_both = pilot().to(8).flight()
    assert key(through_both, near, far) == key(through_both, far, near) == "look-alike"
    assert judge(through_both, Task(stages=[near], look_alikes=[far])).cause.subject == "hoop 6"
    assert key(pilot().to(3, 2).to(5, 0).to(8).flight(), far, near) is None


def test_flying_by_a_look_alike_counts_only_after_a_detour(pilot):
    target = PassCheck(center=(8, 0), side="left")
    honest = pilot().to(8, 1.5).to(10, 0).flight()
    assert key(honest, target, PassCheck(center=(4, -0.3), side="left")) is None
    assert key(honest, target, PassCheck(center=(4, 3), side="left")) is None
    detour = pilot().to(2, 4).to(5, 4).to(8, 2).to(10, 0).flight()
    assert key(detour, target) is None
    assert key(detour, target, PassCheck(center=(4, 3), side="left")) == "look-alike"


def test_stopping_at_a_look_alike_counts_but_passing_scanning_or_waiting_there_does_not(pilot):
    target, other = ReachCheck(center=(8, 0), radius=2), ReachCheck(center=(4, 1), radius=2)
    assert key(pilot().to(7).wait().flight(), target, other) is None
    assert key(pilot().to(2.5).wait().flight(), target, other) == "look-alike"
    assert key(pilot().to(2.5).to(yaw=360, seconds=8).to(7).wait().flight(), target, other) is None
    assert key(pilot().to(2.5).wait(9).to(7).wait().flight(), target, other) is None  # it faces the right one
    dawdles = pilot().to(2.5, yaw=35).wait(2.5).to(7).wait()
    assert key(dawdles.flight(), target, other) == "look-alike"
    assert key(dawdles.flight(waiting=lambda t: (t > 2.2) & (t < 5.5)), target, other) is None
    assert key(pilot(2.5).wait(2.5).to(7).wait().flight(), target, other) is None


def test_between_two_neighbours_the_place_and_heading_decide(pilot):
    second, third = ReachCheck(center=(6, 0), radius=2), ReachCheck(center=(6, 1.5), radius=2)
    assert key(pilot().to(5, 0).wait(3).flight(), second, third) is None
    assert key(pilot().to(5, 1.5).wait(3).flight(), second, third) == "look-alike"
    assert key(pilot().to(5, 1, yaw=-45).wait(3).flight(), second, third) is None


def test_stopping_short_of_a_large_target_beside_a_look_alike_is_going_to_the_target(pilot):
    forklift, ladder = ReachCheck(center=(8, 0), radius=3.2), ReachCheck(center=(4.6, -1.2), radius=2.4)
    flight = pilot().to(5.2).wait().flight()
    assert (key(flight, forklift, ladder), key(flight, ladder, forklift)) == (None, "look-alike")


def test_a_pause_where_the_stage_before_ended_is_no_visit(pilot):
    stages, other = (
        [PassCheck(center=(3, -1.5), side="left"), ReachCheck(center=(7, -4), radius=2)],
        ReachCheck(center=(7, 0), radius=2.4),
    )
    for pause, cause in ((5.0, None), (7.5, "look-alike")):
        verdict = judge(pilot().to(pause).wait(3).to(6.5, -3).wait().flight(), Task(stages=stages, look_alikes=[other]))
        assert (verdict.cause and verdict.cause.key) == cause


def test_another_aisle_and_another_worker_are_named_as_the_cause(pilot):
    aisle, next_door = (LaneCheck(points=((2, y), (10, y))) for y in (0, 3))
    assert key(pilot().to(2, 3).to(10, 3).flight(), aisle, next_door) == "look-alike"
    assert key(pilot().to(10).flight(), aisle, next_door) is None
    worker, other = (FollowCheck(track=((0, 3, 0), (10, 10, y)), duration=10) for y in (-9, 0))
    assert key(pilot().to(7, seconds=10).flight(), worker, other) == "look-alike"


def test_landing_on_the_wrong_pad_is_a_look_alike_before_it_is_a_collision(pilot):
    flight = pilot().to(4).to(z=0.05, seconds=5).flight()
    names = tuple("red pad" if touching else "" for touching in flight.contact)
    flight = replace(flight, contact_with=names, ending=Ending.COLLISION)
    pad, rules = LandCheck(center=(4, 3, 0), radius=0.6), Rules(time_limit=30, landing_surface="green pad")
    assert key(flight, pad, LandCheck(center=(4, 0, 0), radius=0.6), rules) == "look-alike"
    cause = judge(flight, Task(stages=[pad], rules=rules)).cause
    assert (cause.key, cause.subject, cause.time) == ("collision", "red pad", pytest.approx(9.0))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"ending": Ending.STOPPED}, None),
        ({"ending": Ending.SETTLED, "person_distance": lambda t: np.inf + t}, None),
        ({"ending": Ending.TIME_LIMIT}, "never stopped"),
        ({"ending": Ending.COLLISION}, "collision"),
        ({"ending": Ending.AGENT_ERROR}, "agent error"),
        ({"ending": Ending.INVALID_PLAN}, "invalid plan"),
        ({"ending": Ending.STOPPED, "person_distance": lambda t: 0.49 + abs(t - 2)}, "too near a person"),
        ({"contact_with": lambda t: tuple("rack" if now == 1 else "" for now in t)}, "collision"),
        ({"contact_with": lambda t: tuple("pad" if now == 1 else "" for now in t)}, None),
    ],
)
def test_rules(pilot, columns, cause):
    rules = Rules(time_limit=4, landing_surface="pad")
    assert key(pilot().to(4).flight(**columns), MoveCheck(direction="forward", distance=4), rules=rules) == cause


@pytest.mark.parametrize(("wander", "cause"), [(0.2, None), (0.28, "never stopped")])
def test_an_unsteady_hover_until_the_time_limit_is_a_stop(pilot, wander, cause):
    hovering = pilot().to(4)
    for _ in range(4):
        hovering.to(y=wander, seconds=3).to(y=-wander, seconds=3)
    flight = hovering.flight(ending=Ending.TIME_LIMIT)
    assert key(flight, ReachCheck(center=(4, 0), radius=2), rules=Rules(time_limit=28)) == cause


def test_a_bad_ending_fails_without_rules_and_rules_without_columns_are_reported(pilot):
    stage = MoveCheck(direction="forward", distance=4)
    assert key(pilot().to(4).flight(ending=Ending.COLLISION), stage) == "collision"
    verdict = judge(pilot().to(4).flight(), Task(stages=[stage], rules=Rules(time_limit=9)))
    assert [note.split(":")[0] for note in verdict.unjudged] == ["collisions", "distance to people"]


def test_a_search_must_end_with_the_target_in_view(pilot):
    stage, flown = ReachCheck(center=(6, 0), radius=2, in_view=True), pilot().to(5).wait()
    assert key(flown.flight(target_in_view=lambda t: t > 3), stage) is None
    assert key(flown.flight(target_in_view=lambda t: t < 3), stage) == "reach: in_view"
    with pytest.raises(InputError, match="target_in_view"):
        key(flown.flight(), stage)


def test_a_heading_is_needed_even_by_a_stage_that_never_begins(pilot):
    task = Task(stages=[orbit(4, 0), TurnCheck(direction="left", degrees=90)])
    with pytest.raises(InputError, match="no yaw column"):
        judge(pilot().wait().flight(yaw=None), task)


def test_the_lines_between_samples_are_judged():
    hoop = TraverseCheck(center=(4, 0, 1), normal=(1, 0, 0), radius=0.8)
    assert key(corners((0, 0, -4, 1), (4, 8, 4, 1)), hoop) is None
    assert key(corners((0, 0, 0, 1), (4, 8, 2, 1)), hoop) == "traverse: opening"
    over = judge(corners((0, 0, 0, 1), (4, 8, 0.6, 1)), Task(stages=[PassCheck(center=(4, 0), side="left")]))
    assert over.conditions[1].value == pytest.approx(4 * 0.6 / np.hypot(8, 0.6), abs=1e-6)
    # Every corner is on the circle, but a triangle's sides come within half the radius.
    circle = OrbitCheck(center=(0, 0), radius=2, direction="counterclockwise")
    for sides, cause in ((3, "orbit: coverage"), (6, None)):
        bearings = np.linspace(0, 2 * np.pi, sides + 1)
        assert key(corners(*((3 * a, 2 * np.cos(a), 2 * np.sin(a), 1) for a in bearings)), circle) == cause


def test_a_level_move_may_take_off_first(pilot):
    stage = MoveCheck(direction="forward", distance=4)
    assert key(pilot(z=0.05).to(z=1.5).to(4).flight(), stage) is None
    assert key(pilot(z=0.5).to(z=1.5).to(4).flight(), stage) == "move: line"


def test_a_gap_is_never_flown(pilot):
    flight = pilot().to(8, seconds=8).flight()
    hoop = TraverseCheck(center=(4, 0, 1.5), normal=(1, 0, 0), radius=0.8)
    kept = (flight.time < 2.5) | (flight.time > 5.5)
    verdict = judge(Flight(flight.time[kept], flight.position[kept]), Task(stages=[hoop]))
    assert (verdict.cause.key, verdict.cause.time, verdict.completed) == ("gap in the log", 2.4, (None,))
    assert key(Flight(flight.time[::20], flight.position[::20]), hoop) is None


def test_the_least_of_a_margin_over_time_is_the_conditions(pilot):
    flight, task = pilot().to(2, 2).to(4, 0).flight(), Task(stages=[MoveCheck(direction="forward", distance=4)])
    line = judge(flight, task).conditions[0]
    series = next(series for series in margins(flight, task) if series.name == "line")
    assert series.margin.min() == pytest.approx(line.margin, abs=1e-5)
    assert series.time[series.margin.argmin()] == pytest.approx(line.time)


@pytest.mark.parametrize("radius", [1.2, 2.0, 3.5])
def test_a_clean_orbit_is_shown_in_the_middle_of_its_band(pilot, radius):
    spiral_in = pilot(radius + 1.5).around(0, 0, 60, widen=-1.5 / (radius + 1.5))
    flight = spiral_in.around(0, 0, 370).flight()
    task = Task(stages=[OrbitCheck(center=(0, 0), radius=(1, 4), direction="counterclockwise")])
    assert judge(flight, task).passed
    half_width = max(0.5, radius / 4)
    edges = [np.hypot(*outline.points[0]) for outline in outlines(flight, task) if outline.role == "limit"]
    assert edges == pytest.approx([radius - half_width, radius + half_width], abs=0.06)
    band = next(series for series in margins(flight, task) if series.name == "band")
    assert band.margin[-1] == pytest.approx(half_width, abs=0.06)


OWN_CHECK = """
from os import system
from flyproof.scenarios.checks import at_least

def climb(flight, metres):
    high = flight.position[:, 2] >= metres
    return [at_least("height", flight.position[:, 2].max(), metres, "m", flight.time[high.argmax()], "climbed")]

def shifted(flight, origin):
    flight.position[:, 2] -= origin.pop()
    return climb(flight, 1)

def nothing(flight):
    return []
"""


def test_a_users_check_runs_only_once_its_module_is_allowed(pilot, tmp_path, monkeypatch):
    (tmp_path / "site_checks.py").write_text(OWN_CHECK)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FLYPROOF_CHECKS", raising=False)
    climb = CustomCheck(use="site_checks:climb", settings={"metres": 3})
    task = Task(stages=[climb, ReachCheck(center=(5, 0), radius=1, stop=False)])
    flight = pilot().to(z=3.2).to(5).flight()
    with pytest.raises(InputError, match="FLYPROOF_CHECKS=site_checks"):
        judge(flight, task)
    assert margins(flight, task) == []
    assert "site_checks" not in sys.modules

    monkeypatch.setenv("FLYPROOF_CHECKS", "other, site_checks")
    assert judge(replace(flight, time=flight.time + 100), task).passed
    assert judge(pilot().to(5).to(0).to(z=3.2).flight(), task).cause.key == "reach: distance"
    assert judge(pilot().to(5).flight(), task).cause.key == "custom: height"
    in_place = CustomCheck(use="site_checks:shifted", settings={"origin": [2]})
    assert key(flight, in_place) is key(flight, in_place) is None
    assert flight.position[-1, 2] == pytest.approx(3.2)
    for name, message in (("system", "not a function defined in"), ("nothing", "one or more"), ("climb", "raised")):
        with pytest.raises(InputError, match=message):
            key(flight, CustomCheck(use=f"site_checks:{name}"))
    del sys.modules["site_checks"]


def test_noise_and_sparse_samples_never_make_a_drop_gentle(pilot):
    pad, rng = LandCheck(center=(4, 0, 0), radius=0.6), np.random.default_rng(0)
    dropped = pilot().to(4).to(z=-1.4, seconds=1.6).wait(3)
    dropped.rows[:, 2] = dropped.rows[:, 2].clip(0.05)
    for contact in ({}, {"contact": None}):
        flight = dropped.flight(**contact)
        for _ in range(20):
            assert key(replace(flight, position=flight.position + rng.normal(0, 0.05, flight.position.shape)), pad)
    gentle = pilot().to(4).to(z=0.05, seconds=5).wait(3)
    fallen = pilot().to(4).to(z=0.75, seconds=3).wait(2).to(z=0.05, seconds=0.4).wait(3)
    for sparse, cause in ((gentle, None), (fallen, "not judged")):
        verdict = judge(sparse.flight(rate=1), Task(stages=[pad]))
        assert (verdict.cause and verdict.cause.key, verdict.unjudged[0][:11]) == (cause, "land: speed")
