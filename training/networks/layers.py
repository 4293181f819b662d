"""Layers shaped for training on a CPU."""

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


def normed(features: Tensor) -> Tensor:
    return functional.layer_norm(features, features.shape[-1:])


class Conv(nn.Module):
    """A convolution over (batch, channels, height, width), normalised and rectified."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        self.kernel = nn.Linear(size**2 * inputs, outputs, bias=False)  # a matrix, which is what Muon optimises
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, image: Tensor) -> Tensor:
        kernel = self.kernel.weight.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)
        padding = (self.size - self.stride + 1) // 2
        return self.norm(functional.conv2d(image, kernel, stride=self.stride, padding=padding)).relu()


class Residual(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.mlp = mlp(width, hidden, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mlp(normed(features))


class Attention(nn.Module):
    """One head, over the last axis but one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, tokens: Tensor, keys: Tensor, values: Tensor | None = None, bias: Tensor | None = None) -> Tensor:
        """With one head, `query` and `out` can stand for the projections of keys and values too."""
        scores = (self.query(tokens) * tokens.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
        weights = torch.softmax(scores if bias is None else scores + bias, dim=-1)
        return self.out(weights @ (keys if values is None else values))


class Block(nn.Module):
    """A pre-norm transformer block whose tokens attend to each other, or else to a memory."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width)
        self.feed = Residual(width, 2 * width)

    def forward(self, tokens: Tensor, memory: Tensor | None = None, bias: Tensor | None = None) -> Tensor:
        queries = normed(tokens)
        return self.feed(tokens + self.attention(queries, queries if memory is None else memory, bias=bias))
