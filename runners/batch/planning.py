"""From a run's arguments to its list of episodes."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flyproof.agents.plugins import is_shipped
from flyproof.core.errors import InputError
from flyproof.core.hashing import digest
from flyproof.envs.backends import choose_backend
from flyproof.runners.batch.paraphrases import paraphrased
from flyproof.runners.options import RunArguments
from flyproof.runners.records import EpisodeKey, EpisodeSettings, Limits, Run, read_run
from flyproof.runners.records.folder import unknown_episode
from flyproof.scenarios.checks import custom
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.pins import SavedEpisode, holds_pins
from flyproof.scenarios.scenario import GENERATOR_VERSION, Scenario, episode_maker, load_scenario
from flyproof.scenarios.suite import DEFAULT_EPISODES, MAX_EPISODES, Suite, SuiteEntry, load_suite
from flyproof.scenarios.task import CHECKS, Task
from flyproof.scenarios.tasks.jobs.given import GivenJob
from flyproof.scenarios.vehicle import Vehicle, load_vehicle


@dataclass(frozen=True)
class RunPlan:
    """What to fly, with every file read, so that workers need none of them."""

    keys: tuple[EpisodeKey, ...]
    scenarios: dict[str, Scenario]  # by `EpisodeKey.source`
    vehicle: Vehicle
    limits: Limits
    fingerprint: str
    suite_version: int | None = None
    # The rest are for saved episodes, which have no `scenarios`. Each is read when it is flown, so memory stays flat.
    saved: Mapping[str, Callable[[], SavedEpisode]] = field(default_factory=dict)  # by id
    sensors: Vehicle | None = None  # in place of each one's own vehicle, whose airframe it has
    own_tasks: tuple[Task, ...] = ()  # that between them name all of the user's own checks
    settings: EpisodeSettings | None = None
    wording: str | None = None  # of generated episodes: names the file of paraphrases, if the keys have any

    def read_saved(self, key: EpisodeKey) -> SavedEpisode | None:
        """None for an episode that is generated."""
        return self.saved[key.id]() if self.saved else None


def plan_run(arguments: RunArguments) -> RunPlan:
    """The episodes of the whole run, before any sharding, to be generated from their seeds."""
    limits, version, wording = Limits(), None, None
    if arguments.suite is not None and holds_pins(arguments.suite):
        raise InputError(f"{arguments.suite} holds saved episodes, and this command needs a scenario or a suite file.")
    if arguments.again is not None:
        keys = keys_again(earlier := read_run(arguments.again), every=bool(arguments.only))
        if arguments.instruction:
            keys = [key.model_copy(update={"paraphrase": None}) for key in keys]
        wording = earlier.info.instruction if keys[0].paraphrase else None
        scenarios = {source: load_scenario(source) for source in dict.fromkeys(key.source for key in keys)}
    else:
        if arguments.suite is not None:
            suite = load_suite(arguments.suite)
        else:
            suite = Suite(entries=(SuiteEntry(scenario=str(arguments.scenario), count=DEFAULT_EPISODES),))
        limits, version = Limits(**suite.limits.model_dump()), suite.version
        sources = dict.fromkeys(entry.scenario for entry in suite.entries)
        scenarios = {source: load_scenario(source) for source in sources}
        keys = _suite_keys(suite, scenarios, arguments)
    keys = chosen(keys, arguments.only)
    if arguments.paraphrases is not None:
        keys, wording = paraphrased(keys, scenarios, Path(arguments.paraphrases))
    vehicle = load_vehicle(arguments.vehicle or choose_backend(arguments.backend).options.vehicle)
    for key in keys:
        vehicle.check_lift(key.disturbance.get("payload", scenarios[key.source].disturbance.payload))
    user_checks(scenarios.values())  # one that cannot be loaded is bad input
    for key in {key.source: key for key in reversed(keys)}.values():
        episode_of(key, scenarios[key.source], vehicle, arguments.instruction)  # one that cannot be flown is bad input
    # Where a scenario's file is, and the order of flying, change nothing.
    prints = {source: scenario.fingerprint for source, scenario in scenarios.items()}
    flown = {key.id: (prints[key.source], key.disturbance, *filter(None, [key.paraphrase])) for key in keys}
    fingerprint = f"v{GENERATOR_VERSION}/{digest(flown, vehicle, arguments.instruction)}"
    return RunPlan(tuple(keys), scenarios, vehicle, limits, fingerprint, version, wording=wording)


def chosen(keys: Sequence[EpisodeKey], only: Collection[str]) -> list[EpisodeKey]:
    """Those of `--only`, or without it all."""
    ids = {key.id for key in keys}
    if absent := next((episode for episode in only if episode not in ids), None):
        raise unknown_episode(absent, ids)
    wanted = set(only) or ids
    return [key for key in keys if key.id in wanted]


def user_modules(tasks: Iterable[Task]) -> list[str]:
    """Load the user's own code that those tasks name, and name its modules."""
    return sorted({module for task in tasks for module in custom.modules_of(task) if not is_shipped(module)})


def user_checks(scenarios: Iterable[Scenario]) -> list[str]:
    """Load the user's own code that decides verdicts in those scenarios, and name its modules."""
    scenarios = list(scenarios)
    stages = [stage for scenario in scenarios for choices in scenario.choices for stage in choices]
    code = [custom.load(stage.check.use) for stage in stages if stage.check]
    rules = [rule for scenario in scenarios for rule in scenario.rules]
    code += [custom.load(rule.use) if isinstance(rule, custom.CustomRule) else type(rule) for rule in rules]
    files = [stage.file for stage in stages if isinstance(stage, GivenJob)]
    if tasks := [type(stage) for stage in stages if not is_shipped(type(stage).__module__)]:
        code += [*tasks, *map(CHECKS.load, CHECKS.names())]  # a user's task may set any check
    modules = {each.__module__ for each in code}.union(*map(custom.modules_of, files))
    return sorted(module for module in modules if not is_shipped(module))


def spread(keys: Sequence[EpisodeKey], count: int) -> tuple[EpisodeKey, ...]:
    """The first episode of each scenario, then others at even steps until there are at least `count`."""
    firsts: dict[str, EpisodeKey] = {}
    for key in keys:
        firsts.setdefault(key.scenario, key)
    steps = [keys[number * len(keys) // count] for number in range(count)] if keys else []
    return tuple({key.id: key for key in (*firsts.values(), *steps)}.values())[: max(count, len(firsts))]


def episode_of(key: EpisodeKey, scenario: Scenario, vehicle: Vehicle, instruction: str | None) -> Episode:
    """Generate the episode that a key stands for."""
    return EpisodeSource({key.source: scenario}, vehicle, instruction).episode(key)


class EpisodeSource:
    """Generates episodes. It keeps the last scene, since the other of a pair usually comes next."""

    def __init__(self, scenarios: Mapping[str, Scenario], vehicle: Vehicle, instruction: str | None) -> None:
        self._scenarios, self._vehicle, self._instruction = scenarios, vehicle, instruction
        self._last: tuple[object, Callable[[bool, str | None], Episode]] | None = None

    def episode(self, key: EpisodeKey) -> Episode:
        scene, last = (key.source, key.scene_key), self._last
        if last is None or last[0] != scene:
            scenario = self._scenarios[key.source]
            disturbance = scenario.disturbance.model_copy(update=key.disturbance)
            last = self._last = scene, episode_maker(scenario, key.seed, key.split, self._vehicle, disturbance)
        return last[1](key.opposite, key.paraphrase or self._instruction)


def keys_again(earlier: Run, every: bool) -> list[EpisodeKey]:
    """Its failures, or every episode."""
    failed = {result.id for result in earlier.failures}
    if not every and not failed:
        raise InputError(f"{earlier.path} has no failures to fly again; --only ID flies any of its episodes.")
    return [key for key in earlier.info.episodes if every or key.id in failed]


def _suite_keys(suite: Suite, scenarios: dict[str, Scenario], arguments: RunArguments) -> list[EpisodeKey]:
    entries = suite.entries
    if arguments.pairs or arguments.opposite:
        sides = {"pairs": arguments.pairs, "opposite": arguments.opposite}
        entries = tuple(entry.model_copy(update=sides) for entry in entries)
    total = math.prod(map(len, arguments.disturb.values())) * sum(
        (len(entry.seeds or ()) or arguments.episodes or entry.count or 0) * (1 + entry.pairs) for entry in entries
    )
    if total > MAX_EPISODES:
        raise InputError(f"That is {total:,} episodes, and one run holds at most {MAX_EPISODES:,}.")
    keys: dict[str, EpisodeKey] = {}
    for entry in entries:
        for key in _entry_keys(entry, scenarios[entry.scenario].name, arguments):
            if keys.setdefault(key.id.casefold(), key) is not key:  # some disks take Orbit and orbit for one folder
                raise InputError(
                    f"Episode {key.id} would be flown and counted twice: give the entries for {key.scenario!r} "
                    "different seeds, disturbances or scenario names."
                )
    return list(keys.values())


def _entry_keys(entry: SuiteEntry, name: str, arguments: RunArguments) -> Iterator[EpisodeKey]:
    split = entry.split or arguments.split or "test"
    own = entry.disturbance.model_dump(exclude_unset=True) if entry.disturbance else {}
    stem = name + ("" if split == "test" else f"-{split}")
    for values in itertools.product(*arguments.disturb.values()):
        disturbance = dict(sorted((own | dict(zip(arguments.disturb, values, strict=True))).items()))
        suffix = "".join(f"-{setting}{value:g}" for setting, value in disturbance.items())
        for seed, opposite in entry.episodes(arguments.seed or 0, arguments.episodes):
            yield EpisodeKey(
                id=f"{stem}-{seed:04d}{'-opposite' if opposite else ''}{suffix}",
                scenario=name,
                source=entry.scenario,
                split=split,
                seed=seed,
                opposite=opposite,
                disturbance=disturbance,
            )


def episode_settings(plan: RunPlan, instruction: str | None) -> EpisodeSettings | None:
    """For run.json. They are those of the whole run, and so the same in every shard."""
    if plan.saved:
        return plan.settings
    by_source = {source: scenario.fingerprint for source, scenario in plan.scenarios.items()}
    by_name: dict[str, dict[str, str]] = defaultdict(dict)
    for key in plan.keys:
        by_name[key.scenario][key.id] = by_source[key.source]
    return EpisodeSettings(
        scenarios={name: _shared(fingerprints) for name, fingerprints in by_name.items()},
        vehicle=plan.vehicle.model_dump(mode="json", exclude_defaults=True),
        instruction=instruction or plan.wording,
    )


def _shared(fingerprints: dict[str, str]) -> str:
    """Two files may give their scenarios one name. It then matters which episode came from which."""
    distinct = set(fingerprints.values())
    return distinct.pop() if len(distinct) == 1 else digest(fingerprints)
