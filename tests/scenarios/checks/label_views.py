"""Views of labels in generated warehouses: rendered and given to zxing-cpp, and judged by the `scan` check.

`python -m tests.scenarios.checks.label_views COUNT SEED` prints how well the two agree.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import zxingcpp
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.checks import DenseTrajectory
from flyproof.scenarios.checks.labels import Exposures, Label, Scanner, lens_of, views_of
from flyproof.scenarios.checks.scan import ScanCheck
from flyproof.scenarios.checks.sight import camera_poses
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.world import LABEL_MODULE, build_warehouse
from flyproof.scenarios.world.parts import ball, pack

VIEWS_IN_A_WAREHOUSE = 20
SUB_FRAMES = 7
GAMMA = 2.2  # a sensor adds up light, not sRGB values
CAMERAS = (Scanner(), Scanner(), Scanner(fov_deg=90, resolution=(640, 640)), Scanner(fov_deg=45, exposure=0.005))


class Conditions(NamedTuple):
    degrees: np.ndarray  # from the label's normal to the camera: across, and above
    pixels: float  # across a cell, if it were seen square on
    place: np.ndarray  # in the picture, whose edges are at 1 and -1
    cells: float  # by which the camera moves during the exposure
    obstacle: bool


class Trial(NamedTuple):
    decoded: bool
    judged: bool
    difficulty: float  # 1 at the check's limit


def all_at_once(rng):
    """Size, slant, place in the picture and smear are each drawn across their limit, so few views are easy."""
    return Conditions(
        degrees=rng.uniform((-65, -35), (65, 35)),
        pixels=np.exp(rng.uniform(np.log(1.3), np.log(8.0))),
        place=rng.uniform(-0.9, 0.9, 2),
        cells=rng.uniform(0, 2),
        obstacle=rng.random() < 0.1,
    )


def one_at_a_time(rng):
    """An ordinary view of a careful scan, but for one thing, which is drawn from easy to about twice its limit."""
    usual = Conditions(
        rng.uniform((-25, -20), (25, 20)), rng.uniform(3, 6), rng.uniform(-0.5, 0.5, 2), rng.uniform(0, 0.6), False
    )
    changes = {
        "degrees": rng.uniform((-85, -20), (85, 20)),
        "pixels": 1 / rng.uniform(1 / 8, 1 / 0.7),  # evenly in distance
        "place": rng.permutation([rng.uniform(-1.6, 1.6), usual.place[0]]),
        "cells": rng.uniform(0, 3),
        "obstacle": True,
    }
    name = list(changes)[rng.integers(len(changes))]
    return usual._replace(**{name: changes[name]})


def draw_flight(rng, label, camera, conditions):
    """One exposure."""
    lens, (out, along, up) = lens_of(camera), label.axes()
    across, above = np.radians(conditions.degrees)
    away = np.cos(above) * (np.cos(across) * out + np.sin(across) * along) + np.sin(above) * up
    aside, tilted = np.arctan(conditions.place * (lens.width, lens.height) / 2 / lens.fx)
    yaw, tilt = np.arctan2(-away[1], -away[0]) + aside, tilted - above
    eye = label.center + away * lens.fx * label.cell / conditions.pixels
    position = eye - Rotation.from_euler("Z", yaw).apply(camera.position)
    course = rng.normal(size=3) * (1, 1, 0.5)
    moved = course / np.linalg.norm(course) * conditions.cells * label.cell
    turned = rng.normal(0, 0.2) * camera.exposure
    ends = np.array([0.0, 1.0])
    return Flight(ends * camera.exposure, position + np.outer(ends, moved), yaw + ends * turned, tilt=np.full(2, tilt))


def draw_obstacle(rng, label, eye):
    """A ball that hides all of the code, a part of it, or none."""
    share = rng.uniform(0.2, 0.6)
    center = label.center + share * (eye - label.center) + rng.uniform(-0.2, 0.2, 2) @ label.axes()[1:]
    return pack([ball(center, rng.uniform(0.03, 0.12), (0.6, 0.45, 0.3))])


def photograph(renderer, path, camera, obstacle):
    times = (np.arange(SUB_FRAMES) + 0.5) / SUB_FRAMES * camera.exposure
    linear = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
    light = 0.0
    for place, turn in zip(*camera_poses(path, camera, times), strict=True):
        pose = CameraPose(place, Rotation.from_matrix(turn).as_quat())
        light += linear[renderer.render(pose, *camera.resolution, camera.fov_deg, extra_parts=obstacle).rgb]
    return np.round(255 * (light / SUB_FRAMES) ** (1 / GAMMA)).astype(np.uint8)


def trials(draw, count, seed):
    rng, made = np.random.default_rng(seed), 0
    while made < count:
        warehouse = build_warehouse(rng, "any", "test")
        scene, labels = warehouse.build(), warehouse.layout.labels
        renderer, wanted = Renderer(scene), min(count, made + VIEWS_IN_A_WAREHOUSE)
        while made < wanted:
            chosen, camera = labels[rng.integers(len(labels))], CAMERAS[rng.integers(len(CAMERAS))]
            label = Label(text=chosen.text, center=chosen.code_center, normal=chosen.normal, cell=LABEL_MODULE)
            flight = draw_flight(rng, label, camera, conditions := draw(rng))
            if flight.position[0, 2] < 0.2 or distances(scene.parts, flight.position[0])[0] < 0.2:
                continue
            obstacle = draw_obstacle(rng, label, flight.position[0]) if conditions.obstacle else None
            seen = scene if obstacle is None else replace(scene, parts=np.concatenate([scene.parts, obstacle]))
            path = DenseTrajectory.of(flight, seen)
            codes = zxingcpp.read_barcodes(photograph(renderer, path, camera, obstacle), zxingcpp.BarcodeFormat.QRCode)
            (read,) = ScanCheck(labels=[label], camera=camera).reads(path, 0)
            frames = Exposures(*(poses[:, None] for poses in flight.camera_poses(camera)))
            made += 1
            decoded = label.text in [code.text for code in codes]
            yield Trial(decoded, not read.fault, views_of(label, camera, frames).difficulty[0])


def tally(found):
    """Counts: both read it, neither did, only the decoder did, only the check did."""
    kinds = [(trial.decoded, trial.judged) for trial in found]
    return tuple(map(kinds.count, ((True, True), (False, False), (True, False), (False, True))))


if __name__ == "__main__":
    for draw in (one_at_a_time, all_at_once):
        found = list(trials(draw, int(sys.argv[1]), int(sys.argv[2])))
        near = sum(abs(trial.difficulty - 1) <= 0.25 for trial in found)
        print(
            "{}: both {}, neither {}, only zxing-cpp {}, only the check {};".format(draw.__name__, *tally(found)),
            near,
            "near the limit",
        )
