"""A WareFly policy as an agent."""

from pathlib import Path

from flyproof.agents.agent import Agent
from flyproof.agents.format2 import format2_agent
from flyproof.agents.learned import READER, SENSELESS, VISION, LearnedAgent, WeightFiles, is_senseless
from flyproof.agents.mission.manager import Mission
from flyproof.agents.plans import Plan, Steps
from flyproof.agents.weights import WEIGHTS
from flyproof.envs.observation import Observation

SHIPPED = WEIGHTS / "warefly.safetensors"
STEP_TIME = 1.0  # s


def warefly(weights: Path = SHIPPED, reader: Path = READER, vision: Path = VISION) -> Agent:
    """One step a frame, from the pictures, the words and odometry. With no stop, it ends a flight by holding still."""
    files = WeightFiles(weights, reader, vision)
    return format2_agent(weights, "warefly") if files.are_of_release_0_2("warefly") else WareFly(files)


class WareFly(LearnedAgent):
    def __init__(self, files: WeightFiles) -> None:
        super().__init__(files, "warefly", "a policy of WareFly-VLA", rate=2.5)

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self._mission = Mission()

    def act(self, observation: Observation) -> Plan:
        if intents := self.hear(observation):
            self._mission.obey(intents[-1:])  # its tasks have one stage
            self._senseless = is_senseless(intents)
        if self._senseless:
            return SENSELESS
        situation = self._mission.situation(*self.see(observation))
        (step,) = self.network.run("step", **situation.batch())
        return Steps(step.astype(float), STEP_TIME)
