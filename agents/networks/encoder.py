"""The vision-language encoder that the reference policies share: one frame, seen with one stage's words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.networks.layers import Block, FilmConv, learned_tokens, mlp, patches, unpatch
from flyproof.agents.situation import END, IN_VIEW, SIGHTING, SITUATION_WIDTH, TILT
from flyproof.agents.sizes import CELL, Widths

DIGEST_EXTRA = 14  # the columns of a digest that come from the estimate


class Seen(NamedTuple):
    """What the encoder makes of a frame. `side` is the number of cells along one."""

    text: Tensor  # (B, text)
    grid: Tensor  # (B, side, side, grid)
    context: Tensor  # (B, 2 + (side / 2)^2, tokens): the prompt, the target, then the frame
    heat: Tensor  # (B, side^2): logits of where the named target is
    estimate: Tensor  # (B, ESTIMATE_WIDTH): where the target is and where the stage ends
    thumbnail: Tensor  # (B, 2 side, 2 side, 3), scaled

    def rows(self, chosen: slice | Tensor) -> "Seen":
        return Seen(*(part[chosen] for part in self))

    @property
    def gist(self) -> Tensor:
        """(B, 2 tokens): the frame without its layout."""
        return self.context[:, :2].flatten(1)

    @property
    def digest(self) -> Tensor:
        """(B, DIGEST_EXTRA + 2 tokens): what a policy without a world model keeps of the frame."""
        sighting, end = self.estimate[:, SIGHTING], self.estimate[:, END]
        in_view = self.estimate[:, IN_VIEW, None].sigmoid()
        bearing, distance = sighting[:, :1], sighting[:, 2:].exp() * sighting[:, 1:2].cos()
        place = torch.cat([2 * sighting, distance * bearing.cos(), 2 * distance * bearing.sin()], dim=-1)
        return torch.cat([2 * in_view - 1, in_view * place, end / 3, end.tanh(), self.gist.float()], dim=-1)


class Encoder(nn.Module):
    """The rewriter turns the words and the situation into a prompt, which steers the convolutions."""

    def __init__(self, widths: Widths, image_size: int, situation_width: int = SITUATION_WIDTH) -> None:
        super().__init__()
        width = widths.tokens
        self.rewriter = mlp(widths.text + situation_width, 3 * width, width)
        self.stem = nn.Linear(4 * 4 * 3, widths.stem)
        self.reduce = FilmConv(widths.stem, widths.grid, 2, width)
        self.refine = FilmConv(widths.grid, widths.grid, 1, width)
        self.to_tokens = nn.Linear(4 * widths.grid, width)
        self.frame_places = learned_tokens((image_size // CELL // 2) ** 2, width)
        self.frame_blocks = nn.ModuleList(Block(width) for _ in range(widths.blocks))
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.wanted = mlp(widths.text, width, widths.grid)
        self.token_heat = nn.Linear(width, 4)
        self.target = mlp(widths.grid + 2 * width + 5, 2 * width, width)
        self.sighting = mlp(width + 5, width, 4)
        self.end = mlp(3 * width + 5, 2 * width, 4)

    def forward(self, image: Tensor, text: Tensor, situation: Tensor) -> Seen:
        """`image` is (B, H, W, 3) uint8."""
        prompt = self.norm(self.rewriter(torch.cat([text, 2 * situation], dim=-1)))
        pixels = scaled(patches(image, 4).to(prompt.dtype))
        grid = self.reduce(functional.silu(self.stem(pixels)), prompt)
        grid = grid + self.refine(grid, prompt)
        side = grid.shape[1]
        tokens = self.to_tokens(patches(grid, 2)).flatten(1, 2)
        tokens = torch.cat([prompt[:, None], tokens + self.frame_places.weight.to(tokens)], dim=1)
        for block in self.frame_blocks:
            tokens = block(tokens)
        summary, frame = self.norm(tokens).split([1, tokens.shape[1] - 1], dim=1)

        cells = grid.flatten(1, 2)
        heat = (cells @ self.wanted(text)[..., None]).squeeze(-1) / 4
        heat = (heat + unpatch(self.token_heat(frame).unflatten(1, (side // 2, -1)), 2).flatten(1)).float()
        weights = heat.softmax(-1)
        token_weights = patches(weights.view(-1, side, side, 1), 2).sum(-1).flatten(1)
        peak = (heat.amax(1, keepdim=True) - heat.mean(1, keepdim=True)) / 20
        place = torch.cat([_centre_and_spread(weights, side), situation[:, TILT, None], peak], dim=-1)
        pooled = [(weights[:, None] @ cells)[:, 0], (token_weights[:, None] @ frame)[:, 0], summary[:, 0], 2 * place]
        target = self.norm(self.target(torch.cat(pooled, dim=-1)))
        sighting = self.sighting(torch.cat([target, 2 * place], dim=-1)).float()
        end = self.end(torch.cat([prompt, summary[:, 0], target, 2 * place], dim=-1)).float()
        estimate = torch.cat([sighting, 3 * end], dim=-1)
        thumbnail = pixels @ torch.eye(3).repeat(16, 1).to(pixels) / 16  # the mean of each patch
        return Seen(text, grid, torch.cat([summary, target[:, None], frame], dim=1), heat, estimate, thumbnail)


def scaled(pixels: Tensor) -> Tensor:
    """0 to 255 as the range that the networks read, about -2 to 2."""
    return pixels / 64.0 - 2.0


def _centre_and_spread(weights: Tensor, side: int) -> Tensor:
    """Soft arg-max: (B, 3), the mean column and row in -1 to 1, and the spread about them."""
    axis = (torch.arange(side, device=weights.device) + 0.5) * 2 / side - 1
    places = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), dim=-1).flatten(0, 1)
    centre = (weights[..., None] * places).sum(1)
    spread = (weights * (places - centre[:, None]).square().sum(-1)).sum(1, keepdim=True)
    return torch.cat([centre, (spread + 1e-4).sqrt()], dim=-1)
