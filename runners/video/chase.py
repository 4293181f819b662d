"""The chase view: a camera on a boom that swings clear of walls, and a quadrotor for it to see."""

import math
from itertools import accumulate

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.scene import PART, Parts, Pattern, Shape
from flyproof.scenarios.vehicle import Vehicle

FOV_DEG = 74.0
BOOM = 8.0  # vehicle radii
CONE = 0.06  # the gap kept round the boom, as a share of the distance along it
LOOK_UP = np.radians(11)  # from the vehicle, to show more of where it is going
TILT_SHARE = 0.25  # of the vehicle's own camera tilt that is followed, so that a pad below comes into view
RESTLESSNESS = 0.1  # share of the boom that is given up rather than swing by a radian
STRIDE = 4  # samples between looks for a better angle
FORESIGHT = np.arange(-8, 9, 2)  # samples at which an angle must be clear too, since swinging to it takes time

# Swing from dead astern, and elevation. The first is the one to use where nothing is in the way.
_ANGLES = np.radians([(swing, rise) for rise in (24, 50, 75, 5) for swing in (10, 45, -35, 90, -90, 180)])
_AWKWARDNESS = 0.15 * np.abs(_ANGLES - _ANGLES[0]).sum(axis=1)  # weighed against the share of the boom that is lost
_DARK, _SHELL, _FRONT, _REAR = (0.1, 0.11, 0.13), (0.96, 0.96, 0.97), (1.0, 0.5, 0.05), (0.15, 0.4, 0.95)


def chase_poses(
    world: Renderer, time: Floats, position: Floats, yaw: Floats, tilt: Floats, radius: float
) -> list[CameraPose]:
    """One for each sample, with a clear line to the vehicle's centre."""
    boom = BOOM * radius
    astern = gaussian_filter1d(np.unwrap(yaw), 4, mode="nearest") + np.pi

    def room(start: Floats, direction: Floats, now: float) -> float:
        """Each step is the distance to the nearest surface, so none can pass through one."""
        clear = length = 0.0
        while (gap := world.nearest(start + length * direction, now)[0]) > CONE * length:
            if length == boom:
                return boom
            clear, length = length, min(length + gap, boom)
        return clear

    def best_angles(before: Floats, sample: int) -> Floats:
        # Without a cost for moving, it would dither between left and right and average to the blocked middle.
        costs = _AWKWARDNESS + RESTLESSNESS * np.abs(_ANGLES - before).sum(axis=1)
        around = np.clip(sample + FORESIGHT, 0, len(time) - 1)
        best, least = before, np.inf
        for index in np.argsort(costs, kind="stable"):
            if costs[index] >= least:
                break
            swing, rise = _ANGLES[index]
            rays = zip(position[around], _direction(astern[around] + swing, np.full(len(around), rise)), strict=True)
            cost = costs[index] + 1 - min(room(*ray, time[sample]) for ray in rays) / boom
            best, least = (_ANGLES[index], cost) if cost < least else (best, least)
        return best

    samples = np.arange(len(time))
    wanted = np.array(list(accumulate(samples[::STRIDE], best_angles, initial=_ANGLES[0])))[1 + samples // STRIDE]
    swing, rise = gaussian_filter1d(wanted, 4, axis=0, mode="nearest").T
    directions = _direction(astern + swing, rise)
    allowed = np.array([room(*ray) for ray in zip(position, directions, time, strict=True)])
    lengths = np.minimum(gaussian_filter1d(minimum_filter1d(allowed, 7), 2), allowed)
    eyes = position + lengths[:, None] * directions
    look_up = LOOK_UP + TILT_SHARE * gaussian_filter1d(tilt, 4, mode="nearest")
    looks = Rotation.from_euler("ZY", np.column_stack([astern + swing + np.pi, rise - look_up])).as_quat()
    return [CameraPose(eye, look) for eye, look in zip(eyes, looks, strict=True)]


def _direction(bearing: Floats, rise: Floats) -> Floats:
    return np.array([np.cos(rise) * np.cos(bearing), np.cos(rise) * np.sin(bearing), np.sin(rise)]).T


def drone_parts(vehicle: Vehicle) -> Parts:
    """In the body frame, filling the vehicle's collision cylinder. The front rotors are orange."""
    radius, half_height = vehicle.radius, vehicle.height / 2
    rotor = max(radius - vehicle.arm, 0.25 * radius)
    arm, rod = radius - rotor, 0.05 * radius
    rows = [(Shape.BOX, (0.0, 0.0, 0.0), 0.0, (0.36 * radius, 0.2 * radius, 0.45 * half_height), _SHELL)]
    for quarter in range(4):
        angle = math.pi / 4 + quarter * math.pi / 2
        x, y = arm * math.cos(angle), arm * math.sin(angle)
        rows += [
            (Shape.BOX, (x / 2, y / 2, 0), angle, (arm / 2, rod, rod), _DARK),
            (Shape.CYLINDER, (x, y, 0), 0.0, (1.3 * rod, 1.3 * rod, half_height), _DARK),
            (Shape.CYLINDER, (x, y, 0.7 * half_height), 0.0, (rotor, rotor, 0.4 * rod), _FRONT if x > 0 else _REAR),
        ]
    return np.array(
        [
            (shape, Pattern.PLAIN, True, -1, at, (0, 0, math.sin(yaw / 2), math.cos(yaw / 2)), half_size, color)
            for shape, at, yaw, half_size, color in rows
        ],
        dtype=PART,
    )


def posed(parts: Parts, positions: Floats, attitudes: Rotation) -> Parts:
    """(poses, parts): body-frame parts in the world frame."""
    moved = np.tile(parts, (len(positions), 1))
    for index, part in enumerate(parts):
        moved["position"][:, index] = attitudes.apply(part["position"]) + positions
        moved["quaternion"][:, index] = (attitudes * Rotation.from_quat(part["quaternion"])).as_quat()
    return moved
