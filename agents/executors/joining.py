"""Splicing a proposal onto the motion under way, with a brake built into its end."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from flyproof.agents.trajectory import MATCH_WEIGHTS, Trajectory
from flyproof.scenarios.reference import PERIOD
from flyproof.scenarios.scene import Floats

MATCH_STEP = 0.02  # s of the proposal's clock
BLEND = 1.2  # s over which the difference at the handoff fades


def flown_progress(proposal: Trajectory, flown: Floats) -> float:
    """The time on the proposal's clock that the flown states, one a control period since capture, have reached.

    Each state moves the match forwards only, and by at most two periods, so a path that crosses itself cannot be
    joined at its later visit, and a vehicle that hovered joins at the start.
    """
    progress = 0.0
    for state in flown:
        candidates = np.minimum(progress + np.arange(0.0, 2 * PERIOD + MATCH_STEP / 2, MATCH_STEP), proposal.end)
        distances = np.linalg.norm((proposal.at(candidates) - state) * MATCH_WEIGHTS, axis=1)
        progress = float(candidates[np.argmin(distances)])
    return progress


def splice(proposal: Trajectory, progress: float, time: float, state: Floats, rate: Floats, brake: float) -> Trajectory:
    """The reference from `time` on: it leaves `state` at `rate`, fades onto the proposal and ends at rest.

    It follows the proposal from `progress`, slowing along its path over the last `brake` seconds.
    """
    cruise = proposal.end - progress - brake / 2
    elapsed = np.arange(0.0, max(cruise + brake, BLEND + PERIOD) + PERIOD, PERIOD)
    braking = np.clip(elapsed - cruise, 0.0, brake)
    states = proposal.at(progress + np.minimum(elapsed, cruise) + braking - braking**2 / (2 * brake))
    offset = state - states[0]
    # The first period keeps the committed rate exactly; the fade starts where that leaves the vehicle.
    rate_offset = rate - (states[1] - states[0]) / PERIOD
    zero = np.zeros_like(state)
    fade = CubicHermiteSpline([0.0, BLEND], [offset + rate_offset * PERIOD, zero], [rate_offset, zero])
    states += np.vstack([offset, fade(np.minimum(elapsed[1:] - PERIOD, BLEND))])
    return Trajectory(time + elapsed, states)
