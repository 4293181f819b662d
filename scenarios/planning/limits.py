"""What a reference must keep to, besides hitting nothing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.added.speed import SpeedLimitRule
from flyproof.scenarios.checks.added.stand_off import StandOffRule, is_called
from flyproof.scenarios.checks.added.zones import CeilingRule, NoFlyRule
from flyproof.scenarios.scene import SceneObject
from flyproof.scenarios.task import Rules, RuleSpec


class NoFlyZone(NamedTuple):
    """An upright prism."""

    corners: tuple[tuple[float, float], ...]  # of a polygon, in order
    heights: tuple[float, float] = (-np.inf, np.inf)
    clearance: float = 0.0  # m added all round; with one corner, that makes it a circle

    @classmethod
    def of(cls, rule: NoFlyRule) -> "NoFlyZone":
        corners = rule.corners
        if len(corners) == 2:
            (west, south), (east, north) = corners
            corners = (west, south), (east, south), (east, north), (west, north)
        heights = (
            (rule.height[0] - rule.clearance, rule.height[1] + rule.clearance) if rule.height else (-np.inf, np.inf)
        )
        return cls((rule.center,) if rule.center else corners, heights, rule.clearance + (rule.radius or 0.0))

    def distances(self, x: Floats, y: Floats, z: Floats) -> Floats:
        """(X, Y, Z) from each cell centred on these axes; 0 inside."""
        cells = x[:, None] + 1j * y
        corners = [complex(*corner) for corner in self.corners]
        across, inside = np.abs(cells - corners[0]), np.zeros(cells.shape, dtype=bool)
        for one, other in zip(corners, corners[1:] + corners[:1], strict=True):
            if one != other:
                local = (cells - one) / (other - one)
                across = np.minimum(across, np.abs(local - local.real.clip(0, 1)) * abs(other - one))
                inside ^= ((one.imag > y) != (other.imag > y)) & ((local.imag > 0) == (other.imag > one.imag))
        upright = np.maximum(np.maximum(self.heights[0] - z, z - self.heights[1]), 0.0)
        return np.hypot(np.where(inside, 0.0, np.maximum(across - self.clearance, 0.0))[..., None], upright)


@dataclass(frozen=True)
class Limits:
    """Distances are from the hull. The reference keeps a margin on each."""

    zones: tuple[NoFlyZone, ...] = ()
    ceiling: float = np.inf  # world z
    standoff: float = 0.0  # from everything fixed but the floor
    standoffs: tuple[tuple[str, float], ...] = ()  # from what a word of the stand_off rule names, fixed or moving
    person_distance: float = 0.5
    speed: float = np.inf
    slow_within: float = 0.0  # of a person, it flies no faster than
    slow_speed: float = np.inf

    @classmethod
    def of(cls, added_rules: Iterable[RuleSpec], rules: Rules | None = None) -> "Limits":
        """What keeps all these rules. A budget or a rule of the user's own sets no limit."""
        limits = cls(person_distance=rules.person_distance) if rules else cls()
        for rule in added_rules:
            match rule:
                case NoFlyRule():
                    limits = replace(limits, zones=(*limits.zones, NoFlyZone.of(rule)))
                case CeilingRule():
                    limits = replace(limits, ceiling=min(limits.ceiling, rule.height))
                case StandOffRule():
                    apart = max(limits.person_distance, rule.distance * bool({"people", "anything"} & {*rule.objects}))
                    named = tuple((word, rule.distance) for word in rule.objects if word != "people")
                    limits = replace(limits, standoffs=limits.standoffs + named, person_distance=apart)
                case SpeedLimitRule(near_people=None):
                    limits = replace(limits, speed=min(limits.speed, rule.speed))
                case SpeedLimitRule():
                    within = max(limits.slow_within, rule.near_people or math.inf)
                    limits = replace(limits, slow_within=within, slow_speed=min(limits.slow_speed, rule.speed))
        return limits

    def standoff_from(self, thing: SceneObject) -> float:
        """The most that any of the named stand-offs asks."""
        return max((distance for word, distance in self.standoffs if is_called(thing, word)), default=0.0)
