"""A suite: which episodes to fly, and the limits that a run of them must keep."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Split
from flyproof.scenarios.library import find_file, is_path, names_in
from flyproof.scenarios.vehicle import vehicle_names

SUITE_FOLDER = Path(__file__).parent / "suites"
DEFAULT_EPISODES = 20  # of an entry that gives no count and no seeds
MAX_EPISODES = 1_000_000  # seeds in one entry
Fraction = Annotated[float, Field(ge=0, le=1)]


class SuiteLimits(Settings):
    """Shares of the episodes with a verdict."""

    min_success: Fraction | None = None
    max_collision_rate: Fraction | None = None
    max_close_call_rate: Fraction | None = None


class Pick(NamedTuple):
    """One episode of an entry."""

    seed: int
    opposite: bool


class SuiteEntry(Settings):
    """Episodes of one scenario: `count` seeds in a row, or the `seeds` listed. A bare name is an entry too."""

    scenario: str  # a name, or a file beside the suite's
    count: int | None = Field(default=None, ge=1, le=MAX_EPISODES)
    seeds: tuple[NonNegativeInt, ...] | None = Field(default=None, min_length=1, max_length=MAX_EPISODES)
    pairs: bool = False  # fly each seed twice: as it is, and with the opposite instruction
    opposite: bool = False  # fly only the opposite instruction
    split: Split | None = None  # None: the run's
    disturbance: Disturbance | None = None  # only the keys given override the scenario's

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, given: Any) -> Any:
        given = {"scenario": given} if isinstance(given, str) else given
        if not isinstance(given, dict):
            return given
        if type(given.get("seeds")) is int:
            return given | {"seeds": [given["seeds"]]}
        return given if given.keys() & {"count", "seeds"} else given | {"count": DEFAULT_EPISODES}

    @model_validator(mode="after")
    def _names_each_episode_once(self) -> Self:
        if (self.count is None) == (self.seeds is None):
            raise ValueError("give either count or seeds")
        if self.seeds is not None and len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds repeats a seed")
        if self.pairs and self.opposite:
            raise ValueError("give pairs or opposite, not both")
        return self

    def episodes(self, first_seed: int = 0, count: int | None = None) -> Iterator[Pick]:
        """Its episodes in order. `first_seed` and `count` (of seeds) leave a list of `seeds` as it is."""
        for seed in self.seeds or range(first_seed, first_seed + (count or self.count or 0)):
            yield Pick(seed, self.opposite)
            if self.pairs:
                yield Pick(seed, True)


class Suite(Settings):
    """The contents of a suite file."""

    name: str = ""  # the file's, if not given
    summary: str = ""
    version: int | None = Field(default=None, ge=1)  # shown with its scores, and raised when its episodes change
    vehicle: str | None = None  # a name, or a file beside the suite's; --vehicle overrides it
    instruction: str | None = None  # as --instruction, which overrides it
    entries: tuple[SuiteEntry, ...] = Field(min_length=1, max_length=10_000)
    limits: SuiteLimits = SuiteLimits()

    @field_validator("entries", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | dict) else given


def suite_names() -> list[str]:
    """The suites that ship with Flyproof."""
    return names_in(SUITE_FOLDER)


def load_suite(name_or_path: str | Path) -> Suite:
    """A shipped suite or a file. Files that it names are found from the suite file's folder."""
    path = find_file("suite", name_or_path, SUITE_FOLDER)
    suite = load_yaml(path, Suite)
    entries = tuple(
        entry.model_copy(update={"scenario": _beside(path, entry.scenario)}) if is_path(entry.scenario) else entry
        for entry in suite.entries
    )
    vehicle = suite.vehicle
    if vehicle is not None and vehicle not in vehicle_names() and is_path(vehicle):
        vehicle = _beside(path, vehicle)
    return suite.model_copy(update={"name": suite.name or path.stem, "entries": entries, "vehicle": vehicle})


def _beside(suite: Path, name: str) -> str:
    """A run's failures.yaml climbs out of the run's folder to name a file. A copy of it has less far to climb."""
    parts = Path(name).parts
    climbs = next((index for index, part in enumerate(parts) if part != ".."), 0)
    places = [suite.parent.joinpath(*parts[skipped:]) for skipped in range(climbs + 1)]
    places += [Path(*parts[climbs:])] if climbs else []
    return str(next(filter(Path.is_file, places), places[0]).resolve())
