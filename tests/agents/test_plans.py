import math

import numpy as np
import pytest
import torch

from flyproof.agents import AgentCard, Move, Moves, Poses, Steps, Stop, Velocities
from flyproof.agents.trajectory import anchor, camera_poses
from flyproof.agents.validation import plan_fault

STILL = np.tile(np.eye(3), (2, 1, 1))


class Unreadable:
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("it is on another device")


def test_poses_are_read_in_the_optical_frame_of_the_capture(observe):
    capture = observe(position=(1, 2, 0), yaw=math.pi / 2, tilt=-math.pi / 2).odometry
    plan = Poses(np.array([1.0, 2.0]), np.array([[0, 0, 0.5], [1, -2, 0.5]]), STILL)
    # Facing +y and looking down: z is down, x is +x and the top of the image is +y.
    assert anchor(plan, capture).states[1:] == pytest.approx(
        np.array([[1, 2, -0.5, math.pi / 2, -math.pi / 2], [2, 4, -0.5, math.pi / 2, -math.pi / 2]])
    )


def test_a_camera_that_turns_on_the_spot_swings_the_body_round_it(observe):
    left = np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]])
    plan = Poses(np.array([2.0]), np.zeros((1, 3)), left[None])
    assert anchor(plan, observe().odometry).states[-1] == pytest.approx([0.1, -0.1, 0, math.pi / 2, 0])


@pytest.mark.parametrize("seed", range(5))
def test_camera_poses_and_anchor_undo_each_other(observe, seed):
    rng = np.random.default_rng(seed)
    capture = observe(position=rng.normal(size=3), yaw=0.0 + 4 * math.pi, tilt=-0.5).odometry
    motion = np.cumsum(rng.uniform(-1, 1, (38, 5)) * [0.2, 0.2, 0.1, 0.5, 0.02], axis=0)
    states = anchor(camera_poses(np.arange(1.0, 39), motion, capture, {}), capture).states
    assert states[1:] - states[0] == pytest.approx(motion)


def test_each_step_starts_from_the_heading_that_the_last_one_left(observe):
    plan = Steps(np.array([[1, 0, 0, math.pi / 2], [1, 0, 0.5, 0]]))
    assert anchor(plan, observe().odometry).states[-1, :3] == pytest.approx([1, 1, 0.5])


def test_six_left_turns_and_a_move_forward_go_left(observe):
    plan = Moves((Move.TURN_LEFT,) * 6 + (Move.FORWARD_LONG,))
    assert anchor(plan, observe().odometry).states[-1, :3] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (None, "returned None"),
        (np.zeros(4), "returned ndarray"),
        (Velocities(np.zeros((2, 5, 4))), "shape (2, 5, 4)"),
        (Velocities(np.zeros((5, 7))), "shape (5, 7)"),
        (Velocities(np.pad(np.ones((5, 7)), [(0, 0), (0, 25)])), "shape (5, 32)"),
        (Velocities(np.pad(np.full((5, 6), 0.02), [(0, 0), (0, 26)])), "shape (5, 32)"),
        (Velocities(np.full((5, 32), 0.5)), "shape (5, 32)"),
        (Velocities(np.zeros((1, 4)), period=1e8), "over the limit of 600 s"),
        (Poses(np.array([1.0, 1e8]), np.zeros((2, 3)), STILL), "over the limit of 600 s"),
        (Velocities(np.zeros((1, 4), complex)), "real numbers"),
        (Velocities(np.zeros((1, 3))), "shape (1, 3)"),
        (Velocities(np.zeros((0, 4))), "0 rows"),
        (Velocities([["fast", 0, 0, 0]]), "numbers"),
        (Velocities(Unreadable()), "another device"),
        (Stop(notes=[("why", "done")]), "notes is list"),
        (Velocities(np.full((1, 4), np.nan)), "NaN"),
        (Velocities(np.zeros((1, 4)), period=0), "period"),
        (Velocities(np.zeros((1, 4)), tilt=math.nan), "tilt"),
        (Steps(np.array([[50.0, 0, 0, 0]])), "50.0 m/s"),
        (Steps(np.array([[0, 0, 0, 15.0]])), "15.0 rad/s"),
        (Moves(("forward",)), "Move"),
        (Poses(np.array([2.0, 1.0]), np.zeros((2, 3)), STILL), "increase"),
        (Poses(np.array([1.0, 2.0]), np.zeros((2, 3)), 2 * STILL), "not a rotation"),
    ],
)
def test_a_bad_plan_is_named(observe, plan, words):
    assert words in plan_fault(plan, AgentCard(), observe().odometry)


@pytest.mark.parametrize("plan", [Stop(), Velocities([[5, 0, 0, 0]]), Poses([0, 1], np.zeros((2, 3)), STILL)])
def test_a_good_plan_has_no_fault(observe, plan):
    assert plan_fault(plan, AgentCard(), observe().odometry) is None


ROWS = np.array([[0.5, -0.25, 0.125, 1.0], [1.0, 0.0, -0.5, 0.75]])  # exact in bfloat16
NOISE = np.random.default_rng(0).normal(0, 0.01, (2, 28))


@pytest.mark.parametrize("kind", [Velocities, Steps])
@pytest.mark.parametrize(
    "given",
    [
        ROWS[None],
        ROWS[None, None].tolist(),
        ROWS.astype(np.float16),
        torch.tensor(ROWS, dtype=torch.bfloat16),
        torch.tensor(ROWS[None], requires_grad=True),
        list(torch.tensor(ROWS, dtype=torch.bfloat16)),
        np.pad(ROWS, [(0, 0), (0, 28)]),
        torch.tensor(np.hstack([ROWS, NOISE])[None], dtype=torch.bfloat16),
    ],
)
def test_what_frameworks_return_is_the_same_plan(observe, kind, given):
    plan = kind(given, torch.tensor(1.0), tilt=torch.tensor([-0.5], dtype=torch.bfloat16))
    assert plan_fault(plan, AgentCard(), observe().odometry) is None
    assert (plan.values.tolist(), plan.period, plan.tilt) == (ROWS.tolist(), 1.0, -0.5)


def test_one_row_needs_no_axis_and_poses_may_be_batched(observe):
    assert Velocities(ROWS[0]).values.tolist() == ROWS[:1].tolist()
    plan = Poses(torch.ones(1, 1), torch.zeros(1, 1, 3, dtype=torch.bfloat16), torch.eye(3)[None, None])
    assert plan_fault(plan, AgentCard(), observe().odometry) is None
