"""Episodes of a scenario on the standard hall's open floor, or among a site's targets."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from flyproof.scenarios.checks import judge
from flyproof.scenarios.checks.added.speed import SpeedLimitRule
from flyproof.scenarios.checks.added.zones import CeilingRule, NoFlyRule
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Phase, Script, Split
from flyproof.scenarios.legs.capped import capped
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.sites.search import lay_out_in
from flyproof.scenarios.sites.staging import spoken_stages
from flyproof.scenarios.sites.traffic import with_traffic
from flyproof.scenarios.streams import Stream, Streams
from flyproof.scenarios.tasks.layout import SLOWNESS, Layout, NoOppositeError, Variant, lay_out
from flyproof.scenarios.tasks.marks import mark_zone
from flyproof.scenarios.tasks.placement import Placement, UnfitError
from flyproof.scenarios.tasks.stated_rules import added_rules, followed_by, rule_sentences
from flyproof.scenarios.tasks.traffic import add_traffic
from flyproof.scenarios.tasks.validity import reference_of, require_passed
from flyproof.scenarios.tasks.workers import difficulty_tags
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import Slots, compose, fill_slots, implied_demands, unmarked
from flyproof.scenarios.world import SceneBuilder, build_warehouse

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

ATTEMPTS = 1000
RULE_ATTEMPTS = 30  # layouts tried for one whose reference keeps the scenario's rules
SLOWEST_FLIGHT = 1200.0  # s
UNDER_CEILING = 0.3  # m below a ceiling rule, at the start

Maker = Callable[[bool, str | None], dict[str, Any]]
"""From whether it is the opposite, and any words that replace its own, to the fields of an `Episode` that vary."""


def open_floor_maker(
    scenario: "Scenario", stream: Streams, split: Split, vehicle: Vehicle, disturbance: Disturbance
) -> Maker:
    """Lays out the scene, which both of a pair share. Raises `UnfitError` if it cannot."""
    rng, broken = stream(Stream.LAYOUT), Counter[str]()
    for _ in range(RULE_ATTEMPTS):
        if scenario.site:
            layout, scene, indices = _in_site(scenario, rng, stream, split, vehicle)
        else:
            layout, scene, indices = _in_hall(scenario, rng, stream, vehicle, disturbance)
        layout = _slowed(scenario, layout)
        if not (reason := _broken_rule(scenario, layout, scene, vehicle)):
            break
        broken[reason] += 1
    else:
        raise UnfitError(f"the reference flight broke {broken.most_common(1)[0][0]} in {RULE_ATTEMPTS} layouts")
    words_rng = stream(Stream.WORDS)
    seed, typed = int(words_rng.integers(2**63)), words_rng.random() < scenario.typed and split == "test"
    said = rule_sentences(scenario.rules, split, seed, typed)

    def make(opposite: bool, instruction: str | None) -> dict[str, Any]:
        if opposite and len(layout.variants) == 1:
            raise NoOppositeError(scenario.name)
        variant = layout.variants[opposite]
        stages = spoken_stages(layout.stages, variant.steps) if scenario.site else layout.stages
        spoken = [(stage.wording, step.slots) for stage, step in zip(stages, variant.steps, strict=True)]
        all_typed = typed and all(wording.typed for wording, _ in spoken)
        words, clauses = compose(spoken, split, seed, all_typed)
        words, demands = followed_by(words, said), [clause.demands for clause in clauses]
        if instruction is not None:  # nobody can tell which stage a phrase of it is about, unless there is only one
            words = reworded(instruction, [slots for _, slots in spoken], said, seed)
            demands = [implied_demands(instruction) if len(stages) == 1 else frozenset()] * len(stages)
        variant = variant.worded([asked & set(stage.DEMANDS) for stage, asked in zip(stages, demands, strict=True)])
        phases = tuple(
            Phase(stage.task, clause.words, len(step.legs), indices[step.target.index] if step.target else None)
            for stage, step, clause in zip(stages, variant.steps, clauses, strict=True)
        )
        target = next((phase.target for phase in reversed(phases) if phase.target is not None), None)
        tags: tuple[str, ...] = ()
        if target is not None and scene.objects[target].kind == "worker":
            tags = difficulty_tags(scene, target, variant.flight, vehicle.camera.fov_deg)
        told = [{"center": list(step.target.xy)} if step.target else {} for step in variant.steps]
        rules = added_rules(scenario.rules, stages, [len(step.checks) for step in variant.steps], told)
        return {
            "scene": scene,
            "start": layout.placement.start,
            "start_tilt": layout.tilt,
            "instruction": words,
            "task": variant.task(words).model_copy(update={"added_rules": rules}),
            "reference": reference_of(variant.steps),
            "target": target,
            "tags": tags,
            "movers_wait": bool(scenario.site and len(scene.movers) > len(scenario.site.scene.movers)),
            "phases": phases,
            "scripts": tuple(Script(tuple(map(unmarked, wording.of(split))), slots) for wording, slots in spoken),
            "factors": {"typed wording": all_typed and instruction is None} if scenario.typed else {},
        }

    return make


def reworded(instruction: str, slots: Sequence[Slots], rules: Sequence[str], seed: int) -> str:
    """A user's words with their slots filled in. `{rules}` stands for the sentences that state the rules."""
    return fill_slots(instruction.replace("{rules}", "\0"), slots, seed).replace("\0", " ".join(rules)).strip()


def _heights(scenario: "Scenario") -> tuple[float, float]:
    ceilings = [rule.height - UNDER_CEILING for rule in scenario.rules if isinstance(rule, CeilingRule)]
    low, high = scenario.start.height
    return min([low, *ceilings]), min([high, *ceilings])


def _tilt(scenario: "Scenario", vehicle: Vehicle) -> float:
    return math.radians(np.clip(scenario.start.tilt_deg, *vehicle.camera.tilt_range_deg))


def _slowed(scenario: "Scenario", layout: Layout) -> Layout:
    """With references that keep the lowest speed limit everywhere, and time to match."""
    if not (limits := [rule.speed for rule in scenario.rules if isinstance(rule, SpeedLimitRule)]):
        return layout
    variants = []
    for variant in layout.variants:
        steps = tuple(replace(step, legs=capped(step.legs, min(limits))) for step in variant.steps)
        flight = reference_of(steps).rollout(layout.placement.start, 0.0, Progress(), SLOWEST_FLIGHT)
        more = 0 if scenario.time_limit else math.ceil(SLOWNESS * max(flight.time[-1] - variant.flight.time[-1], 0))
        rules = variant.rules.model_copy(update={"time_limit": variant.rules.time_limit + more})
        variants.append(Variant(steps, flight, rules))
        require_passed(variants[-1].task(), flight)
    return replace(layout, variants=tuple(variants))


def _broken_rule(scenario: "Scenario", layout: Layout, scene: Scene, vehicle: Vehicle) -> str:
    """A rule that the reference of either of the pair does not keep. A user's own function is not run here."""
    rules = [rule for rule in scenario.rules if rule.rule != "custom"]
    for variant in layout.variants if rules else ():
        stages = spoken_stages(layout.stages, variant.steps) if scenario.site else layout.stages
        plain = [stage.model_copy(update={"check": None}) for stage in stages]
        kept = added_rules(rules, plain, [len(step.checks) for step in variant.steps], [{}] * len(plain))
        flight = replace(variant.flight, energy=vehicle.power() * variant.flight.time / 3600)
        verdict = judge(flight, variant.task().model_copy(update={"added_rules": kept}), scene, vehicle)
        if broken := [one for one in verdict.conditions if one.check == "rule" and not one.passed]:
            return f"the {broken[0].name} rule"
    return ""


def _in_site(
    scenario: "Scenario", rng: np.random.Generator, stream: Streams, split: Split, vehicle: Vehicle
) -> tuple[Layout, Scene, list[int]]:
    site, tilt = scenario.site, _tilt(scenario, vehicle)
    assert site is not None
    stages = [choices[int(rng.integers(len(choices)))] for choices in scenario.choices]
    layout = lay_out_in(site, stages, rng, split, vehicle, _heights(scenario), tilt, scenario.time_limit)
    rng, traffic = stream(Stream.TRAFFIC), scenario.background
    workers, forklift = int(rng.integers(traffic.workers + 1)), rng.random() < traffic.forklift
    layout, scene = with_traffic(site, layout, rng, workers, forklift, scenario.time_limit)
    indices = list(range(len(scene.objects)))
    if zones := [rule for rule in scenario.rules if isinstance(rule, NoFlyRule)]:
        builder = SiteBuilder.bare(scene)
        for zone in zones:
            builder.add(*mark_zone(zone))
        scene = builder.build()
    return layout, scene, indices


def _in_hall(
    scenario: "Scenario", rng: np.random.Generator, stream: Streams, vehicle: Vehicle, disturbance: Disturbance
) -> tuple[Layout, Scene, list[int]]:
    """Also gives the index in the scene of each thing that the stages placed."""
    hall = build_warehouse(stream(Stream.HALL))
    layout = _find_layout(scenario, hall, rng, vehicle)
    placement = layout.placement
    indices = [add(hall) for add in placement.additions]
    for rule in scenario.rules:
        if isinstance(rule, NoFlyRule):
            hall.add(*mark_zone(rule))

    rng, traffic = stream(Stream.TRAFFIC), scenario.traffic
    workers, forklift = int(rng.integers(traffic.workers + 1)), rng.random() < traffic.forklift
    if any(thing.prop.kind == "worker" for thing in placement.things):
        workers = 0  # a passer-by might be dressed as the words say
    add_traffic(
        hall, rng, placement.keep_out, workers, forklift, max(each.rules.time_limit for each in layout.variants)
    )
    hall.scatter_clutter(stream(Stream.CLUTTER), placement.keep_out, disturbance.clutter)
    return layout, hall.build(), indices


def _find_layout(scenario: "Scenario", hall: SceneBuilder, rng: np.random.Generator, vehicle: Vehicle) -> Layout:
    for choices in scenario.choices:
        for stage in choices:
            stage.check_fit(vehicle)
    # Drawn once, or the stages that are easiest to lay out would crowd out the rest.
    stages = [choices[int(rng.integers(len(choices)))] for choices in scenario.choices]
    reasons: Counter[str] = Counter()
    for _ in range(ATTEMPTS):
        placement = Placement(rng, hall, vehicle, scenario.objects, sum(stage.NAMES_OBJECT for stage in stages))
        try:
            placement.start = stages[0].draw_start(placement, placement.within(_heights(scenario)))
            return lay_out(placement, stages, _tilt(scenario, vehicle), scenario.time_limit)
        except UnfitError as reason:
            reasons[str(reason)] += 1
    common = "; ".join(f"{reason} ({count} times)" for reason, count in reasons.most_common(3))
    raise UnfitError(f"none of {ATTEMPTS} layouts was valid: {common}")
