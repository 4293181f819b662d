"""Flying an agent that defines `act_batch` through the calls that every other agent takes."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.context import BatchObservation, EpisodeContext
from flyproof.agents.plans import Plan
from flyproof.agents.provenance import provenance_of
from flyproof.agents.validation import WiringError
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode

_ids = itertools.count()


def takes_batches(agent: Agent) -> bool:
    """Whether it is flown through `act_batch`. A subclass that overrides only `act` is not: that would be skipped."""
    kind = _answering_class(agent)
    return kind is not Agent and "act_batch" in vars(kind)


def method_fault(agent: Agent) -> str | None:
    """What is wrong with the methods that it defines, as a phrase, or None."""
    if _answering_class(agent) is Agent:
        return "defines neither act nor act_batch"
    unused = [name for name in ("reset", "reveal") if getattr(type(agent), name) is not getattr(Agent, name)]
    if unused and takes_batches(agent):
        return (
            f"defines both act_batch and {unused[0]}, but its episodes would share whatever that keeps. "
            "Define begin_episode(context) in its place, and keep each episode's memory in context.state"
        )
    return None


def _answering_class(agent: Agent) -> type:
    return next(kind for kind in type(agent).__mro__ if vars(kind).keys() & {"act", "act_batch"})


def answer_batch(agent: Agent, observations: Sequence[BatchObservation]) -> list[Plan]:
    """One answer for each observation, valid or not."""
    answers: object = agent.act_batch(list(observations))
    if not isinstance(answers, Iterable) or isinstance(answers, Mapping | str):
        raise WiringError(f"act_batch returned {type(answers).__name__}, not a list with a plan for each observation")
    plans = list(answers)
    if len(plans) != len(observations):
        raise WiringError(f"act_batch returned {len(plans)} plans for a batch of {len(observations)}")
    return plans


class EpisodeAdapter(Agent):
    """One episode at a time of an agent that takes batches. Any number of these may share the agent.

    `call` makes its calls of `begin_episode` and `end_episode`, and `answer` gets a plan. By default both go straight
    to the agent, in batches of one.
    """

    def __init__(
        self,
        agent: Agent,
        card: AgentCard,
        call: Callable[[Callable[[], None]], None] | None = None,
        answer: Callable[[BatchObservation], Plan] | None = None,
    ) -> None:
        self.card, self._agent = card, agent
        self._call = call or (lambda function: function())
        self._answer = answer or (lambda observation: answer_batch(agent, [observation])[0])
        self._context: EpisodeContext | None = None
        provenance_of(agent).attach(self)

    def reset(self, seed: int) -> None:
        self.end()
        self._seed = seed
        if not self.card.sees_truth:
            self._begin(EpisodeContext(next(_ids), seed))

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        self._begin(EpisodeContext(next(_ids), self._seed, episode=episode, true_pose=true_pose))

    def act(self, observation: Observation) -> Plan:
        assert self._context is not None, "reset comes first"
        return self._answer(BatchObservation(**vars(observation), context=self._context))

    def end(self) -> None:
        """Tell the agent that the episode is over, if one has begun."""
        context, self._context = self._context, None
        if context is not None:
            self._call(partial(self._agent.end_episode, context))

    def _begin(self, context: EpisodeContext) -> None:
        self._call(partial(self._agent.begin_episode, context))
        self._context = context


def one_at_a_time(agent: Agent, card: AgentCard | None = None) -> Agent:
    """Something to call `reset`, `reveal` and `act` on: the agent itself, unless it takes batches."""
    return EpisodeAdapter(agent, card or agent.card) if takes_batches(agent) else agent
