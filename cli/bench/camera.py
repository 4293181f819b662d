"""The camera beside TinyRenderer, and beside itself in fuller scenes."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.cli.bench import scenes
from flyproof.cli.bench.pyflyt_flight import add_parts
from flyproof.cli.bench.scenes import race
from flyproof.envs.backend import CameraPose, Frame
from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.envs.camera import Renderer
from flyproof.scenarios.geometry import rotations
from flyproof.scenarios.scene import Parts, Scene

NEAR, FAR = 0.05, 100.0
FOV_DEG = 90.0
SIZES = (128, 224)
POSES = 16
PIECE = 2000  # triangles in one of TinyRenderer's bodies
LAPS = 20  # of the poses for each timing of our camera: one lap is shorter than a tick of some systems' CPU clocks


class TinyCamera:
    def __init__(self, parts: Parts | None = None, corners: NDArray[np.float32] | None = None) -> None:
        """Of parts, or of triangles (T, 3, 3)."""
        self._client = client = pybullet.connect(pybullet.DIRECT)
        if parts is not None:
            add_parts(pybullet, client, parts)
        for piece in () if corners is None else np.array_split(corners, len(corners) // PIECE + 1):
            vertices = piece.reshape(-1, 3).tolist()
            shape = pybullet.createVisualShape(
                pybullet.GEOM_MESH, vertices=vertices, indices=range(len(vertices)), physicsClientId=client
            )
            pybullet.createMultiBody(0, baseVisualShapeIndex=shape, physicsClientId=client)

    def render(self, pose: CameraPose, size: int, fov_deg: float) -> tuple[ArrayLike, ArrayLike]:
        """Draw a square picture, and return its RGBA pixels and its depth buffer."""
        forward, _, up = rotations(pose.quaternion).T
        return pybullet.getCameraImage(
            size,
            size,
            pybullet.computeViewMatrix(pose.position, pose.position + forward, up),
            pybullet.computeProjectionMatrixFOV(fov_deg, 1, NEAR, FAR),
            shadow=0,
            flags=pybullet.ER_NO_SEGMENTATION_MASK,
            renderer=pybullet.ER_TINY_RENDERER,
            physicsClientId=self._client,
        )[2:4]

    def frame(self, pose: CameraPose, size: int, fov_deg: float) -> Frame:
        pixels, buffer = self.render(pose, size, fov_deg)
        depth = FAR * NEAR / (FAR - (FAR - NEAR) * np.reshape(buffer, (size, size)))
        return Frame(np.reshape(pixels, (size, size, 4))[..., :3].astype(np.uint8), depth.astype(np.float32), None)

    def close(self) -> None:
        pybullet.disconnect(self._client)


@dataclass(frozen=True)
class CameraSpeed:
    scene: str
    size: int
    flyproof_ms: float
    tiny_renderer_ms: float
    ratio: float
    depth_agreement: float  # share of pixels within 5%: both must have drawn the same thing


@dataclass(frozen=True)
class Scaling:
    scene: str
    parts: int
    frame_ms: float  # at the first of SIZES
    growth: float  # over the first row's time


def beside_tiny_renderer(name: str, scene: Scene, rounds: int) -> list[CameraSpeed]:
    renderer, poses, rows = Renderer(scene), scenes.poses(scene, POSES), []
    with closing(TinyCamera(scene.parts)) as tiny:
        for size in SIZES:
            ours = np.array([renderer.render(pose, size, size, FOV_DEG).depth for pose in poses])
            theirs = np.array([tiny.frame(pose, size, FOV_DEG).depth for pose in poses])
            contenders = {
                "ours": laps(renderer, poses, size),
                "theirs": each_pose(partial(tiny.render, size=size, fov_deg=FOV_DEG), poses),
            }
            seconds = race(contenders, rounds)
            our_ms, their_ms = 1000 * seconds["ours"] / (LAPS * POSES), 1000 * seconds["theirs"] / POSES
            agreement = float(np.isclose(theirs, ours, rtol=0.05).mean())
            rows.append(CameraSpeed(name, size, our_ms, their_ms, their_ms / our_ms, agreement))
    return rows


def scaling(scene: Scene, rounds: int) -> list[Scaling]:
    variants = {
        "warehouse": scene,
        "ten times larger": scenes.larger(scene),
        "ten times as crowded": scenes.crowded(scene),
    }
    poses = scenes.poses(scene, POSES)
    seconds = race({name: laps(Renderer(each), poses, SIZES[0]) for name, each in variants.items()}, rounds)
    return [
        Scaling(name, len(each.parts), 1000 * seconds[name] / (LAPS * POSES), seconds[name] / seconds["warehouse"])
        for name, each in variants.items()
    ]


def laps(renderer: Renderer, poses: Sequence[CameraPose], size: int, count: int = LAPS) -> Callable[[], None]:
    draw = partial(renderer.render, width=size, height=size, fov_deg=FOV_DEG)
    draw(poses[0])  # compiles, or loads the cache
    return each_pose(draw, [*poses] * count)


def each_pose(draw: Callable[[CameraPose], object], poses: Sequence[CameraPose]) -> Callable[[], None]:
    def work() -> None:
        for pose in poses:
            draw(pose)

    return work
