"""From stages to a valid pair of tasks in one scene: the one asked, and its opposite."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from flyproof.core.errors import InputError
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.flight import PAUSE, Flight
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.task import Rules, Task
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.placement import Placement
from flyproof.scenarios.tasks.validity import (
    require_decisive,
    require_flyable,
    require_needed,
    require_passed,
    require_seen,
)
from flyproof.scenarios.world import Corridor


class NoOppositeError(InputError):
    """The opposite of an episode was asked for, and none of its stages has one."""

    def __init__(self, scenario: str) -> None:
        super().__init__(f"Scenario {scenario!r} has no opposite instruction here, so it cannot be flown in pairs.")


SLOWNESS = 2.5  # the time limit allows a policy this many times the reference's time,
SPARE = 15.0  # this many seconds more, and a pause in each stage


@dataclass(frozen=True)
class Variant:
    """One of an opposite pair."""

    steps: tuple[Step, ...]
    flight: Flight  # of the reference
    rules: Rules

    def worded(self, demands: Sequence[Collection[str]]) -> "Variant":
        """As asked by words that make these demands of each step."""
        steps = []
        for number, (step, asked) in enumerate(zip(self.steps, demands, strict=True), start=1):
            halts = "stop" in asked and number < len(self.steps) and not isinstance(step.legs[-1], PauseLeg)
            steps.append(replace(step.demanding(asked), legs=step.legs + (PauseLeg(),) * halts))
        return replace(self, steps=tuple(steps))

    def strictest(self) -> Task:
        """With every demand at once but for stops, which the reference makes only when it is asked to."""
        return self.worded([step.on_demand.keys() for step in self.steps]).task()

    def task(self, instruction: str | None = None) -> Task:
        ends = np.cumsum([len(step.checks) for step in self.steps]).tolist()
        named = {step.target.name for step in self.steps if step.target}  # another stage sends the vehicle to these
        return Task(
            instruction=instruction,
            stages=tuple(check for step in self.steps for check in step.checks),
            look_alikes=tuple(
                check.model_copy(update={"instead_of": end - 1})
                for step, end in zip(self.steps, ends, strict=True)
                for check in step.look_alikes
                if not (isinstance(check, ReachCheck) and check.name in named)
            ),
            rules=self.rules,
        )


@dataclass(frozen=True)
class Layout:
    """A valid attempt."""

    placement: Placement
    stages: Sequence[TaskGenerator]
    tilt: float
    variants: tuple[Variant, ...]  # asked, and the opposite if there is one


def lay_out(placement: Placement, stages: Sequence[TaskGenerator], tilt: float, time_limit: float | None) -> Layout:
    """Plan the stages from the placement's start. Raises `UnfitError` unless both of the pair are fair episodes."""
    plans = []
    for stage in stages:
        plans.append(stage.plan(placement))
        placement.at_rest = stage.ENDS_AT_REST
    return join_plans(placement, stages, plans, tilt, time_limit)


def join_plans(
    placement: Placement,
    stages: Sequence[TaskGenerator],
    plans: Sequence[StagePair],
    tilt: float,
    time_limit: float | None,
) -> Layout:
    """The pair of tasks that a plan for each stage makes. Raises `UnfitError` unless both are fair episodes."""
    contrary = [plan for plan in plans if plan.forked]
    paired = [plan for plan in plans if plan.opposite is not plan.asked]
    contrary = contrary or ([placement.pick(paired)] if paired else [])
    asked = _in_order(stages, [plan.asked for plan in plans])
    opposite = _in_order(
        stages, [plan.opposite if any(plan is one for one in contrary) else plan.asked for plan in plans]
    )

    require_needed(placement, asked)
    require_needed(placement, opposite)
    draft = placement.sketch()
    for plan in plans:
        require_seen(placement, draft, plan, tilt)
    first, second = (
        _variant(steps, require_flyable(placement, draft, steps), time_limit) for steps in (asked, opposite)
    )
    flights = [first.flight, second.flight]
    if len(plans) == 1:
        flown = (asked[0].legs, opposite[0].legs)
        flights += [require_flyable(placement, draft, [rival]) for rival in plans[0].rivals if rival.legs not in flown]
    if (len(stages) > 1 or not stages[0].SURE) and not any(stage.replace_check for stage in stages):
        for own, other in ((first, second), (second, first)):
            require_decisive(own.task(), own.flight, other.flight if contrary else None)
            require_passed(own.strictest(), own.flight)
    berth = max(step.berth for step in asked)
    placement.keep_out += [Corridor([*flight.position[:-1:10], flight.position[-1]], berth) for flight in flights]
    return Layout(placement, stages, tilt, (first, second) if contrary else (first,))


def _in_order(stages: Sequence[TaskGenerator], steps: Sequence[Step]) -> tuple[Step, ...]:
    """The steps with a pause after each that ends at rest, and with the user's own checks."""
    joined = []
    for number, (stage, step) in enumerate(zip(stages, steps, strict=True), start=1):
        if stage.ENDS_AT_REST and number < len(steps):
            step = replace(step, legs=(*step.legs, PauseLeg()))
        if number == len(steps) and isinstance(step.checks[-1], ReachCheck):  # the standing rule: stop when done
            step = step.demanding(["stop"])
        if stage.check and stage.replace_check:
            told = {"center": list(step.target.xy)} if step.target else {}
            check = stage.check.model_copy(update={"settings": {**told, **stage.check.settings}})
            step = replace(step, checks=(check,), look_alikes=(), on_demand={"stop": {}})
        joined.append(step)
    return tuple(joined)


def _variant(steps: tuple[Step, ...], flight: Flight, time_limit: float | None) -> Variant:
    last = steps[-1]
    rules = Rules(
        time_limit=(None if last.duration else time_limit)
        or math.ceil(SLOWNESS * flight.time[-1] + SPARE + PAUSE * len(steps)),
        duration=last.duration,
        landing_surface=last.target.name if last.lands and last.target else None,
    )
    return Variant(steps, flight, rules)
