"""How far the hull is from the objects of the scene, for a flight that did not log it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Indices, total
from flyproof.scenarios.geometry import bounds, nearest_parts
from flyproof.scenarios.meshes import chunks_of
from flyproof.scenarios.scene import Parts, Scene
from flyproof.scenarios.vehicle import Vehicle

STRIDE = 0.05  # m between the places that are measured: under the hull's height, so that no wire slips through
MAX_PLACES = 40_000
RIM_BALLS = 12
PEOPLE = ("worker",)  # kinds of object
NEAR = 3.0  # m from the flight, within which parts are tried first


class Gaps(NamedTuple):
    """From the hull to the nearest of some objects. Negative where they overlap."""

    moments: Indices
    metres: Floats
    objects: Indices  # into the scene's


def people_gaps(path: DenseTrajectory) -> tuple[Indices, Floats] | None:
    """Moments and metres, as logged or else from the scene. A scene with nobody in it says nothing of a real day."""
    if path.flight.person_distance is not None:
        return path.logged, path.flight.person_distance
    people = [index for index, thing in enumerate(path.scene.objects if path.scene else ()) if thing.kind in PEOPLE]
    if not people:
        return None
    gaps = hull_gaps(path, people, places(path, slice(None)))
    return gaps.moments, np.maximum(gaps.metres, 0.0)


def places(path: DenseTrajectory, window: slice) -> Indices:
    """Moments a stride apart, and ten a second while it stands still, since other things move."""
    moments = np.arange(len(path.time))[window]
    flown = total(np.linalg.norm(np.diff(path.position[window], axis=0), axis=1))
    progress = np.maximum(np.diff(flown) / STRIDE, np.diff(path.time[window]) * 10)
    marks = np.floor(total(progress) / max(1.0, progress.sum() / MAX_PLACES))
    return np.union1d(moments[np.unique(marks, return_index=True)[1]], moments[-1:])


def hull_gaps(path: DenseTrajectory, among: Collection[int], moments: Indices) -> Gaps:
    """Exact where the hull touches and at its nearest. Elsewhere it may read short, by less than the hull's radius."""
    centres, time = path.position[moments, None], path.time[moments]
    offsets, ball, reach = _hull_balls(path.vehicle)
    from_centre, objects = _nearest(path, among, centres, time)
    metres = from_centre - reach
    close = np.isfinite(metres) & (metres <= max(from_centre.min() - ball, 0.0))
    if close.any():
        gaps, objects[close] = _nearest(path, among, centres[close] + offsets, time[close])
        metres[close] = gaps - ball
    return Gaps(moments, metres, objects)


def touched(path: DenseTrajectory, among: Collection[int], moments: Indices, rise: float = 0.0) -> Indices:
    """The object that the hull overlaps at each moment, or -1. `rise` lifts the vehicle by so many metres."""
    centres, time = path.position[moments, None] + (0, 0, rise), path.time[moments]
    offsets, ball, reach = _hull_balls(path.vehicle)
    found = np.full(len(moments), -1)
    if (close := _nearest(path, among, centres, time, reach)[0] < reach).any():
        gaps, objects = _nearest(path, among, centres[close] + offsets, time[close], ball)
        found[close] = np.where(gaps < ball, objects, -1)
    return found


def _hull_balls(vehicle: Vehicle) -> tuple[Floats, float, float]:
    """A level hull as equal balls round its rim and on its axis: their centres, their radius, and their reach."""
    radius = min(vehicle.height / 2, vehicle.radius)
    rim = (vehicle.radius - radius) * np.exp(2j * np.pi * np.arange(RIM_BALLS) / RIM_BALLS)
    height = vehicle.height / 2 - radius
    centres = np.vstack([np.column_stack([rim.real, rim.imag, 0 * rim.real]), [(0, 0, height), (0, 0, -height)]])
    return centres, radius, max(vehicle.radius, vehicle.height / 2)


def _nearest(
    path: DenseTrajectory, among: Collection[int], groups: Floats, time: Floats, within: float = np.inf
) -> tuple[Floats, Indices]:
    """From each group of points (N, K, 3), at its time, to the nearest of the objects; and which that is.

    A distance over `within` is only known to be that or more.
    """
    scene, points, rows = path.scene, groups.reshape(-1, 3), np.arange(len(groups))
    assert scene is not None
    found = [_to_parts(_solid(scene, among), points, within)]
    for mover in (mover for mover in scene.movers if mover.object in among):
        when = time.repeat(groups.shape[1])
        x, y, yaw = (np.interp(when, mover.track[:, 0], column) for column in mover.track.T[1:])
        local = (points[:, 0] - x + 1j * (points[:, 1] - y)) * np.exp(-1j * yaw)
        gaps = nearest_parts(mover.parts, np.column_stack([local.real, local.imag, points[:, 2]]))[0]
        found.append((gaps, np.full(len(points), mover.object)))
    gaps, objects = (np.hstack([one.reshape(len(groups), -1) for one in column]) for column in zip(*found, strict=True))
    gaps, objects = gaps.min(axis=1), objects[rows, gaps.argmin(axis=1)]
    if any(mesh.object in among for mesh in scene.meshes):
        # The boxes that outline a mesh would close gaps that a drone can fly through.
        chunks, marked = chunks_of(scene.meshes), np.isin(np.arange(len(scene.objects)), list(among))
        for row in rows:
            gap, owner = chunks.nearest(groups[row], marked, min(gaps[row], within))
            if owner >= 0:
                gaps[row], objects[row] = gap, owner
    return gaps, objects


def _solid(scene: Scene, among: Collection[int]) -> Parts:
    parts = scene.true_parts
    return parts[parts["solid"] & np.isin(parts["object"], list(among))]


def _to_parts(parts: Parts, points: Floats, within: float) -> tuple[Floats, Indices]:
    if not len(parts):
        return np.full(len(points), np.inf), np.full(len(points), -1)
    low, high = bounds(parts)
    near = parts[((low <= points.max(axis=0) + NEAR) & (high >= points.min(axis=0) - NEAR)).all(axis=1)]
    gaps, index = nearest_parts(near, points)
    objects = np.append(near["object"], -1)[index].astype(np.intp)
    if within > NEAR and (far := gaps > NEAR).any():
        gaps[far], index = nearest_parts(parts, points[far])
        objects[far] = parts["object"][index]
    return gaps, objects
