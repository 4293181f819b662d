import math

import numpy as np
import pytest

from flyproof.agents import AgentCard, Move, Moves, Poses, Steps, Stop, Velocities
from flyproof.agents.trajectory import anchor, camera_poses
from flyproof.agents.validation import plan_fault

STILL = np.tile(np.eye(3), (2, 1, 1))


class WithGradient:
    """Does what a torch tensor does until it is detached."""

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")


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
        (None, "returned NoneType"),
        (np.zeros(4), "returned ndarray"),
        (Velocities(np.zeros(4)), "shape"),
        (Velocities(np.zeros((1, 3))), "shape (1, 3)"),
        (Velocities(np.zeros((0, 4))), "0 rows"),
        (Velocities([["fast", 0, 0, 0]]), "numbers"),
        (Velocities(WithGradient()), "requires grad"),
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
