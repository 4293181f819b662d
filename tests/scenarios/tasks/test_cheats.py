"""For every scenario: each cheap way to look right fails, and an honest flight unlike the expert's passes."""

import math

import numpy as np
import pytest

from flyproof.scenarios.checks import judge
from flyproof.scenarios.suite import load_suite
from tests.scenarios.tasks.conftest import (
    SIGN,
    at,
    circle,
    come_down,
    corners,
    cross,
    go_by,
    goal,
    look_alike,
    stop_at,
    trail,
    turned,
    unit,
    way,
    weave,
)

OPEN_FLOOR = [entry.scenario for entry in load_suite("smoke").entries]
SEEDS = range(3)


def honest(pen, stage):
    """Any stage of a mission or a route, in a way of its own."""
    match stage.check:
        case "orbit":
            return circle(pen, stage, 1.3, 370)
        case "traverse":
            return cross(pen, stage, aside=0.2, above=-0.1)
        case "pass":
            return go_by(pen, stage, stage.min_offset + 0.3)
        case "land":
            return come_down(pen, 0.6, aside=0.25).wait(contact=True)
    return stop_at(pen, stage, 0.3) if stage.stop else pen.to(at(stage) + unit(pen.here - at(stage)), speed=1.0)


def in_order(pen, order=1):
    for stage in pen.episode.task.stages[::order]:
        pen.stage = stage
        honest(pen.to(z=2.5), stage)
    return pen


HONEST = {
    "forward": lambda p: p.to((p.start + goal(p)) / 2 + 0.2j * way(p), speed=1.8).wait(1).to(goal(p)).wait(),
    "translate": lambda p: p.to(goal(p) + 0.4 * way(p), speed=1.8).to(goal(p)).wait(),
    "vertical": lambda p: p.to(p.start + 0.2, z=p.z + SIGN[p.stage.direction] * (p.stage.distance - 0.2)).wait(),
    "rotate": lambda p: turned(turned(p, p.stage.degrees + 20), -20).wait(),
    "forward-turn": lambda p: turned(p, 90).to(p.start + 5 * way(p)).wait(),
    "navigate": lambda p: stop_at(p.to(z=3.5), p.stage, 0.5),
    "orbit": lambda p: circle(p.to(z=3.5), p.stage, 3.5, 365),
    "retreat": lambda p: p.to(p.start - 3.5 * p.heading).wait(),
    "bypass": lambda p: honest(p.to(z=0.6), p.stage),
    "land": lambda p: honest(p, p.stage),
    "precise": lambda p: stop_at(p.to(z=0.6), p.stage),
    "shape": lambda p: weave(p, p.stage.bends),
    "search": lambda p: stop_at(p.to(turn=-math.tau), p.stage),
    "between": lambda p: cross(p, p.stage, aside=0.3, above=0.2),
    "traverse": lambda p: honest(p, p.stage),
    "ground": lambda p: stop_at(p.to(z=3.6), p.stage),
    "lane": lambda p: p.through(corners(p.stage) + 0.35j, z=0.8).wait(),
    "explore": lambda p: p.through(corners(p.stage) + 0.8j, z=2.8, speed=1.5).wait(),
    "approach": lambda p: stop_at(p.to(turn=-math.tau).wait(4), p.stage),
    "follow": lambda p: trail(p, p.stage, 0, 20),
    "route": in_order,
    "mission": in_order,
}

CHEATS = {
    "forward": {"detour": lambda p: p.to((p.start + goal(p)) / 2 + 1.5j * way(p)).to(goal(p)).wait()},
    "translate": {"turning and flying forward": lambda p: turned(p, 90).to(goal(p)).wait()},
    "vertical": {
        "drifting": lambda p: p.to(p.start + 1.0, z=p.z + SIGN[p.stage.direction] * p.stage.distance).wait(),
    },
    "rotate": {"the other way round": lambda p: turned(p, p.stage.degrees - 360).wait()},
    "forward-turn": {"the old heading": lambda p: p.to(p.start + 2.5 * way(p)).wait()},
    "navigate": {
        "a look-alike": lambda p: p.to(at(look_alike(p)) + 1, face=at(look_alike(p))).wait(),
        "a look-alike as well": lambda p: stop_at(p.to(at(look_alike(p)) + 1, face=at(look_alike(p))).wait(3), p.stage),
        "passing by": lambda p: p.to(at(p.stage) + 4 * unit(at(p.stage) - p.start), z=3.5).wait(),
    },
    "orbit": {
        "the wrong way": lambda p: circle(p, p.stage, 2, -370),
        "to and fro": lambda p: circle(circle(circle(p, p.stage, 2, 130), p.stage, 2, -130), p.stage, 2, 130),
        "a look-alike as well": lambda p: circle(circle(p, look_alike(p), 1.2, 370), p.stage, 1.2, 370),
    },
    "retreat": {"turning round": lambda p: p.to(turn=math.pi).to(p.start + 2 * way(p)).wait()},
    "bypass": {
        "the other side": lambda p: go_by(p, p.stage, -1.5),
        "over the top": lambda p: go_by(p.to(z=3.6), p.stage, 0.1),
    },
    "land": {
        "a drop": lambda p: come_down(p, 3.0).wait(contact=True),
        "hovering just above": lambda p: come_down(p, 0.4, gap=0.05).wait(),
        "touch and go": lambda p: come_down(p, 0.4).wait(0.4, contact=True).to(z=2.0).wait(),
    },
    "precise": {
        "a neighbour": lambda p: stop_at(
            p, min(p.episode.task.look_alikes[:-2], key=lambda other: abs(at(other) - at(p.stage)))
        ),
    },
    "shape": {"straight": lambda p: weave(p, p.stage.bends, 0.0), "one bend": lambda p: weave(p, 1)},
    "search": {"another object": lambda p: stop_at(p, look_alike(p))},
    "between": {
        "round": lambda p: cross(p, p.stage, aside=p.stage.width / 2 + 1),
        "over": lambda p: cross(p, p.stage, above=p.stage.height / 2),
    },
    "traverse": {
        "round": lambda p: cross(p, p.stage, aside=1.4),
        "from behind": lambda p: cross(cross(p, p.stage, aside=1.4), p.stage, backwards=True),
    },
    "ground": {
        "the other side": lambda p: p.to(at(p.stage) - 1.5 * complex(*p.stage.side)).wait(),
        "the other object": lambda p: stop_at(p, look_alike(p)),
    },
    "lane": {"cutting a corner": lambda p: p.through(np.delete(corners(p.stage), 1)).wait()},
    "explore": {
        "another aisle": lambda p: p.through([*corners(look_alike(p)), corners(p.stage)[-1]], speed=2).wait(),
        "stopping early": lambda p: p.through([corners(p.stage)[0], corners(p.stage) @ (0.3, 0.7)]).wait(),
    },
    "approach": {
        "a worker who shares some": lambda p: stop_at(p.wait(10), look_alike(p).model_copy(update={"radius": 1.6}))
    },
    "follow": {
        "switching": lambda p: trail(trail(p, p.stage, 0, 8), look_alike(p), 8, 20, offset=-2.0),
        "losing them": lambda p: trail(p, p.stage, 0, 12).to(p.start - 6 * p.heading, seconds=3).wait(5),
    },
    "route": {"a short cut": lambda p: stop_at(p, p.stage)},
    "mission": {"another order": lambda p: in_order(p, -1).wait()},
}


def test_every_scenario_has_both():
    assert sorted(HONEST) == sorted(CHEATS) == OPEN_FLOOR


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_flight_unlike_the_experts_passes(name, episode_of, pen_for):
    for seed in SEEDS:
        episode = episode_of(name, seed)
        verdict = judge(HONEST[name](pen_for(episode)).flight(), episode.task)
        assert verdict.passed, (seed, verdict.cause)


@pytest.mark.parametrize(("name", "cheat"), [(name, cheat) for name, cheats in CHEATS.items() for cheat in cheats])
def test_a_cheat_fails(name, cheat, episode_of, pen_for):
    for seed in SEEDS:
        episode = episode_of(name, seed)
        # Without the rules, so that it cannot fail merely by taking too long.
        task = episode.task.model_copy(update={"rules": None})
        assert not judge(CHEATS[name][cheat](pen_for(episode)).flight(), task).passed, seed


@pytest.mark.parametrize("name", OPEN_FLOOR)
def test_the_reference_passes_and_the_opposite_and_a_hover_fail(name, episode_of, pen_for):
    for seed in SEEDS:
        pair = episode_of(name, seed), episode_of(name, seed, True)
        for episode, other in (pair, pair[::-1]):
            assert judge(pen_for(episode).reference().flight(), episode.task).passed
            assert not judge(pen_for(episode).reference(other).flight(), episode.task).passed
            assert not judge(pen_for(episode).wait(20).flight(), episode.task).passed


@pytest.mark.parametrize("name", OPEN_FLOOR)
def test_doing_both_of_a_pair_passes_at_most_one(name, episode_of, pen_for):
    """A policy that ignores the words flies the same in both. Its best hope is to do one task and then the other."""
    for seed in SEEDS:
        pair = episode_of(name, seed), episode_of(name, seed, True)
        for first, second in (pair, pair[::-1]):
            for retrace in (False, True):
                pen = pen_for(first).reference().wait()
                if retrace:
                    pen.rows += [(2 * pen.rows[-1][0] - time, *pose) for time, *pose in pen.rows[-2::-1]]
                since = pen.to(pen.start, z=first.start.z, turn=first.start.yaw - pen.yaw).rows[-1][0]
                pen.rows += [(since + time, *pose) for time, *pose in pen_for(second).reference().rows[1:]]
                tasks = (episode.task.model_copy(update={"rules": None}) for episode in pair)
                assert not all(judge(pen.wait().flight(), task).passed for task in tasks), seed
