"""Doing jobs: the part of a worker that holds the agent and the simulator."""

import itertools
import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import chdir, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flyproof.agents.agent import Agent, AgentCard, AgentUnavailableError, read_card
from flyproof.agents.metering import HaltedError, MeteredAgent
from flyproof.agents.provenance import provenance_of, watch_files
from flyproof.agents.secrets import Secrets
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.storage import reading
from flyproof.envs.backend import Backend, BackendError, Feature
from flyproof.envs.features import features_of, require_episode
from flyproof.runners.agent_calls import AgentFailedError, warm_up_deadline
from flyproof.runners.answers import ANSWERS, encode_answers, first_difference
from flyproof.runners.batch.batch_size import EPISODES, warm_up_together
from flyproof.runners.batch.describing import describe, difference_from
from flyproof.runners.batch.filming import film
from flyproof.runners.batch.in_flight import Equipment, InFlight, can_fly_several
from flyproof.runners.batch.jobs import (
    HALTED,
    UNREACHABLE,
    Advance,
    Advanced,
    Call,
    Compute,
    Computed,
    Describe,
    Described,
    Fault,
    Files,
    Film,
    Fly,
    Job,
    Refused,
    Replay,
    Replayed,
    Reply,
    WorkerConfig,
)
from flyproof.runners.batch.judging import record_flight
from flyproof.runners.batch.planning import EpisodeSource
from flyproof.runners.batch.warm_up import CALLS, require_wired, warm_up
from flyproof.runners.records import EpisodeKey
from flyproof.runners.records.folder import DAMAGED
from flyproof.runners.rollout import Rollout, rollout
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.pins import SavedEpisode

REPEATS = 20  # of another answer before it is taken for another policy: one that samples words often repeats by chance


class _LateError(Exception):
    """A replay missed its deadline, and so shows nothing."""


class JobRunner:
    """Loads the agent and the simulator when first needed, and afresh after either was lost.

    `on_call` hears whether a call of the agent begins or ends, and whether its flight is scored. The user's files
    are named from `home`, wherever the agent changes directory to.
    """

    def __init__(
        self,
        config: WorkerConfig,
        slot: int,
        make_agent: Callable[[int], Agent],
        on_call: Callable[[bool, bool], None],
        home: Path,
    ) -> None:
        self._config, self._slot, self._make_agent, self._on_call = config, slot, make_agent, on_call
        self._home = home
        self._source: EpisodeSource | None = None
        self._agent: Agent | None = None
        self._card, self._secrets = AgentCard(), Secrets()
        self._backend: Backend | None = None
        self._described: Described | None = None  # None until the agent is warm
        self._admitted = False  # it has been shown to be the agent that the run began with
        self._spent = False  # an abandoned call of the agent is still running
        self._in_flight: InFlight[Files | Fault] | None = None
        self._warm_batch = 1  # the size that the agent has been warmed up at

    def do(self, job: Job) -> Reply:
        """Any failure is a reply."""
        reply = self._do(job)
        if not isinstance(reply, Advanced):
            self._drop_in_flight()
        return reply

    def _do(self, job: Job) -> Reply:
        try:
            match job:
                case Describe():
                    return replace(self._load(), batch=self._warm_up_batch(job.batch))
                case Fly():
                    return self._admit(job.expected) or self._fly(job)
                case Advance():
                    return self._admit(job.expected) or self._advance(job)
                case Replay():
                    return self._admit(job.expected) or self._replay(
                        self._episode(job.key, job.saved), job.answers, job.latencies
                    )
                case Film():
                    return film(job)
                case Call():
                    job.function()
                    return Files({})
                case Compute():
                    with chdir(self._home):
                        return Computed(job.function(self._config, self._simulator))
        except InputError as error:
            return Refused(str(error))
        except _LateError as error:
            return Fault("too slow", str(error), self._spent)
        except HaltedError as error:
            return Fault(HALTED, str(error))
        except AgentUnavailableError as error:
            self._agent = self._described = None
            return Fault(UNREACHABLE, str(error))
        except BackendError as error:
            self._close_backend()
            return Fault("simulator lost", str(error))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            self._close_backend()
            said = self._secrets.hide_in_error(str(error))  # it may come from a value that the agent returned
            return Fault("internal error", f"{type(error).__name__}: {said} ({where})")

    def close(self) -> None:
        """Release the simulator and the agent."""
        self._drop_in_flight()
        self._close_backend()
        self._agent = self._described = None

    def _drop_in_flight(self) -> None:
        in_flight, self._in_flight = self._in_flight, None
        if in_flight is not None:
            in_flight.close()

    def _close_backend(self) -> None:
        backend, self._backend = self._backend, None
        if backend is not None:
            with suppress(BackendError):
                backend.close()

    def _load(self) -> Described:
        if self._described is None:
            self._agent, self._admitted = None, False  # so that two copies are never in memory
            self._warm_batch = 1
            os.chdir(self._home)
            with watch_files() as opened:
                agent = self._agent = self._make_agent(self._slot)
                card = self._card = read_card(agent)
            self._secrets, backend = provenance_of(agent).secrets, self._simulator()
            self._require_flyable(backend)
            with watch_files(opened), self._rehearsal(agent):
                first = warm_up(self._fly_first, self._config.warm_up, self._config.deadline)
            with chdir(self._home):
                self._described = describe(self._config, agent, card, backend, opened, first)
        return self._described

    @contextmanager
    def _rehearsal(self, agent: Agent) -> Iterator[None]:
        """A metered agent's replies in the warm-up are flown again, unless the time of a cold call would be charged."""
        if not isinstance(agent, MeteredAgent):
            yield
            return
        agent.ledger = self._config.ledger or agent.ledger
        agent.rehearsing = self._config.arguments.latency == "measured"
        yield
        agent.rehearsing = False

    def _require_flyable(self, backend: Backend) -> None:
        """Refuse a scenario that the simulator cannot show before any is flown, by the first episode of each."""
        if features_of(backend) >= set(Feature):
            return
        for key in self._config.warm_up:
            try:
                episode = self._episode(key)
            except InputError:
                continue
            require_episode(backend, episode)

    def _simulator(self) -> Backend:
        if self._backend is None:
            self._backend = self._new_simulator()
        return self._backend

    def _new_simulator(self) -> Backend:
        with chdir(self._home):
            return self._config.backend.make(self._slot)

    def _admit(self, expected: Described) -> Fault | Refused | None:
        """Load what is not loaded, and say why not if it is other than what the run began with."""
        try:
            found = self._load()
        except InputError as error:  # it loaded when the run began
            return Fault("could not be loaded again", self._secrets.hide_in_error(str(error)), self._spent)
        if self._admitted:
            return None
        difference = difference_from(found, expected)
        # Nothing else tells two unnamed servers apart, or one from whatever was started in its place.
        if not difference and not expected.named and expected.first_answers and (own := found.first_answers):
            key, answers = expected.first_answers
            if own.key != key or first_difference(own.answers, answers) is not None:
                replayed = self._replay(self._episode(key), answers, ())
                if replayed.differs_at is not None and replayed.repeats:
                    difference = f"a policy that answers {key.id} otherwise than the one that the run began with"
        self._admitted = difference is None
        return Refused(f"A worker loaded {difference}: their results cannot be mixed.") if difference else None

    def _episode(self, key: EpisodeKey, saved: SavedEpisode | None = None) -> Episode:
        config = self._config
        if saved := saved or config.saved.get(key.id):
            with reading(Path(key.id)):
                return saved.load(config.sensors)
        self._source = self._source or EpisodeSource(config.scenarios, config.vehicle, config.arguments.instruction)
        return self._source.episode(key)

    def _flight(
        self,
        episode: Episode,
        deadline: float,
        on_call: Callable[[bool], None],
        latencies: Sequence[float],
        calls: int | None = None,
    ) -> Rollout:
        assert self._agent is not None
        flown = self._rollout(
            episode,
            Equipment(self._agent, self._simulator()),
            deadline=deadline,
            on_call=on_call,
            replay=latencies,
            calls=calls,
        )
        self._spent |= flown.abandoned
        return flown

    def _rollout(self, episode: Episode, equipment: Equipment, **options: Any) -> Rollout:
        given = self._config.arguments
        return rollout(
            episode,
            equipment.agent,
            equipment.backend,
            card=self._card,
            executor=given.executor,
            latency=given.latency,
            ablate=given.ablate,
            caller=equipment.caller,
            **options,
        )

    def _unscored(self, inside: bool) -> None:
        self._on_call(inside, False)

    def _fly_first(self, key: EpisodeKey, calls: int, deadline: float) -> Rollout | None:
        try:
            episode = self._episode(key)
        except InputError:
            return None
        # Measured, a cold call would be charged minutes and end the flight before the next.
        return self._flight(episode, deadline, self._unscored, [0.0] * calls, calls)

    def _replay(self, episode: Episode, earlier: Floats, latencies: Sequence[float]) -> Replayed:
        def answers(calls: int) -> Floats:
            charged = [*latencies, *[0.0] * calls]
            flown = self._flight(episode, self._config.deadline, self._unscored, charged, calls)
            if flown.late:
                raise _LateError(flown.flight.ending_detail)
            return flown.answers

        now = answers(len(earlier))
        if (call := first_difference(now, earlier)) is None:
            return Replayed()
        repeats = (first_difference(answers(call + 1), now[: call + 1]) is None for _ in range(REPEATS))
        return Replayed(call, all(repeats))

    def _fly(self, job: Fly) -> Reply:
        try:
            episode = self._episode(job.key, job.saved)
        except InputError as error:  # the scenario's first episode could be made, so the fault is this seed's alone
            return Fault(DAMAGED if job.saved else "no valid layout", str(error))
        deadline = self._config.deadline
        frozen = f"no answer within its deadline of {deadline:g} s, and it froze its whole process"
        calls = itertools.count(1)

        def on_call(inside: bool) -> None:
            if inside and next(calls) == job.froze_at:
                raise AgentFailedError(frozen)
            self._on_call(inside, True)

        flown = self._flight(episode, deadline, on_call, job.latencies)
        require_wired(flown)
        if job.froze_at is not None:  # an agent that does not repeat itself may finish sooner, but it did hang
            flight = replace(flown.flight, ending=Ending.AGENT_ERROR, ending_detail=frozen)
            flown = replace(flown, flight=flight, answers=flown.answers[:-1])
        return self._record(job, episode, flown)

    def _record(self, job: Fly, episode: Episode, flown: Rollout) -> Files:
        with chdir(self._home):
            files = record_flight(job.key, episode, flown, self._card, self._config.arguments.ablate)
        return Files(files | {ANSWERS: encode_answers(flown.answers)}, spent=self._spent)

    def _warm_up_batch(self, batch: int) -> int:
        """Gives the size that the agent can fly at. A chat API keeps no state to mix up, and its calls cost money."""
        agent, deadline = self._agent, self._config.deadline
        assert agent is not None
        if not can_fly_several(agent):
            return 1
        if batch <= self._warm_batch or isinstance(agent, MeteredAgent):
            return batch
        patient = warm_up_deadline(deadline)

        def alone(episode: Episode) -> Rollout:
            flown = self._flight(episode, patient, self._unscored, (), CALLS)
            if flown.late:
                raise _LateError(flown.flight.ending_detail)
            return flown

        def repeats(episode: Episode, answers: Floats) -> bool:
            return all(first_difference(alone(episode).answers, answers) is None for _ in range(REPEATS))

        flights = ((episode, alone(episode)) for episode in self._warm_up_episodes())
        sound = ((episode, flown.answers) for episode, flown in flights if flown.flight.ending != Ending.AGENT_ERROR)
        answered = list(itertools.islice(sound, min(batch, EPISODES)))
        with closing(InFlight[Rollout](agent, self._card, patient, self._unscored, self._new_simulator)) as in_flight:
            warm_up_together(in_flight, batch, deadline, answered, partial(self._rollout, calls=CALLS), repeats)
        self._warm_batch = batch
        return batch

    def _warm_up_episodes(self) -> Iterator[Episode]:
        for key in self._config.warm_up:
            with suppress(InputError):
                yield self._episode(key)

    def _advance(self, job: Advance) -> Advanced | Fault:
        if self._in_flight is None:
            assert self._agent is not None
            self._warm_up_batch(job.expected.batch)
            self._in_flight = InFlight(
                self._agent,
                self._card,
                self._config.deadline,
                lambda inside: self._on_call(inside, True),
                self._new_simulator,
            )
        for number, joining in job.joining.items():
            self._in_flight.start(number, partial(self._fly_among_others, joining))
        ended = self._in_flight.advance()
        if self._in_flight.caller.abandoned:
            self._spent = True
            return Fault("too slow", f"no answer within its deadline of {self._config.deadline:g} s", spent=True)
        return Advanced({number: self._reply_of(outcome) for number, outcome in ended.items()})

    def _fly_among_others(self, job: Fly, equipment: Equipment) -> Files | Fault:
        try:
            episode = self._episode(job.key, job.saved)
        except InputError as error:
            return Fault("no valid layout", str(error))
        flown = self._rollout(episode, equipment)
        if flown.flight.ending == Ending.AGENT_ERROR:  # another episode may have caused it
            return Fault("agent error", flown.flight.ending_detail)
        require_wired(flown)
        return self._record(job, episode, flown)

    def _reply_of(self, outcome: Future[Files | Fault]) -> Files | Fault | Refused:
        """A lost policy is raised, and ends every flight: what answers in its place has yet to be admitted."""
        try:
            return outcome.result()
        except InputError as error:
            return Refused(str(error))
        except HaltedError as error:
            return Fault(HALTED, str(error))
        except AgentUnavailableError:
            raise
        except Exception as error:
            return Fault("internal error", f"{type(error).__name__}: {self._secrets.hide_in_error(str(error))}")
