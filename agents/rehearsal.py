"""Showing an agent the expert's flight and hearing what it would do, without letting it fly."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Stop
from flyproof.agents.seeding import policy_seed
from flyproof.agents.trajectory import turned
from flyproof.envs.backend import Backend
from flyproof.envs.observation import Observation
from flyproof.envs.sortie import Sortie
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import PERIOD, Pose, Progress


class Moment(NamedTuple):
    """One observation, with the truth behind it."""

    observation: Observation
    pose: Pose
    progress: Progress


def expert_moments(episode: Episode, backend: Backend, card: AgentCard, seconds: float) -> list[Moment]:
    """What an agent with this card would be given over the start of the expert's flight."""
    sortie, progress = Sortie(episode, backend, keep_views=False), Progress()
    moments: list[Moment] = []
    while sortie.ending is None and sortie.time < seconds:
        pose = sortie.pose()
        if sortie.time >= len(moments) / card.rate - PERIOD / 20:
            moments.append(Moment(sortie.observe(card.image_size, card.depth), pose, progress))
        command, progress = episode.reference.step(pose, sortie.time, progress)
        if command is None:
            break
        sortie.tilt_camera(command.tilt)
        sortie.step(turned(np.array(command[:3]), -pose.yaw), command.yaw_rate)
    return moments


def rehearse(
    agent: Agent,
    card: AgentCard,
    episode: Episode,
    moments: Sequence[Moment],
    call: Callable[[Callable[[], Any]], Any] = lambda function: function(),
) -> list[Any]:
    """The agent's answer to each moment of one episode, up to its first `Stop`. `call` makes each call."""
    answers: list[Any] = []
    call(partial(agent.reset, policy_seed(episode)))
    if card.sees_truth:
        call(partial(agent.reveal, episode, lambda: moments[len(answers)].pose))
    for moment in moments:
        answers.append(copy.deepcopy(call(partial(agent.act, copy.deepcopy(moment.observation)))))
        if isinstance(answers[-1], Stop):
            break
    return answers
