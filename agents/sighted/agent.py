"""The `sighted` agent."""

from collections.abc import Callable
from dataclasses import replace

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.piloting.drone import RATE, Drone
from flyproof.agents.plans import Decline, Plan
from flyproof.agents.sighted.eyes import Eyes
from flyproof.agents.sighted.memory import Memory
from flyproof.agents.sighted.wayfinding import SignReader
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.planning.limits import Limits


class Sighted(Agent):
    """Is told what the words mean, and recognises whatever its camera shows. It has no map but the one it makes."""

    card = AgentCard(
        image_size=(96, 96),
        depth=True,
        rate=RATE,
        sees_truth=True,
        description="Is told what the words mean, and recognises what its camera shows. It has no map.",
    )

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        if not episode.meaning or not all(change.meaning for change in episode.changes):
            raise InputError(
                f"`sighted` must be told what the words mean, and scenario {episode.scenario!r} does not say. "
                "It flies the jobs among the racks; `expert` flies the rest."
            )
        self._drone = Drone()
        # The words give a rule's numbers, but where a zone lies must be seen.
        limits = Limits.of(episode.task.added_rules, episode.task.rules)
        standoff = max((distance for word, distance in limits.standoffs if word != "forklifts"), default=0.0)
        apart = max([limits.person_distance, *(distance for word, distance in limits.standoffs if word == "forklifts")])
        limits = replace(limits, zones=(), standoff=standoff, person_distance=apart)
        self._pilot = SignReader(Memory(self._drone, Eyes(episode.scene).recognise), limits)
        self._unheard = [(0.0, episode.meaning), *((change.time, change.meaning) for change in episode.changes)]

    def act(self, observation: Observation) -> Plan:
        self._drone.update(observation)
        while self._unheard and self._unheard[0][0] <= observation.time + 1e-6:
            _, meaning = self._unheard.pop(0)
            if not observation.instruction:
                return Decline("There is no instruction.")
            self._pilot.obey(meaning)
        return self._pilot.next_plan()
