"""DiffWAM's networks together, and the graphs that a weight file holds."""

from collections.abc import Mapping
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
from flyproof.training.networks.rewriter import Rewriter
from flyproof.training.teaching.lessons import SITUATION

STILL = 0.3  # m and rad within which a reconstructed path says that the stage is done
INPUTS = SITUATION | {"frame": (SIDE, SIDE, CHANNELS), "lens": (2,), "noise": (SLOTS, SIDE, SIDE, CHANNELS)}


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

    def prompt(self, inputs: Mapping[str, Tensor]) -> Prompt:
        intention = self.rewriter(*(inputs[name].float() for name in SITUATION)).intention
        return Prompt(inputs["frame"].float(), inputs["lens"].float(), intention)

    def save(self, path: Path, metadata: Mapping[str, Any]) -> None:
        """Each graph takes `INPUTS`. One of a readout gives the motion, and the probabilities of done and decline."""
        example = {name: torch.ones(1, *shape).to(self.rewriter.head.weight) for name, shape in INPUTS.items()}
        flown = {name: partial(self._read_out, name) for name in self.readouts} | {RECONSTRUCT: self._reconstruct}
        graphs = {name: Graph(call, example) for name, call in (flown | {"imagine": self._imagine}).items()}
        save_network(path, "diffwam", self, graphs, {"readouts": list(flown), **metadata})

    def _read_out(self, name: str, *given: Tensor) -> tuple[Tensor, Tensor]:
        inputs, readout = dict(zip(INPUTS, given, strict=True)), self.readout(name)
        prompt = self.prompt(inputs)
        evaluated = self.video.roll_out(prompt, inputs["noise"], readout.tapping.evaluations)
        motion, ending = readout(evaluated, geometry_of(prompt.frame, prompt.lens), inputs["progress"])
        return motion, ending.sigmoid()

    def _imagine(self, *given: Tensor) -> tuple[Tensor, ...]:
        inputs = dict(zip(INPUTS, given, strict=True))
        return tuple(self.video.generate(self.prompt(inputs), inputs["noise"]))

    def _reconstruct(self, *given: Tensor) -> tuple[Tensor, Tensor]:
        """The pipeline that DiffWAM replaces: finish the video, and recover the path from its frames."""
        inputs = dict(zip(INPUTS, given, strict=True))
        knots = self.reconstructor(inputs["frame"], self._imagine(*given)[0], inputs["lens"])
        places = torch.tensor(POSE_TIMES / POSE_TIMES[-1] * SLOTS - 1).to(knots)
        motion = (1 - (places[:, None] - torch.arange(SLOTS).to(knots)).abs()).clamp(min=0) @ knots
        return motion, functional.pad((knots[..., :4].abs().amax((1, 2)) < STILL).float()[:, None], (0, 1))
