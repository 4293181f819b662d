"""What makes a layout a fair episode. Each test raises `UnfitError` with the reason."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.trajectory import distance_to_line, point
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import distances, visible_share
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.scene import Parts, Scene
from flyproof.scenarios.task import CheckSpec, Task
from flyproof.scenarios.tasks.generator import StagePair, Step
from flyproof.scenarios.tasks.placement import Placement, UnfitError
from flyproof.scenarios.vehicle import Vehicle

IMAGE_SIZE = 128
MIN_PIXELS = 20.0
MARGIN = 0.25  # m between the hull and anything solid, on the reference flight
PERSON_MARGIN = 0.9  # m between the hull and the circle that holds anything that moves
HEADROOM = 1.5  # m below the roof, where lamps and beams hang
LOWEST = 0.4  # m above the floor, unless it is landing
GRAZE = 0.4  # m by which a real flight may stray from the reference
LONGEST = 180.0  # s
AT_REST = np.arange(1, 8) / 10  # s after its end at which a reference flight is taken to hold still


def reference_of(steps: Sequence[Step]) -> Reference:
    return Reference(tuple(leg for step in steps for leg in step.legs))


def require_seen(placement: Placement, draft: Scene, plan: StagePair, tilt: float) -> None:
    """Each object is large enough in the picture to be told from the others, and nearly whole."""
    camera = placement.vehicle.camera
    parts = np.concatenate([draft.parts, draft.moving_parts(0.0)]) if draft.movers else draft.parts
    for thing, pose in (*((thing, placement.start) for thing in plan.seen), *plan.sighted):
        position = (*placement.ahead(*camera.position[:2], of=pose), pose.z + camera.position[2])
        quaternion = Rotation.from_euler("ZY", [pose.yaw, -tilt]).as_quat()
        share, pixels = visible_share(parts, thing.index, position, quaternion, camera.fov_deg, IMAGE_SIZE)
        if share < plan.least_share:
            raise UnfitError(f"a {thing.prop.kind} was hidden or outside the picture")
        if pixels < MIN_PIXELS:
            raise UnfitError(f"a {thing.prop.kind} covered under {MIN_PIXELS:g} pixels of a {IMAGE_SIZE} px picture")


def _verdict(flight: Flight, task: Task) -> Verdict:
    """Taking the target to be always in view can only help a flight that must fail."""
    time = np.append(flight.time, flight.time[-1] + AT_REST)
    rows = np.minimum(np.arange(len(time)), len(flight.time) - 1)
    yaw = None if flight.yaw is None else flight.yaw[rows]
    contact = None if flight.contact is None else flight.contact[rows]
    return judge(Flight(time, flight.position[rows], yaw, contact, target_in_view=np.ones(len(time), bool)), task)


def _widened(stages: Sequence[CheckSpec], metres: float) -> tuple[CheckSpec, ...]:
    return tuple(
        one.model_copy(update={"radius": one.radius + metres}) if isinstance(one, ReachCheck) else one for one in stages
    )


def require_passed(task: Task, own: Flight) -> None:
    """The checks pass the reference flight. On the way through several stages it keeps well away from look-alikes."""
    if len(task.stages) > 1 and any(one.instead_of != len(task.stages) - 1 for one in task.look_alikes):
        task = task.model_copy(update={"look_alikes": _widened(task.look_alikes, GRAZE)})
    if cause := _verdict(own, task).cause:
        raise UnfitError(f"the reference flight failed its check ({cause.key})")


def require_decisive(task: Task, own: Flight, opposite: Flight | None) -> None:
    """The checks pass the reference flight, and fail the opposite's and one that stays at the start."""
    require_passed(task, own)
    # With several stages, the opposite's way to a later one can graze an earlier one's region. It must miss clearly.
    widened = task.model_copy(update={"stages": _widened(task.stages, GRAZE)})
    if opposite and any(_verdict(opposite, one).passed for one in (task, widened)[: len(task.stages)]):
        raise UnfitError("the opposite's flight passed too")
    still = np.zeros(len(own.time), dtype=int)
    if _verdict(Flight(own.time, own.position[still], yaw=np.asarray(own.yaw)[still]), task).passed:
        raise UnfitError("staying at the start passed")


def require_needed(placement: Placement, steps: Sequence[Step]) -> None:
    """Going to an object needs no stop unless the words ask for one, so it must not lie on the way to the next."""
    places = [placement.start[:2], *(step.target.xy if step.target else None for step in steps)]
    for step, before, after in zip(steps, places, places[2:], strict=False):
        check = step.checks[-1]
        if not (isinstance(check, ReachCheck) and check.center and step.look_alikes and before and after):
            continue
        if math.dist(check.center, after) < check.radius:  # the next stage is about the same place
            continue
        if distance_to_line(point(check.center), point(before), point(after)) < check.radius:
            raise UnfitError("an object to go to lay on the way to the next")


def require_flyable(placement: Placement, draft: Scene, steps: Sequence[Step]) -> Flight:
    """The reference flight of these steps, which ends and keeps clear of everything."""
    flight = reference_of(steps).rollout(placement.start, 0.0, Progress(), LONGEST)
    path, last = flight.position, steps[-1]
    if flight.time[-1] > LONGEST - 1:
        raise UnfitError(f"the reference flight did not end within {LONGEST:g} s")
    if not last.leaves_floor and not placement.hall.work_floor.contains(path):
        raise UnfitError("the reference flight left the open floor")
    if path[:, 2].max() > draft.size[2] - HEADROOM or (path[:, 2].min() < LOWEST and not last.lands):
        raise UnfitError("the reference flight came too near the floor or the roof")

    surface = last.target.index if last.lands and last.target else -1
    solid = draft.parts[draft.parts["solid"] & (draft.parts["object"] != surface)]
    if _hull_gap(solid, path[::2], placement.vehicle) < MARGIN:
        raise UnfitError("the reference flight came too near an object")
    for mover in draft.movers:
        x, y = (np.interp(flight.time, mover.track[:, 0], mover.track[:, axis]) for axis in (1, 2))
        gap = np.hypot(path[:, 0] - x, path[:, 1] - y).min() - draft.objects[mover.object].radius
        if gap < placement.vehicle.radius + PERSON_MARGIN:
            raise UnfitError("the reference flight came too near a person")
    return flight


def _hull_gap(solid: Parts, path: Floats, vehicle: Vehicle) -> float:
    """At least this is left round the hull. A wide one is flat, so a ring of balls holds it better than one ball."""
    turns = np.linspace(0, 2 * np.pi, 12 if vehicle.oversize else 0, endpoint=False)
    ring = vehicle.oversize * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    centres = np.concatenate([path, *(path + offset for offset in ring)])
    return float(distances(solid, centres).min()) - math.hypot(vehicle.radius - vehicle.oversize, vehicle.height / 2)
