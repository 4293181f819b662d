"""An episode as a USD file, with its textures."""

import math
import tempfile
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd

from flyproof.core.frames import level
from flyproof.envs.backend import camera_pose
from flyproof.envs.usd import paths
from flyproof.envs.usd.looks import add_camera, add_lights, quatd
from flyproof.envs.usd.stage import build_stage
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sensors import FORWARD

FRAME_RATE = 24  # time samples a second
CAMERA = f"{paths.VEHICLE}/Camera"


def usd_files(episode: Episode, out: Path) -> dict[Path, bytes]:
    """The contents of `out`, and of any textures in NAME-textures beside it. A `.usdz` holds them itself."""
    suffix = out.suffix.lower()
    with tempfile.TemporaryDirectory(prefix="flyproof-") as folder:
        textures = Path(folder) / ("textures" if suffix == ".usdz" else f"{out.stem}-textures")
        layer = Path(folder) / f"episode{suffix.replace('z', 'c')}"
        stage = episode_stage(episode, textures)
        stage.GetRootLayer().Export(str(layer))
        images = {file.relative_to(folder): file.read_bytes() for file in sorted(textures.glob("*"))}
        if suffix != ".usdz":
            return {out: layer.read_bytes(), **{out.parent / name: content for name, content in images.items()}}
        with Sdf.ZipFileWriter.CreateNew(str(package := layer.with_suffix(suffix))) as writer:
            for name in Path(layer.name), *images:
                writer.AddFile(str(folder / name), name.as_posix())
        return {out: package.read_bytes()}


def episode_stage(episode: Episode, texture_folder: Path) -> Usd.Stage:
    """The scene with lights, the vehicle and its cameras at the start, and movers animated up to the time limit."""
    vehicle, rules = episode.vehicle, episode.task.rules
    stage = build_stage(
        episode.scene, vehicle, episode.start, episode.disturbance.payload, texture_folder=texture_folder
    )
    add_lights(stage, episode.scene)
    for name, camera in vehicle.all_cameras.items():
        pose = camera_pose(vehicle, np.zeros(3), level(0.0), episode.start_tilt, name)
        width, height = camera.resolution or (1, 1)
        add_camera(stage, CAMERA if name == FORWARD else f"{CAMERA}_{name}", pose, camera.fov_deg, width / height)
    _animate(stage, episode.scene, rules.time_limit if rules else 0.0)
    about = {name: getattr(episode, name) for name in ("scenario", "split", "opposite", "instruction")}
    stage.GetRootLayer().customLayerData = {"flyproof": about | {"seed": str(episode.seed)}}  # it may exceed 64 bits
    if episode.target is not None:
        stage.GetDefaultPrim().CreateRelationship("flyproof:target").AddTarget(
            paths.object_path(episode.scene, episode.target)
        )
    return stage


def _animate(stage: Usd.Stage, scene: Scene, seconds: float) -> None:
    last = math.ceil(seconds * FRAME_RATE)
    stage.SetTimeCodesPerSecond(FRAME_RATE)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(last)
    layer = stage.GetRootLayer()
    with Sdf.ChangeBlock():
        for mover in scene.movers:
            frames = np.stack([mover.parts_at(frame / FRAME_RATE) for frame in range(last + 1)])
            for number, history in enumerate(frames.T):
                prim = Sdf.Path(paths.part_path(scene, mover.object, number))
                for name, values, typed in [
                    ("xformOp:translate", history["position"], Gf.Vec3d),
                    ("xformOp:orient", history["quaternion"], quatd),
                ]:
                    moves = np.diff(values, axis=0).any(axis=1)
                    needed = np.flatnonzero(np.r_[moves, False] | np.r_[False, moves])  # a pause needs only its ends
                    attribute = prim.AppendProperty(name)
                    for frame, value in zip(needed.tolist(), values[needed].tolist(), strict=True):
                        layer.SetTimeSample(attribute, frame, typed(value))
