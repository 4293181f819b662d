"""Whether a proposal is safe to commit to."""

import numpy as np
from numpy.typing import NDArray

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
SHORT_OF_IT = 0.4  # s before an obstacle at which a proposal is cut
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


def vetted(proposal: Trajectory, observation: Observation, vehicle: Vehicle, least: float) -> Trajectory | str:
    """As much of the proposal as is safe to fly, or why none is. Clearance is checked if there is a depth image.

    A proposal that is blocked only after `least` seconds is cut short, since the next will be there long before.
    """
    if fault := _too_quick(proposal, vehicle):
        return fault
    if observation.depth is None or (blocked := _blocked_at(proposal, observation, vehicle)) is None:
        return proposal
    if (clear := blocked - SHORT_OF_IT) < least:
        return "blocked in the depth image"
    times = np.append(proposal.times[proposal.times < clear - 1e-6], clear)
    return Trajectory(times, proposal.at(times))


def _blocked_at(proposal: Trajectory, observation: Observation, vehicle: Vehicle) -> float | None:
    """When it first comes to a surface that it is neither leaving upwards nor landing on."""
    positions, velocities = _sampled(proposal)
    positions, surfaces = positions[: len(velocities)], _Surfaces(observation, vehicle)
    hull = np.array([vehicle.radius, vehicle.radius, vehicle.height])
    pixels, points = surfaces.within(positions.min(0) - hull, positions.max(0) + hull)
    for at, (position, velocity) in enumerate(zip(positions, velocities, strict=True) if len(points) else ()):
        offsets = points - position
        touched = (np.hypot(offsets[:, 0], offsets[:, 1]) < vehicle.radius) & (np.abs(offsets[:, Z]) < vehicle.height)
        if touched.any() and not (velocity[Z] > 0 and (offsets[touched, Z] < 0).all()):
            gentle = -LANDING_SINK <= velocity[Z] <= 0 and np.hypot(*velocity[:2]) <= LANDING_DRIFT
            return None if gentle and surfaces.are_level(pixels[touched]).mean() > 0.5 else at * WINDOW / 4
    return None


class _Surfaces:
    """The depth image as points in the odometry frame. Few of them are near a path, so only those are worked out."""

    def __init__(self, observation: Observation, vehicle: Vehicle) -> None:
        assert observation.depth is not None
        self._depth = observation.depth
        height, width = self._depth.shape
        focal = width / 2 / np.tan(np.radians(vehicle.camera.fov_deg) / 2)
        self._right, self._down = ((np.arange(side) - (side - 1) / 2) / focal for side in (width, height))
        odometry, taken = observation.odometry, observation.cameras.get(FORWARD)  # a slow camera's image is older
        self._origin = taken.position if taken else odometry.camera_position
        self._turn = taken.rotation if taken else odometry.camera_rotation

    def within(self, low: Floats, high: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The flat indices of the pixels whose points lie in a box, and those points."""
        right, down, ahead = self._turn[Z]
        slopes = (right * self._right).astype(np.float32) + (down * self._down + ahead).astype(np.float32)[:, None]
        with np.errstate(invalid="ignore"):  # a level ray to the empty sky
            rises = slopes * self._depth
        bottom, top = float(low[Z] - self._origin[Z]), float(high[Z] - self._origin[Z])
        pixels = np.flatnonzero((rises > bottom) & (rises < top) & (self._depth > 0))
        points = self._points(*np.divmod(pixels, len(self._right)))
        inside = ((points > low) & (points < high)).all(1)
        return pixels[inside], points[inside]

    def are_level(self, pixels: NDArray[np.intp]) -> NDArray[np.bool_]:
        rows, columns = np.divmod(pixels, len(self._right))
        above, below = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(self._down) - 1)
        left, right = np.maximum(columns - 1, 0), np.minimum(columns + 1, len(self._right) - 1)
        down = self._points(below, columns) - self._points(above, columns)
        normals = np.cross(down, self._points(rows, right) - self._points(rows, left))
        return np.abs(normals[:, Z]) > LEVEL_NORMAL * np.linalg.norm(normals, axis=1)

    def _points(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        """NaN where there is no reading."""
        depth = self._depth[rows, columns]
        depth = np.where(np.isfinite(depth) & (depth > 0), depth, np.nan)
        rays = np.column_stack([self._right[columns], self._down[rows], np.ones(len(rows))])
        return self._origin + (rays * depth[:, None]) @ self._turn.T
