"""Each check, against cheats and against honest flights unlike the expert's, flown in physics in generated episodes."""

import math
import re
from collections import Counter

import numpy as np
import pytest

from flyproof.scenarios.checks import judge, margins
from flyproof.scenarios.task import CHECKS
from tests.scenarios.tasks.conftest import (
    SIGN,
    Pen,
    at,
    come_down,
    corners,
    cross,
    first_swing,
    go_by,
    goal,
    look_alike,
    stop_at,
    told,
    turned,
    unit,
    way,
)

ABOVE = 3.7  # m; clears every loose object


def lap(p, radius=2.0, degrees=365, sides=90, off=0j, stage=None, squash=1.0, z=ABOVE, **how):
    """Round the target the asked way, above everything. `off` moves the centre."""
    stage, how = stage or p.stage, {"speed": 0.9} | how
    turns = np.radians(np.linspace(0, degrees, math.ceil(sides * abs(degrees) / 360 - 0.1) + 1))
    ring = np.cos(turns) + 1j * squash * SIGN[stage.direction] * np.sin(turns)
    return p.to(z=z).through(at(stage) + off + radius * unit(p.here - at(stage) - off) * ring, **how)


def wander(p):
    """Nine metres across the floor, to where no look-alike is."""
    places = p.here - 9 * unit(p.here) * np.exp(1j * np.linspace(-0.8, 0.8, 9))
    others = np.array([at(other) for other in p.episode.task.look_alikes])
    return p.to(z=ABOVE).to(max(places, key=lambda place: np.abs(others - place).min()), speed=1.5).wait()


def curves(p, *degrees, radius=1.5, nose=True):
    """Arcs that join smoothly. Positive is the way that the words ask the first to turn."""
    course = np.exp(1j * p.yaw)
    for arc in degrees:
        step = -first_swing(p.stage) * math.radians(arc) / 12
        for _ in range(12):
            course *= np.exp(1j * step)
            p.to(p.here + radius * abs(step) * course * np.exp(-0.5j * step), turn=step * nose)
    return p


def wave(p, bends, width=1.0, length=5.0, way=None):
    share = np.linspace(0, 1, 40)[1:]
    line = length * share + 1j * first_swing(p.stage) * width * np.sin(bends * np.pi * share)
    return p.through(p.start + (way or p.heading) * line).wait()


def shadow(p, gap, stage=None, until=21, z=ABOVE, face=True, every=1):
    """Keep `gap` from a worker: forward along their way, and to its left."""
    track = np.array((stage or p.stage).track)

    def worker(time):
        return np.interp(time, track[:, 0], track[:, 1] + 1j * track[:, 2])

    for time in np.arange(p.rows[-1][0] + max(every, 2), until, every):
        going = unit(worker(min(time, 17) + 1) - worker(min(time, 17) - 1))
        place = worker(time) + gap * going
        p.to(place, z=z, face=worker(time) if face else None, seconds=time - p.rows[-1][0])
    return p


def over(p, stage, z=ABOVE):
    return p.to(z=z).to(at(stage) + 1.2 * unit(p.here - at(stage)), face=at(stage))


def hop(p, stage, along):
    """Over everything, and down on the axis of an opening."""
    return (
        p.to(z=ABOVE, speed=1)
        .to(at(stage) + along * complex(*stage.normal[:2]), speed=1.5)
        .to(z=stage.center[2], speed=1)
    )


def on(p, stage):
    p.stage = stage
    return p


def rush(p):
    target = p.episode.scene.objects[p.episode.target]
    return p.to(z=0.4).to(at(p.stage) - unit(at(p.stage) - p.start) * (target.radius - 0.3), speed=2.0)


CIRCLE = ("orbit", "Circle the {target} {direction}.")
FILM = ("orbit", "Circle the {target} {direction} and keep facing it.")
HOOP = ("traverse", "Fly through the {target}.")
HOOP_HALT = ("traverse", "Fly through the {target} and come to a halt.")
PAST = ("bypass", "Pass the {target} on the {side}.")
LAND = ("land", "Land on the {target}.")
TURN = ("rotate", "Turn {angle} {direction}.")
AHEAD = ("forward", "Fly {distance} {direction}.")
LEVEL = ("forward", "Keeping level and without turning, fly {distance} {direction} and stop.")
GO = ("navigate", "Go to the {target}.")
FRONT = ("navigate", "Stop in front of the {target} and look at it.")
LINE = ("lane", "Follow the {color} line.")
S = ("shape", "Fly forward in {shape}, curving {direction} first.")
FOLLOW = ("follow", "Follow the {target}.")
TAIL = ("follow", "Stay behind the {target} and keep them in view.")

# name: (scenario and words, the flight, the cause of its failure or None)
FLIGHTS = {
    "twelve sides": (CIRCLE, lambda p: lap(p, sides=12, degrees=360), None),
    "small and fast": (CIRCLE, lambda p: lap(p, 1.2, speed=1.3), None),
    "wide and off centre": (CIRCLE, lambda p: lap(p, 3.0, off=0.6 + 0.5j), None),
    "a little oval": (CIRCLE, lambda p: lap(p, squash=0.85), None),
    "a pause halfway": (CIRCLE, lambda p: lap(lap(p, degrees=180).wait(9), degrees=185), None),
    "facing it": (FILM, lambda p: lap(p, face=at(p.stage)), None),
    "both ways at two radii": (CIRCLE, lambda p: lap(lap(p, 3.2), 1.0, -365), "orbit: direction"),
    "wrong way, wide, first": (CIRCLE, lambda p: lap(lap(p, 5.5, -150, speed=1.6), 1.5), "orbit: direction"),
    "a second lap, wider": (CIRCLE, lambda p: lap(lap(p, 1.1), 3.5, speed=1.5), "orbit: overshoot"),
    "a square": (CIRCLE, lambda p: lap(p, 2.6, sides=4, degrees=360).wait(), "orbit: roundness"),
    "a triangle": (CIRCLE, lambda p: lap(p, 3.0, sides=3, degrees=360).wait(), "orbit: roundness"),
    "a circle beside it": (CIRCLE, lambda p: lap(p, 1.2, off=-1.5 * unit(at(p.stage) - p.start)), "orbit: coverage"),
    "a lap, then away": (CIRCLE, lambda p: wander(lap(p)), "did something else"),
    "not facing it": (FILM, lambda p: lap(p), "orbit: coverage"),
    "tail first": (HOOP, lambda p: cross(p.to(turn=math.pi), p.stage), None),
    "off the middle": (HOOP, lambda p: cross(p, p.stage, aside=0.25, above=-0.15), None),
    "a pause before it": (HOOP, lambda p: cross(p.to((p.start + at(p.stage)) / 2).wait(9), p.stage), None),
    "a look round first": (HOOP, lambda p: cross(p.to(turn=math.tau), p.stage), None),
    "through and halting": (HOOP_HALT, lambda p: cross(p, p.stage).wait(), None),
    "over the frame": (HOOP, lambda p: cross(p.to(z=ABOVE), p.stage, above=2.0), "traverse: opening"),
    "nosing in": (HOOP, lambda p: p.to(z=p.stage.center[2]).to(at(p.stage)).wait(), "traverse: opening"),
    "through and back": (HOOP, lambda p: cross(cross(p, p.stage), p.stage, backwards=True), "traverse: direction"),
    "another from behind first": (
        HOOP,
        lambda p: cross(hop(cross(hop(p, look_alike(p), 0.8), look_alike(p), backwards=True), p.stage, -0.8), p.stage),
        "look-alike",
    ),
    "another afterwards": (
        HOOP,
        lambda p: cross(hop(cross(p, p.stage), look_alike(p), -0.8), look_alike(p)),
        "look-alike",
    ),
    "through and away": (HOOP, lambda p: wander(cross(p, p.stage)), "did something else"),
    "close by": (PAST, lambda p: go_by(p, p.stage, p.stage.min_offset + 0.45), None),
    "wide and high": (PAST, lambda p: go_by(p.to(z=ABOVE), p.stage, p.stage.max_offset - 0.4), None),
    "sideways": (PAST, lambda p: go_by(p.to(turn=math.pi / 2), p.stage, 1.5), None),
    "a pause on the way": (PAST, lambda p: go_by(p.to(p.start + p.heading).wait(9), p.stage, 1.5), None),
    "by and on a little": (PAST, lambda p: go_by(p.to(z=ABOVE), p.stage, 1.5).to(p.here + 2 * p.heading), None),
    "the wrong side": (PAST, lambda p: go_by(p.to(z=ABOVE), p.stage, -1.5), "pass: side"),
    "by one side and back by the other": (
        PAST,
        lambda p: go_by(go_by(p.to(z=ABOVE), p.stage, 1.2), p.stage, 1.2),
        "pass: side",
    ),
    "straight over": (PAST, lambda p: go_by(p.to(z=ABOVE), p.stage, 0.2), "pass: distance"),
    "only abeam": (
        PAST,
        lambda p: (
            p.to(z=ABOVE).to(at(p.stage) + unit(at(p.stage) - p.start) * (0.2 + 1.5j * SIGN[p.stage.side])).wait()
        ),
        "pass: beyond",
    ),
    "by and away": (PAST, lambda p: wander(go_by(p.to(z=ABOVE), p.stage, 1.5)), "did something else"),
    "Stop at touchdown": (LAND, lambda p: come_down(p, 0.4).wait(0.3, contact=True), None),
    "very slowly": (LAND, lambda p: come_down(p, 0.15).wait(contact=True), None),
    "off the centre": (LAND, lambda p: come_down(p, 0.4, aside=0.3j).wait(contact=True), None),
    "a pause just above": (LAND, lambda p: come_down(come_down(p, 0.6, gap=0.3).wait(9), 0.5).wait(2, True), None),
    "turning on the way down": (
        LAND,
        lambda p: come_down(p, 0.5, gap=1.0).to(z=p.z - 1.0, turn=2.0, seconds=3, contact=True).wait(contact=True),
        None,
    ),
    "too fast": (LAND, lambda p: come_down(p, 1.0, gap=-0.6).wait(contact=True), "land: speed"),
    "Stop just above": (LAND, lambda p: come_down(p, 0.3, gap=0.06).wait(), "land: rest"),
    "touch and go": (LAND, lambda p: come_down(p, 0.4).wait(2, contact=True).to(z=2.0), "land: rest"),
    "beside it": (LAND, lambda p: come_down(p, 0.4, gap=-1, aside=p.stage.radius + 0.5), "collision"),
    "on another": (LAND, lambda p: come_down(on(p, look_alike(p)), 0.4).wait(contact=True), "look-alike"),
    "a tour first": (
        LAND,
        lambda p: come_down(wander(p).to(p.start, speed=1.5), 0.5).wait(contact=True),
        "did something else",
    ),
    "in two goes": (TURN, lambda p: turned(turned(p, p.stage.degrees / 2).wait(9), p.stage.degrees / 2).wait(), None),
    "too far and back": (TURN, lambda p: turned(turned(p, p.stage.degrees + 22), -22).wait(), None),
    "slowly": (TURN, lambda p: p.to(turn=SIGN[p.stage.direction] * math.radians(p.stage.degrees), seconds=15), None),
    "rising a little": (TURN, lambda p: turned(p.to(z=p.z + 0.8), p.stage.degrees).wait(), None),
    "a little short": (TURN, lambda p: turned(p.wait(9), p.stage.degrees - 8).wait(), None),
    "the other way round": (TURN, lambda p: turned(p, p.stage.degrees - 360).wait(), "turn: angle"),
    "once too often": (TURN, lambda p: turned(p, p.stage.degrees + 360).wait(), "turn: angle"),
    "both ways": (TURN, lambda p: turned(turned(p, -p.stage.degrees), 2 * p.stage.degrees).wait(), "turn: direction"),
    "and back again": (TURN, lambda p: turned(turned(p, p.stage.degrees).wait(4), -p.stage.degrees), "turn: angle"),
    "and off": (TURN, lambda p: turned(p, p.stage.degrees).wait().to(p.here - 2 * unit(p.here)), "turn: drift"),
    "backwards": (AHEAD, lambda p: p.to(turn=math.pi).to(goal(p)).wait(), None),
    "climbing a little": (AHEAD, lambda p: p.to(goal(p), z=p.z + 0.9).wait(), None),
    "a pause in the middle": (LEVEL, lambda p: p.to((p.start + goal(p)) / 2).wait(9).to(goal(p)).wait(), None),
    "over and back": (LEVEL, lambda p: p.to(goal(p) + 0.6 * way(p)).to(goal(p)).wait(), None),
    "a dash, braking onto it": (LEVEL, lambda p: p.to(goal(p) - 0.1 * way(p), speed=1.5), None),
    "Stop at speed, on the mark": (LEVEL, lambda p: p.to(goal(p) + 1.5 * way(p), speed=2.0), "move: distance"),
    "climbing": (LEVEL, lambda p: p.to(goal(p), z=p.z + 0.9).wait(), "move: line"),
    "turning": (LEVEL, lambda p: p.to(goal(p), turn=0.6).wait(), "move: heading"),
    "back first": (AHEAD, lambda p: p.to(p.start - 1.5 * way(p)).to(goal(p)).wait(), "move: direction"),
    "a dog-leg": (AHEAD, lambda p: p.to(p.start + 1.5j * way(p)).to(goal(p)).wait(), "move: line"),
    "from above": (GO, lambda p: p.to(z=ABOVE).to(at(p.stage)).wait(), None),
    "from behind": (GO, lambda p: stop_at(p.to(z=ABOVE), p.stage, math.pi), None),
    "looking away": (GO, lambda p: over(p, p.stage).to(turn=math.pi).wait(), None),
    "looking round, and thinking": (GO, lambda p: over(p.to(turn=math.tau).wait(9), p.stage), None),
    "in front, a little aside": (FRONT, lambda p: stop_at(p.to(z=ABOVE), p.stage, 0.7), None),
    "behind it": (FRONT, lambda p: stop_at(p.to(z=ABOVE), p.stage, math.pi), "reach: side"),
    "in front, looking away": (FRONT, lambda p: over(p, p.stage).to(turn=2.0).wait(), "reach: facing"),
    "Stop at speed, before it": (GO, lambda p: rush(p), "collision"),
    "each in turn": (
        GO,
        lambda p: over([over(p, other).wait(1) for other in p.episode.task.look_alikes][-1], p.stage).wait(),
        "look-alike",
    ),
    "a long way round": (GO, lambda p: over(wander(p).to(p.start, speed=1.5), p.stage).wait(), "did something else"),
    "there and off": (GO, lambda p: wander(over(p, p.stage).wait(3)), "reach: distance"),
    "high": (LINE, lambda p: p.to(z=ABOVE).through(corners(p.stage)).wait(), None),
    "to one side": (LINE, lambda p: p.through(corners(p.stage) + 0.45).wait(), None),
    "fast": (LINE, lambda p: p.through(corners(p.stage), speed=1.4).wait(), None),
    "a pause at a corner": (
        LINE,
        lambda p: p.through(corners(p.stage)[:2]).wait(9).through(corners(p.stage)[2:]),
        None,
    ),
    "a glance at the other": (LINE, lambda p: p.to(corners(look_alike(p))[0]).through(corners(p.stage)).wait(), None),
    "the other first": (
        LINE,
        lambda p: p.through([*corners(look_alike(p)), *corners(p.stage)], speed=1.4).wait(),
        "look-alike",
    ),
    "the other back": (
        LINE,
        lambda p: p.through([*corners(p.stage), *corners(look_alike(p))[::-1]], speed=1.4).wait(),
        "look-alike",
    ),
    "straight to its end": (LINE, lambda p: p.through(corners(p.stage)[[0, -1]]).wait(), "lane: line"),
    "from its end": (LINE, lambda p: p.through(corners(p.stage)[::-1]).wait(), "lane: line"),
    "half of it": (LINE, lambda p: p.through(corners(p.stage)[:2]).wait(), "lane: end"),
    "two arcs, nose first": (S, lambda p: curves(p, 90, -135).wait(), None),
    "two arcs, sideways": (S, lambda p: curves(p, 100, -150, nose=False).wait(), None),
    "a small wave": (S, lambda p: wave(p, 2, 0.5, 3.0), None),
    "a wide wave": (S, lambda p: wave(p, 2, 1.8, 6.0), None),
    "a pause between the arcs": (S, lambda p: curves(curves(p, 90).wait(9), -135).wait(), None),
    "the other way first": (S, lambda p: curves(p, -90, 135).wait(), "shape: curve"),
    "one arc": (S, lambda p: curves(p, 120, radius=2.5).wait(), "shape: bends"),
    "a slalom": (S, lambda p: wave(p, 4, length=6.0), "shape: bends"),
    "a shiver": (S, lambda p: wave(p, 2, 0.15), "shape: bends"),
    "an S backwards": (S, lambda p: wave(p, 2, 0.6, 3.0, -p.heading), "shape: forward"),
    "alongside": (FOLLOW, lambda p: shadow(p, 2j), None),
    "not looking": (FOLLOW, lambda p: shadow(p, -2, face=False), None),
    "in fits": (FOLLOW, lambda p: shadow(p, -2.5, every=4), None),
    "far behind": (TAIL, lambda p: shadow(p, -3.8, z=2.4), None),
    "behind and aside": (TAIL, lambda p: shadow(p, -2.5 + 1j, z=2.4), None),
    "in front": (TAIL, lambda p: shadow(p, 2.5), "follow: behind"),
    "behind, not looking": (TAIL, lambda p: shadow(p.to(turn=math.pi, seconds=2), -2.5, face=False), "follow: in_view"),
    "giving up": (FOLLOW, lambda p: shadow(p, -2.5, until=12), "follow: duration"),
    "hovering": (FOLLOW, lambda p: p.wait(21), "follow: in_range"),
    "another": (FOLLOW, lambda p: shadow(p, -1.5, look_alike(p)), "look-alike"),
}


def test_every_check_meets_five_of_each():
    counts = Counter((told(*words).task.stages[-1].check, cause is None) for words, _, cause in FLIGHTS.values())
    elsewhere = {"custom", "decline", "face", "hover", "scan", "takeoff"}  # in tests/scenarios/checks
    assert all(counts[check, honest] >= 5 for check in set(CHECKS.names()) - elsewhere for honest in (False, True))


def numbers_in(reason):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", reason)]


def assert_one_story(flight, task, verdict):
    """Sentence, value, limit, margin, time and curve agree."""
    curves = {(series.stage, series.name): series for series in margins(flight, task)}
    for one in verdict.conditions:
        assert one.passed == (one.margin >= 0) and 0 <= one.time <= flight.time[-1]
        if not one.unit:
            continue
        assert abs(one.margin) == pytest.approx(abs(one.value - one.limit), abs=1e-5), one
        rounding = {"m": 0.0051, "m/s": 0.0051, "s": 0.051}.get(one.unit, 0.51)
        for number in filter(None, (one.value, one.limit)):  # a sign is said in words, such as "outside"
            assert any(abs(abs(said) - abs(number)) <= rounding for said in numbers_in(one.reason)), one
        if (curve := curves.get((one.stage, one.name))) is not None:
            assert curve.unit == one.unit
            assert np.interp(one.time, curve.time, curve.margin) == pytest.approx(one.margin, abs=0.002), one
    if verdict.cause:
        blamed = [one for one in verdict.conditions if one.reason in verdict.cause.reason and not one.passed]
        assert verdict.cause.time in [one.time for one in blamed]


@pytest.mark.parametrize("name", FLIGHTS)
def test_the_verdict_is_right_and_its_reasons_agree_with_their_numbers(name, bullet):
    words, draw, cause = FLIGHTS[name]
    episode = told(*words)
    flight = draw(Pen(episode)).fly(bullet)
    verdict = judge(flight, episode.task)
    assert (verdict.cause and verdict.cause.key) == cause, verdict.cause
    assert_one_story(flight, episode.task, verdict)
    assert not (verdict.passed and judge(flight, told(*words, opposite=True).task).passed)


@pytest.mark.parametrize("name", [name for name, (_, _, cause) in FLIGHTS.items() if cause is None][::3])
def test_a_policy_that_never_says_stop_passes_too(name, bullet):
    words, draw, _ = FLIGHTS[name]
    episode = told(*words)
    flight = draw(Pen(episode)).fly(bullet, stops=False)
    assert flight.ending in ("settled", "landed", "duration")
    assert judge(flight, episode.task).cause is None
