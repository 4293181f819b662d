"""DreamFly's networks together, as they are stored and flown."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from flyproof.agents.dreamfly.moves import MOST_STAGES, STEPS, STOP
from flyproof.agents.dreamfly.policy import CONTINUOUS_WIDTH, DreamFlyDesign, DreamFlyPolicy, MaskedDecoder
from flyproof.agents.networks.perception import Perception
from flyproof.agents.weights import load_tensors, save_half
from flyproof.core.frames import Floats


class Decision(NamedTuple):
    chunk: list[int] | None  # tokens; None from the continuous decoder
    step: Floats  # the first: dx, dy, dz, dyaw
    stops: bool  # the chunk begins with a stop
    lite_stop: float  # a probability
    tilt: float


class DreamFlyNetwork(nn.Module):
    def __init__(self, perception: Perception, design: DreamFlyDesign) -> None:
        super().__init__()
        self.perception = perception
        self.policy = DreamFlyPolicy(perception.widths, design)

    def save(self, path: Path, metadata: dict[str, Any]) -> None:
        design = self.policy.design.model_dump()
        save_half(path, self, "dreamfly", {**self.perception.metadata, "design": design, **metadata})

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, metadata = load_tensors(path, "dreamfly")
        network = cls(Perception.of(metadata), DreamFlyDesign(**metadata["design"]))
        network.load_state_dict(tensors)
        return network.eval()

    def texts(self, instruction: str) -> Tensor:
        return self.perception.texts(self.perception.reader.read(instruction)[:MOST_STAGES])

    @torch.inference_mode()
    def decide(
        self, digests: Tensor, texts: Tensor, ego_motion: Floats, state: Tensor | None
    ) -> tuple[Decision, Tensor]:
        """From one frame's (1, stages, digest) and the memory so far; also gives the memory after it."""
        policy = self.policy
        frames = policy.frames(digests, texts, torch.tensor(ego_motion[None]).to(texts))
        read, state = policy.remember(frames[None], state)
        condition = policy.conditions(frames, read[0])
        tilt = float(policy.tilt(condition))
        if isinstance(policy.decoder, MaskedDecoder):
            chunk, lite_stop = policy.decoder.unmask(condition)
            return Decision(chunk, STEPS[chunk[0]], chunk[0] == STOP, lite_stop, tilt), state
        *step, stop = policy.decoder.decode(condition)[0, :CONTINUOUS_WIDTH].tolist()
        return Decision(None, np.array(step) / 4, stop > 1.0, 0.0, tilt), state
