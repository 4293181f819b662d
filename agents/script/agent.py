"""The `script` and `script-blind` agents."""

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.piloting.drone import RATE, Drone, Flying
from flyproof.agents.plans import Plan, Stop
from flyproof.agents.script.motions import Motions
from flyproof.agents.script.vocabulary import plain
from flyproof.envs.observation import Observation


class Script(Agent):
    """What can be done with no learning. A suite that it passes cannot tell a good policy from a great one."""

    card = AgentCard(
        depth=True, rate=RATE, description="Regular expressions, colour blobs, depth and odometry. No learning."
    )

    def reset(self, seed: int) -> None:
        self._drone = Drone()
        self._flying: Flying[None] | None = None

    def act(self, observation: Observation) -> Plan:
        self._drone.update(observation)
        self._flying = self._flying or Motions(self._drone, plain(observation.instruction)).fly()
        return next(self._flying, Stop())


class BlindScript(Script):
    """What can be done from the words and odometry alone."""

    card = AgentCard(image_size=None, rate=RATE, description="The script with no image.")
