"""Which prims play which objects of a scene, and where the moving ones are."""

import math
from typing import Any

import numpy as np

from flyproof.core.frames import Floats, level
from flyproof.envs.backend import UNLISTED
from flyproof.envs.backends.isaac.options import OwnStage
from flyproof.envs.usd import paths
from flyproof.scenarios.geometry import extents
from flyproof.scenarios.scene import Mover, Scene

Poses = dict[str, list[float]]
"""Prim path -> position and xyzw quaternion, in the scene's frame."""


class Cast:
    """Our own prims for most objects, and the user's for those that `own` binds or supplies."""

    def __init__(self, scene: Scene, own: OwnStage | None) -> None:
        self._scene = scene
        self._supplied = own.supplies if own else ()
        named = own.objects if own else {}
        self._bound = {index: named[thing.name] for index, thing in enumerate(scene.objects) if thing.name in named}
        self.omitted = {index for index, thing in enumerate(scene.objects) if own and not own.builds(thing)}
        self._ours = [mover for mover in scene.movers if mover.object not in self.omitted]
        driven = {index for index in self._bound if scene.objects[index].kind not in self._supplied}
        self._theirs = [mover for mover in scene.movers if mover.object in driven]
        self._owners = {
            self._bound.get(index) or paths.object_path(scene, index): index for index in range(len(scene.objects))
        }

        self._prims = [paths.part_path(scene, m.object, number) for m in self._ours for number in range(len(m.parts))]
        self._prims += [self._bound[mover.object] for mover in self._theirs]
        radii = [np.linalg.norm(extents(mover.parts), axis=1) for mover in self._ours]
        self._radii = np.concatenate([*radii, np.full(len(self._theirs), math.inf)])  # we do not know their size
        self._poses = self._poses_at(0.0)

    def bindings(self) -> list[dict[str, Any]]:
        """The user's prims, as the bridge's `graft` takes them."""
        members = []
        movers = {mover.object: mover for mover in self._theirs}
        for index, prim in self._bound.items():
            thing = self._scene.objects[index]
            place = movers[index].pose_at(0.0) if index in movers else (*thing.position[:2], thing.yaw)
            pose = None if thing.kind in self._supplied else _on_floor(*place)
            members.append({"prim": prim, "name": thing.name, "pose": pose, "moves": index in movers})
        return members

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """The same movers, with other tracks."""
        by_object = {mover.object: mover for mover in movers}
        self._ours, self._theirs = ([by_object[one.object] for one in each] for each in (self._ours, self._theirs))

    def owner(self, collider: str) -> int:
        """The index of the object that a collider is part of."""
        while collider and collider not in self._owners:
            collider = collider.rpartition("/")[0]
        return self._owners.get(collider, UNLISTED)

    def moves(self, until: float, steps: int, position: Floats, reach: float) -> list[Poses]:
        """What to move in each of the physics steps that lead up to the time `until`.

        Prims that come within `reach` of `position` move at every step. Moving a prim is slow, so the rest catch up in
        the last one.
        """
        before, after = self._poses, self._poses_at(until)
        self._poses = after
        changed = (before != after).any(axis=1)
        shifts = np.linalg.norm(after[:, :3] - before[:, :3], axis=1)
        near = np.linalg.norm(before[:, :3] - position, axis=1) < reach + self._radii + shifts
        shares = np.arange(1, steps)[:, None, None] / steps
        between = (1 - shares) * before[changed & near] + shares * after[changed & near]
        between[..., 3:] /= np.linalg.norm(between[..., 3:], axis=-1, keepdims=True)
        return [*(self._named(changed & near, poses) for poses in between), self._named(changed, after[changed])]

    def _named(self, chosen: Any, poses: Floats) -> Poses:
        return dict(zip((self._prims[index] for index in np.flatnonzero(chosen)), poses.tolist(), strict=True))

    def _poses_at(self, time: float) -> Floats:
        parts = np.concatenate([self._scene.parts[:0], *(mover.parts_at(time) for mover in self._ours)])
        theirs = [_on_floor(*mover.pose_at(time)) for mover in self._theirs]
        return np.vstack([np.hstack([parts["position"], parts["quaternion"]]), *theirs])


def _on_floor(x: float, y: float, yaw: float) -> list[float]:
    return [float(x), float(y), 0.0, *level(yaw).tolist()]
