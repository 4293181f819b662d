"""The two executors that fly each plan as it comes, with no blending."""

from dataclasses import replace

import numpy as np

from flyproof.agents.executors.aims import Aims
from flyproof.agents.executors.base import TIME_SLACK, Executor, Request
from flyproof.agents.plans import Stop, Velocities
from flyproof.agents.trajectory import YAW, Trajectory, anchor, state_of, track
from flyproof.envs.observation import Odometry
from flyproof.envs.simulation import Setpoint
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.vehicle import Vehicle

LASTING = 0.5  # s; a path at least this long is flown to where it leads, however late it comes
WORTH_WAITING = 0.25  # of the latency


class QueueExecutor(Executor):
    """Asks as often as the agent's rate allows, flying the rest of the last plan meanwhile.

    A new plan replaces that rest, less as much of its start as was flown since its capture. The last row of a short
    motion is never skipped, so that a late one-step policy acts late rather than not at all.
    """

    def __init__(self, latency: float, vehicle: Vehicle) -> None:
        super().__init__(latency, vehicle)
        self._aims = Aims()
        self._velocities: Velocities | None = None
        self._path: Trajectory | None = None
        self._origin = 0.0  # when the plan's own clock read zero
        self._received = 0.0  # every plan costs one period of the policy's own time, even if all of it is skipped
        self._holds_end = False  # once the path is over, close on its end instead of merely braking

    def wants_plan(self, time: float, odometry: Odometry) -> bool:
        # With a long latency and little left to fly, an answer to where the vehicle will then be is worth the wait.
        left = self._origin + self._path.end - time if self._path else 0.0
        return self.pending is None and not TIME_SLACK < left < WORTH_WAITING * self.latency

    def receive(self, request: Request, time: float, odometry: Odometry) -> None:
        plan = request.plan
        assert plan is not None and not isinstance(plan, Stop)
        path = anchor(plan, request.observation.odometry)
        if near := self._aims.watch(path, request.capture):
            # Start on the place's own track, and leave the way there to feedback that the vehicle can follow.
            rest, drift = near
            path = Trajectory(
                np.append(0.0, rest.times), np.vstack([rest.states[0] - drift * rest.times[0], rest.states])
            )
        busy_until = self._origin + self._path.end if self._path else 0.0
        flown = min(time, busy_until) - request.capture
        # Velocities are flown as they are, unless they name a place or the vehicle has long left where they start.
        as_given = isinstance(plan, Velocities) and not self._aims.name_a_place and min(flown, path.end) < LASTING
        self._velocities = plan if isinstance(plan, Velocities) and as_given else None
        self._holds_end = self._aims.name_a_place or (not as_given and path.end >= LASTING)
        most = path.end if self._holds_end else path.times[-2]
        skipped = float(np.clip(flown, 0.0, most))
        self._path, self._origin, self.pending = path, time - skipped, None
        self._received = time
        request.mark_flown(time)

    def setpoint(self, time: float, odometry: Odometry) -> Setpoint:
        if self._path is None:
            return Setpoint(waiting=True)
        elapsed = time - self._origin
        if self._finished(time, odometry):
            closing = Setpoint(*track(self._path, self._path.end, odometry)) if self._holds_end else Setpoint()
            return replace(closing, waiting=time > self._received + TIME_SLACK)
        if self._velocities is None:
            return Setpoint(*track(self._path, elapsed, odometry))
        # Rows may be shorter than the control period, or straddle it: fly their mean over it.
        values, edges = np.asarray(self._velocities.values, dtype=float), self._path.times
        shares = np.diff(np.clip(edges, elapsed, elapsed + CONTROL_DT))
        mean = shares @ values / shares.sum()
        return Setpoint(mean[:3], float(mean[3]), self._velocities.tilt)

    def _finished(self, time: float, odometry: Odometry) -> bool:
        return self._path is None or time - self._origin >= self._path.end - TIME_SLACK


class BlockingExecutor(QueueExecutor):
    """Hovers while the agent thinks, flies the whole plan, then asks again."""

    ARRIVAL_DISTANCE = 0.1
    ARRIVAL_ANGLE = 0.05
    ARRIVAL_PATIENCE = 1.5  # s after the plan's end

    def wants_plan(self, time: float, odometry: Odometry) -> bool:
        return self.pending is None and self._finished(time, odometry)

    def launch(self, request: Request) -> None:
        super().launch(request)
        if not self._aims.name_a_place:
            self._path = None

    def _finished(self, time: float, odometry: Odometry) -> bool:
        if not super()._finished(time, odometry):
            return False
        if self._path is None or self._velocities is not None or self.pending is not None:
            return True
        error = self._path.states[-1] - state_of(odometry)
        arrived = np.linalg.norm(error[:3]) < self.ARRIVAL_DISTANCE and abs(error[YAW]) < self.ARRIVAL_ANGLE
        return arrived or time - self._origin > self._path.end + self.ARRIVAL_PATIENCE
