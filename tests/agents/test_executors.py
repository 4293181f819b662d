import math

import numpy as np
import pytest

from flyproof.agents import Steps, Velocities
from flyproof.agents.executors import EXECUTORS
from flyproof.agents.executors.base import Request
from flyproof.agents.executors.fastdreamer import RESERVE, flown_progress
from flyproof.agents.executors.feasibility import vetted
from flyproof.agents.trajectory import anchor
from flyproof.core.frames import turned
from flyproof.scenarios.vehicle import Vehicle


def cruise(forward=1.0, left=0.0, up=0.0, yaw_rate=0.0, seconds=5.0):
    return Velocities(np.tile([forward, left, up, yaw_rate], (round(seconds * 10), 1)))


def simulate(observe, executor, answer, seconds, after_step=lambda time: None):
    """An obedient vehicle. `answer(request)` gives a plan and its delay, or None if it is lost."""
    position, yaw, requests, due, setpoints = np.zeros(3), 0.0, [], [], []

    def deliver(now):
        for ready, request in due:
            if request.ready is None and ready <= now.time + 1e-9:
                request.ready = ready
                executor.receive(request, now.time, now.odometry)

    for tick in range(round(seconds * 10)):
        now = observe(tick / 10, position, yaw)
        deliver(now)
        if executor.wants_plan(now.time, now.odometry):
            requests.append(Request(now))
            executor.launch(requests[-1])
            if reply := answer(requests[-1]):
                requests[-1].plan = reply[0]
                due.append((now.time + reply[1], requests[-1]))
        deliver(now)
        setpoints.append(executor.setpoint(now.time, now.odometry))
        after_step(now.time)
        position = position + 0.1 * turned(setpoints[-1].velocity, yaw)
        yaw += 0.1 * setpoints[-1].yaw_rate
    return position, requests, setpoints


def test_blocking_hovers_while_the_agent_thinks(observe):
    executor = EXECUTORS.load("blocking")(1.0, Vehicle())
    position, requests, setpoints = simulate(observe, executor, lambda _: (cruise(seconds=1), 1.0), 8)
    assert [request.capture for request in requests] == pytest.approx([0, 2, 4, 6])
    assert sum(setpoint.waiting for setpoint in setpoints) == 40
    assert position[0] == pytest.approx(4.0)


def test_the_queue_flies_on_while_the_agent_thinks_and_skips_what_it_flew(observe):
    ramp = Velocities(np.array([[speed / 10, 0, 0, 0] for speed in range(10)]))
    _, _, setpoints = simulate(observe, EXECUTORS.load("queue")(0.3, Vehicle()), lambda _: (ramp, 0.3), 1.0)
    assert [setpoint.velocity[0] for setpoint in setpoints[3:9]] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.5])
    assert [setpoint.waiting for setpoint in setpoints] == [True] * 3 + [False] * 7


def test_a_late_single_step_is_still_flown(observe):
    step = Steps(np.array([[0.1, 0, 0, 0]]), period=0.1)
    position, _, _ = simulate(observe, EXECUTORS.load("queue")(0.5, Vehicle()), lambda _: (step, 0.5), 5)
    assert position[0] > 0.5


def test_rows_shorter_than_the_control_period_are_averaged(observe):
    plan = Velocities(np.array([[2.0, 0, 0, 0], [0, 0, 0, 0]]), period=0.05)
    position, _, _ = simulate(observe, EXECUTORS.load("queue")(0, Vehicle()), lambda _: (plan, 0), 1)
    assert position[0] == pytest.approx(1.0)


def test_fastdreamer_hides_its_latency(observe):
    executor = EXECUTORS.load("fastdreamer")(1.08, Vehicle())
    position, _, setpoints = simulate(observe, executor, lambda _: (cruise(), 1.08), 21.1)
    assert not any(setpoint.waiting for setpoint in setpoints[11:])
    assert position[0] == pytest.approx(20.0, abs=0.5)


def test_fastdreamer_brakes_to_a_hover_when_answers_stop(observe):
    executor = EXECUTORS.load("fastdreamer")(0.2, Vehicle())
    position, requests, setpoints = simulate(observe, executor, lambda r: None if r.capture else (cruise(), 0.2), 9)
    assert position[0] == pytest.approx(5.0, abs=0.02)
    assert setpoints[-1].waiting
    assert requests[1].status == "missed"


@pytest.mark.parametrize("seed", range(12))
def test_fastdreamer_keeps_its_rules_under_late_lost_and_reordered_proposals(observe, seed):
    rng = np.random.default_rng(seed)
    executor = EXECUTORS.load("fastdreamer")(0.5, Vehicle())
    committed = [None]

    def answer(request):
        plan = cruise(*rng.uniform(-1, 1, 4) * [0.7, 0.3, 0.2, 0.5], seconds=rng.uniform(0.3, 5))
        return None if rng.random() < 0.15 else (plan, rng.choice([0.1, 0.5, 1.2, 6.0]))

    def check_reference(time):
        old, new = committed[-1], executor.reference
        if new is not old and old is not None:
            assert new.at(time) == pytest.approx(old.at(time))
            assert new.rate(time) == pytest.approx(old.rate(time))
        if new is not old:
            assert new.end >= time + RESERVE
            assert np.abs(new.rate(new.end - 0.1)).max() < 0.35, "the reference must end braking, not at speed"
            committed.append(new)

    _, requests, _ = simulate(observe, executor, answer, 60, check_reference)
    flown = sorted((request for request in requests if request.status == "flown"), key=lambda r: r.handoff)
    assert len(flown) > 5
    assert all(request.capture <= request.ready <= request.handoff + 1e-9 for request in flown)
    assert np.all(np.diff([request.capture for request in flown]) > 0), "a stale plan replaced a newer one"


def test_a_path_that_crosses_itself_is_joined_where_the_flight_has_got_to(observe):
    two_laps = anchor(cruise(yaw_rate=math.tau / 4, seconds=8), observe().odometry)
    assert flown_progress(two_laps, two_laps.at(np.zeros(40))) == 0
    assert flown_progress(two_laps, two_laps.at(np.arange(1, 46) / 10)) == pytest.approx(4.5, abs=0.03)
    assert flown_progress(two_laps, two_laps.at(np.arange(1, 46) / 20)) == pytest.approx(2.25, abs=0.03)


@pytest.mark.parametrize(
    ("plan", "tilt", "expected"),
    [
        (cruise(forward=0.3), 0, None),
        (cruise(forward=3), 0, "too fast"),
        (cruise(forward=0, up=2), 0, "too steep"),
        (Velocities(np.array([[1.9, 0, 0, 0], [-1.9, 0, 0, 0]]), period=0.5), 0, "too abrupt"),
        (cruise(forward=1.5), 0, "blocked in the depth image"),
        (cruise(forward=0, up=-0.5), -math.pi / 2, None),
    ],
)
def test_proposals_are_checked_against_a_surface_two_metres_off(observe, plan, tilt, expected):
    observation = observe(tilt=tilt, depth=np.full((64, 64), 2.0, np.float32))
    proposal = anchor(plan, observation.odometry)
    assert vetted(proposal, observation, Vehicle(), 1.2) == (expected or proposal)


@pytest.mark.parametrize(("plan", "tilt"), [(cruise(forward=1), 0), (cruise(forward=0, up=-0.95), -math.pi / 2)])
def test_a_proposal_that_is_blocked_far_ahead_is_flown_to_short_of_there(observe, plan, tilt):
    observation = observe(tilt=tilt, depth=np.full((64, 64), 2.0, np.float32))
    safe = vetted(anchor(plan, observation.odometry), observation, Vehicle(), 1.2)
    assert 1.2 < np.linalg.norm(safe.states[-1, :3] - safe.states[0, :3]) < 1.7


def test_the_ground_under_a_vehicle_does_not_block_its_take_off(observe):
    observation = observe(tilt=-math.pi / 2, depth=np.full((64, 64), 0.05, np.float32))
    proposal = anchor(cruise(forward=0, up=0.5), observation.odometry)
    assert vetted(proposal, observation, Vehicle(), 1.2) is proposal
