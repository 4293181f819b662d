"""Episodes of a task file that is flown in a site."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flyproof.scenarios.episode import Phase, Script, Split
from flyproof.scenarios.planning.derive import reference_for, surface_under
from flyproof.scenarios.planning.variants import changed
from flyproof.scenarios.streams import Stream, Streams
from flyproof.scenarios.task import Rules
from flyproof.scenarios.tasks.episodes import Maker
from flyproof.scenarios.tasks.jobs.episodes import furnished
from flyproof.scenarios.tasks.jobs.given import GivenJob
from flyproof.scenarios.tasks.jobs.layout import workplaces
from flyproof.scenarios.tasks.layout import SLOWNESS, SPARE, NoOppositeError
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.stated_rules import followed_by, rule_sentences
from flyproof.scenarios.vehicle import Vehicle

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

UNPLANNED = 300.0  # s allowed for a task that the reference cannot fly


def given_maker(scenario: "Scenario", given: GivenJob, stream: Streams, split: Split, vehicle: Vehicle) -> Maker:
    """A start from which the reference can fly the task; failing that any start, since policies can still try."""
    task = given.file.model_copy(update={"added_rules": (*given.file.added_rules, *scenario.rules)})
    start, found, fault = scenario.start, [], "no start was valid"
    grounded = start.on_ground or task.stages[0].check == "takeoff"
    drawn = scenario.model_copy(
        update={"start": start.model_copy(update={"on_ground": grounded}), "rules": task.added_rules}
    )
    for work, begin in workplaces(drawn, stream(Stream.HALL), stream(Stream.LAYOUT), split, vehicle):
        try:
            begin([given])
        except UnfitError as reason:
            fault = str(reason)
            continue
        if grounded:
            work.start = work.start._replace(
                z=(start.at[2] if start.at and len(start.at) == 3 else 0) + vehicle.height / 2
            )
        found.append((work, reference_for(task, work.sketch(), vehicle, work.start, work.building.floor)))
        if not found[-1][1].reference.missing or len(found) == (1 if start.at else 5):
            break
    if not found:
        raise UnfitError(fault)
    work, derived = found[-1]
    ample = math.ceil(SLOWNESS * derived.seconds + SPARE + 10 * len(task.stages)) if derived.seconds else UNPLANNED
    rules = task.rules or Rules(time_limit=ample)
    scene = furnished(scenario, work, stream, scenario.disturbance, scenario.time_limit or rules.time_limit)
    if grounded and surface_under(scene, vehicle, work.start) is None:
        raise UnfitError("there is nothing to stand on at the start")
    landings = [(*stage.center[:2], stage.center[2] + vehicle.height / 2, 0.0) for stage in task.stages
                if stage.check == "land" and stage.center != "here"]  # fmt: skip
    landings += [(*work.start[:2], vehicle.height / 2, 0.0)] * any(stage.check == "land" for stage in task.stages)
    landings += [work.start] * grounded
    surfaces = filter(None, (surface_under(scene, vehicle, type(work.start)(*place)) for place in landings))
    rules = rules.model_copy(
        update={
            "time_limit": scenario.time_limit or rules.time_limit,
            "surfaces": tuple(dict.fromkeys((*rules.surfaces, *surfaces))),
        }
    )
    reference = replace(derived.reference, legs=changed(derived.reference.legs, lambda one: one.with_scene(scene)))
    said = rule_sentences(scenario.rules, split, int(stream(Stream.WORDS).integers(2**63)), False)
    names = [thing.name for thing in scene.objects]

    def make(opposite: bool, instruction: str | None) -> dict[str, Any]:
        if opposite:
            raise NoOppositeError(scenario.name)
        words = followed_by(given.words, said) if instruction is None else instruction
        target = next((names.index(stage.name) for stage in reversed(task.stages) if stage.name in names), None)
        return {
            "scene": scene,
            "start": work.start,
            "start_tilt": work.tilt,
            "instruction": words,
            "task": task.model_copy(update={"instruction": words, "rules": rules}),
            "reference": reference,
            "target": target,
            "phases": (Phase("given", words, len(reference.legs), target),),
            "scripts": (Script((words.translate(str.maketrans("", "", "(){}|")),), {}),),
            "movers_wait": True,
            "needs": frozenset({"decals"} if any(stage.check == "scan" for stage in task.stages) else ()),
        }

    return make
