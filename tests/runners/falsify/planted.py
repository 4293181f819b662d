"""`expert` with a fault planted in it, for `navigate`. Each fault makes it stop short of its target."""

import math
from dataclasses import replace

from flyproof.agents.baselines import Expert
from flyproof.scenarios.reference import Reference

FAR_SHORT = 1.0  # m; the check allows 0.72


def neighbour(episode):
    """All or nothing: a red pillar within a metre of the target."""
    target = episode.scene.objects[episode.target]
    pillars = [each for each in episode.scene.objects if each.name.startswith("red pillar") and each is not target]
    gaps = [math.dist(each.position, target.position) - each.radius - target.radius for each in pillars]
    return FAR_SHORT * any(gap < 1 for gap in gaps)


def dark_wind(episode):
    """By degrees: it grows with darkness times wind, and is too much only near the limits of both."""
    return 0.8 * (1.5 - episode.disturbance.light) * episode.disturbance.wind / 4


def word_and_bearing(episode, degrees=30):
    """All or nothing: the word "cruise", with the target over 30 degrees to the left."""
    x, y, _ = episode.scene.objects[episode.target].position
    bearing = math.remainder(math.atan2(y - episode.start.y, x - episode.start.x) - episode.start.yaw, math.tau)
    return FAR_SHORT * ("cruise" in episode.instruction.lower() and math.degrees(bearing) > degrees)


def word_and_wide_bearing(episode):
    return word_and_bearing(episode, 36)


FAULTS = {each.__name__: each for each in (neighbour, dark_wind, word_and_bearing, word_and_wide_bearing)}


class Dim(Expert):
    """For the quick tests: it declines in dim light."""

    def _reference_of(self, episode):
        return Reference((), "It is too dark.") if episode.disturbance.light < 0.8 else episode.reference


class Planted(Expert):
    def __init__(self, faults: str):
        self._faults = [FAULTS[name] for name in faults.split()]

    def _reference_of(self, episode):
        short = max(fault(episode) for fault in self._faults)
        legs = tuple(replace(leg, standoff=leg.standoff + short) for leg in episode.reference.legs)
        return replace(episode.reference, legs=legs)
