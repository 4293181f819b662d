"""Stages in order: each is judged from the moment the one before it was completed."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from flyproof.scenarios.checks import custom, follow, land, lane, move, orbit, passing, reach, shape, traverse, turn
from flyproof.scenarios.checks.conditions import Finding
from flyproof.scenarios.checks.drawing import Outline
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.path import Path, first
from flyproof.scenarios.task import Reach, Stage

HALT_WITHIN = 3.0  # m from where a deed ended, for a stop to be the one that was asked for after it


class Check(Protocol):
    """A module that judges one kind of stage from the moment `begin`; the `last` stage, to the end of the flight."""

    def judge(self, stage: Any, path: Path, begin: int, last: bool) -> Finding: ...

    def outlines(self, stage: Any, path: Path, begin: int, last: bool) -> list[Outline]: ...


CHECKS: dict[str, Check] = {
    "orbit": orbit,
    "traverse": traverse,
    "pass": passing,
    "land": land,
    "turn": turn,
    "move": move,
    "reach": reach,
    "lane": lane,
    "shape": shape,
    "follow": follow,
    "custom": custom,
}


@dataclass(frozen=True, eq=False)
class Judged:
    """A stage with what was found."""

    stage: Stage
    begin: int | None  # None if its turn never came
    last: bool
    finding: Finding


def judge_stages(stages: tuple[Stage, ...], path: Path) -> list[Judged]:
    judged = []
    begin: int | None = 0
    for index, stage in enumerate(stages):
        last = index == len(stages) - 1
        # Judged even when its turn never comes, so that a missing column is bad input however the flight went.
        finding = CHECKS[stage.check].judge(stage, path, path.end if begin is None else begin, last)
        if stage.stop and not isinstance(stage, Reach):  # a reach has its own, since its target may move
            finding = _then_halt(stage, finding, path, last)
        if begin is None:
            reason = "its turn never came: an earlier stage was not completed"
            finding = Finding(tuple(fact(one.name, False, path.time[-1], reason) for one in finding.conditions), None)
        elif finding.completed is None and finding.passed and not last:
            unfinished = fact("completed", False, path.time[-1], "never came to rest before the next stage")
            finding = replace(finding, readings=(*finding.readings, unfinished))
        judged.append(Judged(stage, begin, last, finding))
        begin = finding.completed
    return judged


def _then_halt(stage: Stage, finding: Finding, path: Path, last: bool) -> Finding:
    """The last stage ends the flight at rest. Another is completed by a stop before the vehicle goes on its way."""
    done, speeds = finding.completed, path.speed()
    if done is None and not last:
        return finding
    opens, closes, moment = done or 0, path.end, path.end
    if done is not None and not last:
        left = max(done, finding.ended or 0)
        closes = first(np.abs(path.xy - path.xy[left]) > HALT_WITHIN, left) or path.end
        halted = first(path.stopped(speeds, stage.stop_speed)[: closes + 1], done)
        moment = done + int(speeds[done : closes + 1].argmin()) if halted is None else halted
        finding = finding if halted is None else replace(finding, completed=halted)
    window = slice(opens, closes + 1)
    says = "ended moving at {}" if last else "slowed to {} after it"
    gauge = Gauge("stopped", "m/s", says, path.time[window], speeds[window], high=stage.stop_speed)
    return replace(finding, readings=(*finding.readings, gauge.at(moment - opens)))
