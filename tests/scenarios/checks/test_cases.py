"""Every check refuses its cheats and accepts honest variety, wherever, whenever and however often it is sampled."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from flyproof.scenarios.checks import judge, margins, outlines
from flyproof.scenarios.task import Task

ORBIT = {"check": "orbit", "center": (4, 0), "radius": (1, 4), "direction": "counterclockwise", "height": (0.5, 2.5)}
HOOP = {"check": "traverse", "center": (4, 0, 1.5), "normal": (1, 0, 0), "radius": 0.8}
GAP = {"check": "traverse", "center": (4, 0, 0.6), "normal": (2, 0, 0), "width": 2, "height": 1.2}
SKYLIGHT = {"check": "traverse", "center": (2, 0, 3), "normal": (0, 0, 1), "radius": 0.8}
PASS = {"check": "pass", "center": (4, 0), "side": "left", "height": (0.3, 2)}
LAND = {"check": "land", "center": (7, 0, 0), "radius": 0.6}
TURN = {"check": "turn", "direction": "right", "degrees": 135}
FORWARD = {"check": "move", "direction": "forward", "distance": 4, "heading": "keep"}
LEFT = {"check": "move", "direction": "left", "distance": (1, 5), "heading": "keep"}
UP = {"check": "move", "direction": "up", "distance": 2}
FACE = {"check": "move", "direction": "right", "distance": 3, "heading": "along"}
RETREAT = {"check": "move", "direction": (-1, 0.2, 0), "distance": (1.5, 6), "heading": "keep", "spread_deg": 20}
REACH = {"check": "reach", "center": (6, 0), "radius": 2}
BESIDE = {**REACH, "side": (0, 1), "facing_deg": 45, "height": (0.5, 2.5)}
WALKER = {"check": "reach", "track": ((0, 4, 0), (30, 4, 15)), "radius": 2}
WAYPOINT = {"check": "reach", "center": (4, 4), "radius": 1.5, "stop": False}
LANE = {"check": "lane", "points": ((2, 0), (6, 0), (6, 5))}
LOOP = {"check": "lane", "points": ((0, 0), (5, 0), (5, 5), (0, 5), (0, 0))}
S = {"check": "shape"}
FOLLOW = {"check": "follow", "track": ((0, 3, 0), (20, 17, 0)), "duration": 20}


def weave(bends, width=1.0, length=6.0):
    return lambda share: length * share + 1j * width * np.sin(bends * np.pi * share)


def trail(pilot, *points):
    """At the walker's pace, more or less."""
    for x, y in points:
        pilot.to(x, y, seconds=4)
    return pilot.wait(1)


# name: (stages, the flight from a pilot at (0, 0, 1.5) facing +x, the cause of failure or None)
CASES = {
    "orbit tight": ([ORBIT], lambda p: p.to(2.8).around(4, 0, 365), None),
    "orbit wide": ([ORBIT], lambda p: p.around(4, 0, 365), None),
    "orbit spiralling out": ([ORBIT], lambda p: p.to(2).around(4, 0, 370, widen=0.4), None),
    "orbit with a step back": ([ORBIT], lambda p: p.to(2).around(4, 0, 200).around(4, 0, -40).around(4, 0, 210), None),
    "orbit as an octagon": (
        [ORBIT],
        lambda p: [p.to(4 - 2 * np.cos(a), -2 * np.sin(a)) for a in np.arange(9) * np.pi / 4][-1],
        None,
    ),
    "orbit either way": ([{**ORBIT, "direction": "either"}], lambda p: p.to(2).around(4, 0, -365), None),
    "orbit hovering": ([ORBIT], lambda p: p.to(2).wait(10), "orbit: coverage"),
    "orbit wrong way": ([ORBIT], lambda p: p.to(2).around(4, 0, -365), "orbit: direction"),
    "orbit too high": ([ORBIT], lambda p: p.to(2, z=3).around(4, 0, 365), "orbit: coverage"),
    "orbit in two halves": (
        [ORBIT],
        lambda p: p.to(2).around(4, 0, 180).to(10).to(6).around(4, 0, 185),
        "orbit: roundness",
    ),
    "orbit not facing": ([{**ORBIT, "facing_deg": 45}], lambda p: p.to(2).around(4, 0, 365), "orbit: coverage"),
    "orbit without end": ([ORBIT], lambda p: p.to(2).around(4, 0, 720), "orbit: overshoot"),
    "hoop backing through": ([HOOP], lambda p: p.to(yaw=180).to(6, 0.4), None),
    "hoop then home round it": ([HOOP], lambda p: p.to(6).to(6, 2).to(0, 2), None),
    "hoop and back through": ([HOOP], lambda p: p.to(6).to(0), "traverse: direction"),
    "hoop left along its plane": ([HOOP], lambda p: p.to(4.1).to(3.9, 2).to(6), "traverse: opening"),
    "hoop overhead": ([SKYLIGHT], lambda p: p.to(2).to(z=4), None),
    "between": ([GAP], lambda p: p.to(2, 0.5, 0.6).to(6), None),
    "between over the top": ([GAP], lambda p: p.to(6), "traverse: opening"),
    "between round the side": ([GAP], lambda p: p.to(2, 2, 0.6).to(6).to(6, 0), "traverse: opening"),
    "pass wide": ([PASS], lambda p: p.to(0, 3).to(7, 3), None),
    "pass other side": ([PASS], lambda p: p.to(4, -1.5).to(7, 0), "pass: side"),
    "pass both sides": ([PASS], lambda p: p.to(4, 1.5).to(7, 0).to(2, -2), "pass: side"),
    "pass over the top": ([PASS], lambda p: p.to(7, 0.2), "pass: distance"),
    "pass far above": ([PASS], lambda p: p.to(2, 1.5, 3).to(7), "pass: distance"),
    "land on a slope": ([LAND], lambda p: p.to(6.5).to(7.2, z=0.05, seconds=5).wait(2), None),
    "land drop": ([LAND], lambda p: p.to(7).to(z=0.05, seconds=0.5).wait(2), "land: speed"),
    "land and hop off": ([LAND], lambda p: p.to(7).to(z=0.05, seconds=5).wait(2).to(z=1), "land: rest"),
    "land and slide off": ([LAND], lambda p: p.to(7).to(z=0.05, seconds=5).wait(1).to(9).wait(), "land: rest"),
    "turn in steps": ([TURN], lambda p: p.to(yaw=-60).wait().to(yaw=-150).to(yaw=-135), None),
    "turn other way": ([TURN], lambda p: p.to(yaw=225), "turn: angle"),
    "turn once too often": ([TURN], lambda p: p.to(yaw=-495), "turn: angle"),
    "turn after a false start": ([TURN], lambda p: p.to(yaw=50).to(yaw=-135), "turn: direction"),
    "turn while sinking": ([TURN], lambda p: p.to(z=0.5, yaw=-135), "turn: drift"),
    "forward weaving": ([FORWARD], lambda p: p.curve(weave(3, 0.3, 4.3)), None),
    "forward with a correction": ([FORWARD], lambda p: p.to(4.7).to(4), None),
    "forward detour": ([FORWARD], lambda p: p.to(2, 2).to(4, 0), "move: line"),
    "forward over a hump": ([FORWARD], lambda p: p.to(2, z=3).to(4, z=1.5), "move: line"),
    "forward too far and back": ([FORWARD], lambda p: p.to(8).to(4), "move: direction"),
    "forward short": ([FORWARD], lambda p: p.to(3), "move: distance"),
    "left": ([LEFT], lambda p: p.to(0.2, 2).wait().to(0, 4), None),
    "left by turning": ([LEFT], lambda p: p.to(yaw=90).to(0, 3).to(yaw=0), "move: heading"),
    "left hovering": ([LEFT], lambda p: p.wait(5), "move: distance"),
    "up spinning": ([UP], lambda p: p.to(z=3.4, yaw=90), None),
    "up drifting": ([UP], lambda p: p.to(1.5, z=3.5), "move: line"),
    "face first": ([FACE], lambda p: p.to(yaw=-90).to(0, -3), None),
    "face last": ([FACE], lambda p: p.to(0, -3).to(yaw=-90), None),
    "face never": ([FACE], lambda p: p.to(0, -3), "move: heading"),
    "retreat": ([RETREAT], lambda p: p.to(-3, 0, 1.9), None),
    "retreat turning round": ([RETREAT], lambda p: p.to(yaw=180).to(-3), "move: heading"),
    "reach from behind": ([REACH], lambda p: p.to(4, 4).to(9, 2).to(7.2, 0).wait(), None),
    "reach passing by": ([REACH], lambda p: p.to(12, 1).wait(), "reach: distance"),
    "reach still flying": (
        [REACH],
        lambda p: p.to(5, 1).around(6, 0, 360).curve(weave(0, 0, 1), 0.5),
        "reach: stopped",
    ),
    "beside": ([BESIDE], lambda p: p.to(6, 1.5, yaw=-90).wait(), None),
    "beside other side": ([BESIDE], lambda p: p.to(6, -1.5, yaw=90).wait(), "reach: side"),
    "beside looking away": ([BESIDE], lambda p: p.to(6, 1.5, yaw=90).wait(), "reach: facing"),
    "beside far above": ([BESIDE], lambda p: p.to(6, 1.5, 4, -90).wait(), "reach: height"),
    "walker met": ([WALKER], lambda p: p.to(3, 5, seconds=8).wait(), None),
    "walker gone": ([WALKER], lambda p: p.to(3, 0, seconds=8).wait(), "reach: distance"),
    "route": ([WAYPOINT, REACH], lambda p: p.to(3.5, 3.5).to(6, 1).wait(), None),
    "route short cut": ([WAYPOINT, REACH], lambda p: p.to(6, 1).wait(), "reach: distance"),
    "route backwards": ([WAYPOINT, REACH], lambda p: p.to(6, 1).wait().to(4, 4).wait(), "reach: distance"),
    "lane rounding the corner": ([LANE], lambda p: p.to(5, 0.3).to(5.8, 1).to(6.3, 4.6), None),
    "lane joined from the side": ([LANE], lambda p: p.to(0, 3).to(2, 0).to(6, 0).to(6, 5), None),
    "lane corner cut": ([LANE], lambda p: p.to(3, 0).to(6, 3).to(6, 5), "lane: line"),
    "lane stopping early": ([LANE], lambda p: p.to(6, 0).to(6, 2), "lane: end"),
    "lane overshot": ([LANE], lambda p: p.to(6, 0).to(6, 8), "lane: end"),
    "lane next door": ([LANE], lambda p: p.to(-1, -3).to(9, -3).to(9, 5), "lane: start"),
    "loop": ([LOOP], lambda p: p.to(5, 0).to(5, 5).to(0, 5).to(0, 0), None),
    "loop skipped": ([LOOP], lambda p: p.to(3, 0).to(0, 0), "lane: end"),
    "loop backwards": ([LOOP], lambda p: p.to(0, 5).to(5, 5).to(5, 0).to(0, 0), "lane: end"),
    "s": ([S], lambda p: p.curve(weave(2)), None),
    "s mirrored and small": ([S], lambda p: p.curve(weave(2, -0.5, 3)), None),
    "s of half circles": ([S], lambda p: p.around(1, 0, 180).around(3, 0, -180), None),
    "s other way first": ([{**S, "first": "right"}], lambda p: p.curve(weave(2)), "shape: side"),
    "s straight": ([S], lambda p: p.to(6), "shape: bends"),
    "s one bend": ([S], lambda p: p.curve(weave(1)), "shape: bends"),
    "s slalom": ([S], lambda p: p.curve(weave(5)), "shape: bends"),
    "s wiggle on the spot": ([S], lambda p: p.to(0, 1).to(0, -1).to(6, 0), "shape: headway"),
    "s loop": ([S], lambda p: p.around(1, 0, 360).to(6), "shape: headway"),
    "s hovering": ([S], lambda p: p.wait(5), "shape: length"),
    "follow in fits": ([FOLLOW], lambda p: trail(p, (3, 0), (5, 1), (9, 1), (11, 0), (14, 0)), None),
    "follow hovering": ([FOLLOW], lambda p: p.wait(21), "follow: in_range"),
    "follow looking away": (
        [FOLLOW],
        lambda p: trail(p.to(yaw=90, seconds=1), (3.5, 0), (6, 0), (9, 0), (12, 0), (15, 0)),
        "follow: in_view",
    ),
    "follow lost at the end": (
        [FOLLOW],
        lambda p: trail(p, (3, 0), (6, 0), (9, 0), (10.2, 0), (10.2, 0)),
        "follow: end",
    ),
    "follow cut short": ([FOLLOW], lambda p: trail(p, (3, 0), (6, 0)), "follow: duration"),
    "mission": ([PASS, LAND], lambda p: p.to(4, 1.5).to(7, 0).to(z=0.05, seconds=5).wait(2), None),
    "mission in another order": (
        [LAND, PASS],
        lambda p: p.to(4, 1.5).to(7, 0).to(z=0.05, seconds=5).wait(2).to(z=1),
        "pass: beyond",
    ),
    "move then turn": ([FORWARD, TURN], lambda p: p.to(4).wait().to(yaw=-135), None),
    "turn then move": ([TURN, UP], lambda p: p.to(yaw=-135).wait().to(z=3.5), None),
    "turn spun through": ([TURN, UP], lambda p: p.to(yaw=-360, seconds=4).to(z=3.5), "turn: angle"),
}


def verdict_of(flight, stages):
    verdict = judge(flight, Task(stages=stages))
    assert verdict.passed == (verdict.cause is None)
    return verdict.cause and verdict.cause.key


def carried(flight, stages, turn, shift, clock):
    """Flight and task, turned about the vertical and moved together."""
    spin = np.array([[np.cos(turn), -np.sin(turn), 0], [np.sin(turn), np.cos(turn), 0], [0, 0, 1]])

    def way(vector):
        return tuple((spin @ np.append(vector, 0)[:3])[: len(vector)])

    def place(point):
        return tuple(np.add(way(point), shift[: len(point)]))

    rules = {
        "center": place,
        "points": lambda points: tuple(map(place, points)),
        "track": lambda track: tuple((row[0], *place(row[1:])) for row in track),
        "height": lambda height: tuple(np.add(height, shift[2])) if isinstance(height, tuple) else height,
    } | dict.fromkeys(("normal", "side", "direction"), lambda value: value if isinstance(value, str) else way(value))
    stages = [{key: rules[key](value) if key in rules else value for key, value in stage.items()} for stage in stages]
    yaw = np.angle(np.exp(1j * (flight.yaw + turn)))
    return replace(flight, time=flight.time + clock, position=flight.position @ spin.T + shift, yaw=yaw), stages


@pytest.mark.parametrize("name", CASES)
def test_verdict_and_its_cause(pilot, name):
    stages, fly, cause = CASES[name]
    flight, task = fly(pilot()).flight(), Task(stages=stages)
    assert verdict_of(flight, stages) == cause
    for part in (flight, flight.part(0, 1), flight.part(0, 2)):
        verdict = judge(part, task)
        json.dumps(asdict(verdict), allow_nan=False)
        assert all(one.passed == (one.margin >= 0) and 0 <= one.time <= part.time[-1] for one in verdict.conditions)
        assert all(np.isfinite(series.margin).all() for series in margins(part, task))
        assert all(np.isfinite(outline.points).all() for outline in outlines(part, task))
    assert not judge(flight.part(0, 1), task).passed


@pytest.mark.parametrize("name", CASES)
def test_margins_do_not_depend_on_place_bearing_or_clock(pilot, name):
    stages, fly, cause = CASES[name]
    flight = fly(pilot()).flight()
    expected = judge(flight, Task(stages=stages)).conditions
    rng = np.random.default_rng(list(name.encode()))
    for clock in (-50.0, 1.7e9):
        moved, moved_stages = carried(flight, stages, rng.uniform(-4, 4), rng.uniform(-500, 500, 3), clock)
        verdict = judge(moved, Task(stages=moved_stages))
        assert (verdict.cause and verdict.cause.key) == cause
        assert [one.margin for one in verdict.conditions] == pytest.approx([one.margin for one in expected], abs=0.02)


@pytest.mark.parametrize("name", CASES)
def test_verdict_survives_sampling_rate_and_noise(pilot, name):
    stages, fly, cause = CASES[name]
    rng = np.random.default_rng(list(name.encode()))
    for rate in (5, 240):
        flight = fly(pilot()).flight(rate)
        noisy = replace(flight, position=flight.position + rng.normal(0, 0.01, flight.position.shape))
        for version in (flight, noisy):
            assert (verdict_of(version, stages) is None) == (cause is None), rate
