"""Stages planned on the targets of a fixed site, from one start."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from flyproof.core.frames import Floats, Pose, wrap
from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.geometry import bounds, distances, nearest_parts
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scene import Parts, Scene
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.targets import all_suited, things_of
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.layout import Variant
from flyproof.scenarios.tasks.motions import RotateTask
from flyproof.scenarios.tasks.objects import ObjectTask, among, half_view
from flyproof.scenarios.tasks.orbit import OrbitTask
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.tasks.traverse import TraverseTask
from flyproof.scenarios.tasks.validity import LONGEST, MARGIN, reference_of
from flyproof.scenarios.wording import either

START_ROOM = 0.5  # m between the hull and anything, at the start
LOOK_ALIKES = 10  # the nearest other targets, on which the deed must be left undone
OWN_OPPOSITE = ("orbit", "bypass", "retreat")  # the rest name another target


@dataclass(eq=False)
class Staging(Placement):
    """What stages see of a fixed site. One serves all the attempts at an episode."""

    fixed: FixedSite = field(kw_only=True)
    stages: Sequence[TaskGenerator] = field(kw_only=True)
    suited: list[list[PlacedObject]] = field(init=False)  # for each stage
    unsuited: list[dict[str, str]] = field(init=False)  # for each stage, why not, by name
    solid: Parts = field(init=False)  # without the floor
    alone: bool = field(default=False, kw_only=True)  # the opposite is a turn on the spot, even where it has its own

    def __post_init__(self) -> None:
        scene = self.fixed.scene
        standing = np.array([thing.kind != "floor" for thing in scene.objects])
        self.solid = scene.parts[scene.parts["solid"] & standing[scene.parts["object"]]]
        self._low, self._high = (corners.T.copy() for corners in bounds(self.solid))
        self.things = list(things_of(self.fixed).values())
        sorted_out = [
            all_suited(stage, self.things, self.vehicle) if isinstance(stage, ObjectTask) else ([], {})
            for stage in self.stages
        ]
        self.suited, self.unsuited = [fit for fit, _ in sorted_out], [unfit for _, unfit in sorted_out]

    @property
    def hull(self) -> float:
        """The radius of the ball that holds the vehicle."""
        return math.hypot(self.vehicle.radius, self.vehicle.height / 2)

    def sketch(self) -> Scene:
        """All that a flight keeps clear of. The roof is among those parts, so no headroom is kept below it."""
        return replace(self.fixed.scene, parts=self.solid, size=(*self.fixed.scene.size[:2], math.inf))

    def words(self, thing: PlacedObject, plural: bool = False) -> str:
        return either(self.fixed.targets[thing.name].words)

    def on_floor(self, points: Floats, margin: float) -> np.ndarray:
        low, high = np.transpose([self.fixed.floor.x, self.fixed.floor.y])
        return ((points[..., :2] >= low + margin) & (points[..., :2] <= high - margin)).all(axis=-1)

    def begin(self, places: Floats, height: float, stage: ObjectTask | None, target: PlacedObject | None) -> None:
        """Start at one of the places."""
        x, y = places[self.rng.integers(len(places))].tolist()
        self.start = Pose(x, y, height, self.within((-math.pi, math.pi)))
        self.start = self.start._replace(yaw=self.heading(stage, target))
        point, room = np.array(self.start[:3])[:, None], self.hull + START_ROOM
        near = (np.maximum(self._low - point, point - self._high) < room).all(axis=0)
        if distances(self.solid[near], self.start[:3])[0] < room:
            raise UnfitError(f"the start was within {START_ROOM:g} m of something")
        self.at_rest = True

    def heading(self, stage: ObjectTask | None, target: PlacedObject | None) -> float:
        """For the start: one that has the target anywhere across the picture."""
        if not (stage and target):
            return self.start.yaw
        slack = max(0.0, self._slack(target))
        return wrap(bearing(self.start, *target.xy) + self.within((-slack, slack)))

    def in_range(self, stage: ObjectTask, thing: PlacedObject, places: Floats) -> np.ndarray:
        """Which of the places (N, 2) the stage may start from, for this target."""
        sight = (complex(*thing.xy) - (places[:, 0] + 1j * places[:, 1])) * np.exp(-1j * thing.yaw)
        skew = math.radians(stage.skew_deg) if isinstance(stage, TraverseTask) else math.pi / 2
        square = np.arctan2(np.abs(sight.imag), np.abs(sight.real)) <= skew
        return square & (np.abs(sight) >= stage.distance[0]) & (np.abs(sight) <= stage.distance[1])

    def require_circle(self, stage: OrbitTask, target: PlacedObject) -> None:
        """No start can help a circle that is blocked, so this is asked once, and says where."""
        self.named = target, [target]
        leg = stage.plan(self).asked.legs[0]
        assert isinstance(leg, OrbitLeg)
        ring = complex(*target.xy) + leg.radius * np.exp(1j * np.linspace(0, math.tau, 100))
        points = np.column_stack([ring.real, ring.imag, np.full(len(ring), leg.height)])
        gaps, parts = nearest_parts(self.solid, points)
        if gaps.min() < self.hull + MARGIN:
            x, y, _ = points[gaps.argmin()]
            owner = self.fixed.scene.objects[self.solid["object"][parts[gaps.argmin()]]]
            raise UnfitError(
                f"its circle (radius {leg.radius:.1f} m, height {leg.height:.1f} m) comes within {MARGIN:g} m of "
                f"{owner.name!r} at x {x:.1f}, y {y:.1f}: give the stage another radius or height"
            )

    def plans(self, first: PlacedObject | None, paired: bool) -> list[StagePair]:
        """`first` is the first stage's target. With `paired`, an opposite that can name another target must."""
        plans: list[StagePair] = []
        for stage, things in zip(self.stages, self.suited, strict=True):
            if isinstance(stage, ObjectTask):
                plan = self.plan_on(stage, things, first, [earlier.asked for earlier in plans], paired)
                first = None
            else:
                plan = stage.plan(self)
            # The floor is no rectangle about the origin, so `lay_out` here tests the flights against it instead.
            asked, opposite = (replace(step, leaves_floor=True) for step in (plan.asked, plan.opposite))
            plans.append(plan._replace(asked=asked, opposite=opposite))
            self.at_rest = stage.ENDS_AT_REST
        return plans

    def plan_on(
        self,
        stage: ObjectTask,
        things: list[PlacedObject],
        target: PlacedObject | None,
        used: list[Step],
        paired: bool,
    ) -> StagePair:
        """The stage done to `target`, or to one of `things` that the `used` steps before it left alone."""
        things = [self.turned_away(thing) for thing in things]
        ahead = [thing for thing in things if self._is_ahead(stage, thing)]
        if target is None:
            taken = {step.target.name for step in used if step.target}
            allowed = [one for one in ahead if one.name in (stage.targets or (one.name,)) and one.name not in taken]
            if not allowed:
                raise UnfitError(f"no other target for {stage.task} was in the start view")
            target = self.pick(allowed)
        target = self.turned_away(target)
        others = [thing for thing in things if thing.name != target.name]
        rival = self.pick(rivals) if paired and (rivals := [one for one in ahead if one in others]) else None
        others.sort(key=lambda thing: (thing is not rival, math.dist(thing.xy, target.xy)))
        near = [target, *others[:LOOK_ALIKES]]
        if stage.task in OWN_OPPOSITE:
            self.named = target, near
            plan = stage.plan(self)._replace(seen=(target,), rivals=())
            return plan._replace(opposite=ON_THE_SPOT.plan(self).asked) if self.alone else plan

        steps = [step for thing in near if (step := stage.step(self, thing))]
        if rival:
            return StagePair(among(steps[0], steps), among(steps[1], steps), (target, rival))
        if (paired and others) or (stage.check and not self.alone):
            raise UnfitError(f"no second target for the opposite of {stage.task} was in the start view")
        return StagePair(among(steps[0], steps), ON_THE_SPOT.plan(self).asked, (target,))

    def finished(self, variant: Variant, time_limit: float | None) -> Variant:
        """A variant that has been found fair, with whatever could not be judged without the building."""
        return variant

    def require_passed(self, variant: Variant) -> None:
        """Its reference passes whatever the words may demand, as judged in the building. It is known to hit nothing."""
        if any(stage.check for stage in self.stages):
            return
        flight, count = variant.flight, len(variant.flight.time)
        flight = replace(flight, ending=Ending.STOPPED, clearance=np.ones(count), contact_with=("",) * count)
        flight = replace(flight, contact=None, person_distance=np.full(count, np.inf))
        if cause := judge(flight, variant.strictest(), self.fixed.scene, self.vehicle).cause:
            raise UnfitError(f"the reference flight failed its check ({cause.key})")

    def require_distinct(self, variant: Variant) -> None:
        """Generated look-alikes stand well apart. These may be so close that the deed on one would pass for another."""
        task, steps = variant.task(), variant.steps
        for number, (stage, things, step) in enumerate(zip(self.stages, self.suited, steps, strict=True)):
            for thing, deed in self._deeds(stage, things) if step.look_alikes else ():
                if deed.checks[0] in step.look_alikes:
                    pause = step.legs[-1:] if isinstance(step.legs[-1], PauseLeg) else ()
                    instead = replace(step, legs=deed.legs + pause)
                    reference = reference_of([*steps[:number], instead, *steps[number + 1 :]])
                    flight = reference.rollout(self.start, 0.0, Progress(), LONGEST)
                    if judge(replace(flight, ending=Ending.STOPPED), task).passed:
                        raise UnfitError(f"doing it to {thing.name!r} instead would pass too")

    def _deeds(self, stage: TaskGenerator, things: list[PlacedObject]) -> Iterator[tuple[PlacedObject, Step]]:
        """Each way of doing the stage to each thing."""
        assert isinstance(stage, ObjectTask)
        for thing in map(self.turned_away, things):
            yield from ((thing, step) for step in self.deeds_on(stage, thing))

    def deeds_on(self, stage: ObjectTask, thing: PlacedObject) -> list[Step]:
        """Each way of doing the stage to one thing, with legs that go straight to it."""
        if stage.task in OWN_OPPOSITE:
            self.named = thing, [thing]
            return list(stage.plan(self)[:2])
        return [step] if (step := stage.step(self, thing)) else []

    def _slack(self, thing: PlacedObject) -> float:
        """How far off the heading its middle can be with all of it in the picture."""
        return half_view(self) - math.asin(min(1.0, thing.prop.radius / max(math.dist(thing.xy, self.start[:2]), 1e-6)))

    def _is_ahead(self, stage: ObjectTask, thing: PlacedObject) -> bool:
        askew = abs(wrap(bearing(self.start, *thing.xy) - self.start.yaw))
        return askew <= self._slack(thing) and bool(self.in_range(stage, thing, np.array([self.start[:2]]))[0])

    def turned_away(self, thing: PlacedObject) -> PlacedObject:
        """An opening is flown through from the side that the start is on."""
        if thing.prop.opening and math.cos(bearing(self.start, *thing.xy) - thing.yaw) < 0:
            return replace(thing, yaw=wrap(thing.yaw + math.pi))
        return thing


ON_THE_SPOT = RotateTask.model_validate({"degrees": [90, 180]})
"""The opposite, where there is no second target to name."""


def spoken_stages(stages: Sequence[TaskGenerator], steps: Sequence[Step]) -> list[TaskGenerator]:
    """The stages whose wording fits these steps of a layout."""
    pairs = zip(stages, steps, strict=True)
    return [ON_THE_SPOT if isinstance(stage, ObjectTask) and not step.target else stage for stage, step in pairs]
