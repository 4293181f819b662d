"""A reference for any task, worked out from its checks. So a task that was written to score a log can be flown."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Pose
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.checks.takeoff import TakeoffCheck
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.legs.ground import TakeOffLeg
from flyproof.scenarios.legs.planned import HoldLeg
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.planning.airspace import Airspace, Box
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.planning.stages import Legs, NoWayError, legs_for
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import CheckSpec, Task
from flyproof.scenarios.vehicle import Vehicle

LONGEST = 1200.0  # s of one stage
STANDING = 0.02  # m above a surface, within which a vehicle stands on it
FROM_REST = ("move", "turn", "shape")  # these are measured from where the stage before came to an end


class Derived(NamedTuple):
    """A task's reference, and what a caller needs to make an episode of it."""

    reference: Reference  # with no legs and `missing` set, if there is none
    legs: tuple[int, ...] = ()  # how many fly each stage
    seconds: float | None = None  # that it takes a vehicle that obeys at once


def reference_for(task: Task, scene: Scene, vehicle: Vehicle, start: Pose, floor: Box | None = None) -> Derived:
    """Fly each stage in turn, within the task's rules. `floor` is as for `Airspace.of`.

    A stage that cannot be flown is no error: policies can still try the task, and `Reference.missing` says why
    `expert` cannot.
    """
    airspace_of = cache(lambda limits: Airspace.of(scene, vehicle, limits, floor))
    stages: list[Legs] = []
    pose, time, grounded = start, 0.0, surface_under(scene, vehicle, start) is not None
    for number, stage in enumerate(task.stages):
        rules = [rule for rule in task.added_rules if min(rule.during or [0]) <= number <= max(rule.during or [number])]
        airspace, following = airspace_of(Limits.of(rules, task.rules)), task.stages[number + 1 : number + 2]
        legs: Legs = ()
        try:
            if stage.after is not None:
                legs += (HoldLeg(airspace, until=stage.after),)
            if grounded and not isinstance(stage, TakeoffCheck) and stage.check != "decline":
                legs += (TakeOffLeg(airspace, pose.z + 0.8, pose.z),)
            pose, time = _after(legs, pose, time)
            deed = legs_for(stage, airspace, pose) + (PauseLeg(),) * _pauses(stage, following)
            pose, time = _after(deed, pose, time)
        except NoWayError as reason:
            return Derived(Reference((), f"the reference cannot fly stage {number + 1} ({stage.check}): {reason}"))
        stages.append(legs + deed)
        grounded = isinstance(stage, LandCheck)
    return Derived(Reference(tuple(leg for legs in stages for leg in legs)), tuple(map(len, stages)), time)


def _pauses(stage: CheckSpec, following: tuple[CheckSpec, ...]) -> bool:
    return bool(following) and not isinstance(stage, LandCheck) and (stage.stop or following[0].check in FROM_REST)


def _after(legs: Legs, pose: Pose, time: float) -> tuple[Pose, float]:
    """Where and when these legs end."""
    flight = Reference(legs).rollout(pose, time, Progress(), LONGEST)
    if flight.time[-1] - time > LONGEST - 1:
        raise NoWayError(f"it had not finished after {LONGEST:g} s")
    x, y, z = flight.position[-1].tolist()
    return Pose(x, y, z, float(np.asarray(flight.yaw)[-1])), float(flight.time[-1])


def surface_under(scene: Scene, vehicle: Vehicle, pose: Pose) -> str | None:
    """The name of what a vehicle at that pose stands on, if it stands."""
    solid = scene.parts[scene.parts["solid"]]
    (drop,), (part,) = first_hits(solid, pose[:3], (0.0, 0.0, -1.0))
    stands = math.isfinite(drop) and drop <= vehicle.height / 2 + STANDING
    return scene.objects[solid["object"][part]].name if stands else None
