"""What a flight's log says about its surroundings, measured on the scene itself so that all back ends agree."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats, rotation_matrix
from flyproof.envs.termination import LogEntry
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import TAKEN_OFF
from flyproof.scenarios.scene import Mover
from flyproof.scenarios.vehicle import Vehicle

RIM_BALLS = 12


class Surroundings(NamedTuple):
    """One value for each entry of the log; `Flight` says what each means."""

    clearance: Floats
    person_distance: Floats
    target_in_view: NDArray[np.bool_]


def measure_surroundings(episode: Episode, movers: tuple[Mover, ...], log: Sequence[LogEntry]) -> Surroundings:
    """Distances are from the hull, and zero to whatever was touched on the way to that entry.

    `movers` have the tracks that they really followed.
    """
    from flyproof.envs.camera import Renderer  # loads numba, which flying without pictures does not need

    scene, vehicle, target, rules = episode.scene, episode.vehicle, episode.target, episode.task.rules
    assert rules is not None  # or it could not have been flown
    renderer = Renderer(scene if movers is scene.movers else replace(scene, movers=movers))
    obstacles = np.array([not rules.may_touch(thing.name) for thing in scene.objects])
    not_floor = np.array([thing.kind != "floor" for thing in scene.objects])
    pads = [thing for thing in scene.objects if rules.may_touch(thing.name) and thing.kind != "floor"]
    people = np.array([thing.kind == "worker" for thing in scene.objects])
    names = np.array([thing.name for thing in scene.objects])
    centres, radius = _hull_balls(vehicle)

    def gap(points: Floats, entry: LogEntry, among: NDArray[np.bool_]) -> float:
        if entry.touched and entry.touched in names[among]:
            return 0.0
        return max(0.0, renderer.nearest(points, entry.time, among)[0] - radius)

    rows, taking_off = [], episode.start_surface is not None
    for entry in log:
        position, quaternion = entry.state.position, entry.state.quaternion
        points = position + centres @ rotation_matrix(quaternion).T
        seen = target is not None and renderer.in_view(entry.camera, target, vehicle.camera.fov_deg, entry.time)
        taking_off = taking_off and math.dist(position, episode.start[:3]) <= TAKEN_OFF
        among = obstacles & (names != episode.start_surface) if taking_off else obstacles
        # Over a landing surface the floor is no danger, however near it is.
        if taking_off or any(math.dist(position[:2], pad.position[:2]) <= pad.radius for pad in pads):
            among = among & not_floor
        clearance = 0.0 if entry.collided else gap(points, entry, among)
        rows.append((clearance, gap(points, entry, people), seen))
    clearances, person_distance, in_view = np.array(rows).T
    return Surroundings(clearances, person_distance, in_view > 0)


def _hull_balls(vehicle: Vehicle) -> tuple[Floats, float]:
    """The hull as equal balls, one at the centre and a ring at the rim: their body-frame centres, and their radius.

    Against a wall or anything as broad, that reads at most 3.5% of the vehicle's radius too far.
    """
    radius = min(vehicle.height / 2, vehicle.radius)
    angles = np.arange(RIM_BALLS) * math.tau / RIM_BALLS
    ring = (vehicle.radius - radius) * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(RIM_BALLS)])
    height = vehicle.height / 2 - radius  # above zero only for a vehicle taller than it is wide
    return np.vstack([ring, [(0, 0, height), (0, 0, -height)]]), radius
