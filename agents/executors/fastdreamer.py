"""FastDreamer (arXiv 2609.39763): the next proposal is prepared in flight and joined without a jolt.

capture <= ready <= handoff <= expiry - reserve, where expiry is when the committed reference comes to rest.
"""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from flyproof.agents.executors.aims import Aims
from flyproof.agents.executors.base import TIME_SLACK, Executor, Request
from flyproof.agents.executors.feasibility import slowed, vetted
from flyproof.agents.plans import Stop
from flyproof.agents.trajectory import MATCH_WEIGHTS, Trajectory, anchor, state_of, track
from flyproof.core.frames import Floats
from flyproof.envs.observation import Odometry
from flyproof.envs.simulation import Setpoint
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.vehicle import Vehicle

MARGIN = 0.1  # of the latency estimate, allowed for a slow answer
RESERVE = 0.6  # s kept at the end of every reference for braking to a hover
SHORTEST = 2 * RESERVE  # s to which a shorter proposal is stretched
LEAD = 0.2  # s by which the vehicle lags its setpoint
MAX_MISMATCH = 1.0  # m between the vehicle and the point where it would join
PATIENCE = 2.0  # s past its handoff after which a request counts as lost
MATCH_STEP = 0.02  # s of the proposal's clock
BLEND = 1.2  # s over which the difference at the handoff fades


class FastDreamer(Executor):
    """Made for plans of seconds. One that is too short to brake in, or too fast for the vehicle, is flown slower."""

    def __init__(self, latency: float, vehicle: Vehicle) -> None:
        super().__init__(latency, vehicle)
        self.reference: Trajectory | None = None  # committed, on the simulated clock
        self._handoffs: dict[Request, float] = {}  # as scheduled at launch
        self._early: tuple[Request, Trajectory] | None = None
        self._newest_capture = -np.inf
        self._aims = Aims()
        self._refused = False  # the last proposal was unsafe, so hovering is the policy's own doing
        self._flown: list[tuple[float, Floats]] = []

    def wants_plan(self, time: float, odometry: Odometry) -> bool:
        if self.pending is not None and time > self._handoffs[self.pending] + PATIENCE:
            self.pending.status, self.pending = "missed", None
        if self.pending is not None or self._early is not None:
            return False
        if self.reference is None or time >= self.reference.end:
            return True
        return time + self.latency * (1 + MARGIN) + RESERVE <= self.reference.end

    def launch(self, request: Request) -> None:
        super().launch(request)
        hovering = self.reference is None or request.capture >= self.reference.end
        self._handoffs[request] = request.capture + self.latency * (1 if hovering else 1 + MARGIN)

    def receive(self, request: Request, time: float, odometry: Odometry) -> None:
        assert request.plan is not None and not isinstance(request.plan, Stop)
        if request is self.pending:
            self.pending = None
        self.latency += 0.3 * (time - request.capture - self.latency)
        if request.capture <= self._newest_capture:
            request.status = "rejected: superseded"
            return
        proposal = anchor(request.plan, request.observation.odometry)
        if near := self._aims.watch(proposal, request.capture):  # go there at a pace that a splice can follow
            rest, drift = near
            spare = SHORTEST - rest.times[0]
            states = np.vstack([proposal.states[0], rest.states + drift * spare])
            proposal = Trajectory(np.append(0.0, rest.times + spare), states)
        safe = vetted(slowed(proposal, self.vehicle, SHORTEST), request.observation, self.vehicle, SHORTEST)
        self._refused = isinstance(safe, str)
        if isinstance(safe, str):
            request.status = f"rejected: {safe}"
            return
        if self._early is not None:
            self._early[0].status = "rejected: superseded"
        self._early, self._newest_capture = (request, safe), request.capture

    def setpoint(self, time: float, odometry: Odometry) -> Setpoint:
        state = state_of(odometry)
        self._flown.append((time, state))
        if self._early is not None and time >= self._handoffs[self._early[0]] - TIME_SLACK:
            self._hand_off(*self._early, time, state)
            self._early = None
        if self.reference is None:
            return Setpoint(waiting=not self._refused)
        waiting = time >= self.reference.end and not self._refused
        return Setpoint(*track(self.reference, time, odometry, LEAD), waiting=waiting)

    def _hand_off(self, request: Request, proposal: Trajectory, time: float, state: Floats) -> None:
        """Join where the vehicle really is, so an early proposal is checked again and a late one planned afresh."""
        since_capture = np.array([flown for when, flown in self._flown if when > request.capture])
        progress = flown_progress(proposal, since_capture)
        if proposal.end - progress < RESERVE:
            request.status = "rejected: too little of it was left"
        elif np.linalg.norm((proposal.at(progress) - state) * MATCH_WEIGHTS) > MAX_MISMATCH:
            request.status = "rejected: the vehicle had left its path"
        else:
            committed = self.reference or Trajectory(np.array([time]), state[None])
            self.reference = splice(proposal, progress, time, committed.at(time), committed.rate(time), RESERVE)
            request.mark_flown(time)


def flown_progress(proposal: Trajectory, flown: Floats) -> float:
    """The time on the proposal's clock that the flown states, one a control period since capture, have reached.

    Each state moves the match forwards only, and by at most two periods, so a path that crosses itself cannot be
    joined at its later visit, and a vehicle that hovered joins at the start.
    """
    progress = 0.0
    for state in flown:
        candidates = np.minimum(progress + np.arange(0.0, 2 * CONTROL_DT + MATCH_STEP / 2, MATCH_STEP), proposal.end)
        distances = np.linalg.norm((proposal.at(candidates) - state) * MATCH_WEIGHTS, axis=1)
        progress = float(candidates[np.argmin(distances)])
    return progress


def splice(proposal: Trajectory, progress: float, time: float, state: Floats, rate: Floats, brake: float) -> Trajectory:
    """The reference from `time` on: it leaves `state` at `rate`, fades onto the proposal and ends at rest.

    It follows the proposal from `progress`, slowing along its path over the last `brake` seconds.
    """
    cruise = proposal.end - progress - brake / 2
    elapsed = np.arange(0.0, max(cruise + brake, BLEND + CONTROL_DT) + CONTROL_DT, CONTROL_DT)
    braking = np.clip(elapsed - cruise, 0.0, brake)
    states = proposal.at(progress + np.minimum(elapsed, cruise) + braking - braking**2 / (2 * brake))
    offset = state - states[0]
    # The first period keeps the committed rate exactly; the fade starts where that leaves the vehicle.
    rate_offset = rate - (states[1] - states[0]) / CONTROL_DT
    zero = np.zeros_like(state)
    fade = CubicHermiteSpline([0.0, BLEND], [offset + rate_offset * CONTROL_DT, zero], [rate_offset, zero])
    states += np.vstack([offset, fade(np.minimum(elapsed[1:] - CONTROL_DT, BLEND))])
    return Trajectory(time + elapsed, states)
