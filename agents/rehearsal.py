"""Showing an agent the expert's flight and hearing what it would do, without letting it fly."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from flyproof.agents.agent import Agent, AgentCard, policy_seed
from flyproof.agents.batching import EpisodeAdapter, one_at_a_time
from flyproof.agents.plans import Stop
from flyproof.core.frames import Pose
from flyproof.envs.backend import Backend
from flyproof.envs.observation import Observation
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT, Progress


class ExpertStep(NamedTuple):
    """One observation, with the truth behind it."""

    observation: Observation
    pose: Pose
    progress: Progress


def expert_moments(episode: Episode, backend: Backend, card: AgentCard, seconds: float) -> list[ExpertStep]:
    """What an agent with this card would be given over the start of the expert's flight."""
    simulation, moments = Simulation(episode, backend, keep_views=False), list[ExpertStep]()

    def setpoints(progress: Progress) -> Iterator[Setpoint]:
        while simulation.time < seconds:
            pose = simulation.pose()
            if simulation.time >= len(moments) / card.rate - CONTROL_DT / 20:
                seen = simulation.read(card.request)
                moments.append(ExpertStep(seen, pose, progress))
            command, progress = simulation.consult(progress)
            if command is None:
                return
            yield Setpoint.following(command, pose)

    simulation.run(setpoints(Progress()))
    return moments


def rehearse(
    agent: Agent,
    card: AgentCard,
    episode: Episode,
    moments: Sequence[ExpertStep],
    call: Callable[[Callable[[], Any]], Any] = lambda function: function(),
) -> list[Any]:
    """The agent's answer to each moment of one episode, up to its first `Stop`. `call` makes each call."""
    answers: list[Any] = []
    agent = one_at_a_time(agent, card)
    call(partial(agent.reset, policy_seed(episode)))
    if card.sees_truth:
        call(partial(agent.reveal, episode, lambda: moments[len(answers)].pose))
    for moment in moments:
        answers.append(copy.deepcopy(call(partial(agent.act, copy.deepcopy(moment.observation)))))
        if isinstance(answers[-1], Stop):
            break
    if isinstance(agent, EpisodeAdapter):
        call(agent.end)
    return answers
