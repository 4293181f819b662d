"""Any plan as a timed path in the odometry frame, and the feedback that flies one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.agents.plans import Moves, Poses, Steps, Velocities
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import OPTICAL_AXES, Odometry
from flyproof.scenarios.reference import CONTROL_DT

X, Y, Z, YAW, TILT = range(5)
POSITION_GAIN = 1.5  # 1/s, on position and heading alike
MATCH_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.7, 0.0])  # a radian of heading counts as 0.7 m, so turns on the spot match


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Straight lines between timed states; at rest before the first and after the last."""

    times: Floats  # (N,), increasing
    states: Floats  # (N, 5): x, y, z, unwrapped yaw, camera tilt

    @property
    def end(self) -> float:
        return float(self.times[-1])

    def at(self, time: float | Floats) -> Floats:
        """The state, (5,), or the states, (M, 5)."""
        if isinstance(time, np.ndarray):
            return np.stack([np.interp(time, self.times, column) for column in self.states.T], axis=-1)
        times, states, after = self.times, self.states, int(self.times.searchsorted(time, "right"))
        if not 0 < after < len(times):
            return states[max(after - 1, 0)].astype(float)
        slope = (states[after] - states[after - 1]) / (times[after] - times[after - 1])
        return slope * (time - times[after - 1]) + states[after - 1]

    def rate(self, time: float) -> Floats:
        """The mean rate of change of the state over the control period that starts at `time`."""
        return (self.at(time + CONTROL_DT) - self.at(time)) / CONTROL_DT


def state_of(odometry: Odometry) -> Floats:
    """The vehicle now, as one row of a trajectory."""
    return np.array([*odometry.position, odometry.yaw, odometry.tilt])


def anchor(plan: Velocities | Steps | Moves | Poses, capture: Odometry) -> Trajectory:
    """The path that a plan asks for, from where the vehicle was at capture. Time 0 is the capture."""
    if isinstance(plan, Poses):
        return _anchor_poses(plan, capture)
    rows = [state_of(capture)]
    if plan.tilt is not None:
        rows[0][TILT] = plan.tilt
    for step in steps_of(plan):
        # A velocity turns with the vehicle as it flies; a step is laid out before the turn.
        heading = rows[-1][YAW] + (step[3] / 2 if isinstance(plan, Velocities) else 0.0)
        rows.append(rows[-1] + np.array([*turned(step, heading), step[3], 0.0]))
    return Trajectory(plan.period * np.arange(len(rows), dtype=float), np.array(rows))


def steps_of(plan: Velocities | Steps | Moves) -> Floats:
    """(N, 4): the change of position and heading in each period."""
    if isinstance(plan, Moves):
        return np.array([move.value for move in plan.moves])
    values = np.asarray(plan.values, dtype=float)
    return values * plan.period if isinstance(plan, Velocities) else values


def _anchor_poses(plan: Poses, capture: Odometry) -> Trajectory:
    rotations = capture.camera_rotation @ np.asarray(plan.rotations)
    right, forward = rotations[:, :, 0], rotations[:, :, 2]
    # The heading comes from the image's right axis, which stays level even when the camera looks straight down.
    yaw = np.unwrap(np.r_[capture.yaw, np.arctan2(right[:, 0], -right[:, 1])])[1:]
    tilt = np.arctan2(forward[:, 2], forward[:, 0] * np.cos(yaw) + forward[:, 1] * np.sin(yaw))
    if plan.tilt is not None:
        tilt = np.full_like(tilt, plan.tilt)
    cameras = capture.camera_position + np.asarray(plan.positions) @ capture.camera_rotation.T
    bodies = cameras - _mounts(capture, yaw - capture.yaw)
    times, states = np.asarray(plan.times, dtype=float), np.column_stack([bodies, yaw, tilt])
    if times[0] > 0:
        times, states = np.r_[0.0, times], np.vstack([state_of(capture), states])
    return Trajectory(times, states)


def camera_poses(times: Floats, motion: Floats, capture: Odometry, notes: Mapping[str, float]) -> Poses:
    """The plan for a motion given as changes of state, (N, 5), in the heading frame at capture: `anchor` undone."""
    mount = capture.camera_position - capture.position
    offsets = turned(motion.T, capture.yaw).T + _mounts(capture, motion[:, YAW]) - mount
    angles = np.column_stack([capture.yaw + motion[:, YAW], -(capture.tilt + motion[:, TILT])])
    rotations = Rotation.from_euler("ZY", angles).as_matrix() @ OPTICAL_AXES
    return Poses(times, offsets @ capture.camera_rotation, capture.camera_rotation.T @ rotations, notes=notes)


def _mounts(capture: Odometry, turns: Floats) -> Floats:
    """(N, 3): from the body to its camera, after each of these turns."""
    (x, y, z), cos, sin = capture.camera_position - capture.position, np.cos(turns), np.sin(turns)
    return np.column_stack([cos * x - sin * y, sin * x + cos * y, np.full(len(turns), z)])


def track(trajectory: Trajectory, time: float, odometry: Odometry, lead: float = 0.0) -> tuple[Floats, float, float]:
    """Heading-frame velocity, yaw rate and tilt that follow a trajectory.

    The feed-forward is read `lead` seconds ahead, which stands in for acceleration on a vehicle that answers late.
    """
    rate = trajectory.rate(time + lead) + POSITION_GAIN * (trajectory.at(time) - state_of(odometry))
    return turned(rate, -odometry.yaw), float(rate[YAW]), float(trajectory.at(time + CONTROL_DT)[TILT])
