"""Which episodes two sides share, and what keeps them from being compared.

An id gives the scenario's name, the split, the seed and any variation. It stands for the same episode on both sides
only if the scenario's settings, the airframe and the wording are shown to be the same too. Sensors move no episode.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from flyproof.core.errors import InputError
from flyproof.runners.gate.sides import Pair, Side, had_incident
from flyproof.runners.gate.wording import counted, listed
from flyproof.runners.records import Run
from flyproof.runners.records.episode import SCENE, SETUP, TASK, Setup
from flyproof.runners.records.folder import EPISODES
from flyproof.runners.records.rates import scene_of
from flyproof.scenarios.vehicle import SENSOR_FIELDS, Vehicle

_CHOOSE_EPISODES = ("scenario", "suite", "again", "only", "episodes", "seed", "split", "pairs", "opposite", "disturb")
_NEW_BASELINE = "fly the baseline's policy again as the candidate was flown, and write a new baseline"


class Match(NamedTuple):
    """The shared episodes of two sides."""

    pairs: tuple[Pair, ...]
    obstacles: tuple[str, ...] = ()  # sentences; with any, the gate cannot pass
    notes: tuple[str, ...] = ()  # sentences that say what was left out


def match(old: Side, new: Side, across_backends: bool) -> Match:
    """`across_backends` needs the same agent in place of the same simulator."""
    conflicts = [*_other_episodes(old, new), *_other_checks(old, new), *_repeats(old), *_repeats(new)]
    conflicts += _other_agent(old, new) if across_backends else _other_simulator(old, new)
    gaps = [*gaps_in(old), *gaps_in(new)]
    if conflicts:
        return Match((), (*conflicts, *gaps))
    earlier = {mark.id: mark for mark in old.judged}
    namesakes = [Pair(earlier[mark.id], mark) for mark in new.judged if mark.id in earlier]
    changed = _changed_scenarios(old, new, namesakes)
    if changed is None:
        return Match((), (_unproven(old, new), *gaps))
    pairs = tuple(pair for pair in namesakes if pair.candidate.scenario not in changed)
    obstacles = [*gaps, *_missing(old, new)]
    if changed:
        obstacles.append(
            f"The episodes of {listed(changed)} are not the same on the two sides: the scenario's file, its wording "
            f"or its props differ. Restore them, or {_NEW_BASELINE}."
        )
    return Match(pairs, tuple(obstacles), (*_left_out(old, new, pairs), *_sensor_notes(old, new)))


def _versus(name: str, before: object, now: object) -> str:
    return f"{name} is {before} in the baseline and {now} in the candidate"


def _releases(old: Side, new: Side) -> str:
    before, now = (side.info.versions.get("flyproof", "unknown") for side in (old, new))
    return "" if before == now else f" ({_versus('Flyproof', before, now)})"


def _other_checks(old: Side, new: Side) -> Iterator[str]:
    before, now = old.info.fingerprints.checks, new.info.fingerprints.checks
    if before != now:
        yield (
            f"The checks fingerprints are {before} and {now}, so the two were judged by different checks"
            f"{_releases(old, new)}. Use the same checks on both, or {_NEW_BASELINE}."
        )


def _other_simulator(old: Side, new: Side) -> Iterator[str]:
    before, now = old.info.fingerprints.simulator, new.info.fingerprints.simulator
    if before == now:
        return
    if old.info.backend != new.info.backend:
        yield (
            f"{_versus('--backend', old.info.backend, new.info.backend)}. Fly both in one simulator, or see how one "
            "agent's verdicts agree in the two with --across-backends."
        )
    else:
        yield (
            f"The simulator fingerprints are {before} and {now}: the version or the options of {new.info.backend} "
            f"differ{_releases(old, new)}. Give both the same --backend and release, or {_NEW_BASELINE}."
        )


def _other_agent(old: Side, new: Side) -> Iterator[str]:
    before, now = old.info.fingerprints.weights, new.info.fingerprints.weights
    if before != now:
        yield (
            f"The weights fingerprints are {before} and {now}, so {old.info.agent.name} and {new.info.agent.name} are "
            "not the same agent. Fly one agent in both simulators."
        )


def _other_episodes(old: Side, new: Side) -> Iterator[str]:
    """Differences that leave no episode the same."""
    if old.info.fingerprints.suite == new.info.fingerprints.suite:
        return
    before, now = (side.info.fingerprints.suite.rpartition("/")[0] for side in (old, new))
    if before and now and before != now:
        yield (
            f"{_versus('The generator of episodes', before, now)}{_releases(old, new)}. "
            f"Use one release for both, or {_NEW_BASELINE}."
        )
    if old.info.instruction != new.info.instruction:
        words = (f'"{side.info.instruction}"' if side.info.instruction else "not given" for side in (old, new))
        yield f"{_versus('--instruction', *words)}. Give both the same words."
    ours, theirs = _vehicle(old), _vehicle(new)
    if (ours is not None and ours == theirs) or _other_sensors(old, new):  # where its file is does not matter
        return
    if old.info.vehicle != new.info.vehicle:
        yield f"{_versus('--vehicle', old.info.vehicle, new.info.vehicle)}. Fly both with the same vehicle."
    elif ours is not None and theirs is not None:
        settings = list(_differences(ours, theirs))
        yield f"The vehicle {new.info.vehicle} has changed: {listed(settings)}. Restore it, or {_NEW_BASELINE}."


def _other_sensors(old: Side, new: Side) -> list[str]:
    """How the two vehicles' sensors differ, if nothing else does but their names.

    Release 0.2, which stored no such settings, laid each episode out for the vehicle's own camera.
    """
    if not (old.info.episode_settings and new.info.episode_settings):
        return []
    ours, theirs = old.info.episode_settings.vehicle, new.info.episode_settings.vehicle
    if any(ours.get(key) != theirs.get(key) for key in (ours.keys() | theirs.keys()) - {"name", *SENSOR_FIELDS}):
        return []
    before, now = (Vehicle.model_validate(each).sensor_names for each in (ours, theirs))
    only = [f"only the baseline has {name}" for name in before if name not in now]
    only += [f"only the candidate has {name}" for name in now if name not in before]
    shared = set(before) & set(now)
    return [*only, *_differences(_sensors(ours, shared), _sensors(theirs, shared))]


def _sensors(vehicle: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    """The settings of those sensors, by name."""
    named = {**vehicle.get("cameras", {}), **vehicle.get("range_finders", {}), "imu": vehicle.get("imu", {})}
    return {"camera": vehicle.get("camera", {})} | {name: each for name, each in named.items() if name in names}


def _sensor_notes(old: Side, new: Side) -> Iterator[str]:
    if differences := _other_sensors(old, new):
        yield f"The two sides fly the same episodes with other sensors: {listed(differences)}."


def _vehicle(side: Side) -> Mapping[str, Any] | None:
    """Its settings that are not at their defaults. A baseline file of release 0.2 has none."""
    if side.info.episode_settings:
        return side.info.episode_settings.vehicle
    if side.run is None:
        return None
    setups = filter(None, (_setup(side.run, mark.id) for mark in side.judged))
    return next((setup.vehicle.model_dump(mode="json", exclude_defaults=True) for setup in setups), None)


def _differences(before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name in sorted(before.keys() | now.keys()):
        ours, theirs = before.get(name, {}), now.get(name, {})
        if ours == theirs == {} and (name in before) != (name in now):  # a section whose presence is its setting
            yield _versus(prefix + name, *("given" if name in side else "not given" for side in (before, now)))
        elif isinstance(ours, Mapping) and isinstance(theirs, Mapping):
            yield from _differences(ours, theirs, f"{prefix}{name}.")
        elif ours != theirs:
            yield _versus(prefix + name, before.get(name, "the default"), now.get(name, "the default"))


def _repeats(side: Side) -> Iterator[str]:
    if len({mark.id for mark in side.marks}) < len(side.marks):
        yield f"{side.label} lists an episode twice: restore it, or write it again."


def gaps_in(side: Side) -> Iterator[str]:
    """Sentences on the episodes that it should have a verdict for, and has not."""
    remedy = "run its command again to finish it" if side.run else "restore it, or write it again"
    if side.run and (shard := side.run.info.shard):
        yield f"{side.label} is only shard {shard[0]}/{shard[1]}: join them all with `flyproof merge`."
    elif (held := len({mark.id for mark in side.marks})) != side.planned or not held:
        yield f"{side.label} has {held} of its {side.planned} episodes: {remedy}."
    if errors := [mark for mark in side.marks if mark.outcome == "error"]:
        reasons = {result.id: result.reason for result in side.run.results} if side.run else {}
        why = (reasons.get(errors[0].id) or errors[0].cause or "no reason is given")[:400].rstrip(".")
        example = f"such as {errors[0].id} ({why})"
        yield f"{side.label} has no verdict for {len(errors)} of its episodes, {example}: {remedy}."


def _changed_scenarios(old: Side, new: Side, namesakes: Sequence[Pair]) -> list[str] | None:
    """Those whose episodes differ although their ids agree; None if nothing shows which do."""
    changed = {pair.candidate.scenario for pair in namesakes if scene_of(pair.baseline) != scene_of(pair.candidate)}
    if old.info.fingerprints.suite == new.info.fingerprints.suite or not namesakes:
        return sorted(changed)
    before, now = old.info.episode_settings, new.info.episode_settings
    if before and now:
        for name in {pair.candidate.scenario for pair in namesakes}:
            if name not in before.scenarios or before.scenarios[name] != now.scenarios.get(name):
                changed.add(name)
    elif old.run and new.run:
        for _, mark in namesakes:
            ours, theirs = _as_recorded(old.run, mark.id), _as_recorded(new.run, mark.id)
            if ours is None or theirs is None:
                return None
            if ours != theirs:
                changed.add(mark.scenario)
    else:
        return None
    # The same list under another fingerprint: something that the fingerprint covers has changed, and was not found.
    return None if not changed and old.ids == new.ids and not _other_sensors(old, new) else sorted(changed)


def _setup(run: Run, episode: str) -> Setup | None:
    try:
        return Setup.read(run.path / EPISODES / episode / SETUP)
    except InputError:
        return None


def _as_recorded(run: Run, episode: str) -> tuple[object, ...] | None:
    """The scene, the task with its words, the vehicle, the disturbance and the start, without what the agent chose."""
    setup = _setup(run, episode)
    try:
        files = [(run.path / EPISODES / episode / name).read_bytes() for name in (SCENE, TASK)]
    except OSError:
        return None
    return None if setup is None else (*files, setup.model_dump(exclude={"image_size", "ablate"}))


def _options(old: Side, new: Side) -> str:
    """A sentence on the options that chose the episodes, or none if they are the same."""

    def shown(side: Side, name: str) -> str:
        value = getattr(side.info.arguments, name)
        if name == "disturb" and value:
            return " ".join(f"{key}={','.join(f'{each:g}' for each in sweep)}" for key, sweep in value.items())
        if name == "only" and value:
            return listed(value)
        if value is None or value is False or value in ((), {}):
            return "not given"
        return "given" if value is True else str(value)

    values = ((name, shown(old, name), shown(new, name)) for name in _CHOOSE_EPISODES)
    differing = [_versus(f"--{name}", before, now) for name, before, now in values if before != now]
    return f" {'; '.join(differing)}." if differing else ""


def _unproven(old: Side, new: Side) -> str:
    return (
        f"The suite fingerprints are {old.info.fingerprints.suite} and {new.info.fingerprints.suite}, and what is "
        f"stored does not show that any episode is the same on both sides{_releases(old, new)}.{_options(old, new)} "
        f"Give both the same options and the same suite, scenario and vehicle files, or {_NEW_BASELINE}."
    )


def _missing(old: Side, new: Side) -> Iterator[str]:
    planned = new.ids
    absent = [mark.id for mark in old.marks if mark.id not in planned]
    if absent and not (new.run and new.run.info.shard):  # `gaps_in` has the remedy for a shard
        yield (
            f"The candidate lacks {len(absent):,} of the baseline's {counted(len(old.marks), 'episode')}: "
            f"{listed(absent)}.{_options(old, new) or ' The two suites list different episodes.'} "
            f"Fly the candidate on all of them, or {_NEW_BASELINE}."
        )


def _left_out(old: Side, new: Side, pairs: Sequence[Pair]) -> Iterator[str]:
    if not pairs or len(pairs) == old.planned == new.planned:
        return
    yield (
        f"Compared on the {counted(len(pairs), 'episode')} that both sides share, of {old.planned:,} in the baseline "
        f"and {new.planned:,} in the candidate."
    )
    shared = {pair.candidate.id for pair in pairs}
    if unsafe := [mark.id for mark in new.judged if mark.id not in shared and had_incident(mark)]:
        yield f"In episodes that were not compared, the candidate has a collision or close call: {listed(unsafe)}."
