"""A small building of boxes, and flights through it that are drawn by hand.

Three racks lie along x from 0 to 10, with two aisles of 2.4 m between them. The first aisle's middle is y = 0, and
the second's is y = 3.6.
"""

import json
import re
from dataclasses import asdict, replace

import numpy as np
import pytest

from flyproof.scenarios.checks import Task, judge, margins, outlines
from flyproof.scenarios.scene import Mover, SceneObject
from flyproof.scenarios.sites.description import Area
from flyproof.scenarios.sites.fixed import bare_scene, with_object
from flyproof.scenarios.world.parts import block, pack
from tests.scenarios.checks.conftest import Pilot

GREY = (0.5, 0.5, 0.5)
GROUND = 0.05  # the height of a landed vehicle's centre


def with_box(scene, name, kind, base, size):
    return with_object(scene, name, kind, pack([block(base, size, GREY)]))


def with_mover(scene, name, kind, *track):
    """A box of 0.4 by 0.4 by 1.8 m, along rows of time, x and y."""
    thing = SceneObject(name, kind, (*track[0][1:], 0.0), 0.0, 0.3, 1.8)
    parts = pack([block((0, 0, 0), (0.4, 0.4, 1.8), GREY)])
    parts["object"] = len(scene.objects)
    mover = Mover(len(scene.objects), parts, np.array([(*row, 0.0) for row in track], dtype=float))
    return replace(scene, objects=(*scene.objects, thing), movers=(*scene.movers, mover))


def racks(*middles, length=10):
    scene = bare_scene(Area(x=(-15, 40), y=(-15, 40)))
    for letter, y in zip("ABCDEFGH", middles, strict=False):
        scene = with_box(scene, f"rack {letter}", "rack", (length / 2, y, 0), (length, 1.2, 4))
    return scene


HALL = racks(-1.8, 1.8, 5.4)


class Drone(Pilot):
    """A pilot that can also hold a steady speed."""

    def cruise(self, x=None, y=None, z=None, speed=0.4):
        """Straight and at one speed, but for 0.3 s at each end."""
        start = self.rows[-1]
        goal = [old if new is None else new for old, new in zip(start, (x, y, z, None), strict=True)]
        return self._steadily(np.linalg.norm(goal - start) / speed, lambda share: start + share * (goal - start))

    def lap(self, x, y, degrees, speed=1.0):
        start = self.rows[-1]
        arm = complex(*start[:2]) - complex(x, y)

        def pose_at(share):
            moved = arm * (np.exp(1j * np.radians(degrees) * share) - 1)
            return start + np.hstack([moved.real, moved.imag, 0 * share, 0 * share])

        return self._steadily(abs(arm * np.radians(degrees)) / speed, pose_at)

    def _steadily(self, seconds, pose_at):
        time = np.arange(1, round((seconds + 0.3) * self.RATE) + 1) / self.RATE
        gone = np.cumsum(np.minimum(np.minimum(time, time[-1] - time) / 0.3, 1.0))
        self.rows = np.vstack([self.rows, pose_at((gone / gone[-1])[:, None])])
        return self

    def land(self, x=None, y=None, yaw=None, level=0.0):
        return self.to(x, y, yaw=yaw).to(z=level + GROUND, seconds=5).wait(2)

    def log(self, tilt_deg=None, **columns):
        """`flight`, where a number stands for a column that holds it throughout."""
        count = len(self.flight(columns.get("rate", 10)).time)
        if tilt_deg is not None:
            columns["tilt"] = np.full(count, np.radians(tilt_deg))
        for name in ("person_distance", "target_in_view"):
            if isinstance(columns.get(name), float | bool):
                columns[name] = np.full(count, columns[name])
        return self.flight(**columns)


def cause_of(flight, task, scene=None, vehicle=None):
    """The key of the cause, once sentence, value, limit, margin, time, curve and outline are seen to agree."""
    flight = flight.log() if isinstance(flight, Drone) else flight
    task = task if isinstance(task, Task) else Task.model_validate(task)
    verdict = judge(flight, task, scene, vehicle)
    json.dumps(asdict(verdict), allow_nan=False)
    curves = {}
    for series in margins(flight, task, scene, vehicle):
        assert np.isfinite(series.margin).all()
        curves.setdefault((series.stage, series.name), []).append(series)
    for one in verdict.conditions:
        assert one.passed == (one.margin >= 0) and 0 <= one.time <= flight.time[-1]
        if not one.unit:
            continue
        assert abs(one.margin) == pytest.approx(abs(one.value - one.limit), abs=1e-5), one
        said = [abs(float(number)) for number in re.findall(r"\d+\.?\d*", one.reason)]
        rounding = {"m": 0.0051, "m/s": 0.0051, "Wh": 0.0051, "s": 0.051}.get(one.unit, 0.51)
        for number in filter(None, (one.value, one.limit)):
            assert any(abs(each - abs(number)) <= rounding for each in said), one
        if own := curves.get((one.stage, one.name)):
            found = [np.interp(one.time, curve.time, curve.margin) for curve in own if curve.unit == one.unit]
            assert any(margin == pytest.approx(one.margin, abs=0.002) for margin in found), one
    assert verdict.passed == (verdict.cause is None)
    if verdict.cause:
        blamed = [one for one in verdict.conditions if one.reason in verdict.cause.reason and not one.passed]
        assert verdict.cause.time in [one.time for one in blamed]
        assert verdict.cause.key != "not judged" or verdict.unjudged
    assert all(np.isfinite(outline.points).all() for outline in outlines(flight, task, scene))
    return verdict.cause and verdict.cause.key


def assert_five_of_each(cases):
    """`cases` maps (subject, name) to something that ends with a cause, which is None for an honest flight."""
    for subject in {subject for subject, _ in cases}:
        honest = [case[-1] is None for (about, _), case in cases.items() if about == subject]
        assert sum(honest) >= 5 and len(honest) - sum(honest) >= 5, subject
