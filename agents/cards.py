"""Whether what an agent declares about itself can be flown."""

import copy
import math
from numbers import Integral, Real

from flyproof.agents.agent import Agent, AgentCard

MAX_SIDE = 4096  # px
FREE_TEXT = ("description", "weights", "label", "training", "details")  # where an agent may repeat an option


def read_card(agent: Agent) -> AgentCard:
    """A copy to keep, so that nothing the agent does later changes what it is given or how its score is labelled."""
    return copy.deepcopy(agent.card)


def card_fault(card: object) -> str | None:
    """What is wrong with the card, as a phrase, or None."""
    if not isinstance(card, AgentCard):
        return f"it is {type(card).__name__}, not AgentCard"
    size = card.image_size
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    if size is not None and not (is_pair and all(isinstance(side, Integral) and 0 < side <= MAX_SIDE for side in size)):
        return f"image_size is {size!r}, not None or (width, height) of 1 to {MAX_SIDE} pixels"
    if card.depth and size is None:
        return "depth needs an image_size"
    for name in ("rate", "max_speed", "max_yaw_rate"):
        if not (isinstance(value := getattr(card, name), Real) and float(value) > 0):
            return f"{name} is {value!r}, not a positive number"
    if not (isinstance(card.latency, Real) and 0 <= card.latency < math.inf):
        return f"latency is {card.latency!r}, not a number of seconds"
    if isinstance(card.trained_for, str):
        return "trained_for is one string, not a tuple of scenario names"
    return None
