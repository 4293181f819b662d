"""What every executor is: the link between plans that take time to make and a vehicle that cannot wait."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from flyproof.agents.plans import Plan
from flyproof.envs.observation import Observation, Odometry
from flyproof.envs.simulation import Setpoint
from flyproof.scenarios.vehicle import Vehicle

TIME_SLACK = 0.005  # s; back ends do not step exactly, and sums of tenths are not exact either


@dataclass(eq=False)
class Request:
    """One question to the agent and what became of its answer. Times are simulated: capture <= ready <= handoff."""

    observation: Observation
    plan: Plan | None = None
    ready: float | None = None
    handoff: float | None = None
    status: str = "unfinished"  # or "flown", "missed", "rejected: why"

    @property
    def capture(self) -> float:
        return self.observation.time

    def mark_flown(self, time: float) -> None:
        self.handoff, self.status = time, "flown"


class Executor(ABC):
    """Flies one episode. It holds no model. `Stop` never reaches it: that ends the flight when it is ready."""

    def __init__(self, latency: float, vehicle: Vehicle) -> None:
        """`latency` is how long an answer is expected to take."""
        self.latency = latency
        self.vehicle = vehicle
        self.pending: Request | None = None

    def wants_plan(self, time: float, odometry: Odometry) -> bool:
        """Whether to ask the agent now."""
        return self.pending is None

    def launch(self, request: Request) -> None:
        """The agent has been asked."""
        self.pending = request

    @abstractmethod
    def receive(self, request: Request, time: float, odometry: Odometry) -> None:
        """The request's plan is ready."""

    @abstractmethod
    def setpoint(self, time: float, odometry: Odometry) -> Setpoint:
        """What to fly for the next control period. Called once in each."""
