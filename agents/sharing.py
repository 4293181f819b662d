"""Agents that have to wait for something which other workers use too."""

from abc import abstractmethod
from contextlib import AbstractContextManager

from flyproof.agents.agent import Agent


class DeadlineError(Exception):
    """A `SharedAgent` gave up on a call."""


class SharedAgent(Agent):
    """The wait to enter either context is Flyproof's own queueing: no deadline or latency includes it."""

    @abstractmethod
    def seat(self, deadline: float) -> AbstractContextManager[None]:
        """Held for one episode, in which the agent itself gives up on any call after `deadline` seconds."""

    @abstractmethod
    def turn(self) -> AbstractContextManager[None]:
        """Held for one call."""
