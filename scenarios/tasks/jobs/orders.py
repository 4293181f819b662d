"""From an attempt's errands to what one of a pair is told, in order, and the task and reference that go with it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from flyproof.scenarios.checks.added.budgets import DeadlineRule
from flyproof.scenarios.checks.added.stand_off import StandOffRule
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.flight import PAUSE
from flyproof.scenarios.legs.control import UntilLeg
from flyproof.scenarios.legs.ground import TakeOffLeg
from flyproof.scenarios.legs.planned import CRUISE, HoldLeg
from flyproof.scenarios.reference import Leg
from flyproof.scenarios.task import Rules, RuleSpec, Task
from flyproof.scenarios.tasks.generator import TaskGenerator
from flyproof.scenarios.tasks.jobs.job import Errand
from flyproof.scenarios.tasks.jobs.visits import told_later
from flyproof.scenarios.tasks.jobs.workplace import Workplace, length_of
from flyproof.scenarios.tasks.layout import SLOWNESS, SPARE
from flyproof.scenarios.tasks.stated_rules import added_rules
from flyproof.scenarios.wording import Wording
from flyproof.scenarios.world import Corridor

CORNER = 1.5  # s that the reference loses at each
LONG_PAUSE = 20.0  # s for which a policy may hold still, where it has to give way


class Duty(NamedTuple):
    """One clause of an instruction."""

    stage: TaskGenerator
    wording: Wording
    errand: Errand


@dataclass(frozen=True)
class Order:
    """One instruction: the first, or one that replaces it in flight."""

    duties: tuple[Duty, ...]
    time: float = 0.0
    within: float | None = None  # s for all of it, which a sentence of its own states
    seconds: float = 0.0  # that the reference takes

    @property
    def search(self) -> float:
        return sum(duty.errand.search for duty in self.duties)

    @property
    def allowance(self) -> float:
        """The seconds that are ample for it."""
        ample = SLOWNESS * self.seconds + self.search + SPARE + PAUSE * len(self.duties)
        return max(ample, *((check.within or 0.0) + SPARE for duty in self.duties for check in duty.errand.checks))


def surveyed(work: Workplace, orders: Sequence[Order]) -> tuple[Order, ...]:
    """With each errand's own change as an order, and each order timed. The ways that they fly are kept clear."""
    whole: list[Order] = []
    for order in orders:
        whole.append(order)
        if change := (last := order.duties[-1]).errand.change:
            whole.append(Order((Duty(last.stage, change.wording, change.errand),), change.time))
    timed, place = [], (*work.start[:2], max(work.start.z, work.cruise))
    for order in whole:
        seconds = 0.0
        for _, _, errand in order.duties:
            if errand.begins is not None:
                way = work.way((*place[:2], max(place[2], work.cruise)), errand.begins)
                work.keep_out.append(Corridor(way, errand.berth))
                turns = np.abs(np.angle(np.diff(way @ (1, 1j))[1:] * np.conj(np.diff(way @ (1, 1j))[:-1]))).sum()
                seconds += length_of(way) / min(CRUISE, work.vehicle.max_speed) + CORNER * (1 + turns / (math.pi / 2))
            if errand.ends is not None:
                work.keep_out.append(Corridor([(errand.begins or place)[:2], errand.ends[:2]], errand.berth))
            seconds, place = seconds + errand.seconds, errand.ends[:3] if errand.ends else place
        timed.append(replace(order, seconds=seconds * max(1.0, CRUISE / (0.8 * work.limits.speed))))
    return tuple(timed)


def worded(order: Order, demands: Sequence[Collection[str]]) -> Order:
    """As asked by words that make these demands of each duty."""
    duties = []
    for (stage, wording, errand), asked in zip(order.duties, demands, strict=True):
        step = errand.demanding(set(asked) & set(stage.DEMANDS))
        assert isinstance(step, Errand)
        duties.append(Duty(stage, wording, step))
    return replace(order, duties=tuple(duties))


def legs_of(work: Workplace, orders: Sequence[Order]) -> list[tuple[Leg, ...]]:
    """For each duty. An order that another replaces is one leg, which its first duty holds."""
    found: list[tuple[Leg, ...]] = []
    for order, following in zip(orders, [*orders[1:], None], strict=True):
        legs = [duty.errand.legs for duty in order.duties]
        for at, duty in enumerate(order.duties[:-1]):
            if duty.errand.checks[-1].stop:
                legs[at] += (HoldLeg(work.airspace, 1.0),)
        if work.grounded and order is orders[0] and order.duties[0].stage.task != "takeoff":
            legs[0] = (TakeOffLeg(work.airspace, work.start.z + 0.9, work.start.z), *legs[0])
        found += [(UntilLeg(sum(legs, ()), following.time),), *[()] * (len(legs) - 1)] if following else legs
    return found


def task_of(work: Workplace, orders: Sequence[Order], rules: Sequence[RuleSpec], words: str, time_limit: float) -> Task:
    """An instruction that another replaces is judged only if there was time to finish it first."""
    judged: list[Duty] = []
    deadlines: list[RuleSpec] = []
    for order, following in zip(orders, [*orders[1:], None], strict=True):
        duties = list(order.duties)
        if following and order.time + (order.within or order.allowance) > following.time:
            continue
        if order.time and duties[0].errand.checks[0].after is None:
            within = order.within if len(duties) == 1 else None
            duties[0] = duties[0]._replace(errand=told_later(duties[0].errand, order.time, within))
            if order.within and len(duties) > 1:
                during = tuple(range(len(judged), len(judged) + len(duties)))
                deadlines.append(DeadlineRule(seconds=order.within, during=during))
        judged += duties

    errands = [_with_own_check(duty, last=duty is judged[-1]) for duty in judged]
    ends = np.cumsum([len(errand.checks) for errand in errands]).tolist()
    named = {errand.target.name for errand in errands if errand.target}
    told = [{"center": list(errand.target.xy)} if errand.target else {} for errand in errands]
    people = [
        rule.distance
        for rule in rules
        if isinstance(rule, StandOffRule) and "people" in rule.objects and not rule.during
    ]
    surfaces = [work.home.name] if work.home and work.grounded else []
    surfaces += [duty.errand.surface for order in orders for duty in order.duties if duty.errand.surface]
    return Task(
        instruction=words,
        stages=tuple(check for errand in errands for check in errand.checks),
        look_alikes=tuple(
            check.model_copy(update={"instead_of": end - 1})
            for errand, end in zip(errands, ends, strict=True)
            for check in errand.look_alikes
            if not (isinstance(check, ReachCheck) and check.name in named)
        ),
        rules=Rules(
            time_limit=time_limit,
            duration=errands[-1].duration,
            surfaces=tuple(dict.fromkeys(surfaces)),
            person_distance=max([Rules.model_fields["person_distance"].default, *people]),
            pause=max(LONG_PAUSE if errand.waits else PAUSE for errand in errands),
        ),
        added_rules=added_rules(
            [*rules, *deadlines], [duty.stage for duty in judged], [len(one.checks) for one in errands], told
        ),
    )


def _with_own_check(duty: Duty, last: bool) -> Errand:
    stage, _, errand = duty
    if last and isinstance(errand.checks[-1], ReachCheck):  # the standing rule: stop when done
        errand = replace(errand, checks=errand.demanding(["stop"]).checks)
    if not (stage.check and stage.replace_check):
        return errand
    told = {"center": list(errand.target.xy)} if errand.target else {}
    check = stage.check.model_copy(
        update={"settings": {**told, **stage.check.settings}, "after": errand.checks[0].after}
    )
    return replace(errand, checks=(check,), look_alikes=())
