"""A worker in the caller's own process."""

from collections.abc import Callable
from pathlib import Path

from flyproof.agents.agent import Agent
from flyproof.envs.backend import BackendError
from flyproof.runners.batch.job_runner import JobRunner
from flyproof.runners.batch.jobs import Job, Reply, WorkerConfig


class InlineWorker:
    """Does jobs in the caller's own process, for a debugger or an agent that cannot be copied. It has no watchdog."""

    def __init__(self, config: WorkerConfig, make_agent: Callable[[int], Agent], home: Path) -> None:
        self._runner = JobRunner(config, 0, make_agent, lambda inside, scored: self._leave_if_stopped(), home)
        self._stopped = self._busy = False

    def wait_until_ready(self) -> None:
        """It always is."""

    def do(self, job: Job) -> Reply:
        """See `Worker`."""
        self._busy = True
        try:
            return self._runner.do(job)
        finally:
            self._busy = False
            if self._stopped:
                self._runner.close()

    def stop(self) -> None:
        """A flight under way ends at its next call of the agent, which releases the simulator."""
        self._stopped = True
        if not self._busy:
            self._runner.close()

    def _leave_if_stopped(self) -> None:
        if self._stopped:
            raise BackendError("the run was stopped")
