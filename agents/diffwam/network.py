"""DiffWAM's networks together, as they are stored and flown."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from torch import Tensor, nn

from flyproof.agents.diffwam.geometry import DepthEstimator, geometry_of, sensed_log_depth
from flyproof.agents.diffwam.readout import Proposal, Readout, Tapping
from flyproof.agents.diffwam.reconstruction import Reconstructor
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_TIMES, POSE_TIMES, RECONSTRUCT
from flyproof.agents.diffwam.video import VideoModel
from flyproof.agents.networks.encoder import Seen
from flyproof.agents.networks.perception import Perception
from flyproof.agents.situation import TILT
from flyproof.agents.weights import load_tensors, save_half
from flyproof.core.frames import Floats

STILL = 0.25  # m and rad within which a reconstructed path says that the task is done


class DiffWamNetwork(nn.Module):
    """One frozen world model, and any number of readouts by name."""

    def __init__(self, perception: Perception, readouts: Mapping[str, Tapping]) -> None:
        super().__init__()
        self.perception = perception
        self.video = VideoModel(perception.widths.tokens)
        self.depth = DepthEstimator(perception.widths.tokens)
        self.reconstructor = Reconstructor()
        self.readouts = nn.ModuleDict({name: Readout(perception.widths, each) for name, each in readouts.items()})
        self.noise = torch.Generator()

    def readout(self, name: str) -> Readout:
        readout = self.readouts[name]
        assert isinstance(readout, Readout)
        return readout

    def save(self, path: Path, metadata: dict[str, Any]) -> None:
        tappings = {name: self.readout(name).tapping.model_dump() for name in self.readouts}
        save_half(path, self, "diffwam", {**self.perception.metadata, "readouts": tappings, **metadata})

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, metadata = load_tensors(path, "diffwam")
        network = cls(Perception.of(metadata), {name: Tapping(**each) for name, each in metadata["readouts"].items()})
        network.load_state_dict(tensors)
        return network.eval()

    def texts(self, instruction: str) -> Tensor:
        """A row for each stage."""
        return self.perception.texts(self.perception.reader.read(instruction))

    def look(self, image: NDArray[np.uint8], texts: Tensor, situation: Floats) -> Seen:
        return self.perception.look(image, texts, situation)

    @torch.inference_mode()
    def propose(
        self, seen: Seen, situation: Floats, depth: NDArray[np.float32] | None, readout: str
    ) -> tuple[Floats, float]:
        """The motion (38, 5) and the probability that the stage is done. Without `depth`, it is estimated."""
        log_depth = self.depth(seen) if depth is None else sensed_log_depth(torch.tensor(depth[None]))
        if readout == RECONSTRUCT:
            return self._generate_then_reconstruct(seen, log_depth)
        chosen = self.readout(readout)
        taps = self.video.roll_out(seen, self.noise, chosen.tapping.evaluations).taps
        proposal = chosen(seen, taps, geometry_of(log_depth), torch.tensor(situation[None], dtype=torch.float32))
        return _motion(proposal, situation[TILT]), float(proposal.completion.sigmoid())

    def _generate_then_reconstruct(self, seen: Seen, log_depth: Tensor) -> tuple[Floats, float]:
        video = self.video.roll_out(seen, self.noise, EVALUATIONS, finish=True).video
        knots = self.reconstructor(seen.thumbnail, video).in_metres(log_depth)[0].double().numpy()
        path = PchipInterpolator(np.r_[0.0, FUTURE_TIMES], np.vstack([np.zeros(5), knots]))
        return path(POSE_TIMES), float(np.abs(knots[:, :4]).max() < STILL)


def _motion(proposal: Proposal, tilt: float) -> Floats:
    forward, left, _ = proposal.rotations[0].double().numpy().transpose(2, 1, 0)
    yaw = np.unwrap(np.r_[0.0, np.arctan2(-left[0], left[1])])[1:]
    tilts = np.arctan2(forward[2], forward[0] * np.cos(yaw) + forward[1] * np.sin(yaw))
    return np.column_stack([proposal.positions[0].double().numpy(), yaw, tilts - tilt])
