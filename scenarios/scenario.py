"""A scenario file, and the episodes that it generates."""

import math
import zlib
from collections import Counter
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.hashing import digest
from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode, Phase, Script, Split
from flyproof.scenarios.library import SCENARIO_FOLDER, find_file, names_in
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sites.fixed import FixedSite, SiteKey
from flyproof.scenarios.sites.search import lay_out_in
from flyproof.scenarios.sites.staging import spoken_stages
from flyproof.scenarios.sites.targets import check_stage
from flyproof.scenarios.task import PositiveSpan
from flyproof.scenarios.tasks.custom import CustomObject
from flyproof.scenarios.tasks.generator import AnyStage, OneOf, TaskGenerator
from flyproof.scenarios.tasks.layout import Layout, lay_out
from flyproof.scenarios.tasks.placement import Placement, UnfitError
from flyproof.scenarios.tasks.route import RouteTask
from flyproof.scenarios.tasks.traffic import add_traffic
from flyproof.scenarios.tasks.validity import reference_of
from flyproof.scenarios.tasks.workers import difficulty_tags
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import compose, fill_slots, implied_demands, phrasebook, unmarked
from flyproof.scenarios.world import PROPS, SceneBuilder, build_warehouse

GENERATOR_VERSION = 2
"""Raised whenever the same scenario file, split and seed give another episode."""

ATTEMPTS = 1000
DEFAULT_VEHICLE = Vehicle()


class Start(Settings):
    """The vehicle starts in the air, anywhere on the open floor."""

    height: PositiveSpan = (1.0, 2.4)
    tilt_deg: float = Field(default=-15.0, ge=-90, le=90)  # of the camera, as far as its mount allows


class Traffic(Settings):
    """What moves in the background."""

    workers: int = Field(default=2, ge=0, le=10)  # the most; each episode draws how many
    forklift: float = Field(default=0.3, ge=0, le=1)  # the chance of one, where there is room


class Scenario(Settings):
    """The contents of a scenario file."""

    name: Annotated[str, Field(pattern=r"^[\w-]*$", max_length=60)] = ""  # the file's, if not given
    version: int = Field(1, ge=1)
    family: str = "Custom"
    summary: str = ""
    site: SiteKey | None = None  # a site file beside this one; None: a new warehouse for each episode
    objects: dict[Annotated[str, Field(pattern=r"^\w[\w -]*$")], CustomObject] = Field(default_factory=dict)
    start: Start = Start()
    stages: tuple[AnyStage, ...] = Field(min_length=1, max_length=8)
    traffic: Traffic = Traffic()
    disturbance: Disturbance = Disturbance()
    time_limit: float | None = Field(None, gt=0, le=3600)  # None: from the length of the reference flight

    @model_validator(mode="after")
    def _stages_go_together(self) -> Self:
        if self.site and (self.objects or self.traffic not in (Traffic(), Traffic(workers=0, forklift=0))):
            raise ValueError("a site is fixed, so a scenario can add no objects or traffic to it")
        for kind in self.objects:
            if kind in PROPS:
                raise ValueError(f"objects: {kind!r} is a kind that ships with Flyproof; give yours another name")
        for number, choices in enumerate(self.choices, start=1):
            for stage in choices:
                check_stage(stage, self.site)
                for kind in stage.kinds_used():
                    if kind not in PROPS and kind not in self.objects:
                        raise unknown_name("kind of object", kind, [*PROPS, *self.objects])
                for previous in self.choices[number - 2] if number > 1 else ():
                    cut_short = previous.NEVER_LAST and not isinstance(stage, RouteTask)
                    if reason := "a route ends with arrive" if cut_short else stage.cannot_follow(previous):
                        raise ValueError(f"{stage.task} cannot come after {previous.task}: {reason}")
                if stage.NEVER_LAST and number == len(self.stages):
                    raise ValueError(f"{stage.task} is a piece of a route, so it cannot be the last stage")
                if stage.ONLY_LAST and number < len(self.stages):
                    raise ValueError(f"{stage.task} ends the flight, so it must be the last stage")
        return self

    @property
    def choices(self) -> list[tuple[TaskGenerator, ...]]:
        """For each stage, what it may be."""
        return [stage.stages if isinstance(stage, OneOf) else (stage,) for stage in self.stages]

    @property
    def fingerprint(self) -> str:
        """The declared versions, and a hash of its settings with the shared words and props that it uses."""
        book, stages = phrasebook(), [stage for choices in self.choices for stage in choices]
        props = [PROPS[kind] for kind in sorted({kind for stage in stages for kind in stage.kinds_used()} & set(PROPS))]
        settings = self.model_copy(update={"summary": ""})
        return f"{GENERATOR_VERSION}.{self.version}-{digest(settings, book.frames, book.joins, *props)}"


def scenario_names() -> list[str]:
    """The scenarios that ship with Flyproof."""
    return names_in(SCENARIO_FOLDER)


def load_scenario(name_or_path: str | Path) -> Scenario:
    """A shipped scenario or a file."""
    path = find_file("scenario", name_or_path, SCENARIO_FOLDER)
    scenario = load_yaml(path, Scenario)
    # The name becomes part of folder names.
    from_file = "".join(letter if letter.isalnum() or letter == "_" else "-" for letter in path.stem)[:60]
    return scenario.model_copy(update={"name": scenario.name or from_file})


class _Stream(IntEnum):
    """Each has its own random numbers, so that more clutter, say, leaves the task as it was."""

    HALL = 0
    LAYOUT = 1
    WORDS = 2
    TRAFFIC = 3
    CLUTTER = 4


def make_episode(
    scenario: Scenario,
    seed: int,
    split: Split = "test",
    *,
    opposite: bool = False,
    vehicle: Vehicle = DEFAULT_VEHICLE,
    disturbance: Disturbance | None = None,
    instruction: str | None = None,
) -> Episode:
    """The episode of that seed. `disturbance` replaces the scenario's.

    `instruction` replaces the words, and may hold slots such as `{target}`. The scene and the deed stay as they are.

    Raises `InputError` if the vehicle does not fit or no valid layout is found: a seed is never skipped.
    """
    if instruction is not None and not instruction.strip():
        raise InputError("The instruction is empty.")
    return _episode_maker(scenario, seed, split, vehicle, disturbance or scenario.disturbance)(opposite, instruction)


def make_pair(scenario: Scenario, seed: int, split: Split = "test") -> tuple[Episode, Episode]:
    """The episode of that seed and its opposite, for the price of one scene."""
    make = _episode_maker(scenario, seed, split, DEFAULT_VEHICLE, scenario.disturbance)
    return make(False, None), make(True, None)


def _episode_maker(
    scenario: Scenario, seed: int, split: Split, vehicle: Vehicle, disturbance: Disturbance
) -> Callable[[bool, str | None], Episode]:
    """Lays out the scene, which both of a pair share."""
    if split not in get_args(Split):
        raise unknown_name("split", split, get_args(Split))
    if seed < 0:
        raise InputError(f"A seed cannot be negative, and this one is {seed}.")

    def stream(which: _Stream) -> np.random.Generator:
        key = (zlib.crc32(scenario.name.encode()), get_args(Split).index(split), int(which))
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))

    which = f"{split} seed {seed}"
    if scenario.site:
        if disturbance.clutter != 1:
            raise InputError(f"Scenario {scenario.name!r} is in a fixed site, where clutter cannot change.")
        layout = _in_site(scenario, scenario.site, stream(_Stream.LAYOUT), split, vehicle, which)
        scene, indices = scenario.site.scene, list(range(len(scenario.site.scene.objects)))
    else:
        layout, scene, indices = _in_warehouse(scenario, stream, vehicle, disturbance, which)

    def make(opposite: bool, instruction: str | None) -> Episode:
        placement, variant = layout.placement, layout.variants[opposite]

        stages = spoken_stages(layout.stages, variant.steps) if scenario.site else layout.stages
        spoken = [(stage.wording, step.slots) for stage, step in zip(stages, variant.steps, strict=True)]
        words_seed = int(stream(_Stream.WORDS).integers(2**63))
        words, clauses = compose(spoken, split, words_seed)
        demands = [clause.demands for clause in clauses]
        if instruction is not None:  # nobody can tell which stage a phrase of it is about, unless there is only one
            words = fill_slots(instruction, [slots for _, slots in spoken], words_seed)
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
        return Episode(
            scenario=scenario.name,
            family=scenario.family,
            split=split,
            seed=seed,
            opposite=opposite,
            scene=scene,
            start=placement.start,
            start_tilt=layout.tilt,
            instruction=words,
            task=variant.task(words),
            reference=reference_of(variant.steps),
            target=target,
            vehicle=vehicle,
            disturbance=disturbance,
            tags=tags,
            phases=phases,
            scripts=tuple(Script(tuple(map(unmarked, wording.of(split))), slots) for wording, slots in spoken),
        )

    return make


def _in_site(
    scenario: Scenario, site: FixedSite, rng: np.random.Generator, split: Split, vehicle: Vehicle, episode: str
) -> Layout:
    stages = [choices[int(rng.integers(len(choices)))] for choices in scenario.choices]
    tilt = math.radians(np.clip(scenario.start.tilt_deg, *vehicle.camera.tilt_range_deg))
    try:
        return lay_out_in(site, stages, rng, split, vehicle, scenario.start.height, tilt, scenario.time_limit)
    except UnfitError as reason:
        raise InputError(
            f"Scenario {scenario.name!r} cannot be flown by vehicle {vehicle.name!r} ({episode}): {reason}."
        ) from reason


def _in_warehouse(
    scenario: Scenario,
    stream: Callable[[_Stream], np.random.Generator],
    vehicle: Vehicle,
    disturbance: Disturbance,
    episode: str,
) -> tuple[Layout, Scene, list[int]]:
    """Also gives the index in the scene of each thing that the stages placed."""
    hall = build_warehouse(stream(_Stream.HALL))
    layout = _find_layout(scenario, hall, stream(_Stream.LAYOUT), vehicle, episode)
    placement = layout.placement
    indices = [add(hall) for add in placement.additions]

    rng, traffic = stream(_Stream.TRAFFIC), scenario.traffic
    workers, forklift = int(rng.integers(traffic.workers + 1)), rng.random() < traffic.forklift
    if any(thing.prop.kind == "worker" for thing in placement.things):
        workers = 0  # a passer-by might be dressed as the words say
    add_traffic(
        hall, rng, placement.keep_out, workers, forklift, max(each.rules.time_limit for each in layout.variants)
    )
    hall.scatter_clutter(stream(_Stream.CLUTTER), placement.keep_out, disturbance.clutter)
    return layout, hall.build(), indices


def _find_layout(
    scenario: Scenario, hall: SceneBuilder, rng: np.random.Generator, vehicle: Vehicle, episode: str
) -> Layout:
    for choices in scenario.choices:
        for stage in choices:
            stage.check_fit(vehicle)
    # Drawn once, or the stages that are easiest to lay out would crowd out the rest.
    stages = [choices[int(rng.integers(len(choices)))] for choices in scenario.choices]
    tilt = math.radians(np.clip(scenario.start.tilt_deg, *vehicle.camera.tilt_range_deg))
    reasons: Counter[str] = Counter()
    for _ in range(ATTEMPTS):
        placement = Placement(rng, hall, vehicle, scenario.objects, sum(stage.NAMES_OBJECT for stage in stages))
        try:
            placement.start = stages[0].draw_start(placement, placement.within(scenario.start.height))
            return lay_out(placement, stages, tilt, scenario.time_limit)
        except UnfitError as reason:
            reasons[str(reason)] += 1
    common = "; ".join(f"{reason} ({count} times)" for reason, count in reasons.most_common(3))
    raise InputError(
        f"Scenario {scenario.name!r} cannot be flown by vehicle {vehicle.name!r} ({episode}): "
        f"none of {ATTEMPTS} layouts was valid: {common}."
    )
