"""DiffWAM's networks together, and the graphs that a weight file holds."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.frames import SIDE, SLOTS
from flyproof.agents.diffwam.sizes import POSE_TIMES, RECONSTRUCT
from flyproof.training.diffwam.critic import Reconstructor
from flyproof.training.diffwam.readout import Readout, geometry_of
from flyproof.training.diffwam.video import CHANNELS, Prompt, VideoModel
from flyproof.training.export import Graph, save_network
from flyproof.training.networks.rewriter import INTENTION, Rewriter, rewrite
from flyproof.training.teaching.lessons import SITUATION

STILL = 0.3  # m and rad within which a reconstructed path says that the stage is done
INPUTS = {
    "frame": (SIDE, SIDE, CHANNELS),
    "lens": (2,),
    "intention": (INTENTION,),
    "noise": (SLOTS, SIDE, SIDE, CHANNELS),
    "progress": SITUATION["progress"],
}


class DiffWamNetwork(nn.Module):
    """One frozen world model, and any number of readouts by name."""

    def __init__(self, rewriter: Rewriter) -> None:
        super().__init__()
        self.rewriter, self.video, self.reconstructor = rewriter, VideoModel(), Reconstructor()
        self.readouts = nn.ModuleDict()

    def readout(self, name: str) -> Readout:
        readout = self.readouts[name]
        assert isinstance(readout, Readout)
        return readout

    def prompt(self, inputs: dict[str, Tensor]) -> Prompt:
        intention = rewrite(self.rewriter, inputs).intention
        return Prompt(inputs["frame"].float(), inputs["lens"].float(), intention)

    def save(self, path: Path, metadata: Mapping[str, Any], reconstructs: bool = True) -> None:
        """The graph `rewrite` turns a `Situation` into an intention, and every other takes `INPUTS`.

        That of a readout gives the motion, and the probabilities of being done and of declining.
        """
        situation, inputs = (
            {name: torch.ones(1, *shape).to(self.rewriter.head.weight) for name, shape in shapes.items()}
            for shapes in (SITUATION, INPUTS)
        )
        flown: dict[str, Callable[..., Any]] = {name: partial(self._read_out, name) for name in self.readouts}
        flown |= {RECONSTRUCT: self._reconstruct} if reconstructs else {}
        graphs = {name: Graph(call, inputs) for name, call in (flown | {"imagine": self._imagine}).items()}
        graphs["rewrite"] = Graph(lambda *parts: self.rewriter(*parts).intention, situation)
        save_network(path, "diffwam", self, graphs, {"readouts": list(flown), **metadata})

    def _read_out(
        self, name: str, frame: Tensor, lens: Tensor, intention: Tensor, noise: Tensor, progress: Tensor
    ) -> tuple[Tensor, Tensor]:
        readout = self.readout(name)
        evaluated = self.video.roll_out(Prompt(frame, lens, intention), noise, readout.tapping.evaluations)
        motion, ending = readout(evaluated, geometry_of(frame, lens), progress)
        return motion, ending.sigmoid()

    def _imagine(
        self, frame: Tensor, lens: Tensor, intention: Tensor, noise: Tensor, progress: Tensor
    ) -> tuple[Tensor, ...]:
        return tuple(self.video.generate(Prompt(frame, lens, intention), noise))

    def _reconstruct(
        self, frame: Tensor, lens: Tensor, intention: Tensor, noise: Tensor, progress: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The pipeline that DiffWAM replaces: finish the video, and recover the path from its frames."""
        knots = self.reconstructor(frame, self.video.generate(Prompt(frame, lens, intention), noise).frames, lens)
        places = torch.tensor(POSE_TIMES / POSE_TIMES[-1] * SLOTS - 1).to(knots)
        motion = (1 - (places[:, None] - torch.arange(SLOTS).to(knots)).abs()).clamp(min=0) @ knots
        return motion, functional.pad((knots[..., :4].abs().amax((1, 2)) < STILL).float()[:, None], (0, 1))
