"""Which keys and stages of a scenario file go together. Each test raises `ValueError` with the reason."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING

from flyproof.core.errors import unknown_name
from flyproof.scenarios.setting import LOWEST_HOVER
from flyproof.scenarios.sites.targets import TARGET_TASKS, check_stage
from flyproof.scenarios.tasks.generator import OneOf, TaskGenerator
from flyproof.scenarios.tasks.jobs.job import Job
from flyproof.scenarios.tasks.jobs.scan import ScanJob
from flyproof.scenarios.tasks.motions import FreeTask
from flyproof.scenarios.tasks.route import RouteTask
from flyproof.scenarios.tasks.stated_rules import require_words
from flyproof.scenarios.world import PROPS

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

Choices = Sequence[tuple[TaskGenerator, ...]]
FROM_ANYWHERE = ("navigate", "orbit", "land", "locate", "door", "scan", "dock", "hover", "land-here", "takeoff")


def choices_of(stages: Sequence[TaskGenerator | OneOf]) -> list[tuple[TaskGenerator, ...]]:
    """For each stage, what it may be."""
    return [stage.stages if isinstance(stage, OneOf) else (stage,) for stage in stages]


def require_consistent(scenario: "Scenario") -> None:
    _require_place(scenario)
    for kind in scenario.objects:
        if kind in PROPS:
            raise ValueError(f"objects: {kind!r} is a kind that ships with Flyproof; give yours another name")
    for stage in (stage for choices in scenario.choices for stage in choices):
        _require_stage(scenario, stage)
    _require_order(choices_of(scenario.stages), first=True)
    for change in scenario.changes:
        _require_order(choices_of(change.stages), first=False)
    if any(earlier.after[1] >= later.after[0] for earlier, later in pairwise(scenario.changes)):
        raise ValueError("changes: each must come after the one before")
    if scenario.changes and (
        own := {stage.task for each in scenario.choices for stage in each} & {"retarget", "given", "shadow"}
    ):
        raise ValueError(f"{own.pop()} cannot be interrupted, so the scenario can have no changes")
    for rule in scenario.rules:
        require_words(rule)
        if rule.during and (scenario.changes or max(rule.during) >= len(scenario.stages)):
            raise ValueError(
                f"the {rule.rule} rule's during counts stages from 0 to {len(scenario.stages) - 1}, "
                "and only where there are no changes"
            )


def _require_place(scenario: "Scenario") -> None:
    if scenario.site and (scenario.objects or scenario.warehouse):
        raise ValueError("a site is fixed, so a scenario can add no objects to it, and draws no warehouse")
    if not scenario.site and (scenario.start.at or scenario.start.yaw_deg is not None):
        raise ValueError("start: at and yaw_deg need a site, since every generated warehouse is another")
    first, at = {stage.task for stage in scenario.choices[0]}, scenario.start.at or ()
    if (
        (scenario.start.on_ground or "takeoff" in first)
        and "given" not in first
        and max(at[2:], default=0) > LOWEST_HOVER
    ):
        raise ValueError("start: the vehicle's pad lies on the floor, so give only x and y under at")


def _require_stage(scenario: "Scenario", stage: TaskGenerator) -> None:
    site = scenario.site
    if not isinstance(stage, Job):
        check_stage(stage, site)
        if scenario.among_racks and not (isinstance(stage, FreeTask) or stage.task in TARGET_TASKS):
            raise ValueError(
                f"{stage.task} arranges its own scene on the open floor, so it does not go with jobs, a start on the "
                f"ground, a battery or changes; {', '.join(TARGET_TASKS)} and the basic motions do"
            )
    elif stage.task == "given" and not (site and scenario.stages == (stage,)):
        raise ValueError("given needs a site for its file's coordinates, and is the only stage")
    elif stage.task == "given" and (scenario.battery or stage.check):
        raise ValueError("given takes its checks and any energy rule from its file, so it has no check and no battery")
    elif site and stage.task == "door":
        raise ValueError("only a generated warehouse has numbered doors; in a site, navigate to a target")
    elif site and stage.NEEDS_AISLES and not site.aisles:
        raise ValueError(f"{stage.task} needs an aisle, and the site file lists none under `aisles`")
    for name in (stage.aisles or ()) if site and isinstance(stage, ScanJob) else ():
        if site and name not in site.aisles:
            raise unknown_name("aisle", name, site.aisles)
    for kind in stage.kinds_used():
        if kind not in PROPS and kind not in scenario.objects:
            raise unknown_name("kind of object", kind, [*PROPS, *scenario.objects])


def _require_order(choices: Choices, first: bool) -> None:
    """Of one instruction's stages; `first` says whether it is the flight's first."""
    for number, (before, after) in enumerate(pairwise(choices)):
        for previous, stage in product(before, after):
            if reason := _cannot_follow(previous, stage, leading=first and number == 0):
                raise ValueError(f"{stage.task} cannot come after {previous.task}: {reason}")
    for number, each in enumerate(choices, start=1):
        for stage in each:
            if stage.NEVER_LAST and number == len(choices):
                raise ValueError(f"{stage.task} is a piece of a route, so it cannot be the last stage")
            if stage.ONLY_LAST and number < len(choices):
                raise ValueError(f"{stage.task} ends the flight, so it must be the last stage")
            if not first and (stage.task not in FROM_ANYWHERE or (stage.task == "takeoff" and number == 1)):
                raise ValueError(
                    f"a change may find the vehicle anywhere in the air, and {stage.task} cannot begin there; "
                    f"{', '.join(FROM_ANYWHERE[:-1])} can"
                )


def _cannot_follow(previous: TaskGenerator, stage: TaskGenerator, leading: bool) -> str | None:
    if (stage.task == "takeoff") != previous.LANDS:
        if previous.LANDS:
            return "a landing must be the last stage, or be followed by takeoff"
        return "takeoff comes first, or after a landing"
    if previous.NEVER_LAST and not isinstance(stage, RouteTask):
        return "a route ends with arrive"
    if leading and previous.task == "takeoff" and stage.ONLY_FIRST:  # it has not left the start
        return None
    return stage.cannot_follow(previous)
