"""From a flight and a task to a verdict, and to what a report draws of it."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from flyproof.scenarios.checks import custom
from flyproof.scenarios.checks.braking import lacks_braking, with_braking
from flyproof.scenarios.checks.collisions import Hit, collision
from flyproof.scenarios.checks.conditions import DIGITS, Cause, Condition, Reading, Series, Verdict, holds
from flyproof.scenarios.checks.drawing import Outline
from flyproof.scenarios.checks.rules import Ruling, before_any_gap, judge_added, judge_rules
from flyproof.scenarios.checks.stages import Judged, judge_stages
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle

FAULTS = {"gap": "gap in the log", "agent": "agent error", "plans": "invalid plan"}
ENDINGS = {"battery": "battery empty", "declined": "declined"}


def judge(flight: Flight, task: Task, scene: Scene | None = None, vehicle: Vehicle | None = None) -> Verdict:
    """Hold a whole flight against a task. The same flight always gets the same verdict.

    Args:
        flight: From a simulator or a real log. Only `time` and `position` are always needed.
        task: The stages, the look-alikes and the rules, in the flight's frame.
        scene: The building, in the same frame and with its movers as they really went. It shows what hides a label, how
            near the racks are and the way round them. For a flight that lacks `clearance` or `contact_with`, it also
            shows collisions.
        vehicle: For its hull and its cameras, if it is not the default one.

    Returns:
        Every condition with its margin, and for a failure the one cause to report.

    Raises:
        InputError: A stage needs a column that the flight lacks, or the flight is not finite or runs backwards.
    """
    flight, gap = before_any_gap(flight)
    path = DenseTrajectory.of(with_braking(flight), scene, vehicle)
    stages = judge_stages(task.stages, path)
    conditions = [
        replace(condition, stage=index, check=judged.stage.check)
        for index, judged in enumerate(stages)
        for condition in judged.result.conditions
    ]
    mistaken = _first_look_alike(task, stages, path)
    if mistaken is not None:
        wrong = holds("look_alike", False, mistaken.time, mistaken.reason)
        conditions.append(replace(wrong, check="look-alike"))
    elif task.look_alikes:
        right = holds("look_alike", True, path.time[-1], "left the look-alikes alone")
        conditions.append(replace(right, check="look-alike"))
    hit = collision(path, task.rules, stages)
    rules, unjudged = judge_rules(path, task.rules, stages, hit)
    added = judge_added(path, task.added_rules, stages)
    unjudged += [f"rule: {one.rule.rule}: {one.reading.condition.reason}" for one in added if not one.shown]
    general = [reading.condition for reading in rules]
    for judged in stages:
        unshown = [one for one in judged.result.conditions if one.name in judged.result.unjudged]
        unjudged += [f"{judged.stage.check}: {one.name}: {one.reason}" for one in unshown]
    if lacks_braking(flight):
        unjudged.append("braking: the flight ends at Stop, so where it came to rest is an estimate")
    if flight.contact is None and any(stage.check == "land" for stage in task.stages):
        unjudged.append("contact: the flight has no contact column, so a very low hover counts as a landing")
    general += [] if gap is None else [gap]
    conditions += general + [one.reading.condition for one in added]
    cause = _cause(stages, general, [one for one in added if not one.reading.condition.passed], mistaken, hit)

    def clock(time: float) -> float:
        return round(float(min(flight.time[0] + time, flight.time[-1])), DIGITS)

    moments = [judged.result.completed for judged in stages]
    return Verdict(
        passed=all(condition.passed for condition in conditions),
        conditions=tuple(replace(condition, time=clock(condition.time)) for condition in conditions),
        cause=None if cause is None else replace(cause, time=clock(cause.time)),
        completed=tuple(None if moment is None else clock(path.time[moment]) for moment in moments),
        unjudged=tuple(unjudged),
    )


def _first_look_alike(task: Task, stages: list[Judged], path: DenseTrajectory) -> Cause | None:
    causes = []
    for number, look_alike in enumerate(task.look_alikes, start=1):
        moment = look_alike.done_instead(stages, path)
        if moment is not None and path.time[moment] >= (look_alike.after or 0.0):
            name = look_alike.name or f"number {number}"
            causes.append(Cause("look-alike", f"did the task on a look-alike, {name}", path.time[moment], name))
    return min(causes, key=lambda cause: cause.time, default=None)


def _cause(
    stages: list[Judged], general: list[Condition], broken: list[Ruling], mistaken: Cause | None, hit: Hit | None
) -> Cause | None:
    """What cut the flight short comes before what was therefore left undone."""
    failed = {condition.name: condition for condition in general if not condition.passed}
    for name, key in FAULTS.items():
        if name in failed:
            return Cause(key, failed[name].reason, failed[name].time)
    if mistaken is not None and (hit is None or mistaken.time <= hit[0]):  # landing on the wrong pad is both
        return mistaken
    if hit is not None:
        return Cause("collision", failed["collision"].reason, *hit)
    if "people" in failed:
        return Cause("too near a person", failed["people"].reason, failed["people"].time)
    if trespasses := [one for one in broken if one.shown and one.reading.lasting]:
        return _broke(min(trespasses, key=lambda one: one.reading.condition.time))
    for name, key in ENDINGS.items():
        if name in failed:
            return Cause(key, failed[name].reason, failed[name].time)
    unmet = [
        (judged, reading) for judged in stages for reading in judged.result.readings if not reading.condition.passed
    ]
    shown = [(judged, one) for judged, one in unmet if one.condition.name not in judged.result.unjudged]
    late = failed.get("time_limit")
    # More time could have mended what is merely not done yet, but not what was done wrong.
    wrong = [(judged, one) for judged, one in shown if one.lasting] if late else shown
    if wrong:
        judged, blamed = _blamed(wrong)
        return Cause(f"{judged.stage.check}: {blamed.name}", blamed.reason, blamed.time, judged.stage.name or "")
    if "detour" in failed:
        return Cause("did something else", failed["detour"].reason, failed["detour"].time)
    if late and (
        undone := [(judged, one) for judged, one in shown if not judged.last or one.condition.name != "stopped"]
    ):
        judged, blamed = _blamed(undone)
        return Cause("out of time", f"{late.reason}; {blamed.reason}", late.time, judged.stage.name or "")
    if late:
        return Cause("never stopped", f"did the task but {late.reason}", late.time)
    if broken:
        return _broke(max(broken, key=lambda one: one.shown))
    if unmet:
        judged, blamed = _blamed(unmet)
        return Cause("not judged", blamed.reason, blamed.time, judged.stage.name or "")
    return None


def _broke(ruling: Ruling) -> Cause:
    condition = ruling.reading.condition
    key = f"rule: {condition.name}" if ruling.shown else "not judged"
    return Cause(key, condition.reason, condition.time, ruling.rule.name or "")


def _blamed(unmet: list[tuple[Judged, Reading]]) -> tuple[Judged, Condition]:
    """The first stage that failed, with the condition that best explains it."""
    stage = unmet[0][0]
    own = [reading.condition for judged, reading in unmet if judged is stage]
    return stage, next((one for one in own if one.name == stage.result.blame), own[0])


def _drawable(task: Task, path: DenseTrajectory) -> list[Judged]:
    """The stages up to the first whose code may not be run here, so that anyone can open a report of any run."""
    return judge_stages(tuple(takewhile(custom.may_run, task.stages)), path)


def margins(flight: Flight, task: Task, scene: Scene | None = None, vehicle: Vehicle | None = None) -> list[Series]:
    """Each condition's margin while its stage was being judged, at the flight's samples and when it was decided."""
    path = DenseTrajectory.of(with_braking(before_any_gap(flight)[0]), scene, vehicle)
    stages = _drawable(task, path)
    rules: list[Reading] = []
    if len(stages) == len(task.stages):
        rules += judge_rules(path, task.rules, stages, None)[0]
        rules += [one.reading for one in judge_added(path, filter(custom.may_run, task.added_rules), stages)]
    groups = [(index, judged.result.readings, judged.result.aids) for index, judged in enumerate(stages)]
    sampled, found = path.time[path.logged], []
    for index, readings, aids in (*groups, (None, rules, ())):
        decided = [reading.condition.time for reading in readings]
        for series in (*(reading.series for reading in readings if reading.series), *aids):
            ends, wanted = series.time[[0, -1]], np.union1d(sampled, decided)
            time = np.union1d(wanted[(wanted > ends[0]) & (wanted < ends[1])], ends)
            margin = np.interp(time, series.time, series.margin)
            found.append(Series(series.name, series.unit, flight.time[0] + time, margin, index))
    return found


def outlines(flight: Flight, task: Task, scene: Scene | None = None) -> list[Outline]:
    """The task seen from above. It takes the flight, since some checks measure from where their stage began."""
    path = DenseTrajectory.of(before_any_gap(flight)[0], scene)
    found = []
    begin = 0
    for index, judged in enumerate(_drawable(task, path)):
        begin = begin if judged.begin is None else judged.begin
        drawn = judged.stage.outlines(path, begin, judged.last)
        found += [replace(outline, stage=index, label=judged.stage.name or judged.stage.check) for outline in drawn]
    for stage in task.look_alikes:
        drawn = [outline for outline in stage.outlines(path, 0, True) if outline.role == "target"]
        found += [replace(outline, look_alike=True, label=stage.name or "look-alike") for outline in drawn]
    for rule in task.added_rules:
        found += [replace(outline, label=outline.label or rule.name or "") for outline in rule.outlines(path)]
    return found
