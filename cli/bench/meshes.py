"""The camera on triangles, beside the libraries that can draw or cast rays at them on a CPU."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from flyproof.cli.bench import scenes
from flyproof.cli.bench.camera import FOV_DEG, SIZES, TinyCamera, each_pose, laps
from flyproof.core.errors import InputError, import_extra
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.envs.tessellation import box_mesh, decal_mesh, tessellate
from flyproof.scenarios.geometry import rotations
from flyproof.scenarios.scene import Mesh, Pattern, Scene, Shape

LAPS = 4
SIZE = SIZES[-1]
Depth = Callable[[CameraPose], np.ndarray]


@dataclass(frozen=True)
class MeshSpeed:
    drawn_by: str
    triangles: int
    frame_ms: float
    depth_agreement: float  # share of pixels within 1% of Flyproof's on the first row


def as_meshes(scene: Scene) -> Scene:
    """A generated warehouse as a modeller would deliver it: all triangles, with its textures."""
    parts = scene.parts
    textured = np.isin(parts["pattern"], list(scene.materials)) & (parts["shape"] == Shape.BOX)
    vertices, faces, rows = tessellate(parts[~textured])
    colors = np.rint(255 * parts[~textured]["color"][rows[faces[:, 0]]].clip(0, 1)).astype(np.uint8)
    meshes = [Mesh(0, vertices.astype(np.float32), faces.astype(np.uint32), colors), *map(decal_mesh, scene.decals)]
    meshes += [box_mesh(part, scene.materials[Pattern(part["pattern"])]) for part in parts[textured]]
    return replace(scene, parts=parts[:0], decals=(), materials={}, meshes=tuple(meshes))


def finer(scene: Scene) -> Scene:
    """The same surfaces in ten times the triangles: each is cut into nine alike, and one of those in two."""
    small = [((i, j), (i + 1, j), (i, j + 1)) for i in range(3) for j in range(3 - i)]
    small += [((i + 1, j), (i + 1, j + 1), (i, j + 1)) for i in range(2) for j in range(2 - i)]
    steps = np.array([((0, 0), (1, 0), (0.5, 0.5)), ((0, 0), (0.5, 0.5), (0, 1)), *small[1:]]).reshape(-1, 2) / 3
    shares = np.column_stack([1 - steps.sum(axis=1), steps]).astype(np.float32)

    def cut(mesh: Mesh) -> Mesh:
        vertices = (shares @ mesh.vertices[mesh.faces]).reshape(-1, 3)
        uv = None if mesh.uv is None else (shares @ mesh.uv[mesh.faces]).reshape(-1, 2)
        faces = np.arange(len(vertices), dtype=np.uint32).reshape(-1, 3)
        return replace(mesh, vertices=vertices, faces=faces, colors=mesh.colors.repeat(10, axis=0), uv=uv)

    return replace(scene, meshes=tuple(map(cut, scene.meshes)))


def beside_libraries(scene: Scene, poses: Sequence[CameraPose], rounds: int) -> list[MeshSpeed]:
    """Flyproof gives smoothed, textured colour, depth and ids. The ray casters give depth alone."""
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in scene.meshes])
    ours = {"Flyproof": Renderer(scene), "Flyproof, ten times the triangles": Renderer(finer(scene))}
    with closing(TinyCamera(corners=corners)) as tiny:
        theirs: dict[str, Depth] = {"Embree's Python bindings": _embreex(corners)}
        with suppress(InputError):  # it is an extra
            theirs["Open3D's ray caster"] = _open3d(corners)
        contenders = {name: laps(renderer, poses, SIZE, LAPS) for name, renderer in ours.items()}
        contenders |= {name: each_pose(depth, poses) for name, depth in theirs.items()}
        contenders["TinyRenderer"] = each_pose(partial(tiny.render, size=SIZE, fov_deg=FOV_DEG), poses)
        depths = {name: [each.render(pose, SIZE, SIZE, FOV_DEG).depth for pose in poses] for name, each in ours.items()}
        depths |= {name: [*map(depth, poses)] for name, depth in theirs.items()}
        depths["TinyRenderer"] = [tiny.frame(pose, SIZE, FOV_DEG).depth for pose in poses]
        seconds = scenes.race(contenders, rounds)
    return [
        MeshSpeed(
            name,
            len(corners) * (10 if "ten times" in name else 1),
            1000 * seconds[name] / len(poses) / (LAPS if name in ours else 1),
            float(np.isclose(depths[name], depths["Flyproof"], rtol=0.01).mean()),
        )
        for name in contenders
    ]


def _rays() -> Callable[[CameraPose], np.ndarray]:
    """Rows of origin and direction. Each direction is 1 along the optical axis, so that a hit's t is its depth."""
    up, left = np.tan(np.radians(FOV_DEG) / 2) * (1 - (2 * np.indices((SIZE, SIZE)).reshape(2, -1) + 1) / SIZE)
    local = np.column_stack([np.ones(SIZE**2), left, up]).astype(np.float32)
    rays = np.empty((SIZE**2, 6), np.float32)

    def through(pose: CameraPose) -> np.ndarray:
        rays[:, :3], rays[:, 3:] = pose.position, local @ rotations(pose.quaternion).T.astype(np.float32)
        return rays

    return through


def _open3d(corners: np.ndarray) -> Depth:
    caster, rays = import_extra("open3d", "open3d").t.geometry.RaycastingScene(nthreads=1), _rays()
    caster.add_triangles(corners.reshape(-1, 3), np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3))
    return lambda pose: caster.cast_rays(rays(pose), nthreads=1)["t_hit"].numpy().reshape(SIZE, SIZE)


def _embreex(corners: np.ndarray) -> Depth:
    caster, rays = import_extra("embreex.rtcore_scene", "meshes").EmbreeScene(), _rays()
    import_extra("embreex.mesh_construction", "meshes").TriangleMesh(caster, corners)
    return lambda pose: caster.run(*np.hsplit(rays(pose), 2), query="DISTANCE").reshape(SIZE, SIZE)
