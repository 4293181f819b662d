"""An episode as PLY files, for MeshLab, CloudCompare or Open3D: world frame, metres, z up."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats, rotation_matrix
from flyproof.envs.backend import camera_pose
from flyproof.envs.camera import Renderer
from flyproof.envs.tessellation import tessellate
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Mesh, Scene
from flyproof.scenarios.vehicle import Vehicle

FRAME_PERIOD = 0.5  # s between fused frames
FRAME_SIZE = 192  # pixels
DEPTH_RANGE = 15.0  # m; further off, pixels are too far apart to make a surface
VOXEL = 0.05  # m; the points in each cube are averaged
FIRST_COLOR, LAST_COLOR = (0.1, 0.3, 0.9), (0.9, 0.1, 0.1)  # of the path

_PLY_TYPES = {"float32": "float", "uint8": "uchar", "int32": "int"}
Integers = NDArray[np.intp]


def ply_files(out: Path, scene: Scene, flight: Flight, vehicle: Vehicle) -> dict[Path, bytes]:
    """The contents of `out` (the scene), and beside it of NAME-path.ply and NAME-depth.ply."""
    return {
        out: scene_ply(scene),
        out.with_stem(f"{out.stem}-path"): path_ply(flight),
        out.with_stem(f"{out.stem}-depth"): depth_ply(scene, flight, vehicle),
    }


def scene_ply(scene: Scene) -> bytes:
    """Coloured triangles, with whatever moves as it is at the start. A vertex's `object` indexes the scene's."""
    parts = np.concatenate([scene.true_parts, scene.moving_parts(0.0)])
    points, corners, rows = tessellate(parts)
    vertices = [_vertices(points, parts["color"][rows], object=parts["object"][rows])]
    vertices += [_mesh_corners(mesh) for mesh in scene.meshes]
    corners = np.concatenate([corners, np.arange(len(points), sum(map(len, vertices))).reshape(-1, 3)])
    face = np.empty(len(corners), [("count", "u1"), ("vertex_indices", "<i4", 3)])
    face["count"], face["vertex_indices"] = 3, corners
    return _encode(vertex=np.concatenate(vertices), face=face)


def _mesh_corners(mesh: Mesh) -> np.ndarray:
    """Three vertices for each triangle, in the colour at its middle."""
    colors = mesh.colors / 255
    if mesh.texture and mesh.uv is not None:
        image, (u, v) = mesh.texture.image, mesh.uv[mesh.faces].mean(axis=1).T
        row, column = np.floor([-v * image.shape[0], u * image.shape[1]]).astype(int)
        colors = colors * image[row % image.shape[0], column % image.shape[1]] / 255
    points = mesh.vertices[mesh.faces].reshape(-1, 3).astype(float)
    return _vertices(points, colors.repeat(3, axis=0), object=np.full(len(points), mesh.object, "<i4"))


def path_ply(flight: Flight) -> bytes:
    """A vertex with its `time` for each sample, from blue to red, joined by edges."""
    count = len(flight.time)
    vertex = _vertices(flight.position, np.linspace(FIRST_COLOR, LAST_COLOR, count), time=flight.time.astype("<f4"))
    edge = np.rec.fromarrays(
        [np.arange(count - 1), np.arange(1, count)], dtype=[("vertex1", "<i4"), ("vertex2", "<i4")]
    )
    return _encode(vertex=vertex, edge=edge)


def depth_ply(scene: Scene, flight: Flight, vehicle: Vehicle) -> bytes:
    """What the camera saw along the flight, from its true poses and with no disturbance, as one cloud."""
    yaw, pitch, roll, tilt = (
        np.zeros(len(flight.time)) if angle is None else angle
        for angle in (flight.yaw, flight.pitch, flight.roll, flight.tilt)
    )
    attitudes = Rotation.from_euler("ZYX", np.column_stack([yaw, pitch, roll])).as_quat()
    fov, renderer = vehicle.camera.fov_deg, Renderer(scene)
    up, left = math.tan(math.radians(fov) / 2) * (1 - (2 * np.indices((FRAME_SIZE, FRAME_SIZE)) + 1) / FRAME_SIZE)
    rays = np.stack([np.ones_like(up), left, up], axis=-1)
    clouds = []
    for sample in np.unique(flight.time // FRAME_PERIOD, return_index=True)[1]:
        pose = camera_pose(vehicle, flight.position[sample], attitudes[sample], float(tilt[sample]))
        frame = renderer.render(pose, FRAME_SIZE, FRAME_SIZE, fov, float(flight.time[sample]))
        seen = frame.depth < DEPTH_RANGE
        points = pose.position + (rays[seen] * frame.depth[seen, None]) @ rotation_matrix(pose.quaternion).T
        clouds.append(np.column_stack([points, frame.rgb[seen] / 255, np.ones(len(points))]))
        if len(clouds) > 30:  # so that memory follows the size of the hall, not the length of the flight
            clouds = [_pooled(np.concatenate(clouds))]
    cloud = _pooled(np.concatenate(clouds))
    return _encode(vertex=_vertices(cloud[:, :3], cloud[:, 3:6]))


def _pooled(cloud: Floats) -> Floats:
    """Rows are a point, its colour and how many pixels it stands for. One is left for each cube."""
    cubes = np.rint(cloud[:, :3] / VOXEL).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    owners, weights = np.unique(cubes, return_inverse=True)[1], cloud[:, 6]
    totals = np.bincount(owners, weights)
    return np.column_stack([*(np.bincount(owners, weights * column) / totals for column in cloud.T[:6]), totals])


def _vertices(points: Floats, colors: np.ndarray, **more: np.ndarray) -> np.ndarray:
    columns = [*points.astype("<f4").T, *np.rint(255 * colors.clip(0, 1)).astype(np.uint8).T, *more.values()]
    names = ["x", "y", "z", "red", "green", "blue", *more]
    return np.rec.fromarrays(columns, dtype=[(name, column.dtype) for name, column in zip(names, columns, strict=True)])


def _encode(**elements: np.ndarray) -> bytes:
    lines = ["ply", "format binary_little_endian 1.0", "comment Flyproof: metres, z up"]
    for name, rows in elements.items():
        lines.append(f"element {name} {len(rows)}")
        if name == "face":
            lines.append("property list uchar int vertex_indices")
        else:
            lines += [f"property {_PLY_TYPES[rows.dtype[column].name]} {column}" for column in rows.dtype.names or ()]
    return "\n".join([*lines, "end_header\n"]).encode() + b"".join(rows.tobytes() for rows in elements.values())
