"""Planning a run of saved episodes: pins, or those of an earlier run. No scenario file is read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from flyproof.core.errors import InputError
from flyproof.core.hashing import digest
from flyproof.runners.batch.planning import RunPlan, chosen, keys_again, plan_run, user_modules
from flyproof.runners.options import RunArguments
from flyproof.runners.records import EpisodeKey, EpisodeSettings, Limits, Run, read_run
from flyproof.runners.records.episode import SETUP
from flyproof.runners.records.folder import EPISODES, RUN
from flyproof.scenarios.pins import SUFFIX, SavedEpisode, find_pins, holds_pins, read_pin
from flyproof.scenarios.pins.saved import require_same_airframe, same_airframe
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

PINS = "pins"  # stands for the generator's version in the fingerprint of a run of pins


def plan_episodes(arguments: RunArguments) -> RunPlan:
    """As `plan_run`, but saved episodes are flown as they were saved."""
    if arguments.suite is not None and holds_pins(arguments.suite):
        path = Path(arguments.suite)
        return _plan_whole_run(read_run(path), arguments) if (path / RUN).is_file() else _plan_pins(path, arguments)
    if arguments.again is not None:
        return _plan_again(read_run(arguments.again), arguments)
    return plan_run(arguments)


def _plan_pins(folder: Path, arguments: RunArguments) -> RunPlan:
    """Every pin is opened whole first: one that is damaged must not drop out of a gate."""
    files: dict[str, Path] = {}
    keys, tasks, vehicles = [], [], []
    sensors = load_vehicle(arguments.vehicle) if arguments.vehicle else None
    for file in find_pins(folder):
        name = re.sub(r"^\.|[/\\:]", "_", file.stem)
        if files.setdefault(name.casefold(), file) is not file:
            raise InputError(f"{files[name.casefold()]} and {file} would be one episode, {name}: rename one of them.")
        pin = read_pin(file)
        episode = pin.load()
        if sensors:
            require_same_airframe(episode.vehicle, sensors)
        episode.vehicle.check_lift(episode.disturbance.payload)
        vehicles.append(sensors or episode.vehicle)
        tasks.append(episode.task)
        keys.append(
            EpisodeKey(
                id=name,
                source=str(file),
                pin=pin.saved.digest,
                disturbance=episode.disturbance.model_dump(exclude_defaults=True),
                **{field: getattr(episode, field) for field in ("scenario", "split", "seed", "opposite")},
            )
        )
    if not keys:
        raise InputError(f"{folder} holds no {SUFFIX} files and is no run folder; `flyproof pin` writes them.")
    keys = chosen(keys, arguments.only)
    vehicle = vehicles[0] if all(each == vehicles[0] for each in vehicles) else Vehicle(name="as pinned")
    by_scenario = defaultdict(list)
    for key in keys:
        by_scenario[key.scenario].append((key.id, key.pin))
    settings = EpisodeSettings(
        scenarios={name: f"{PINS}-{digest(pins)}" for name, pins in by_scenario.items()},
        vehicle=vehicle.model_dump(mode="json", exclude_defaults=True),
    )
    saved = {key.id: partial(_unchanged_pin, Path(key.source).absolute(), key.pin) for key in keys}
    fingerprint = f"{PINS}/{digest(by_scenario, vehicle)}"
    return RunPlan(tuple(keys), {}, vehicle, Limits(), fingerprint, None, saved, sensors, _own_tasks(tasks), settings)


def _unchanged_pin(path: Path, expected: str | None) -> SavedEpisode:
    saved = read_pin(path).saved
    if saved.digest != expected:
        raise InputError(f"{path} has changed since the run began.")
    return saved


def _plan_whole_run(earlier: Run, arguments: RunArguments) -> RunPlan:
    info, keys = earlier.info, chosen(earlier.info.episodes, arguments.only)
    _require_recorded(earlier, keys)
    sensors = load_vehicle(arguments.vehicle) if arguments.vehicle else None
    plan = _plan_recorded(earlier, keys, sensors)
    return plan if arguments.only else replace(plan, limits=info.limits, suite_version=info.suite_version)


def _plan_again(earlier: Run, arguments: RunArguments) -> RunPlan:
    """Other words or another airframe need the generator, as does an episode that left no record."""
    keys, before = chosen(keys_again(earlier, every=bool(arguments.only)), arguments.only), earlier.info.arguments
    sensors = load_vehicle(arguments.vehicle) if arguments.vehicle and arguments.vehicle != before.vehicle else None
    reworded = arguments.instruction not in (before.instruction, earlier.info.instruction)
    if any(key.pin for key in keys):
        if reworded:
            raise InputError("A pin holds its own words, so it cannot go with --instruction.")
        _require_recorded(earlier, keys)
        return _plan_recorded(earlier, keys, sensors)
    if reworded or _unrecorded(earlier, keys):
        return plan_run(arguments)
    if sensors and not same_airframe(earlier.record(keys[0].id).setup.vehicle, sensors):
        return plan_run(arguments)
    return _plan_recorded(earlier, keys, sensors)


def _unrecorded(run: Run, keys: Iterable[EpisodeKey]) -> list[str]:
    return [key.id for key in keys if not (run.path / EPISODES / key.id / SETUP).is_file()]


def _require_recorded(run: Run, keys: Iterable[EpisodeKey]) -> None:
    if absent := _unrecorded(run, keys):
        raise InputError(
            f"{run.path} holds no flight of {len(absent)} of those episodes, such as {absent[0]}: "
            "finish it with its own command, or choose others with --only."
        )


def _plan_recorded(earlier: Run, keys: Sequence[EpisodeKey], sensors: Vehicle | None) -> RunPlan:
    """They are the earlier run's episodes under its fingerprints, so the gate pairs the two runs."""
    info, run = earlier.info, replace(earlier, path=earlier.path.absolute())
    vehicle, settings = run.record(keys[0].id).setup.vehicle, info.episode_settings
    if sensors:
        require_same_airframe(vehicle, sensors)
        described = sensors.model_dump(mode="json", exclude_defaults=True)
        settings = settings and settings.model_copy(update={"vehicle": described})
    fingerprint = info.fingerprints.suite
    if sensors or info.shard or len(keys) < len(info.episodes):
        flown = sorted(key.id for key in keys)
        fingerprint = f"{fingerprint.rpartition('/')[0]}/{digest(fingerprint, flown, sensors)}"
    tasks = []
    for key in keys if "/" in info.fingerprints.checks else ():  # only then did the user's own code judge any
        with suppress(InputError):  # a damaged file costs only its own episode
            tasks.append(run.record(key.id).task)
    saved = {key.id: partial(_recorded, run, key.id) for key in keys}
    vehicle = sensors or vehicle
    return RunPlan(tuple(keys), {}, vehicle, Limits(), fingerprint, None, saved, sensors, _own_tasks(tasks), settings)


def _recorded(run: Run, episode: str) -> SavedEpisode:
    return run.record(episode).saved


def _own_tasks(tasks: Iterable[Task]) -> tuple[Task, ...]:
    """One task for each set of the user's modules. A module that may not be run is bad input."""
    by_modules = {tuple(user_modules([task])): task for task in tasks}
    return tuple(task for modules, task in by_modules.items() if modules)
