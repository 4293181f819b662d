"""A bare hall and helpers to fly in it."""

import numpy as np
import pytest

from flyproof.core.frames import Pose, heading
from flyproof.envs.backends import make_backend
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import Reference
from flyproof.scenarios.scene import PART, Mover, Scene, SceneObject, Shape
from flyproof.scenarios.task import Rules, Task
from flyproof.scenarios.vehicle import Vehicle, load_vehicle, vehicle_names


def part(owner, shape, position, half_size, color=(0.5, 0.5, 0.5)):
    return np.array([(shape, 0, True, owner, position, (0, 0, 0, 1), half_size, color)], PART)


@pytest.fixture(scope="session")
def hall():
    """A wall at x = 10, a pad at (3, 0), a table at (0, -5), and a worker who walks along y = 6 at 1 m/s."""
    objects = (
        SceneObject("floor", "floor", (0, 0, 0), 0, 200, 0),
        SceneObject("wall", "wall", (10.1, 0, 0), 0, 3, 4),
        SceneObject("pad", "pad", (3, 0, 0), 0, 0.6, 0.02),
        SceneObject("table", "table", (0, -5, 0), 0, 0.7, 0.8),
        SceneObject("worker", "worker", (-3, 6, 0), 0, 0.25, 1.8),
    )
    parts = np.concatenate(
        [
            part(0, Shape.BOX, (0, 0, -0.1), (100, 100, 0.1)),
            part(1, Shape.BOX, (10.1, 0, 2), (0.1, 3, 2)),
            part(2, Shape.CYLINDER, (3, 0, 0.01), (0.6, 0.6, 0.01), (0, 1, 0)),
            part(3, Shape.BOX, (0, -5, 0.4), (0.5, 0.5, 0.4)),
        ]
    )
    body = part(4, Shape.CAPSULE, (0, 0, 0.9), (0.25, 0.25, 0.65))
    return Scene(objects, parts, (200, 200, 100), (Mover(4, body, np.array([[0.0, -3, 6, 0], [6, 3, 6, 0]])),))


@pytest.fixture(scope="session")
def bullet():
    backend = make_backend("bullet")
    yield backend
    backend.close()


@pytest.fixture(params=vehicle_names())
def vehicle(request):
    return load_vehicle(request.param)


@pytest.fixture
def hold():
    """Hold a world-frame command. Each row is x, y, z, heading, vx, vy, vz, yaw rate and the count of contacts."""

    def hold(backend, command, seconds, wind=(0, 0, 0)):
        rows = []
        for _ in range(round(seconds * 10)):
            backend.advance(np.array(command[:3], float), command[3], np.array(wind, float), 0.1)
            state = backend.state()
            yaw, turning = heading(state.quaternion), state.angular_velocity[2]
            rows.append([*state.position, yaw, *state.velocity, turning, len(backend.contacts())])
        return np.array(rows)

    return hold


@pytest.fixture
def episode_in_hall(hall):
    def episode(start=(0, 0, 1.5, 0), *, seed=0, target=2, vehicle=None, rules=None, **disturbance):
        rules = Rules(**{"time_limit": 20, "landing_surface": "pad"} | (rules or {}))
        return Episode(
            scenario="hall",
            family="test",
            split="train",
            seed=seed,
            opposite=False,
            scene=hall,
            start=Pose(*start),
            start_tilt=0.0,
            instruction="Land on the pad.",
            task=Task(stages=(LandCheck(center=(3, 0, 0.02), radius=0.6),), rules=rules),
            reference=Reference(()),
            target=target,
            vehicle=vehicle or Vehicle(),
            disturbance=Disturbance(**disturbance),
        )

    return episode
