"""Episodes of a task file that is flown in a site."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flyproof.core.frames import Pose
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.episode import Phase, Script, Split
from flyproof.scenarios.flight import PAUSE
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.planning.derive import reference_for, surface_under
from flyproof.scenarios.planning.variants import changed
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.streams import Stream, Streams
from flyproof.scenarios.task import Rules, Task
from flyproof.scenarios.tasks.episodes import Maker
from flyproof.scenarios.tasks.jobs.episodes import furnished
from flyproof.scenarios.tasks.jobs.given import GivenJob
from flyproof.scenarios.tasks.jobs.layout import workplaces
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.layout import SLOWNESS, SPARE, NoOppositeError
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.stated_rules import followed_by, rule_sentences
from flyproof.scenarios.vehicle import Vehicle

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

REACH = 0.3  # m above or below a start on the ground, within which its surface is looked for
UNPLANNED = 300.0  # s allowed for a task that the reference cannot fly


def given_maker(scenario: "Scenario", given: GivenJob, stream: Streams, split: Split, vehicle: Vehicle) -> Maker:
    """A start from which the reference can fly the task; failing that any start, since policies can still try."""
    task = given.file.model_copy(update={"added_rules": (*given.file.added_rules, *scenario.rules)})
    start, found, fault = scenario.start, [], "no start was valid"
    grounded = start.grounded or task.stages[0].check == "takeoff"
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
            work.start = _set_down(work, start.at[2] if start.at and len(start.at) == 3 else 0.0)
        found.append((work, reference_for(task, work.sketch(), vehicle, work.start, work.building.floor)))
        if not found[-1][1].reference.missing or len(found) == (1 if start.at else 5):
            break
    if not found:
        raise UnfitError(fault)
    work, derived = found[-1]
    ample = math.ceil(SLOWNESS * derived.seconds + SPARE + PAUSE * len(task.stages)) if derived.seconds else UNPLANNED
    rules = task.rules or Rules(time_limit=ample)
    scene = furnished(scenario, work, stream, scenario.disturbance, scenario.time_limit or rules.time_limit)
    surfaces = _surfaces(task, scene, vehicle, work.start)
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


def _set_down(work: Workplace, z: float) -> Pose:
    """The start, on whatever is just under that height. A log may give the surface's, or the vehicle's own."""
    scene, (x, y, _, yaw) = work.sketch(), work.start
    (drop,), _ = first_hits(scene.parts[scene.parts["solid"]], (x, y, z + REACH), (0.0, 0.0, -1.0))
    if drop > 2 * REACH:
        raise UnfitError("there is nothing to stand on at the start")
    return Pose(x, y, z + REACH - drop + work.vehicle.height / 2, yaw)


def _surfaces(task: Task, scene: Scene, vehicle: Vehicle, start: Pose) -> list[str]:
    """What it starts on and is to land on. A task that was written for a log need not name them."""
    landings = [stage.center for stage in task.stages if isinstance(stage, LandCheck)]
    places = [(*start[:2], 0.0) if center == "here" else center for center in landings]
    poses = [start, *(Pose(x, y, z + vehicle.height / 2, 0.0) for x, y, z in places)]
    return [name for pose in poses if (name := surface_under(scene, vehicle, pose))]
