"""Fly PyFlyt through a saved warehouse, and save its real-time factor.

PyFlyt needs an older numpy, so another interpreter runs this file and it imports nothing of Flyproof:
`python -I pyflyt_flight.py FLIGHT.npz RESULT.npy`.
"""

import sys
import time
from typing import Any

import numpy as np

MERGED = 16  # parts in a body, the most that PyBullet takes; it pays for every body at every step
WORLD_VELOCITY_MODE = 6


def main(flight_path: str, result_path: str) -> None:
    import pybullet
    from PyFlyt.core import Aviary

    flight = np.load(flight_path)
    size, rate, start = int(flight["image_size"]), int(flight["rate"]), flight["start"]
    camera = {"use_camera": True, "use_gimbal": True, "camera_resolution": (size, size), "camera_fps": rate}
    aviary = Aviary(start[None, :3], np.array([[0, 0, start[3]]]), "quadx", drone_options=camera, seed=1)
    aviary.removeBody(aviary.planeId)  # the warehouse has a floor
    add_parts(pybullet, aviary._client, flight["parts"])
    aviary.register_all_new_bodies()
    aviary.set_mode(WORLD_VELOCITY_MODE)
    aviary.step()  # compiles

    started, simulated = time.process_time(), aviary.elapsed_time
    for setpoint in flight["setpoints"]:
        aviary.set_setpoint(0, setpoint)
        for _ in range(round(1 / (rate * aviary.step_period))):
            aviary.step()
    np.save(result_path, (aviary.elapsed_time - simulated) / (time.process_time() - started))


def add_parts(pybullet: Any, client: int, parts: Any) -> None:
    """Load parts in the way that PyBullet both steps and draws quickest: merged, and all of one colour."""
    geometries = pybullet.GEOM_BOX, pybullet.GEOM_CYLINDER, pybullet.GEOM_CAPSULE, pybullet.GEOM_SPHERE
    for first in range(0, len(parts), MERGED):
        body = parts[first : first + MERGED]
        half, places, turns = body["half_size"], body["position"].tolist(), body["quaternion"].tolist()
        shapes = {
            "shapeTypes": [geometries[shape] for shape in body["shape"]],
            "radii": half[:, 0].tolist(),
            "halfExtents": half.tolist(),
            "lengths": (2 * half[:, 2]).tolist(),
            "physicsClientId": client,
        }
        solid = pybullet.createCollisionShapeArray(
            **shapes, collisionFramePositions=places, collisionFrameOrientations=turns
        )
        visible = pybullet.createVisualShapeArray(**shapes, visualFramePositions=places, visualFrameOrientations=turns)
        pybullet.createMultiBody(0, solid, visible, useMaximalCoordinates=True, physicsClientId=client)


if __name__ == "__main__":
    main(*sys.argv[1:])
