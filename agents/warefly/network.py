"""One vision-language trunk under one of three action heads."""

from pathlib import Path
from typing import Any, Self

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.networks.encoder import DIGEST_EXTRA
from flyproof.agents.networks.heads import HeadName, make_head
from flyproof.agents.networks.layers import mlp
from flyproof.agents.networks.perception import Perception
from flyproof.agents.sizes import Widths
from flyproof.agents.weights import load_tensors, save_half
from flyproof.core.settings import Settings

FRAME_WIDTH = 64
CONDITION = 128


class WareFlyDesign(Settings):
    head: HeadName = "flow"
    history: int = Field(default=1, ge=1, le=16)  # frames, the present one included

    @property
    def name(self) -> str:
        return f"{self.head}-{self.history}"


class WareFlyPolicy(nn.Module):
    """From the digests of the last frames to the step (dx, dy, dz, dyaw) until the next."""

    unit: Tensor

    def __init__(self, widths: Widths, design: WareFlyDesign) -> None:
        super().__init__()
        self.design = design
        self.estimate = nn.Linear(DIGEST_EXTRA, FRAME_WIDTH)
        self.gist = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * widths.tokens, FRAME_WIDTH))
        self.earlier = nn.Dropout1d(0.2)
        self.condition = mlp(design.history * FRAME_WIDTH, CONDITION, CONDITION)
        self.head = make_head(design.head, CONDITION, 4)
        self.register_buffer("unit", torch.ones(4))  # of each channel: its root mean square in training

    def loss(self, digests: Tensor, steps: Tensor) -> Tensor:
        return self.head.loss(self._conditions(digests), steps / self.unit)

    def forward(self, digests: Tensor) -> Tensor:
        """(B, history, width), the newest last, to (B, 4)."""
        return self.head.decode(self._conditions(digests)) * self.unit

    def _conditions(self, digests: Tensor) -> Tensor:
        frames = 2 * self.estimate(digests[..., :DIGEST_EXTRA]) + self.gist(digests[..., DIGEST_EXTRA:]) / 2
        # Earlier frames drop out whole, or the policy learns to go on with whatever it was doing.
        frames = torch.cat([self.earlier(frames)[:, :-1], frames[:, -1:]], dim=1)
        return functional.silu(self.condition(functional.silu(frames).flatten(1)))


class WareFlyNetwork(nn.Module):
    def __init__(self, perception: Perception, design: WareFlyDesign) -> None:
        super().__init__()
        self.perception = perception
        self.policy = WareFlyPolicy(perception.widths, design)

    def save(self, path: Path, metadata: dict[str, Any]) -> None:
        design = self.policy.design.model_dump()
        save_half(path, self, "warefly", {**self.perception.metadata, "design": design, **metadata})

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, metadata = load_tensors(path, "warefly")
        network = cls(Perception.of(metadata), WareFlyDesign(**metadata["design"]))
        network.load_state_dict(tensors)
        return network.eval()

    def text(self, instruction: str) -> Tensor:
        """Of the last stage alone: its tasks have one."""
        return self.perception.texts(self.perception.reader.read(instruction)[-1:])

    @torch.inference_mode()
    def step(self, digests: list[Tensor]) -> list[float]:
        """From every frame's so far. The first stands in for those before it."""
        history = self.policy.design.history
        return self.policy(torch.cat((digests[:1] * history + digests)[-history:], dim=1))[0].tolist()
