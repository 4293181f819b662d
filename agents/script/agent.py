"""The `script` and `script-blind` agents."""

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.piloting.drone import RATE, Drone, Flying
from flyproof.agents.plans import Plan, Stop
from flyproof.agents.script.motions import Motions, is_motion
from flyproof.agents.script.orders import change_in, deeds_in, limits_in
from flyproof.agents.script.sweeping import ScriptPilot
from flyproof.agents.script.vision import Vision
from flyproof.agents.script.vocabulary import plain
from flyproof.envs.observation import Observation


class Script(Agent):
    """What can be done with no learning. A suite that it passes cannot tell a good policy from a great one."""

    card = AgentCard(
        depth=True, rate=RATE, description="Regular expressions, colour blobs, depth and odometry. No learning."
    )

    def reset(self, seed: int) -> None:
        self._drone = Drone()
        self._words: str | None = None
        self._motion: Flying[None] | None = None

    def act(self, observation: Observation) -> Plan:
        self._drone.update(observation)
        if (words := plain(observation.instruction)) != self._words:
            self._hear(words)
        return self._pilot.next_plan() if self._motion is None else next(self._motion, Stop())

    def _hear(self, words: str) -> None:
        drone, is_first, self._words = self._drone, self._words is None, words
        if is_first:
            deeds = deeds_in(words)
            self._pilot = ScriptPilot(
                Vision(drone, heeds_zones="fly zone" in words or "no-fly" in words), limits_in(words)
            )
            self._pilot.obey(deeds)
            self._motion = Motions(drone, words).fly() if is_motion(deeds, drone) else None
        elif (deeds := change_in(words))[0].verb != "carry_on":
            self._pilot.obey(deeds)
            self._motion = None


class BlindScript(Script):
    """What can be done from the words and odometry alone."""

    card = AgentCard(image_size=None, rate=RATE, description="The script with no image.")
