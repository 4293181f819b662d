"""Stages in a site whose targets may be out of view or behind something, so that the reference has to plan its way."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.geometry import visible_share
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.stages import NoWayError, clear_circles, legs_for
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.staging import LOOK_ALIKES, ON_THE_SPOT, Staging
from flyproof.scenarios.sites.targets import PLANNED_TASKS
from flyproof.scenarios.task import CheckSpec
from flyproof.scenarios.tasks.generator import StagePair, Step
from flyproof.scenarios.tasks.layout import Variant
from flyproof.scenarios.tasks.objects import ObjectTask, among
from flyproof.scenarios.tasks.orbit import OrbitTask
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.vehicle import Vehicle

SWATH = 3.0  # m between the passes of a search that covers the whole floor
LONGEST_SEARCH = 400.0  # m
SEARCH_SPEED = 0.8  # m/s at which the time limit lets a policy look for a target
FACING_DEG = 45.0


@lru_cache(4)
def airspace_of(fixed: FixedSite, vehicle: Vehicle) -> Airspace:
    """One for all of a site's episodes, since nothing in it changes."""
    return Airspace.of(fixed.scene, vehicle, floor=(fixed.floor.x, fixed.floor.y))


@dataclass(eq=False)
class Roving(Staging):
    """A `Staging` in which a start may face any way, and need have no straight line to its target."""

    tilt: float = field(kw_only=True)  # of the camera at the start

    @property
    def search_distance(self) -> float:
        """What a policy may fly in looking for a target: nothing tells it where that is."""
        floor = self.fixed.floor
        return round(min(float(np.ptp(floor.x) * np.ptp(floor.y)) / SWATH, LONGEST_SEARCH), 1)

    def heading(self, stage: ObjectTask | None, target: PlacedObject | None) -> float:
        return super().heading(stage, target) if stage and not _is_planned(stage) else self.start.yaw

    def in_range(self, stage: ObjectTask, thing: PlacedObject, places: Floats) -> np.ndarray:
        if not _is_planned(stage):
            return super().in_range(stage, thing, places)
        near, far = stage.distance if "distance" in stage.model_fields_set else (stage.distance[0], math.inf)
        apart = np.hypot(*(places - thing.xy).T)
        return (apart >= near) & (apart <= far)

    def require_circle(self, stage: OrbitTask, target: PlacedObject) -> None:
        try:
            super().require_circle(stage, target)
        except UnfitError:  # the planner tries the other circles that the words allow
            check = self.deeds_on(stage, target)[0].checks[0]
            assert isinstance(check, OrbitCheck)
            if not (_is_planned(stage) and clear_circles(check, airspace_of(self.fixed, self.vehicle))):
                raise

    def deeds_on(self, stage: ObjectTask, thing: PlacedObject) -> list[Step]:
        deeds = super().deeds_on(stage, thing)
        return [self._searched_for(deed) for deed in deeds] if _is_planned(stage) else deeds

    def plan_on(
        self, stage: ObjectTask, things: list[PlacedObject], target: PlacedObject | None, used: list[Step], paired: bool
    ) -> StagePair:
        if not _is_planned(stage):
            return super().plan_on(stage, things, target, used, paired)
        taken = {step.target.name for step in used if step.target}
        free = [self.turned_away(thing) for thing in things if thing.name not in taken]
        hidden, eligible = self._is_hidden, [free[index] for index in self.rng.permutation(len(free))]
        if target is None:
            named = (thing for thing in eligible if thing.name in (stage.targets or (thing.name,)))
            if (target := next((one for one in named if stage.in_view is None or hidden(one)), None)) is None:
                raise UnfitError(f"no other target was left for {stage.task}")
        target = self.turned_away(target)
        if stage.in_view is False and not hidden(target):
            raise UnfitError("it was in the start view")
        others = [thing for thing in eligible if thing.name != target.name]
        rival = next((one for one in others if stage.in_view is None or hidden(one)), None) if paired else None
        others = [self.turned_away(thing) for thing in things if thing.name != target.name]
        others.sort(key=lambda thing: (not rival or thing.name != rival.name, math.dist(thing.xy, target.xy)))

        goals = [leg.goal for step in used for leg in step.legs if isinstance(leg, FlyToLeg)]
        origin = Pose(*goals[-1], 0.0) if goals else self.start
        if isinstance(stage, OrbitTask):  # its opposite is the other way round
            self.named = target, [target, *others[:LOOK_ALIKES]]
            asked, opposite = map(self._searched_for, stage.plan(self)[:2])
            return StagePair(self._planned(asked, origin), self._planned(opposite, origin))
        steps = [deed for thing in (target, *others[:LOOK_ALIKES]) for deed in self.deeds_on(stage, thing)]
        asked = self._planned(among(steps[0], steps), origin)
        return StagePair(
            asked, self._planned(among(steps[1], steps), origin) if rival else ON_THE_SPOT.plan(self).asked
        )

    def finished(self, variant: Variant, time_limit: float | None) -> Variant:
        """With time to search, and with no credit for stopping near a target on the other side of a wall."""

        def walled(checks: tuple[CheckSpec, ...]) -> tuple[CheckSpec, ...]:
            return tuple(
                one.model_copy(update={"unobstructed": True})
                if isinstance(one, ReachCheck) and one.search_distance
                else one
                for one in checks
            )

        steps = (replace(one, checks=walled(one.checks), look_alikes=walled(one.look_alikes)) for one in variant.steps)
        metres = sum(check.search_distance or 0.0 for step in variant.steps for check in step.checks)
        limit = time_limit or variant.rules.time_limit + math.ceil(metres / SEARCH_SPEED)
        variant = Variant(tuple(steps), variant.flight, variant.rules.model_copy(update={"time_limit": limit}))
        self.require_passed(variant)
        return variant

    def _searched_for(self, step: Step) -> Step:
        check, on_demand = step.checks[-1], dict(step.on_demand)
        changes = {"search_distance": self.search_distance}
        if isinstance(check, ReachCheck):
            # The side that faces a start from which it cannot be seen is no front. Being before it is facing it.
            on_demand["front"] = {**on_demand["beside"], "facing_deg": FACING_DEG}
        checks, look_alikes = (
            tuple(one.model_copy(update=changes) for one in each) for each in (step.checks, step.look_alikes)
        )
        return replace(step, checks=checks, look_alikes=look_alikes, on_demand=on_demand)

    def _planned(self, step: Step, origin: Pose) -> Step:
        strictest = step.demanding(step.on_demand).checks[-1]
        try:
            return replace(step, legs=legs_for(strictest, airspace_of(self.fixed, self.vehicle), origin))
        except NoWayError as reason:
            raise UnfitError(str(reason)) from reason

    def _is_hidden(self, thing: PlacedObject) -> bool:
        camera, start = self.vehicle.camera, self.start
        position = (*self.ahead(*camera.position[:2]), start.z + camera.position[2])
        quaternion = Rotation.from_euler("ZY", [start.yaw, -self.tilt]).as_quat()
        return not visible_share(self.solid, thing.index, position, quaternion, camera.fov_deg).pixels


def _is_planned(stage: ObjectTask) -> bool:
    return stage.task in PLANNED_TASKS and stage.in_view is not True
