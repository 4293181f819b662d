"""From the glances of a flight's frames to its next moves."""

from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.dreamfly.agent import MEMORY
from flyproof.agents.dreamfly.frames import EGO_MOTION_WIDTH, MOST_STAGES, THINGS
from flyproof.agents.dreamfly.moves import CHUNK, STOP
from flyproof.agents.mission.prompts import PROMPT_WIDTH
from flyproof.agents.mission.tokens import FIT, PRESENT, TOKEN_WIDTH
from flyproof.core.settings import Settings
from flyproof.training.export import Graph, save_network
from flyproof.training.networks.heads import DiffusionHead
from flyproof.training.networks.layers import Block, Residual, learned_tokens, mlp, normed

MASK = STOP + 1
THING_WIDTH, STAGE_WIDTH, CONDITION, MOVE_WIDTH = 64, 96, 256, 64
CONTINUOUS_WIDTH = 5  # a step in short moves, and whether to stop
AIDS = MOST_STAGES + 1 + 2 * MOST_STAGES  # the active stage, the part of it that is left, and where each target is


class DreamFlyDesign(Settings):
    memory: bool = True
    chunk: int = Field(default=CHUNK, ge=1, le=CHUNK)
    decoder: Literal["masked", "diffusion"] = "masked"  # discrete moves, or a continuous chunk by noise prediction


class MaskedDecoder(nn.Module):
    """Masked diffusion over a chunk of moves, with LiteStop beside it."""

    def __init__(self, chunk: int) -> None:
        super().__init__()
        self.chunk = chunk
        self.condition = nn.Linear(CONDITION, chunk * MOVE_WIDTH)
        self.tokens = learned_tokens(MASK + 1, MOVE_WIDTH)
        self.block = Block(MOVE_WIDTH)
        self.out = nn.Linear(MOVE_WIDTH, STOP + 1)
        self.lite_stop = mlp(chunk * (STOP + 1), 32, 1)

    def forward(self, condition: Tensor, tokens: Tensor | None = None) -> Tensor:
        """Logits (B, chunk, STOP + 1), in one bidirectional pass. No `tokens` means all masked."""
        hidden = self.condition(condition).unflatten(1, (self.chunk, -1))
        known = self.tokens.weight[MASK] if tokens is None else self.tokens(tokens)
        return self.out(self.block(hidden + known.to(hidden))).float()

    def stop_logit(self, all_masked: Tensor) -> Tensor:
        return self.lite_stop(all_masked.log_softmax(-1).flatten(1) / 4).float().squeeze(-1)

    def unmask(self, condition: Tensor) -> tuple[Tensor, Tensor]:
        """One chunk, the surest move first and none masked again; and LiteStop's probability."""
        places = torch.arange(self.chunk, device=condition.device)
        tokens, logits = torch.full_like(places, MASK), self(condition)
        stop = self.stop_logit(logits).sigmoid()
        for left in range(self.chunk - 1, -1, -1):
            sureness, best = logits[0].softmax(-1).max(-1)
            tokens = torch.where(places == sureness.masked_fill(tokens != MASK, -1.0).argmax(), best, tokens)
            logits = self(condition, tokens[None]) if left else logits
        return tokens, stop


class DreamFlyNetwork(nn.Module):
    def __init__(self, design: DreamFlyDesign) -> None:
        super().__init__()
        self.design = design
        self.prompt = nn.Linear(PROMPT_WIDTH, THING_WIDTH)
        self.thing = nn.Linear(TOKEN_WIDTH, THING_WIDTH)
        self.heed = nn.Linear(THING_WIDTH, 1)
        self.stage = mlp(3 * THING_WIDTH, 2 * STAGE_WIDTH, STAGE_WIDTH)
        frame_width = MOST_STAGES * STAGE_WIDTH + EGO_MOTION_WIDTH
        self.memory = nn.GRU(frame_width, MEMORY, batch_first=True)
        self.condition = nn.Sequential(nn.Linear(frame_width + MEMORY, CONDITION), Residual(CONDITION, 2 * CONDITION))
        self.tilt = nn.Linear(CONDITION, 1)
        self.aids = nn.Linear(CONDITION, AIDS)  # what it is taught to keep in mind; nothing in flight reads it
        masked = design.decoder == "masked"
        self.decoder = (
            MaskedDecoder(design.chunk) if masked else DiffusionHead(CONDITION, design.chunk * CONTINUOUS_WIDTH)
        )

    def frames(self, prompts: Tensor, things: Tensor, ego_motion: Tensor) -> Tensor:
        """(T, width) from a `Glance` for each of T frames."""
        prompts, absent = 2 * self.prompt(prompts), 30 * things[..., PRESENT, None] - 30
        seen = functional.silu(self.thing(3 * things) + prompts[:, :, None])
        # A place for none of them, which takes the weight when nothing fits the words.
        scores = functional.pad(self.heed(seen).float() + 8 * things[..., FIT, None] - 3 + absent, (0, 0, 1, 0))
        heeded, others = (scores.softmax(2)[:, :, 1:] * seen).sum(2), (seen + absent.to(seen)).amax(2).clamp(min=-1)
        stages = 3 * self.stage(torch.cat([2 * heeded, others / 2, prompts], dim=-1)).flatten(1).float()
        # Odometry is a memory too.
        felt = ego_motion if self.design.memory else functional.pad(ego_motion[:, -1:], (EGO_MOTION_WIDTH - 1, 0))
        return torch.cat([stages, 3 * felt], dim=-1)

    def remember(self, frames: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """What each step of (B, T, width) reads, which is the state from before its frame; and the state after all."""
        state = torch.zeros(len(frames), MEMORY, device=frames.device) if state is None else state
        if not self.design.memory:
            return 0 * state[:, None].expand(-1, frames.shape[1], -1), 0 * state
        with torch.autocast(frames.device.type, enabled=False):  # rounding would wear a long count away
            written = self.memory(frames, state[None])[0]
        return torch.cat([state[:, None], written[:, :-1]], dim=1), written[:, -1]

    def conditions(self, frames: Tensor, read: Tensor) -> Tensor:
        return normed(self.condition(torch.cat([frames, 2 * read], dim=-1)))

    def decide(self, prompts: Tensor, things: Tensor, ego_motion: Tensor, memory: Tensor) -> tuple[Tensor, ...]:
        """From one `Glance` and the memory so far: the chunk, LiteStop's probability, the tilt and the memory after."""
        frames = self.frames(prompts[None], things[None], ego_motion[None])
        read, memory = self.remember(frames[None], memory)
        condition = self.conditions(frames, read[0])
        if isinstance(self.decoder, MaskedDecoder):
            return *self.decoder.unmask(condition), self.tilt(condition), memory
        return self.decoder.decode(condition)[0], 0 * condition[:, 0], self.tilt(condition), memory

    def save(self, path: Path, metadata: dict[str, Any]) -> None:
        shapes = {"prompts": (MOST_STAGES, PROMPT_WIDTH), "things": (MOST_STAGES, THINGS, TOKEN_WIDTH)}
        inputs = shapes | {"ego_motion": (EGO_MOTION_WIDTH,), "memory": (1, MEMORY)}
        graph = Graph(self.decide, {name: torch.zeros(shape).to(self.tilt.weight) for name, shape in inputs.items()})
        save_network(path, "dreamfly", self, {"decide": graph}, {"design": self.design.model_dump(), **metadata})
