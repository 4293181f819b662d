"""Asking a weight file's world model what follows an episode's first frame."""

from pathlib import Path

from flyproof.agents.diffwam.agent import DiffWam
from flyproof.agents.learned import LearnedAgent, WeightFiles
from flyproof.core.errors import InputError
from flyproof.envs.observation import Observation
from flyproof.training.video_prediction.composing import Prediction


class _Unflown(DiffWam):
    """It asks for no readout, since a file saved before self-play has none."""

    def __init__(self, weights: Path) -> None:
        LearnedAgent.__init__(self, WeightFiles(weights), "diffwam", "DiffWAM")


class WorldModel:
    def __init__(self, weights: Path) -> None:
        if WeightFiles(weights).are_of_release_0_2("diffwam"):
            raise InputError(
                f"{weights} is from Flyproof 0.2.0 or earlier. It still flies, but it cannot imagine a video: "
                "use a newer file, or train one with `flyproof train diffwam`."
            )
        self._agent = _Unflown(weights)
        self.weights = self._agent.card.weights  # a hash of the file, the reader and vision

    def predict(self, first: Observation, seed: int) -> Prediction:
        """From the first observation and its words alone. `seed` draws the noise."""
        agent = self._agent
        agent.reset(seed)
        agent.mission.obey(agent.reader.read(first.instruction))
        frames, camera = agent.network.run("imagine", **agent.inputs(first))
        return Prediction(frames[0].astype(float), camera[0].astype(float))
