"""Episodes of a scenario that works among the racks."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from flyproof.scenarios.checks.added.budgets import DeadlineRule, EnergyRule
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import InstructionChange, Phase, Script, Split
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.planning.variants import changed
from flyproof.scenarios.reference import Reference
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.streams import Stream, Streams
from flyproof.scenarios.task import Rules, RuleSpec
from flyproof.scenarios.tasks.episodes import Maker, reworded
from flyproof.scenarios.tasks.jobs.layout import Layout, find_layout
from flyproof.scenarios.tasks.jobs.orders import Order, legs_of, task_of, worded
from flyproof.scenarios.tasks.jobs.traffic import add_traffic
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.layout import NoOppositeError
from flyproof.scenarios.tasks.quantities import is_held_out
from flyproof.scenarios.tasks.stated_rules import followed_by, rule_sentences
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import compose, implied_demands, unmarked
from flyproof.scenarios.world import Warehouse, held_out

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

ENERGY_STEP = 0.1  # Wh
_FACTORS = {"plan": "floor plan", "look": "look", "shape": "shape", "pairing": "colour and kind"}


def job_maker(scenario: "Scenario", stream: Streams, split: Split, vehicle: Vehicle, disturbance: Disturbance) -> Maker:
    """Lays out the scene, which both of a pair share. Raises `UnfitError` if it cannot."""
    layout = find_layout(scenario, stream(Stream.HALL), stream(Stream.LAYOUT), split, vehicle)
    work, variants = layout.work, layout.variants
    time_limit: float = math.ceil(max(orders[-1].time + orders[-1].allowance for orders in variants))
    rules, novel_budget = _rules(scenario, layout)
    time_limit = max([time_limit, *(math.ceil(one.seconds) for one in rules if isinstance(one, DeadlineRule))])
    last = variants[0][-1].duties[-1].errand
    time_limit = (None if last.duration else scenario.time_limit) or time_limit
    scene = furnished(scenario, work, stream, disturbance, time_limit)
    words_rng = stream(Stream.WORDS)
    seed, typed = int(words_rng.integers(2**63)), words_rng.random() < scenario.typed and split == "test"
    typed = typed and all(duty.wording.typed for orders in variants for order in orders for duty in order.duties)
    said = rule_sentences(rules, split, seed, typed)

    def make(opposite: bool, instruction: str | None) -> dict[str, Any]:
        if opposite and len(variants) == 1:
            raise NoOppositeError(scenario.name)
        spoken = [_speak(order, split, seed + at, typed, said) for at, order in enumerate(variants[opposite])]
        if instruction is not None:
            spoken[0] = _reworded(variants[opposite][0], instruction, said, seed)
        orders, texts = [order for order, _, _ in spoken], [text for _, text, _ in spoken]
        task = task_of(work, orders, rules, texts[0], time_limit)
        airspace = _airspace(work, scene, task.added_rules, task.rules)
        duties, legs = [duty for order in orders for duty in order.duties], legs_of(work, orders)
        clauses, errands = [clause for _, _, each in spoken for clause in each], [duty.errand for duty in duties]
        targets = [errand.target.index if errand.target else None for errand in errands]
        numbers = [each for each in (*(errand.held_out for errand in errands), novel_budget) if each is not None]
        meanings = [tuple(deed for duty in order.duties for deed in duty.errand.meaning) for order in orders]
        return {
            "scene": scene,
            "start": work.start,
            "start_tilt": work.tilt,
            "instruction": texts[0],
            "task": task,
            "reference": Reference(changed(sum(legs, ()), lambda _: airspace)),
            "target": next((target for target in reversed(targets) if target is not None), None),
            "tags": tuple(dict.fromkeys(tag for errand in errands for tag in errand.tags)),
            "phases": tuple(
                Phase(duty.stage.task, clause, len(own), target)
                for duty, clause, own, target in zip(duties, clauses, legs, targets, strict=True)
            ),
            "scripts": tuple(Script(tuple(map(unmarked, one.wording.of(split))), one.errand.slots) for one in duties),
            "meaning": meanings[0],
            "changes": tuple(map(InstructionChange, [order.time for order in orders][1:], texts[1:], meanings[1:])),
            "movers_wait": True,
            "needs": frozenset({"decals"} if any(errand.reads for errand in errands) else ()),
            "factors": _factors(work, scene, targets, numbers, split, typed if scenario.typed else None),
        }

    return make


def _rules(scenario: "Scenario", layout: Layout) -> tuple[list[RuleSpec], bool | None]:
    """Those that both of a pair are told; and whether the battery's budget, if there is one, is a held-out number."""
    own = [rule for order in layout.variants[0] for duty in order.duties for rule in duty.errand.rules]
    rules, work = list(dict.fromkeys(own)) + list(scenario.rules), layout.work
    seconds = max(orders[-1].time + orders[-1].seconds for orders in layout.variants)
    needed = work.vehicle.power() * seconds / 3600
    if not scenario.battery:
        return rules, None
    budget = work.number((needed * scenario.battery[0], needed * scenario.battery[1] + 4 * ENERGY_STEP), ENERGY_STEP)
    return [*rules, EnergyRule(budget=budget)], is_held_out(budget, ENERGY_STEP)


def furnished(
    scenario: "Scenario", work: Workplace, stream: Streams, disturbance: Disturbance, seconds: float
) -> Scene:
    work.rng, traffic = stream(Stream.TRAFFIC), scenario.background
    workers, forklift = int(work.rng.integers(traffic.workers + 1)), work.rng.random() < traffic.forklift
    if any(stage.task == "shadow" for choices in scenario.choices for stage in choices):
        workers = 0  # a passer-by might be dressed as the words say
    add_traffic(work, workers, forklift, traffic.in_the_way, seconds)
    if isinstance(work.draft, Warehouse):
        named = {kind for choices in scenario.choices for stage in choices for kind in stage.kinds_used()}
        work.draft.scatter_clutter(stream(Stream.CLUTTER), work.keep_out, disturbance.clutter, named)
    return work.sketch()


def _speak(order: Order, split: Split, seed: int, typed: bool, said: Sequence[str]) -> tuple[Order, str, list[str]]:
    """The order as its words demand it, those words, and each duty's own. A change says the rules again."""
    words, clauses = compose([(duty.wording, duty.errand.slots) for duty in order.duties], split, seed, typed)
    limit = rule_sentences([DeadlineRule(seconds=order.within)], split, seed, typed) if order.within else []
    text = followed_by(words, [*limit, *said])
    return worded(order, [clause.demands for clause in clauses]), text, [clause.words for clause in clauses]


def _reworded(order: Order, instruction: str, said: Sequence[str], seed: int) -> tuple[Order, str, list[str]]:
    count = len(order.duties)
    words = reworded(instruction, [duty.errand.slots for duty in order.duties], said, seed)
    return worded(order, [implied_demands(instruction) if count == 1 else ()] * count), words, [words] * count


def _airspace(work: Workplace, scene: Scene, rules: Sequence[RuleSpec], standing: Rules | None) -> Airspace:
    limits = Limits.of(rules, standing)
    if limits == work.airspace.limits:  # what was searched while laying out still holds
        return work.airspace.with_scene(scene)
    return Airspace.of(scene, work.vehicle, limits, work.building.floor)


def _factors(
    work: Workplace,
    scene: Scene,
    targets: Sequence[int | None],
    numbers: Sequence[bool],
    split: Split,
    typed: bool | None,
) -> dict[str, bool]:
    """Each way in which the episode could differ from all of `train` and `val`, and whether it does."""
    if work.building.site:
        return {}
    named = [target for target in targets if target is not None and "color" in scene.objects[target].traits]
    novel = held_out(scene, named)
    factors = {name: key in novel for key, name in _FACTORS.items() if named or key in ("plan", "look")}
    factors |= {"numbers": any(numbers)} if numbers else {}
    return factors | {"wording": split == "test"} | ({} if typed is None else {"typed wording": typed})
