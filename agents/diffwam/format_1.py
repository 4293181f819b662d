"""Opens a weight file of format 1, whose network reads the words in one piece and has one plain readout."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from flyproof.agents.diffwam.sizes import HORIZON, IMAGE_SIZE, POSE_TIMES
from flyproof.agents.diffwam.video import DEPTHS, VideoModel
from flyproof.agents.networks.encoder import Encoder, Seen
from flyproof.agents.networks.layers import Block, learned_tokens, mlp
from flyproof.agents.networks.text import PADDING, TextEncoder, Words
from flyproof.agents.situation import ESTIMATE_WIDTH
from flyproof.agents.sizes import Widths
from flyproof.agents.weights import load_tensors
from flyproof.scenarios.scene import Floats

FIRST_SITUATION_WIDTH = 26  # the columns that it reads


class FirstNetwork(nn.Module):
    """Flown as a `DiffWamNetwork` is."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        tensors, metadata = load_tensors(path, "diffwam")
        widths = Widths(**metadata["widths"])
        self.words, self.noise = Words(), torch.Generator()
        self.text = TextEncoder(widths.word, widths.text)
        self.encoder = Encoder(widths, IMAGE_SIZE, FIRST_SITUATION_WIDTH)
        self.video = VideoModel(widths.tokens)
        self.readout = _PlainReadout(widths.tokens, widths.text)
        self.load_state_dict({renamed(name): tensor for name, tensor in tensors.items()})

    @torch.inference_mode()
    def texts(self, instruction: str) -> Tensor:
        ids = self.words.ids([instruction])
        return self.text(self.words.vectors[ids], ids == PADDING)

    @torch.inference_mode()
    def look(self, image: NDArray[np.uint8], texts: Tensor, situation: Floats) -> Seen:
        return self.encoder(torch.tensor(image[None]), texts, _row(situation))

    @torch.inference_mode()
    def propose(self, seen: Seen, situation: Floats, depth: object, readout: str) -> tuple[Floats, float]:
        motion, completion = self.readout(seen, self.video.roll_out(seen, self.noise, 1).taps[0], _row(situation))
        return motion[0].double().numpy(), float(completion.sigmoid())


def renamed(name: str) -> str:
    """Format 1 kept the text encoder, the encoder and the video model together under `world`."""
    if not name.startswith("world."):
        return name
    inner = name.removeprefix("world.")
    return inner if inner.startswith("text.") else f"video.{inner}" if "video_" in inner else f"encoder.{inner}"


class _PlainReadout(nn.Module):
    def __init__(self, width: int, text_width: int) -> None:
        super().__init__()
        self.depths = nn.ModuleList(nn.Linear(width, width) for _ in range(DEPTHS))
        self.depth_mix = nn.Parameter(torch.zeros(DEPTHS))
        self.situation = nn.Linear(FIRST_SITUATION_WIDTH + ESTIMATE_WIDTH, width)
        self.condition = mlp(3 * width + text_width, 3 * width, width)
        self.queries = learned_tokens(len(POSE_TIMES), width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.rates = nn.Linear(width, 5)
        self.completion = mlp(2 * width, width, 1)

    def forward(self, seen: Seen, taps: list[Tensor], situation: Tensor) -> tuple[Tensor, Tensor]:
        mix = self.depth_mix.softmax(0)
        video = sum(share * project(tap) for share, project, tap in zip(mix, self.depths, taps, strict=True))
        memory = torch.cat([torch.as_tensor(video), seen.context], dim=1)
        told = self.situation(2 * torch.cat([situation, seen.estimate.tanh()], dim=-1))
        tokens = self.condition(torch.cat([seen.gist, seen.text, told], dim=-1))[:, None] + self.queries.weight
        for block in self.blocks:
            tokens = block(tokens, memory)
        tokens = self.norm(tokens)
        motion = self.rates(tokens).cumsum(1) * (HORIZON / len(POSE_TIMES))
        return motion, self.completion(torch.cat([tokens.mean(1), told], dim=-1)).squeeze(-1)


def _row(situation: Floats) -> Tensor:
    return torch.tensor(situation[None, :FIRST_SITUATION_WIDTH], dtype=torch.float32)
