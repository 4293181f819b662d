"""A vehicle with no physics that obeys late and imperfectly. A policy cloned from perfect flights never recovers."""

import math

import numpy as np
from numpy.typing import ArrayLike

from flyproof.agents.trajectory import Trajectory
from flyproof.core.frames import level, rotation_matrix
from flyproof.envs.backend import VehicleState, camera_pose
from flyproof.envs.disturbances import odometry_bias
from flyproof.envs.observation import Observation, Odometer
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.sensors import Intrinsics
from flyproof.training.teaching.teacher import slewed

ERROR_SIZES = np.array([0.25, 0.25, 0.13, 0.25, 0.12])  # m/s across, across and up; rad/s of yaw; rad of tilt
ERROR_MEMORY = 1.5  # s
LAG = (0.25, 0.9)  # s, of the executor and the vehicle together. AirSim's is near the top.


class Drifter:
    def __init__(self, episode: Episode, rng: np.random.Generator, unsteadiness: float, tilts: bool) -> None:
        self.state, self.time, self.landed = np.array([*episode.start, episode.start_tilt]), 0.0, False
        self._episode, self._rng, self._unsteadiness, self._tilts = episode, rng, unsteadiness, tilts
        self._pace, self._lag = rng.uniform(0.85, 1.15), rng.uniform(*LAG)
        self._rates, self._error = np.zeros(4), np.zeros(5)
        self._odometer = Odometer(episode.start, odometry_bias(episode.disturbance, int(rng.integers(2**31))))
        self._ground = episode.start.z if episode.start_surface else episode.vehicle.height / 2
        self.landed = episode.start_surface is not None

    def observe(self, lens: Intrinsics) -> Observation:
        """All but the picture."""
        position, yaw, tilt, vehicle = (
            self.state[:3].copy(),
            float(self.state[3]),
            float(self.state[4]),
            self._episode.vehicle,
        )
        state = VehicleState(position, level(yaw), self._rates[:3].copy(), np.zeros(3))
        odometry = self._odometer.read(state, yaw, camera_pose(vehicle, position, state.quaternion, tilt), tilt)
        return Observation("", self.time, odometry, None, None, None, lens, landed=self.landed, radius=vehicle.radius)

    def to_odometry(self, observation: Observation, point: ArrayLike) -> complex:
        """Where a place in the world seems to be."""
        offset = rotation_matrix(level(-self._episode.start.yaw)) @ (np.asarray(point) - self.state[:3])
        return complex(*(observation.odometry.position + offset)[:2])

    def fly(self, path: Trajectory, seconds: float, floor: float) -> None:
        """Along a path in the world that is timed from now. It cannot sink below `floor`."""
        ticks, keep = round(seconds / CONTROL_DT), math.exp(-CONTROL_DT / ERROR_MEMORY)
        states = path.at(CONTROL_DT * np.arange(1.0, ticks + 2))
        kicks = self._rng.normal(size=(ticks, 5)) * ERROR_SIZES * self._unsteadiness * math.sqrt(1 - keep**2)
        lowest = max(self._ground, floor if self.state[2] >= floor - 0.02 else -math.inf)
        for step, kick, tilt in zip(np.diff(states[:, :4], axis=0), kicks, states[1:, 4].tolist(), strict=True):
            self._error = keep * self._error + kick
            wanted = self._pace * step / CONTROL_DT + self._error[:4] * min(1.0, (self.state[2] - lowest) / 0.9)
            self._rates += (wanted - self._rates) * CONTROL_DT / self._lag
            self.state[:4] += self._rates * CONTROL_DT
            if self._tilts:
                self.state[4] = slewed(self._episode.vehicle, self.state[4], tilt + self._error[4], CONTROL_DT)
            self.landed = bool(self.state[2] <= lowest)
            if self.landed:
                self.state[2], self._rates = lowest, np.zeros(4)
        self.time += seconds
        self._odometer.update(self.state[:3].copy())
