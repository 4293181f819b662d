"""A search from start to finish: propose and fly in rounds, shrink one find of each cause, and pin it."""

import logging
import os
import re
import shutil
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flyproof.core.errors import InputError
from flyproof.core.folders import hold_folder
from flyproof.core.storage import UNFINISHED, Document, write_file
from flyproof.runners.batch.arguments import split_options
from flyproof.runners.batch.jobs import Files, Film
from flyproof.runners.batch.output import difference_between, writing
from flyproof.runners.batch.packing import AgentSource, agent_name
from flyproof.runners.batch.planning import RunPlan, episode_of, plan_run
from flyproof.runners.batch.pool import WorkerPool
from flyproof.runners.batch.resuming import check_kept, require_same_verdicts
from flyproof.runners.batch.spending import announce_calls, keep_replies, metering
from flyproof.runners.batch.starting import choose_engine, describe_workers, handling_signals, run_info, worker_config
from flyproof.runners.falsify.cases import CASES, FINDINGS, Case, Findings, loose_counts, sentence_for
from flyproof.runners.falsify.flights import Flights
from flyproof.runners.falsify.guide import Guide, by_cause, propose_evenly
from flyproof.runners.falsify.limits import SearchLimits
from flyproof.runners.falsify.shrinking import Shrinker
from flyproof.runners.falsify.trials import Trial, survey
from flyproof.runners.pins import header_for, short_name
from flyproof.runners.records import EpisodeRecord, EpisodeResult, Run, RunInfo
from flyproof.runners.records.episode import RESULT, VIDEO
from flyproof.runners.records.folder import EPISODES, enclosing_run
from flyproof.scenarios.pins import SUFFIX, encode_pin

SEARCH = "search.json"
MAX_BUDGET = 100_000
SHRINK_FLIGHTS = 24  # set aside for each cause
SHRINK_SHARE = 0.4  # of the budget, that is set aside at most
OPTIONS = ("split", "backend", "latency", "executor", "vehicle", "instruction", "deadline", "workers", "ray", "video")
_WARM_UP_EPISODES = 3
_log = logging.getLogger("flyproof")


class SearchInfo(Document):
    """search.json: what a search was asked to do."""

    budget: int
    seed: int
    guided: bool
    limits: SearchLimits
    run: RunInfo  # who flies, and how; its episodes are those of the warm-up


def falsify(
    agent: AgentSource,
    scenario: str | Path,
    out: str | Path,
    *,
    budget: int,
    seed: int = 0,
    limits: SearchLimits | None = None,
    guided: bool = True,
    on_trial: Callable[[Trial], None] = lambda trial: None,
    **options: Any,
) -> Findings:
    """Search for episodes that a policy fails and `expert` passes, and pin one of each cause in `out`/cases.

    `budget` counts every flight of the policy, those for shrinking too. `options` are any of `OPTIONS`, as `evaluate`
    takes them. The same call resumes. Raises `SearchStoppedError` if a worker or the policy's server is lost.
    """
    if not 1 <= budget <= MAX_BUDGET:
        raise InputError(f"--budget takes a number of flights from 1 to {MAX_BUDGET:,}, not {budget}.")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed must be a whole number from 0 to {2**31 - 1}, not {seed}.")
    if unknown := options.keys() - set(OPTIONS):
        raise InputError(f"A search does not take the option {min(unknown)}.")
    chosen = {"agent": agent_name(agent), "scenario": scenario, "episodes": _WARM_UP_EPISODES}
    arguments, execution = split_options(options | chosen | {"split": options.get("split") or "val"})
    plan, home, shown = plan_run(arguments), Path.cwd(), Path(out)
    limits = _limits_for(plan, limits or SearchLimits(), arguments.instruction)
    if inside := enclosing_run(shown / SEARCH):
        raise InputError(f"{shown} is in the run {inside}: give --out a folder of its own.")
    with chdir(home), ExitStack() as held, ExitStack() as working:
        if ledger := held.enter_context(metering(agent, arguments, replace(execution, out=shown))):
            announce_calls(arguments, plan, plan.keys, budget)
        config = worker_config(arguments, plan, ledger)
        start_worker, size = choose_engine(agent, config, execution, working)
        held.enter_context(handling_signals(signal.default_int_handler))
        pool = working.enter_context(WorkerPool(start_worker, max(1, min(size, _round_size(budget)))))
        described, path = describe_workers(pool), home / shown
        flown = run_info(config, execution, plan, described).model_copy(update={"saved": True})
        info = SearchInfo(budget=budget, seed=seed, guided=guided, limits=limits, run=flown)
        with chdir(home), writing(shown):
            held.enter_context(hold_folder(shown, SEARCH))
            held.callback(os.chdir, home)  # before the folder is released by its name
            earlier = Run(path, flown, _open(shown, info))
            require_same_verdicts(earlier, plan)
        check_kept(pool, earlier, earlier.results, described, in_python=not isinstance(agent, str))
        flights = Flights(pool, described, limits, plan.keys[0], path / EPISODES, on_trial)
        with writing(shown):
            if ledger:
                keep_replies(ledger, arguments, path)
            searched = _search(flights, info)
            shrinkers = _shrink(flights, searched, budget - len(searched))
            return _write_cases(flights, info, searched, shrinkers, path, film=execution.video != "none")


def _limits_for(plan: RunPlan, limits: SearchLimits, instruction: str | None) -> SearchLimits:
    (scenario,) = plan.scenarios.values()
    if missing := episode_of(plan.keys[0], scenario, plan.vehicle, instruction).reference.missing:
        raise InputError(f"A find counts only if `expert` passes it, and in {scenario.name} {missing}.")
    limits = limits.beside(scenario.disturbance)
    plan.vehicle.check_lift((limits.disturbance or {}).get("payload", (0.0, 0.0))[1])
    return limits.model_copy(update={"wording": False}) if instruction else limits


def _open(path: Path, info: SearchInfo) -> tuple[EpisodeResult, ...]:
    """The results that the folder holds, which must be this same search's."""
    for draft in (path / EPISODES).glob(f"*{UNFINISHED}"):
        shutil.rmtree(draft)
    if not any((path / EPISODES).glob("*")):  # there is nothing to lose
        write_file(path / SEARCH, info.encode())
        return ()
    held = SearchInfo.read(path / SEARCH)
    name = next((name for name in ("budget", "seed", "guided", "limits") if dict(held)[name] != dict(info)[name]), None)
    if difference := f"another setting of {name}" if name else difference_between(held.run, info.run):
        raise InputError(f"{path} holds a search with {difference}: give another --out.")
    results = []
    for file in sorted((path / EPISODES).glob(f"*/{RESULT}")):
        with suppress(InputError):
            results.append(EpisodeResult.read(file))
    return tuple(results)


def _round_size(budget: int) -> int:
    """Flights between two looks at the results. It follows from the budget, so the workers change no result."""
    return min(max(budget // 40, 6), 128, 1 + budget // 4)


def _search(flights: Flights, info: SearchInfo) -> list[Trial]:
    """Flights are set aside for shrinking only as causes are found."""
    trials: list[Trial] = []
    while True:
        set_aside = min(SHRINK_FLIGHTS * len(by_cause(trials)), int(SHRINK_SHARE * info.budget))
        left = info.budget - set_aside - len(trials)
        if left <= 0:
            return trials
        evenly = partial(propose_evenly, limits=info.limits, seed=info.seed)
        propose = Guide(trials, info.limits, info.seed).propose if info.guided else evenly
        numbers = range(len(trials), len(trials) + min(left, _round_size(info.budget)))
        trials += flights.fly([propose(f"search-{number:05d}", number) for number in numbers])


def _shrink(flights: Flights, searched: Sequence[Trial], spare: int) -> list[Shrinker]:
    """Of each cause, the latest find: the guide has had longest to make it fail surely. All shrink side by side."""
    finds = [group[-1] for group in sorted(by_cause(searched).values(), key=len, reverse=True)]
    surveys = flights.compute([partial(survey, find.variation) for find in finds])
    shrinkers = [Shrinker(*each, flights.limits.wording) for each in zip(finds, surveys, strict=True)]
    while spare > 0:
        busy = [(number, each) for number, each in enumerate(shrinkers, start=1) if each.repeats is None][:spare]
        if not busy:
            break
        proposals = [each.propose(f"shrink-{number}-{each.flown:03d}", spare // len(busy)) for number, each in busy]
        for (_, each), trial in zip(busy, flights.fly(proposals), strict=True):
            each.hear(trial)
        spare -= len(busy)
    moved = [each for each in shrinkers if each.best.variation.shift != each.first.variation.shift]
    surveys = flights.compute([partial(survey, each.best.variation) for each in moved])
    for each, now in zip(moved, surveys, strict=True):
        each.survey = now
    return shrinkers


def _write_cases(
    flights: Flights, info: SearchInfo, searched: Sequence[Trial], shrinkers: Sequence[Shrinker], path: Path, film: bool
) -> Findings:
    """A file of `CASES` that exists is left as it is, since the user may have added to it."""
    groups, folder, agent = by_cause(searched), path / CASES, info.run.agent.name
    folder.mkdir(exist_ok=True)
    cases: dict[str, Case] = {}
    for shrinker in shrinkers:
        record, cause = EpisodeRecord(flights.folder / shrinker.best.id), shrinker.best.cause or ""
        name = re.sub(r"\W+", "-", f"{record.result.scenario} {cause}".lower())[:100].strip("-")
        name += f"-{len(cases) + 1}" if name in cases else ""
        sentence, (before, after) = sentence_for(shrinker, groups[cause], searched), loose_counts(shrinker)
        if not (pin := folder / f"{name}{SUFFIX}").exists():
            write_file(pin, encode_pin(header_for(record.result, agent, sentence), record.saved))
        cases[name] = Case(
            name=name,
            cause=cause,
            sentence=sentence,
            reason=record.result.reason or "",
            scenes=len(groups[cause]),
            episode=shrinker.best.id,
            loose_before=before,
            loose_after=after,
            repeats=shrinker.repeats,
        )
    findings = Findings(
        searched=sum(trial.outcome != "no layout" for trial in searched),
        shrinking=sum(shrinker.flown for shrinker in shrinkers),
        unfair=sum(trial.outcome == "unfair" for trial in searched),
        scenes=len({find.variation.seed for finds in groups.values() for find in finds}),
        cases=tuple(cases.values()),
    )
    write_file(path / FINDINGS, findings.encode())
    if cases and not (folder / "README.md").exists():
        title = f"Failures of {short_name(agent)} in {flights.template.scenario} ({info.run.conditions})"
        write_file(folder / "README.md", findings.markdown(title).encode())
    _film(flights, [case for case in cases.values() if film and not (folder / f"{case.name}.mp4").exists()], folder)
    return findings


def _film(flights: Flights, cases: Sequence[Case], folder: Path) -> None:
    records = ((case.name, flights.folder / case.episode) for case in cases)
    jobs = (Film(name, {file.name: file.read_bytes() for file in path.iterdir()}) for name, path in records)
    for job, reply in flights.pool.work(jobs):
        assert isinstance(job, Film)
        if isinstance(reply, Files):
            write_file(folder / f"{job.episode}.mp4", reply.files[VIDEO])
        else:
            _log.warning("No video of %s: %s", job.episode, getattr(reply, "reason", ""))
