"""A scenario file, and the episodes that it generates."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Self, get_args

from pydantic import Field, model_validator

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.hashing import digest
from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.consistency import choices_of, require_consistent
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode, Split
from flyproof.scenarios.library import SCENARIO_FOLDER, find_file, is_path, names_in
from flyproof.scenarios.setting import ChangeOfPlan, Start, Traffic, Warehouses
from flyproof.scenarios.sites.fixed import SiteKey
from flyproof.scenarios.streams import streams_of
from flyproof.scenarios.task import AnyRule, PositiveSpan, Share
from flyproof.scenarios.tasks.custom import CustomObject
from flyproof.scenarios.tasks.episodes import open_floor_maker
from flyproof.scenarios.tasks.generator import AnyStage, OneOf, TaskGenerator
from flyproof.scenarios.tasks.jobs.episodes import job_maker
from flyproof.scenarios.tasks.jobs.given import GivenJob
from flyproof.scenarios.tasks.jobs.given_episodes import given_maker
from flyproof.scenarios.tasks.jobs.job import Job
from flyproof.scenarios.tasks.jobs.retarget import Kind
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.stated_rules import SENTENCES
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import phrasebook, stock_wording
from flyproof.scenarios.world import PROPS

GENERATOR_VERSION = 2
"""Raised whenever the same scenario file, split and seed give another episode."""

DEFAULT_VEHICLE = Vehicle()
TYPED = "+typed"
"""After a shipped scenario's name: the same scenes and deeds, with typed words in every `test` episode."""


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
    warehouse: Warehouses | None = None  # among the racks of these, even if no stage needs that
    rules: tuple[AnyRule, ...] = Field((), max_length=50)  # their `during` counts this file's stages, from 0
    battery: PositiveSpan | None = None  # an energy budget for the words to state, as a multiple of the reference's
    changes: tuple[ChangeOfPlan, ...] = Field((), max_length=8)
    typed: Share = 0.0  # of the `test` episodes, whose words are the typed ones

    @model_validator(mode="after")
    def _goes_together(self) -> Self:
        require_consistent(self)
        return self

    @property
    def choices(self) -> list[tuple[TaskGenerator, ...]]:
        """For each stage, what it may be. Those of the changes come last."""
        return choices_of((*self.stages, *(stage for change in self.changes for stage in change.stages)))

    @property
    def among_racks(self) -> bool:
        """Whether its ways are planned through a building, and not laid out on the standard hall's open floor."""
        placed = self.start.on_ground or self.start.at or self.start.yaw_deg is not None
        jobs = any(isinstance(stage, Job) for choices in self.choices for stage in choices)
        return bool(jobs or placed or self.warehouse or self.battery or self.changes or self.traffic.in_the_way)

    @property
    def background(self) -> Traffic:
        """The traffic. A site has only what the file asks for."""
        asked = self.traffic.model_dump(exclude_unset=True)
        return Traffic(**{"workers": 0, "forklift": 0.0, **asked}) if self.site else self.traffic

    @property
    def fingerprint(self) -> str:
        """The declared versions, and a hash of its settings with the shared words and props that it uses."""
        book, stages = phrasebook(), [stage for choices in self.choices for stage in choices]
        props = [PROPS[kind] for kind in sorted({kind for stage in stages for kind in stage.kinds_used()} & set(PROPS))]
        settings = self.model_copy(update={"summary": ""})
        if not self.typed:  # sentences that are never drawn make no episode differ
            changes = tuple(one.model_copy(update={"stages": _untyped(one.stages)}) for one in self.changes)
            settings = settings.model_copy(update={"stages": _untyped(self.stages), "changes": changes})
        more: list[object] = [stock_wording(f"rules/{name}") for name in SENTENCES if self.rules or self.among_racks]
        more += [stock_wording(f"changes/{name}") for name in get_args(Kind) if self.among_racks]
        moving = self.background.workers, self.background.forklift
        more += [moving] if self.site and any(moving) else []  # the hash leaves out a value that is the default
        return f"{GENERATOR_VERSION}.{self.version}-{digest(settings, book.frames, book.joins, *props, *more)}"


def _untyped(stages: Sequence[AnyStage]) -> tuple[AnyStage, ...]:
    """Without their typed sentences. A job keeps them, because stored fingerprints were made with them."""

    def untyped(stage: AnyStage) -> AnyStage:
        if isinstance(stage, OneOf):
            return stage.model_copy(update={"stages": _untyped(stage.stages)})
        if isinstance(stage, Job):
            return stage
        return stage.model_copy(update={"wording": stage.wording.model_copy(update={"typed": None})})

    return tuple(map(untyped, stages))


def scenario_names() -> list[str]:
    """The scenarios that ship with Flyproof."""
    return names_in(SCENARIO_FOLDER)


def load_scenario(name_or_path: str | Path) -> Scenario:
    """A shipped scenario or a file. A name such as `orbit+typed` gives the shipped one with `typed: 1`."""
    if not is_path(name_or_path) and (name := str(name_or_path)).endswith(TYPED):
        shipped = find_file("scenario", name.removesuffix(TYPED), SCENARIO_FOLDER)
        return load_scenario(shipped).model_copy(update={"typed": 1.0})
    path = find_file("scenario", name_or_path, SCENARIO_FOLDER)
    scenario = load_yaml(path, Scenario)
    # The name becomes part of folder names.
    from_file = "".join(letter if letter.isalnum() or letter == "_" else "-" for letter in path.stem)[:60]
    return scenario.model_copy(update={"name": scenario.name or from_file})


def make_episode(
    scenario: Scenario,
    seed: int,
    split: Split = "test",
    *,
    opposite: bool = False,
    vehicle: Vehicle = DEFAULT_VEHICLE,
    disturbance: Disturbance | None = None,
    instruction: str | None = None,
    words_seed: int | None = None,
) -> Episode:
    """The episode of that seed. `disturbance` replaces the scenario's.

    `instruction` replaces the words, and may hold slots such as `{target}`. The scene and the deed stay as they are.
    `words_seed` draws the words as that seed would, from the same split, and the task demands what they say.

    Raises `InputError` if the vehicle does not fit or no valid layout is found: a seed is never skipped.
    """
    make = episode_maker(scenario, seed, split, vehicle, disturbance or scenario.disturbance, words_seed)
    return make(opposite, instruction)


def make_pair(
    scenario: Scenario, seed: int, split: Split = "test", vehicle: Vehicle = DEFAULT_VEHICLE
) -> tuple[Episode, Episode]:
    """The episode of that seed and its opposite, for the price of one scene."""
    make = episode_maker(scenario, seed, split, vehicle, scenario.disturbance)
    return make(False, None), make(True, None)


def episode_maker(
    scenario: Scenario,
    seed: int,
    split: Split,
    vehicle: Vehicle,
    disturbance: Disturbance,
    words_seed: int | None = None,
) -> Callable[[bool, str | None], Episode]:
    """Lays out the scene that both of a pair share. What it returns takes `opposite` and `instruction`."""
    if split not in get_args(Split):
        raise unknown_name("split", split, get_args(Split))
    if seed < 0:
        raise InputError(f"A seed cannot be negative, and this one is {seed}.")

    if scenario.site and disturbance.clutter != 1:
        raise InputError(f"Scenario {scenario.name!r} is in a fixed site, where clutter cannot change.")
    # Everything is laid out for the default camera, so that no sensor changes which episode a seed gives.
    stream, airframe = streams_of(scenario.name, split, seed, words_seed), vehicle.with_reference_sensors()
    try:
        if isinstance(given := scenario.stages[0], GivenJob):
            fields = given_maker(scenario, given, stream, split, airframe)
        else:
            maker = job_maker if scenario.among_racks else open_floor_maker
            fields = maker(scenario, stream, split, airframe, disturbance)
    except UnfitError as reason:
        raise InputError(
            f"Scenario {scenario.name!r} cannot be flown by vehicle {vehicle.name!r} ({split} seed {seed}): {reason}."
        ) from reason

    def make(opposite: bool, instruction: str | None) -> Episode:
        if instruction is not None and not instruction.strip():
            raise InputError("The instruction is empty.")
        return Episode(
            scenario=scenario.name,
            family=scenario.family,
            split=split,
            seed=seed,
            opposite=opposite,
            vehicle=vehicle,
            disturbance=disturbance,
            **fields(opposite, instruction),
        )

    return make
