"""The agent contract, executors and reference policies. The names here are all that a plugin needs."""

from flyproof.agents.agent import Agent, AgentCard, AgentUnavailableError
from flyproof.agents.context import BatchObservation, EpisodeContext
from flyproof.agents.gymnasium_policy import GymnasiumPolicy
from flyproof.agents.plans import Decline, Move, Moves, Plan, Poses, Steps, Stop, Velocities
from flyproof.envs.observation import Observation

__all__ = [
    "Agent",
    "AgentCard",
    "AgentUnavailableError",
    "BatchObservation",
    "Decline",
    "EpisodeContext",
    "GymnasiumPolicy",
    "Move",
    "Moves",
    "Observation",
    "Plan",
    "Poses",
    "Steps",
    "Stop",
    "Velocities",
]
