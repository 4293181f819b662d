"""The legs that fly each kind of check, from wherever the stage before it ended."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import singledispatch

import numpy as np

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.checks.decline import DeclineCheck
from flyproof.scenarios.checks.face import FaceCheck
from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.checks.hover import HoverCheck
from flyproof.scenarios.checks.labels import LEAST_PIXELS, MOST_SMEAR, Label
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.checks.lane import LaneCheck
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.checks.passing import PassCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.scan import ScanCheck
from flyproof.scenarios.checks.shape import ShapeCheck
from flyproof.scenarios.checks.takeoff import TakeoffCheck
from flyproof.scenarios.checks.traverse import TraverseCheck
from flyproof.scenarios.checks.turn import TurnCheck
from flyproof.scenarios.legs.approach import ApproachLeg
from flyproof.scenarios.legs.bypass import BypassLeg
from flyproof.scenarios.legs.ground import DockLeg, LandHereLeg, TakeOffLeg
from flyproof.scenarios.legs.land import STAY
from flyproof.scenarios.legs.line import LineLeg
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.legs.planned import CRUISE, FlyToLeg, HoldLeg, YieldingLeg
from flyproof.scenarios.legs.relative import MoveLeg, PauseLeg, TurnLeg, WeaveLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.legs.sweep import SWEEP_SPEED, sweep_legs
from flyproof.scenarios.legs.trail import TrailLeg
from flyproof.scenarios.legs.traverse import TraverseLeg
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.grid import AMPLE_ROOM, LEAST_ROOM
from flyproof.scenarios.reference import DeclineLeg, Leg
from flyproof.scenarios.sensors import Camera, Intrinsics
from flyproof.scenarios.task import CheckSpec

Legs = tuple[Leg, ...]

USUAL_HEIGHT = 1.5  # m, where a check leaves the height open
USUAL_RADIUS = 2.0  # m, likewise of an orbit
VIEWING = 0.9  # m, the nearest that it stops to something that it must look at
UNPLANNED_ROOM = 0.33  # m that a leg needs if it does not plan: a real vehicle swings wide of its line
LONGEST_WAIT = 30.0  # s for which it trails a target that is going to stop
RUN_UP = 1.5  # m before an opening, where it lines up
_WAYS = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_ROUND = np.exp(1j * np.arange(48) * math.tau / 48)


class NoWayError(Exception):
    """The planner cannot fly a stage. The message completes "the reference cannot fly it, because ..."."""


def legs_for(check: CheckSpec, airspace: Airspace, pose: Pose) -> Legs:
    """Legs that pass the check from that pose. A user's check gives its own, with a method `legs(airspace, pose)`.

    Raises:
        NoWayError: The check has no legs, or the building leaves no way to fly them.
    """
    own = getattr(check, "legs", None)
    return tuple(own(airspace, pose)) if callable(own) else _legs(check, airspace, pose)


@singledispatch
def _legs(check: CheckSpec, airspace: Airspace, pose: Pose) -> Legs:
    raise NoWayError("it is a check of your own, which gives no legs")


def _heights(span: tuple[float, float] | None) -> list[float]:
    """Those to try, the usual one first."""
    low, high = span or (0.0, 4.0)
    margin = min(0.3, (high - low) / 2)
    tried = np.clip(USUAL_HEIGHT + np.array([0, 0.6, -0.5, 1.2, 2.0, 3.0]), low + margin, high - margin)
    return list(dict.fromkeys(tried.tolist()))


def _at(places: np.ndarray, height: float) -> np.ndarray:
    return np.stack(np.broadcast_arrays(places.real, places.imag, height), axis=-1)


def _speed(check: CheckSpec) -> float:
    return CRUISE if check.pace is None else float(np.mean(check.pace))


def _fly_to(airspace: Airspace, pose: Pose, leg: FlyToLeg) -> FlyToLeg:
    if airspace.length(pose[:3], leg.goal) == math.inf:
        raise NoWayError("there is no way to x {:.1f}, y {:.1f}, z {:.1f}".format(*leg.goal))
    return leg


@_legs.register
def _reach(check: ReachCheck, airspace: Airspace, pose: Pose) -> Legs:
    if check.center is None:
        assert check.track is not None
        standoff = max((check.min_radius + check.radius) / 2, check.radius - 0.6)
        height, (walked, x, y) = _heights(check.height)[0], check.track[-1]
        if walked <= LONGEST_WAIT:  # once it has stopped, it cannot walk off while the vehicle brakes
            there = check.model_copy(update={"center": (x, y), "track": None, "min_radius": max(standoff - 0.3, 0.0)})
            return TrailLeg(airspace, check.track, walked, check.name or "", height=height), *_reach(
                there, airspace, pose
            )
        return (YieldingLeg(airspace, ApproachLeg(check.track, 1.2, standoff, height, speed=1.6)),)
    centre, scene = complex(*check.center), airspace.scene
    index, thing = next(((n, one) for n, one in enumerate(scene.objects) if one.name == check.name), (-1, None))
    looks = thing is not None or check.in_view or check.facing_deg is not None
    margin = min(0.3, (check.radius - check.min_radius) / 2)
    nearest = max(check.min_radius + margin * bool(check.min_radius), VIEWING * (looks or check.side is not None))
    radii = np.linspace(min(nearest, check.radius - margin), check.radius - margin, 7)
    front = complex(*pose[:2]) - centre if check.side == "near" else complex(*(check.side or (1, 0)))
    turns = np.exp(1j * np.radians(0.6 * check.side_deg) * np.linspace(-1, 1, 9)) if check.side else _ROUND[::2]
    places = np.unique(centre + np.outer(radii, turns * np.exp(1j * np.angle(front))))
    for height in _heights(check.height):
        look = (*check.center, min(thing.height / 2, 1.2) if thing else height)
        if goal := airspace.handiest(pose[:3], _at(places, height), look, index):
            within = 0.12 if check.stop or looks or check.radius < 0.8 else 0.5
            return (FlyToLeg(airspace, goal, look=look if looks else None, within=within, speed=_speed(check)),)
    raise NoWayError(f"there is no way to within {check.radius:.1f} m of x {centre.real:.1f}, y {centre.imag:.1f}")


@_legs.register
def _land(check: LandCheck, airspace: Airspace, pose: Pose) -> Legs:
    if check.center == "here":
        return (LandHereLeg(airspace),)
    (x, y, z), yaw = check.center, None if check.yaw_deg is None else math.radians(check.yaw_deg)
    for height in (1.2, 0.7):
        if airspace.length(pose[:3], (x, y, z + height)) < math.inf:
            return (DockLeg(airspace, check.center, yaw, height, _speed(check), stay=max(STAY, check.rest + 0.4)),)
    raise NoWayError(f"there is no way to above x {x:.1f}, y {y:.1f}")


def clear_circles(check: OrbitCheck, airspace: Airspace) -> list[tuple[float, float]]:
    """The radius and height of each circle that passes the check and can be flown, the roomiest first."""
    low, high = check.radius if isinstance(check.radius, tuple) else (check.radius, check.radius)
    margin, centre = min(0.3, (high - low) / 2), complex(*check.center)
    radii = np.clip(USUAL_RADIUS + np.array([0, -0.4, 0.5, -0.7, 1.0, 1.7]), low + margin, high - margin).tolist()
    room = {
        (radius, height): min(airspace.room(_at(centre + radius * _ROUND, height)).min(), AMPLE_ROOM - 0.2)
        for height in _heights(check.height)
        for radius in radii
    }
    return sorted((circle for circle in room if room[circle] >= UNPLANNED_ROOM), key=lambda circle: -room[circle])


@_legs.register
def _orbit(check: OrbitCheck, airspace: Airspace, pose: Pose) -> Legs:
    for radius, height in clear_circles(check, airspace)[:4]:
        if entry := airspace.handiest(pose[:3], _at(complex(*check.center) + radius * _ROUND[::3], height)):
            look = (*check.center, min(height, 0.8))
            lap = OrbitLeg(look, radius, height, check.direction == "clockwise", check.degrees, _speed(check))
            return FlyToLeg(airspace, entry, look=look, within=0.3), YieldingLeg(airspace, lap)
    raise NoWayError("no circle round x {:.1f}, y {:.1f} is clear".format(*check.center))


@_legs.register
def _traverse(check: TraverseCheck, airspace: Airspace, pose: Pose) -> Legs:
    normal, centre = np.array(check.normal) / math.hypot(*check.normal), np.array(check.center)

    def furthest(way: np.ndarray) -> float:
        """The most of a run-up that there is room for on that side."""
        runs = (RUN_UP, 1.1, 0.8)
        return next((run for run in runs if airspace.room(centre + run * way) >= 2 * LEAST_ROOM), runs[-1])

    before, beyond = tuple((centre - furthest(-normal) * normal).tolist()), furthest(normal)
    upright = abs(normal[2]) < 0.1
    line_up = _fly_to(airspace, pose, FlyToLeg(airspace, before, look=check.center if upright else None, within=0.2))
    if not upright:
        straight = replace(airspace, heeds_obstacles=False)
        return line_up, FlyToLeg(straight, tuple((centre + beyond * normal).tolist()))
    half_width = check.radius or min(check.width or math.inf, check.height or math.inf) / 2
    through = TraverseLeg(check.center, math.atan2(normal[1], normal[0]), half_width, beyond, 0.9 * _speed(check))
    return line_up, YieldingLeg(airspace, through)


@_legs.register
def _pass(check: PassCheck, airspace: Airspace, pose: Pose) -> Legs:
    way, side = np.exp(1j * bearing(pose, *check.center)), 1.0 if check.side == "left" else -1.0
    beyond, margin = check.beyond + 0.6, min(0.3, (check.max_offset - check.min_offset) / 2)
    offsets = np.linspace(check.min_offset + margin, check.max_offset - margin, 12)
    for height in _heights(check.height):
        lines = complex(*check.center) + way * (np.linspace(-1.0, beyond, 12) + 1j * side * offsets[:, None])
        room = np.minimum(airspace.room(_at(lines, height)).min(axis=1), AMPLE_ROOM - 0.1)
        if room.max() >= 2 * LEAST_ROOM:
            best = int(room.argmax())
            if airspace.is_open(pose[:3], _at(lines[best, 0], height)):
                leg = BypassLeg(check.center, side * offsets[best], height, beyond, _speed(check))
                return (YieldingLeg(airspace, leg),)
            first, last = (tuple(point) for point in _at(lines[best, [0, -1]], height).tolist())
            return _fly_to(airspace, pose, FlyToLeg(airspace, first, within=0.5)), FlyToLeg(airspace, last)
    raise NoWayError(f"there is no room on the {check.side} of x {check.center[0]:.1f}, y {check.center[1]:.1f}")


@_legs.register
def _lane(check: LaneCheck, airspace: Airspace, pose: Pose) -> Legs:
    corners = np.array([complex(*point) for point in check.points])
    line = np.linspace(corners[:-1], corners[1:], 60)
    height = max(_heights(check.height), key=lambda z: min(airspace.room(_at(line, z)).min(), AMPLE_ROOM - 0.25))
    join = _fly_to(airspace, pose, FlyToLeg(airspace, (*check.points[0], height), within=0.5))
    return join, YieldingLeg(airspace, LineLeg(check.points, height, math.radians(-35), _speed(check)))


@_legs.register
def _follow(check: FollowCheck, airspace: Airspace, pose: Pose) -> Legs:
    low, high = check.distance
    distance = min(max(2.5, low + 0.7), (low + high) / 2 + 0.5 * max(high - low - 2.0, 0.0) / 2)
    height = _heights(check.height)[0]
    return (TrailLeg(airspace, check.track, check.duration + 0.2, check.name or "", distance, height),)


@_legs.register
def _move(check: MoveCheck, airspace: Airspace, pose: Pose) -> Legs:
    low, high = check.distance if isinstance(check.distance, tuple) else (check.distance, check.distance)
    metres = min(max(2.0, low + min(0.5, (high - low) / 2)), high - min(0.5, (high - low) / 2))
    if isinstance(check.direction, str):
        forward, left, up = _WAYS[check.direction]
        level = complex(forward, left)
    else:
        x, y, up = np.array(check.direction) / math.hypot(*check.direction)
        level = complex(x, y) * np.exp(-1j * pose.yaw)
    turn = float(np.angle(level)) if check.heading == "along" or check.nose_first else 0.0
    turn = wrap(bearing(pose, *check.facing) - pose.yaw) if check.facing else turn
    level *= metres * np.exp(-1j * turn)
    move = YieldingLeg(airspace, MoveLeg(level.real, level.imag, metres * up, speed=_speed(check)))
    return (TurnLeg(turn), move) if abs(turn) > 0.05 else (move,)


@_legs.register
def _turn(check: TurnCheck, airspace: Airspace, pose: Pose) -> Legs:
    return (TurnLeg(math.radians(check.degrees) * (1 if check.direction == "left" else -1)),)


@_legs.register
def _shape(check: ShapeCheck, airspace: Airspace, pose: Pose) -> Legs:
    # A weave that first curves to the left swings to the left of its heading, and lies first on the right of its line.
    left = "left" in (check.curve, check.sets_out) or check.first == "right"
    bend = max(2.5, (check.min_length + 0.5) / check.bends)
    amplitude = max(0.6, 1.5 * check.amplitude, 1.5 * check.amplitude_share * bend * check.bends)
    return (YieldingLeg(airspace, WeaveLeg(check.bends, amplitude * (1 if left else -1), bend, _speed(check))),)


@_legs.register
def _take_off(check: TakeoffCheck, airspace: Airspace, pose: Pose) -> Legs:
    rise = max(check.min_height + 0.3, 1.0) if check.max_height is None else (check.min_height + check.max_height) / 2
    climb = TakeOffLeg(airspace, pose.z + rise + 0.05 * (check.max_height is not None), pose.z)
    return (climb,) if check.max_height is None else (climb, HoldLeg(airspace, 1.2))


@_legs.register
def _hover(check: HoverCheck, airspace: Airspace, pose: Pose) -> Legs:
    # It brakes first, or it would hold the place that it was flying past.
    return PauseLeg(1.0), HoldLeg(airspace, (check.seconds or 0.0) + 0.5 * bool(check.seconds), check.until or 0.0)


@_legs.register
def _decline(check: DeclineCheck, airspace: Airspace, pose: Pose) -> Legs:
    return (DeclineLeg(check.name or "it cannot be done"),)


@_legs.register
def _face(check: FaceCheck, airspace: Airspace, pose: Pose) -> Legs:
    out, (near, far) = complex(*check.normal) / math.hypot(*check.normal), check.distance
    margin = min(0.25, (far - near) / 2)
    places = complex(*check.center[:2]) + out * np.linspace(near + margin, far - margin, 9)
    for height in max(check.center[2], 0.7) + np.array([0.0, 0.4, -0.3]):
        if goal := airspace.handiest(pose[:3], _at(places, height), check.center):
            return (FlyToLeg(airspace, goal, float(np.angle(-out)), check.center, speed=_speed(check)),)
    raise NoWayError("there is no way to the front of x {:.1f}, y {:.1f}, z {:.1f}".format(*check.center))


@_legs.register
def _scan(check: ScanCheck, airspace: Airspace, pose: Pose) -> Legs:
    faces = defaultdict(list)
    for label in check.labels:
        out = label.axes()[0]
        if abs(out[2]) > 0.5:
            raise NoWayError("it has labels that face up or down")
        faces[*np.round(out[:2], 2).tolist(), round(out @ label.center / 0.5)].append(label)
    camera = next(iter(airspace.vehicle.scanners.values()), check.camera)
    legs: list[Leg] = []
    here, left = pose[:3], list(faces.values())
    while left:
        labels = min(left, key=lambda face: min(math.dist(here, label.center) for label in face))
        left.remove(labels)
        centres, out = np.array([label.center for label in labels]), labels[0].axes()[0]
        distance, speed = _reading(camera, labels)
        speed = speed if check.pace is None else _speed(check)
        # As far off as they can be read from, but no further than the middle of a narrow aisle.
        tried = np.linspace(distance, 0.5 * distance, 6)
        room = np.median(
            airspace.room(np.maximum(centres + out * tried[:, None, None], (-np.inf, -np.inf, 1.1))), axis=1
        )
        sweeps = sweep_legs(airspace, centres, out, tried[np.minimum(room, 0.4).argmax()], here, speed, camera)
        _fly_to(airspace, Pose(*here, 0.0), FlyToLeg(airspace, sweeps[0].stations[0]))
        legs += sweeps
        here = sweeps[-1].end
    return tuple(legs)


def _reading(camera: Camera, labels: list[Label]) -> tuple[float, float]:
    """A distance and a speed at which the camera reads these labels, with some to spare: they share one budget."""
    cell, size = min(label.cell for label in labels), max(label.size for label in labels)
    lens = Intrinsics.of(camera.fov_deg, *(camera.resolution or (640, 480)))
    framed = (size + 0.35) * lens.fx / lens.height + 0.1
    distance = min(max(1.0, framed), 0.55 * cell * lens.fx / LEAST_PIXELS)
    return distance, min(SWEEP_SPEED, 0.5 * MOST_SMEAR * cell / camera.exposure, 0.2 * distance * camera.rate)
