"""Where a camera was pointing, and what the building hid from it."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Mask, Points
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import bounds, first_hits
from flyproof.scenarios.scene import Mesh
from flyproof.scenarios.sensors import Camera

if TYPE_CHECKING:
    from trimesh.ray.ray_pyembree import RayMeshIntersector

NO_BUILDING = "the building is not known, so a rack may have stood between; give a site"
GLANCE = 0.2  # s between the lines of sight that are tried along a flight
PERSON = 1.7  # m
LEVELS = (0.2, 0.6, 1.0)  # shares of a target's height at which it is looked for
CLEAR = 0.02  # m above those, so that the floor does not hide a flat one


def camera_poses(path: DenseTrajectory, camera: Camera, times: Floats) -> tuple[Floats, Floats]:
    """`Flight.camera_poses`, at any seconds since the start."""
    sampled = path.time[path.logged]
    angles = {name: getattr(path.flight, name) for name in ("yaw", "pitch", "roll", "tilt")}
    posed = Flight(times, np.column_stack([np.interp(times, path.time, column) for column in path.position.T]))
    known = {name: np.interp(times, sampled, np.unwrap(angle)) for name, angle in angles.items() if angle is not None}
    return replace(posed, **known).camera_poses(camera)


class Occluders:
    """The things in a flight's scene that can block a line of sight."""

    def __init__(self, path: DenseTrajectory, movers: bool = True, but: str | None = None) -> None:
        """`but` names an object to leave out, since it does not hide itself."""
        assert path.scene is not None
        self._scene, parts = path.scene, path.scene.true_parts
        own = [index for index, thing in enumerate(path.scene.objects) if thing.name == but]
        self._parts = parts[parts["solid"] & ~np.isin(parts["object"], own)]
        self._meshes = tuple(mesh for mesh in path.scene.meshes if mesh.solid and mesh.object not in own)
        self._low, self._high = bounds(self._parts)
        self._movers = path.scene.movers if movers else ()

    def hide(self, points: Floats, eye: Floats, time: float) -> Mask:
        """Which of the points (N, 3) cannot be seen from `eye`, at this many seconds since the start."""
        low, high = np.minimum(points.min(axis=0), eye), np.maximum(points.max(axis=0), eye)
        parts = [self._parts[((self._low <= high) & (self._high >= low)).all(axis=1)]]
        for mover in self._movers:
            at = np.array(mover.pose_at(time)[:2])
            reach = 2 * self._scene.objects[mover.object].radius  # limbs swing out of its circle
            if ((at >= low[:2] - reach) & (at <= high[:2] + reach)).all():
                parts.append(mover.parts_at(time))
        near, rays = np.concatenate(parts, dtype=self._parts.dtype), points - eye
        hidden = first_hits(near, eye, rays)[0] <= 1 if len(near) else np.zeros(len(points), dtype=bool)
        if self._meshes:
            origins = np.tile(eye, (len(rays), 1))
            hits, ray, _ = _intersector(self._meshes).intersects_location(origins, rays, multiple_hits=False)
            hidden[ray] |= np.linalg.norm(hits.reshape(-1, 3) - eye, axis=1) <= np.linalg.norm(rays[ray], axis=1)
        return hidden


@lru_cache(maxsize=2)
def _intersector(meshes: tuple[Mesh, ...]) -> "RayMeshIntersector":
    """Made once for a site, whose episodes share its meshes."""
    from trimesh import Trimesh
    from trimesh.ray.ray_pyembree import RayMeshIntersector

    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes]).reshape(-1, 3)
    return RayMeshIntersector(Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False))


def hidden_along(path: DenseTrajectory, target: Points, name: str | None, wanted: Mask) -> Mask:
    """At each wanted moment, whether the building hides all of a target that stands at these points.

    `name` is that of its object, which gives its height. Without one, it is as tall as a person.
    """
    assert path.scene is not None
    thing = next((thing for thing in path.scene.objects if thing.name == name), None)
    base, height = (0.0, PERSON) if thing is None else (thing.position[2], thing.height)
    occluders, moments = Occluders(path, movers=False, but=name), np.flatnonzero(wanted)
    _, glances, held = np.unique(np.floor(path.time[moments] / GLANCE), return_index=True, return_inverse=True)
    found, hidden = [], np.zeros(len(path.time), dtype=bool)
    for at in moments[glances]:
        points = np.array([(target[at].real, target[at].imag, base + share * height + CLEAR) for share in LEVELS])
        found.append(occluders.hide(points, path.position[at], path.time[at]).all())
    hidden[moments] = np.array(found, dtype=bool)[held]
    return hidden
