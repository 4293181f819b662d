"""What a back end must do for each `Feature` that it declares. `flyproof doctor` runs these after the contract's."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from flyproof.envs.backend import Backend, Feature, NamedSensors, WaitingMovers
from flyproof.envs.proving_ground import (
    BLUE,
    COLOURS,
    GREEN,
    GROUND,
    HEIGHT,
    LENS,
    RED,
    START,
    VEHICLE,
    WIDTH,
    Outcome,
    begin,
    block,
    dominant_channel,
    hold,
    scene_of,
)
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scene import Decal, Mesh, Pattern, Texture
from flyproof.scenarios.sensors import FixedCamera


def decals(backend: Backend) -> Outcome:
    """A picture on a wall is drawn, upright and unmirrored."""
    image = np.kron(np.array([[RED, GREEN], [BLUE, BLUE]]) * 255, np.ones((16, 16, 1))).astype(np.uint8)
    sign = Decal(1, (LENS + 3.995, 0, 2), (0, 0, 1, 0), (4, 4), Texture(image))
    begin(backend, replace(scene_of([GROUND, block((LENS + 4.5, 0, 2), (0.5, 3, 2))]), decals=(sign,)))
    rgb = backend.capture(0.0, WIDTH, HEIGHT).rgb
    seen = [COLOURS[dominant_channel(rgb[row, column])] for row, column in [(16, 24), (16, 40), (32, 32)]]
    return seen == [
        "red",
        "green",
        "blue",
    ], f"a sign's red top left, green top right and blue foot showed as {', '.join(seen)}"


def meshes(backend: Backend) -> Outcome:
    """A slope is seen and hit at its triangles, and not at the box that outlines it."""
    outline = block((4, 0, 2), (2, 2, 2))
    outline["pattern"] = Pattern.OUTLINE
    corners = np.array([(2, -2, 0), (2, 2, 0), (6, 2, 4), (6, -2, 4)], np.float32)
    slope = Mesh(1, corners, np.array([(0, 1, 2), (0, 2, 3)], np.uint32), np.full((2, 3), 128, np.uint8))
    begin(backend, replace(scene_of([GROUND, outline]), meshes=(slope,)))
    distance = LENS + backend.capture(0.0, WIDTH, HEIGHT).depth[HEIGHT // 2 - 1 : HEIGHT // 2 + 1, WIDTH // 2].mean()
    for _ in range(60):
        hold(backend, (1, 0, 0), CONTROL_DT)
        if backend.contacts():
            break
    touched, stopped = sorted(backend.contacts()), backend.state().position[0]
    return abs(distance - 4) < 0.05 and touched == [1] and 3 < stopped < 4, (
        f"a slope 4 m ahead read {distance:.2f} m; flying at it touched {touched} after {stopped:.2f} m"
    )


def ground_starts(backend: Backend) -> Outcome:
    """A vehicle that starts on a surface stands on it until it is told to climb."""
    start = START._replace(z=0.5 + VEHICLE.height / 2)
    begin(backend, scene_of([GROUND, block((0, 0, 0.25), (1.5, 1.5, 0.25))]), start)
    standing = []
    for _ in range(10):
        hold(backend, (0, 0, 0), CONTROL_DT)
        standing.append(backend.contacts() == {1})
    drift = math.dist(backend.state().position, start[:3])
    hold(backend, (0, 0, 0.5), 2.0)
    climb = backend.state().position[2] - start.z
    return all(standing) and drift < 0.02 and 0.7 < climb < 1.1, (
        f"in contact for {sum(standing)} of its first 10 steps, in which it moved {drift:.3f} m (0.02 allowed); "
        f"2 s at 0.5 m/s then lifted it {climb:.2f} m"
    )


def named_sensors(backend: Backend) -> Outcome:
    """A second camera has its own place, direction and field of view, and leaves the first as it was."""
    side = FixedCamera(position=(0, 0.1, 0), yaw_deg=90, fov_deg=2 * math.degrees(math.atan(0.5)))
    walls = [block((LENS + 4.5, 0, 2), (0.5, 2, 2)), block((0, 4.6, 2), (1, 0.5, 2))]
    backend.reset(scene_of([GROUND, *walls]), VEHICLE.model_copy(update={"cameras": {"left": side}}), START, 0.0)
    frames = cast(NamedSensors, backend).look(side, 0.0, WIDTH, HEIGHT), backend.capture(0.0, WIDTH, HEIGHT)
    left, ahead = (int(np.count_nonzero(np.abs(frame.depth[HEIGHT // 2 - 2] - 4) < 0.05)) for frame in frames)
    return max(abs(left - WIDTH // 2), abs(ahead - WIDTH // 2)) <= 2, (
        f"walls 4 m to the left and ahead filled {left} and {ahead} columns of their cameras ({WIDTH // 2} expected)"
    )


def waiting_movers(backend: Backend) -> Outcome:
    """A mover whose track is replaced in flight follows the new one."""
    scene = scene_of([GROUND, block((0, 0, 2), (0.1, 2, 2))], track=[(0, 8.1, 0, 0), (4, 4.1, 0, 0)])
    begin(backend, scene)
    hold(backend, (0, 0, 0), 1.0)
    backend.capture(0.0, WIDTH, HEIGHT)
    stopped = replace(scene.movers[0], track=np.array([(0, 8.1, 0, 0), (1, 7.1, 0, 0)], dtype=float))
    cast(WaitingMovers, backend).set_movers((stopped,))
    hold(backend, (0, 0, 0), 1.0)
    expected = 7 - LENS - backend.state().position[0]
    distance = backend.capture(0.0, WIDTH, HEIGHT).depth[HEIGHT // 2, WIDTH // 2]
    return abs(
        distance - expected
    ) < 0.07, f"an oncoming wall that was stopped at {expected:.2f} m read {distance:.2f} m"


FEATURE_CHECKS: dict[Feature, Callable[[Backend], Outcome]] = {
    Feature.DECALS: decals,
    Feature.MESHES: meshes,
    Feature.GROUND_STARTS: ground_starts,
    Feature.NAMED_SENSORS: named_sensors,
    Feature.WAITING_MOVERS: waiting_movers,
}
