"""Tiny scenes of known geometry and colour, for testing a simulator rather than a policy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Pose
from flyproof.envs.backend import Backend
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scene import PART, Mover, Parts, Pattern, Scene, SceneObject, Shape
from flyproof.scenarios.vehicle import Vehicle

Triple = tuple[float, float, float]

RED, GREEN, BLUE, GREY = (0.9, 0.1, 0.1), (0.1, 0.9, 0.1), (0.1, 0.1, 0.9), (0.5, 0.5, 0.5)


def block(centre: Triple, half_size: Triple, color: Triple = GREY, shape: Shape = Shape.BOX) -> Parts:
    """One upright, solid part."""
    return np.array([(shape, Pattern.PLAIN, True, 0, centre, (0, 0, 0, 1), half_size, color)], PART)


def scene_of(blocks: Sequence[Parts], track: ArrayLike | None = None) -> Scene:
    """Each block is an object, numbered in order. With a `track`, the last one is a mover that follows it."""
    parts = np.concatenate(blocks)
    parts["object"] = np.arange(len(parts))
    objects = []
    for index, part in enumerate(parts):
        (x, y, z), (length, width, height) = part["position"].tolist(), part["half_size"].tolist()
        radius = float(np.hypot(length, width))
        objects.append(SceneObject(f"block {index}", "block", (x, y, z - height), 0.0, radius, 2 * height))
    size = (40.0, 40.0, 10.0)
    if track is None:
        return Scene(tuple(objects), parts, size)
    return Scene(tuple(objects), parts[:-1], size, (Mover(len(parts) - 1, parts[-1:], np.array(track, dtype=float)),))


def dominant_channel(pixel: ArrayLike) -> int | None:
    """0, 1 or 2 for a pixel that is plainly red, green or blue under any reasonable light and tone curve."""
    values = np.asarray(pixel, dtype=float)
    _, second, first = np.argsort(values)
    return int(first) if values[first] > 1.3 * values[second] + 5 else None


VEHICLE = Vehicle(height=0.4)
ROOMY = VEHICLE.model_copy(update={"radius": 2.0, "height": 2.0})  # so that no simulator's own airframe is refused
LENS = VEHICLE.camera.position[0]  # m ahead of the centre
START = Pose(0.0, 0.0, 2.0, 0.0)
GROUND = block((0, 0, -0.1), (20, 20, 0.1))
WIDTH, HEIGHT = 64, 48  # not square, so that swapped sides show
COLOURS = {0: "red", 1: "green", 2: "blue", None: "no clear colour"}

Outcome = tuple[bool, str]
"""Whether it held, and what was measured beside what was expected."""


def has_own_airframe(backend: Backend) -> bool:
    return bool(getattr(getattr(backend, "Options", None), "own_airframe", False))


def begin(backend: Backend, scene: Scene, start: Pose = START, vehicle: Vehicle = VEHICLE) -> None:
    backend.reset(scene, ROOMY if has_own_airframe(backend) else vehicle, start, 0.0)


def hold(backend: Backend, velocity: tuple[float, ...], seconds: float, yaw_rate: float = 0.0) -> float:
    """Returns how long really passed."""
    setpoint, calm = np.array(velocity, dtype=float), np.zeros(3)
    return sum(backend.advance(setpoint, yaw_rate, calm, CONTROL_DT) for _ in range(round(seconds / CONTROL_DT)))
