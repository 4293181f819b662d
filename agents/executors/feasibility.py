"""Whether a proposal is safe to commit to."""

import numpy as np

from flyproof.agents.trajectory import Trajectory, Z
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation
from flyproof.scenarios.sensors import FORWARD
from flyproof.scenarios.vehicle import Vehicle

WINDOW = 0.4  # s over which speed and acceleration are measured, so that jitter between poses is not counted
MAX_ACCELERATION = 6.0  # m/s^2
COMFORTABLE = 0.5  # of the vehicle's top speeds, at which even a reversal is not too abrupt
LANDING_SINK = 0.7  # m/s
LANDING_DRIFT = 0.6  # m/s
LEVEL_NORMAL = 0.9  # the least vertical component of a landing surface's normal


def slowed(proposal: Trajectory, vehicle: Vehicle, least: float) -> Trajectory:
    """The same path, on a clock on which the vehicle can fly it and which runs for at least `least` seconds."""
    if _too_quick(proposal, vehicle):
        steps = np.diff(proposal.states, axis=0)
        needed = np.maximum(
            np.hypot(steps[:, 0], steps[:, 1]) / vehicle.max_speed, np.abs(steps[:, Z]) / vehicle.max_climb
        )
        seconds = np.maximum(np.diff(proposal.times), needed / COMFORTABLE)
        proposal = Trajectory(np.append(0.0, np.cumsum(seconds)), proposal.states)
    return Trajectory(proposal.times * max(1.0, least / proposal.end), proposal.states)


def _sampled(proposal: Trajectory) -> tuple[Floats, Floats]:
    positions = proposal.at(np.arange(0.0, proposal.end + 2 * WINDOW, WINDOW / 4))[:, :3]
    return positions, (positions[4:] - positions[:-4]) / WINDOW


def _too_quick(proposal: Trajectory, vehicle: Vehicle) -> str | None:
    velocities = _sampled(proposal)[1]
    if np.linalg.norm(velocities[:, :2], axis=1).max() > vehicle.max_speed * 1.01:
        return "too fast"
    if np.abs(velocities[:, Z]).max() > vehicle.max_climb * 1.01:
        return "too steep"
    if np.linalg.norm(velocities[4:] - velocities[:-4], axis=1).max() / WINDOW > MAX_ACCELERATION:
        return "too abrupt"
    return None


def objection(proposal: Trajectory, observation: Observation, vehicle: Vehicle) -> str | None:
    """Why the proposal must not be flown, or None. Clearance is checked when the observation has a depth image."""
    if fault := _too_quick(proposal, vehicle):
        return fault
    if observation.depth is None:
        return None
    points, level = _surfaces(observation, vehicle)
    for position, velocity in zip(*_sampled(proposal), strict=False):
        offsets = points - position
        touched = (np.hypot(offsets[:, 0], offsets[:, 1]) < vehicle.radius) & (np.abs(offsets[:, Z]) < vehicle.height)
        if touched.any():
            gentle = -LANDING_SINK <= velocity[Z] <= 0 and np.hypot(*velocity[:2]) <= LANDING_DRIFT
            return None if gentle and level[touched].mean() > 0.5 else "blocked in the depth image"
    return None


def _surfaces(observation: Observation, vehicle: Vehicle) -> tuple[Floats, np.ndarray]:
    """The depth image as points in the odometry frame, and which of them lie on a level surface."""
    assert observation.depth is not None
    depth = np.where(np.isfinite(observation.depth) & (observation.depth > 0), observation.depth, np.nan)
    height, width = depth.shape
    focal = width / 2 / np.tan(np.radians(vehicle.camera.fov_deg) / 2)
    right, down = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
    optical = np.stack([right / focal, down / focal, np.ones_like(right)], axis=-1) * depth[..., None]
    odometry, taken = observation.odometry, observation.cameras.get(FORWARD)  # a slow camera's image is from earlier
    origin, turn = (taken.position, taken.rotation) if taken else (odometry.camera_position, odometry.camera_rotation)
    points = origin + optical @ turn.T
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    level = np.abs(normals[..., Z]) > LEVEL_NORMAL * np.linalg.norm(normals, axis=-1)
    seen = ~np.isnan(depth)
    return points[seen], level[seen]
