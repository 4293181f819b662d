"""What every back end must do, as checks that run on any installation. `flyproof doctor` prints them.

The limits are wide enough for another simulator's vehicle and renderer, and catch a wrong sign, unit, axis or order.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Pose, heading, wrap
from flyproof.envs.backend import Backend
from flyproof.envs.feature_checks import FEATURE_CHECKS
from flyproof.envs.features import features_of
from flyproof.envs.proving_ground import (
    BLUE,
    COLOURS,
    GREEN,
    GROUND,
    HEIGHT,
    LENS,
    RED,
    START,
    WIDTH,
    Outcome,
    begin,
    block,
    dominant_channel,
    hold,
    scene_of,
)
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scene import Shape
from flyproof.scenarios.vehicle import Vehicle

HULL_SLACK = 0.05  # m
STANCE_SLACK = 0.1  # m by which it may stand lower than stated


class BackendFinding(NamedTuple):
    """The result of one check."""

    check: str
    passed: bool
    detail: str


def examine(backend: Backend, vehicle: Vehicle | None = None) -> Iterator[BackendFinding]:
    """Run every check, and those of each feature that it declares, giving each result as it comes.

    The hull is measured if there is a `vehicle` to hold it against.
    """
    optional = {str(feature): check for feature, check in FEATURE_CHECKS.items() if feature in features_of(backend)}
    sized = {"hull": partial(hull, vehicle=vehicle)} if vehicle else {}
    for name, check in (CHECKS | sized | optional).items():
        passed, detail = check(backend)
        yield BackendFinding(name, bool(passed), detail)


def start_pose(backend: Backend) -> Outcome:
    """After a flight, a reset puts the vehicle at rest where it was asked, and it stays there."""
    begin(backend, scene_of([GROUND]))
    hold(backend, (1, 1, 0.5), 1.0, yaw_rate=1.0)
    start = Pose(3.0, -2.0, 1.5, 2.0)
    begin(backend, scene_of([GROUND]), start)
    state = backend.state()
    off, turned = math.dist(state.position, start[:3]), abs(wrap(heading(state.quaternion) - start.yaw))
    hold(backend, (0, 0, 0), 2.0)
    drift = math.dist(backend.state().position, start[:3])
    return off < 0.03 and turned < 0.03 and drift < 0.15, (
        f"{off:.3f} m and {turned:.3f} rad from the start (0.03 allowed), "
        f"{drift:.3f} m after hovering 2 s (0.15 allowed)"
    )


def axes(backend: Backend) -> Outcome:
    """Setpoints, positions and velocities are in the world frame, whatever the heading."""
    flown, reported = [], []
    for direction in np.eye(3):
        begin(backend, scene_of([GROUND]), START._replace(yaw=1.0))
        hold(backend, tuple(direction), 3.0)
        before = backend.state().position
        seconds = hold(backend, tuple(direction), 1.0)
        flown.append((backend.state().position - before) / seconds)
        reported.append(backend.state().velocity)
    error, misreport = np.abs(flown - np.eye(3)).max(), np.abs(np.subtract(flown, reported)).max()
    return error < 0.1 and misreport < 0.05, (
        f"1 m/s along x, y and z flew {np.round(flown, 2).tolist()}; reported velocity was off by {misreport:.3f} m/s"
    )


def yaw(backend: Backend) -> Outcome:
    """A positive yaw rate, in radians a second, turns it counter-clockwise."""
    begin(backend, scene_of([GROUND]))
    hold(backend, (0, 0, 0), 1.5, yaw_rate=0.5)
    before = heading(backend.state().quaternion)
    seconds = hold(backend, (0, 0, 0), 1.0, yaw_rate=0.5)
    state = backend.state()
    rate, reported = wrap(heading(state.quaternion) - before) / seconds, state.angular_velocity[2]
    passed = abs(rate - 0.5) < 0.05 and abs(reported - 0.5) < 0.05
    return passed, f"asked for 0.5 rad/s, turned at {rate:.3f} and reported {reported:.3f}"


def step_length(backend: Backend) -> Outcome:
    """Steps last about as long as asked, and their errors do not add up."""
    begin(backend, scene_of([GROUND]))
    steps = np.array([hold(backend, (0.5, 0, 0), CONTROL_DT) for _ in range(30)])
    passed = np.abs(steps - CONTROL_DT).max() < 0.02 and abs(steps.mean() - CONTROL_DT) < 0.001
    return (
        passed,
        f"30 steps of {CONTROL_DT} s took {steps.min():.4f} to {steps.max():.4f} s, mean {steps.mean():.4f} s",
    )


def colour_order(backend: Backend) -> Outcome:
    """Pictures are RGB, the size asked for, and neither mirrored nor upside down."""
    cards = [
        block((4, 2, 3), (0.1, 2, 1), RED),
        block((4, -2, 3), (0.1, 2, 1), GREEN),
        block((4, 0, 1), (0.1, 4, 1), BLUE),
    ]
    begin(backend, scene_of([GROUND, *cards]))
    rgb = backend.capture(0.0, WIDTH, HEIGHT).rgb
    if rgb.shape != (HEIGHT, WIDTH, 3) or rgb.dtype != np.uint8:
        return False, f"asked for {WIDTH} x {HEIGHT} uint8 RGB, got an array {rgb.shape} of {rgb.dtype}"
    seen = [COLOURS[dominant_channel(rgb[row, column])] for row, column in [(16, 20), (16, 44), (32, 32)]]
    return seen == ["red", "green", "blue"], f"red top left, green top right and blue below showed as {', '.join(seen)}"


def depth(backend: Backend) -> Outcome:
    """Depth is planar and in metres, the field of view is the vehicle's, and the camera tilts down."""
    begin(backend, scene_of([GROUND, block((LENS + 4.5, 0, 2), (0.5, 2, 2))]))
    ahead = backend.capture(0.0, WIDTH, HEIGHT).depth
    if ahead.shape != (HEIGHT, WIDTH):
        return False, f"asked for {WIDTH} x {HEIGHT} depths, got an array {ahead.shape}"
    row = ahead[HEIGHT // 2 - 2]
    wall = int(np.count_nonzero(np.abs(row - 4) < 0.05))
    below = backend.capture(-math.pi / 2, WIDTH, HEIGHT).depth[HEIGHT // 2, WIDTH // 2]
    return abs(wall - WIDTH // 2) <= 2 and abs(below - START.z) < 0.05, (
        f"a wall 4 m ahead read {row[WIDTH // 2]:.2f} m, over {wall} columns ({WIDTH // 2} expected); "
        f"the floor {START.z:g} m below read {below:.2f} m"
    )


def shapes(backend: Backend) -> Outcome:
    """Round shapes have the size that the scene gives them."""
    read = {}
    for shape, half_height in [(Shape.CYLINDER, 0.5), (Shape.SPHERE, 0.5), (Shape.CAPSULE, 0.25)]:  # tops 1 m up
        begin(backend, scene_of([GROUND, block((LENS, 0, half_height), (0.5, 0.5, half_height), shape=shape)]))
        read[shape.name.lower()] = float(backend.capture(-math.pi / 2, WIDTH, HEIGHT).depth[HEIGHT // 2, WIDTH // 2])
    measured = ", ".join(f"{name} {value:.2f} m" for name, value in read.items())
    return all(abs(value - 1) < 0.05 for value in read.values()), f"tops 1 m below the camera read: {measured}"


def fresh_frames(backend: Backend) -> Outcome:
    """The first picture after a reset shows the new scene from the new start; later ones keep up with the flight."""
    begin(backend, scene_of([GROUND, block((3, 0, 2), (0.1, 2, 2), RED)]))
    backend.capture(0.0, WIDTH, HEIGHT)
    begin(backend, scene_of([GROUND, block((5, 8.1, 2), (2, 0.1, 2), GREEN)]), Pose(5.0, 2.0, 2.0, math.pi / 2))
    first = backend.capture(0.0, WIDTH, HEIGHT)
    colour, distance = dominant_channel(first.rgb[HEIGHT // 2, WIDTH // 2]), first.depth[HEIGHT // 2, WIDTH // 2]
    hold(backend, (0, 1.5, 0), 2.0)
    lag = backend.capture(0.0, WIDTH, HEIGHT).depth[HEIGHT // 2, WIDTH // 2] - (8 - LENS - backend.state().position[1])
    return colour == 1 and abs(distance + LENS - 6) < 0.05 and abs(lag) < 0.07, (
        f"a new green wall at {6 - LENS:g} m showed as {COLOURS[colour]} at {distance:.2f} m; "
        f"at 1.5 m/s the picture was {lag:.2f} m behind the vehicle (0.07 allowed)"
    )


def movers(backend: Backend) -> Outcome:
    """A mover keeps to its timetable."""
    begin(backend, scene_of([GROUND, block((0, 0, 2), (0.1, 2, 2))], track=[(0, 8.1, 0, 0), (4, 4.1, 0, 0)]))
    seconds = hold(backend, (0, 0, 0), 2.0)
    expected = 8 - seconds - LENS - backend.state().position[0]
    distance = backend.capture(0.0, WIDTH, HEIGHT).depth[HEIGHT // 2, WIDTH // 2]
    return abs(distance - expected) < 0.07, f"an oncoming wall due at {expected:.2f} m read {distance:.2f} m"


def collision(backend: Backend) -> Outcome:
    """A wall stops the vehicle and is named; nothing is reported in clear air or carried over a reset."""
    scene = scene_of([GROUND, block((-9, 0, 2), (0.5, 2, 2)), block((3.5, 0, 2), (0.5, 2, 2))])
    begin(backend, scene)
    for _ in range(60):
        hold(backend, (1, 0, 0), CONTROL_DT)
        if backend.contacts():
            break
    touched, gap = sorted(backend.contacts()), 3 - backend.state().position[0]
    hold(backend, (1, 0, 0), 0.3)
    begin(backend, scene)
    hold(backend, (0, 0, 0), CONTROL_DT)
    stale = sorted(backend.contacts())
    return touched == [2] and 0 < gap < 0.8 and not stale, (
        f"flying at object 2 first touched {touched}, its centre {gap:.2f} m from the wall; after a reset, {stale}"
    )


def landing(backend: Backend) -> Outcome:
    """Contact with a surface is unbroken while the vehicle rests on it, and ends when it takes off."""
    begin(backend, scene_of([GROUND, block((0, 0, 0.25), (1.5, 1.5, 0.25))]), START._replace(z=1.2))
    touching = []
    for _ in range(50):
        hold(backend, (0, 0, -0.35), CONTROL_DT)
        touching.append(backend.contacts() == {1})
    height = backend.state().position[2] - 0.5
    hold(backend, (0, 0, 0.7), 2.5)
    return all(touching[-20:]) and not touching[0] and 0 <= height < 0.3 and not backend.contacts(), (
        f"in contact for {sum(touching[-20:])} of the last 20 steps, its centre {height:.2f} m above the surface; "
        f"after taking off it touched {sorted(backend.contacts())}"
    )


def hull(backend: Backend, vehicle: Vehicle) -> Outcome:
    """What collides fits in the vehicle's cylinder, and is no narrower than the square inside that."""
    across = [_touch(backend, vehicle, (1, 0, 0), math.radians(heading)) for heading in (0, 45, 90)]
    below, above = (_touch(backend, vehicle, (0, 0, way), 0.0) for way in (-1, 1))
    fits = max(across) - HULL_SLACK <= vehicle.radius <= math.sqrt(2) * max(across) + HULL_SLACK
    stands = max(below, above) - HULL_SLACK <= vehicle.height / 2 <= max(below, above) + STANCE_SLACK
    measured = (
        f"it reaches {across[0]:.2f} m ahead, {across[1]:.2f} m diagonally, {across[2]:.2f} m aside, {below:.2f} m "
        f"down and {above:.2f} m up; {vehicle.name!r} has radius {vehicle.radius:g} and height {vehicle.height:g}"
    )
    remedy = f". Give --vehicle a file with radius {max(across):.2f} and height {2 * max(below, above):.2f}"
    return fits and stands, measured + ("" if fits and stands else remedy)


def _touch(backend: Backend, vehicle: Vehicle, way: tuple[float, float, float], yaw: float) -> float:
    """How near its centre comes to a slab that it creeps towards; inf if it touches nothing."""
    gap, direction = max(vehicle.radius, vehicle.height / 2, 0.7) + 0.5, np.array(way)
    centre, half = START[:3] + (gap + 0.5) * direction, 3 - 2.5 * np.abs(direction)
    begin(backend, scene_of([block(tuple(centre), tuple(half))]), START._replace(yaw=yaw), vehicle)
    nearest = gap
    for _ in range(round(gap / 0.025) + 20):
        hold(backend, tuple(0.25 * direction), CONTROL_DT)
        nearest = min(nearest, gap - float((backend.state().position - START[:3]) @ direction))
        if backend.contacts():
            return nearest
    return math.inf


CHECKS: dict[str, Callable[[Backend], Outcome]] = {
    check.__name__.replace("_", " "): check
    for check in (
        start_pose,
        axes,
        yaw,
        step_length,
        colour_order,
        depth,
        shapes,
        fresh_frames,
        movers,
        collision,
        landing,
    )
}
