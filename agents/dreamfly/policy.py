"""From the digests of a flight's frames to its next moves."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.dreamfly.moves import CHUNK, EGO_MOTION_WIDTH, MOST_STAGES, STOP
from flyproof.agents.networks.encoder import DIGEST_EXTRA
from flyproof.agents.networks.heads import DiffusionHead
from flyproof.agents.networks.layers import Block, learned_tokens, mlp
from flyproof.agents.sizes import Widths
from flyproof.core.settings import Settings

MASK = STOP + 1
STAGE_WIDTH = 64
MEMORY = 128
CONDITION = 192
TOKEN_WIDTH = 64
CONTINUOUS_WIDTH = 5  # a step in short moves, and whether to stop


class DreamFlyDesign(Settings):
    memory: bool = True
    chunk: int = Field(default=CHUNK, ge=1, le=CHUNK)
    decoder: Literal["masked", "diffusion"] = "masked"  # discrete moves, or a continuous chunk by noise prediction


class MaskedDecoder(nn.Module):
    """Masked diffusion over a chunk of moves, with LiteStop beside it."""

    def __init__(self, chunk: int) -> None:
        super().__init__()
        self.chunk = chunk
        self.condition = nn.Linear(CONDITION, chunk * TOKEN_WIDTH)
        self.tokens = learned_tokens(MASK + 1, TOKEN_WIDTH)
        self.block = Block(TOKEN_WIDTH)
        self.out = nn.Linear(TOKEN_WIDTH, STOP + 1)
        self.lite_stop = mlp(chunk * (STOP + 1), 32, 1)

    def forward(self, condition: Tensor, tokens: Tensor | None = None) -> Tensor:
        """Logits (B, chunk, STOP + 1), in one bidirectional pass. No `tokens` means all masked."""
        hidden = self.condition(condition).unflatten(1, (self.chunk, -1))
        known = self.tokens.weight[MASK] if tokens is None else self.tokens(tokens)
        return self.out(self.block(hidden + known.to(hidden))).float()

    def stop_logit(self, all_masked: Tensor) -> Tensor:
        return self.lite_stop(all_masked.log_softmax(-1).flatten(1) / 4).float().squeeze(-1)

    def unmask(self, condition: Tensor) -> tuple[list[int], float]:
        """One chunk, the surest move first and none masked again; and LiteStop's probability."""
        tokens = torch.full((1, self.chunk), MASK, device=condition.device)
        logits = self(condition)
        stop = float(self.stop_logit(logits).sigmoid())
        for left in range(self.chunk - 1, -1, -1):
            sureness, best = logits[0].softmax(-1).max(-1)
            place = sureness.masked_fill(tokens[0] != MASK, -1.0).argmax()
            tokens[0, place] = best[place]
            logits = self(condition, tokens) if left else logits
        return tokens[0].tolist(), stop


class DreamFlyPolicy(nn.Module):
    def __init__(self, widths: Widths, design: DreamFlyDesign) -> None:
        super().__init__()
        self.design = design
        self.estimate = nn.Linear(DIGEST_EXTRA + widths.text, 2 * STAGE_WIDTH)
        self.gist = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * widths.tokens, 2 * STAGE_WIDTH))
        self.stage = nn.Linear(2 * STAGE_WIDTH, STAGE_WIDTH)
        frame_width = MOST_STAGES * STAGE_WIDTH + EGO_MOTION_WIDTH
        self.memory = nn.GRU(frame_width, MEMORY, batch_first=True)
        self.condition = mlp(frame_width + MEMORY, 256, CONDITION)
        self.tilt = nn.Linear(CONDITION, 1)
        masked = design.decoder == "masked"
        self.decoder = (
            MaskedDecoder(design.chunk) if masked else DiffusionHead(CONDITION, design.chunk * CONTINUOUS_WIDTH)
        )

    def frames(self, digests: Tensor, texts: Tensor, ego_motion: Tensor) -> Tensor:
        """(T, width) from (T, stages, digest), (stages, text) and (T, EGO_MOTION_WIDTH)."""
        told = torch.cat([digests[..., :DIGEST_EXTRA], texts.expand(len(digests), -1, -1) / 2], dim=-1)
        stages = self.stage(functional.silu(2 * self.estimate(told) + self.gist(digests[..., DIGEST_EXTRA:]) / 2))
        # The last stage always takes the last place, so that going to a thing is learned once.
        stages = functional.pad(stages, (0, 0, MOST_STAGES - stages.shape[1], 0)).flatten(1).float()
        # Odometry is a memory too.
        return torch.cat(
            [
                stages,
                ego_motion if self.design.memory else functional.pad(ego_motion[:, -1:], (EGO_MOTION_WIDTH - 1, 0)),
            ],
            -1,
        )

    def remember(self, frames: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """What each step of (B, T, width) reads, which is the state from before its frame; and the state after all."""
        state = torch.zeros(len(frames), MEMORY, device=frames.device) if state is None else state
        if not self.design.memory:
            return state[:, None].expand(-1, frames.shape[1], -1), state
        with torch.autocast(frames.device.type, enabled=False):  # rounding would wear a long count away
            written = self.memory(frames, state[None])[0]
        return torch.cat([state[:, None], written[:, :-1]], dim=1), written[:, -1]

    def conditions(self, frames: Tensor, read: Tensor) -> Tensor:
        return functional.silu(self.condition(torch.cat([frames, read], dim=-1)))
