"""Layers shaped for training on a CPU. Images are channels-last: (batch, height, width, channels)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH = 32


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


def learned_tokens(count: int, width: int) -> nn.Embedding:
    tokens = nn.Embedding(count, width)
    nn.init.normal_(tokens.weight, std=0.3)
    return tokens


def patches(images: Tensor, size: int) -> Tensor:
    """(..., H, W, C) to (..., H / size, W / size, size * size * C)."""
    return images.unflatten(-2, (-1, size)).unflatten(-4, (-1, size)).transpose(-4, -3).flatten(-3)


def unpatch(tokens: Tensor, size: int) -> Tensor:
    """The inverse of `patches`."""
    return tokens.unflatten(-1, (size, size, -1)).transpose(-4, -3).flatten(-3, -2).flatten(-4, -3)


class Conv(nn.Module):
    """A 3 x 3 convolution, normalised."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.kernel = nn.Linear(9 * inputs, outputs, bias=False)  # kept as a matrix, which is what Muon optimises
        self.norm = nn.LayerNorm(outputs, elementwise_affine=False)

    def features(self, image: Tensor) -> Tensor:
        kernel = self.kernel.weight.unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2)
        features = functional.conv2d(image.permute(0, 3, 1, 2), kernel, stride=self.stride, padding=1)
        return self.norm(features.permute(0, 2, 3, 1))

    def forward(self, image: Tensor) -> Tensor:
        return functional.silu(self.features(image))


class FilmConv(Conv):
    """A convolution whose channels the prompt scales and shifts, so that words steer the early layers."""

    def __init__(self, inputs: int, outputs: int, stride: int, prompt_width: int) -> None:
        super().__init__(inputs, outputs, stride)
        self.film = nn.Linear(prompt_width, 2 * outputs)
        nn.init.zeros_(self.film.weight)

    def forward(self, image: Tensor, prompt: Tensor) -> Tensor:  # type: ignore[override]
        scale, shift = self.film(prompt)[:, None, None].chunk(2, dim=-1)
        return functional.silu(torch.addcmul(shift, self.features(image), 1 + scale))


class Attention(nn.Module):
    """One head, over the last axis but one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, tokens: Tensor, keys: Tensor, values: Tensor | None = None) -> Tensor:
        """With one head, `query` and `out` can stand for the projections of keys and values too."""
        scores = (self.query(tokens) * tokens.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
        return self.out(scores.softmax(-1) @ (keys if values is None else values))


class Block(nn.Module):
    """A pre-norm transformer block whose tokens attend to each other and to an optional memory."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)
        self.mlp = mlp(width, 3 * width, width)

    def forward(self, tokens: Tensor, memory: Tensor | None = None, hidden: Tensor | None = None) -> Tensor:
        """`hidden` (batch, tokens) marks padding that nothing may attend to."""
        normed = self.norm(tokens)
        sources = normed if memory is None else torch.cat([normed, memory], dim=1)
        query = self.query(normed).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)
        key, value = self.key_value(sources).unflatten(-1, (2, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        # Written out because torch's fused attention is several times slower in bfloat16 on a CPU.
        scores = (query * HEAD_WIDTH**-0.5) @ key.transpose(-1, -2)
        if hidden is not None:
            scores = scores.masked_fill(hidden[:, None, None], -1e4)
        tokens = tokens + self.out((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return tokens + self.mlp(self.norm(tokens))
