"""Three ways to turn a condition into an action, as WareFly-VLA compares them. Actions are about unit size.

All three decode their most central answer, not a random draw: a drone that jitters never comes to rest.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.training.networks.layers import mlp

HeadName = Literal["flow", "diffusion", "tokens"]
WIDTH = 192
STEPS = 8  # of integration or denoising
BINS = 256
LIMIT = 4.0  # of an action, either way


class Head(nn.Module, ABC):
    @abstractmethod
    def loss(self, condition: Tensor, actions: Tensor) -> Tensor:
        """From (B, width) and (B, channels)."""

    @abstractmethod
    def decode(self, condition: Tensor) -> Tensor:
        """(B, channels)."""


class _Denoiser(Head):
    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.channels = channels
        self.condition = nn.Linear(width, WIDTH)
        self.state = nn.Linear(channels + 8, WIDTH)
        self.blocks = nn.ModuleList(mlp(WIDTH, WIDTH, WIDTH) for _ in range(2))
        self.out = nn.Linear(WIDTH, channels)

    def clean(self, condition: Tensor, noisy: Tensor, level: Tensor) -> Tensor:
        """Its guess at the action. Both heads derive what they predict from this, which a small network learns best."""
        phases = level * math.pi * 2 ** torch.arange(-1.0, 3.0, device=level.device)
        hidden = self.condition(condition) + self.state(torch.cat([noisy, phases.sin(), phases.cos()], dim=-1))
        for block in self.blocks:
            hidden = hidden + block(functional.layer_norm(hidden, (WIDTH,)))
        return self.out(hidden).float()


class FlowHead(_Denoiser):
    """Flow matching: the velocity along the straight line from noise (level 1) to the action (level 0)."""

    def velocity(self, condition: Tensor, noisy: Tensor, level: Tensor) -> Tensor:
        return (self.clean(condition, noisy, level) - noisy) / level

    def loss(self, condition: Tensor, actions: Tensor) -> Tensor:
        noise, level = torch.randn_like(actions), _levels(actions)
        return functional.mse_loss(self.velocity(condition, torch.lerp(actions, noise, level), level), actions - noise)

    def decode(self, condition: Tensor) -> Tensor:
        actions = torch.zeros(len(condition), self.channels, device=condition.device)
        for left in range(STEPS, 0, -1):
            actions = actions + self.velocity(condition, actions, torch.full_like(actions[:, :1], left / STEPS)) / STEPS
        return actions


class DiffusionHead(_Denoiser):
    """Noise prediction on a cosine schedule, decoded by DDIM."""

    def noise(self, condition: Tensor, noisy: Tensor, level: Tensor) -> Tensor:
        signal, spread = _cosine(level)
        return (noisy - signal * self.clean(condition, noisy, level)) / spread

    def loss(self, condition: Tensor, actions: Tensor) -> Tensor:
        noise, level = torch.randn_like(actions), _levels(actions)
        signal, spread = _cosine(level)
        return functional.mse_loss(self.noise(condition, signal * actions + spread * noise, level), noise)

    def decode(self, condition: Tensor) -> Tensor:
        actions = torch.zeros(len(condition), self.channels, device=condition.device)
        for left in range(STEPS, 0, -1):
            level = torch.full_like(actions[:, :1], left / STEPS)
            noise, (signal, spread) = self.noise(condition, actions, level), _cosine(level)
            next_signal, next_spread = _cosine(level - 1 / STEPS)
            actions = next_signal * (actions - spread * noise) / signal + next_spread * noise
        return actions


class TokenHead(Head):
    """Each channel is one of 256 even bins, chosen in turn given those before it."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.channels = nn.ModuleList(mlp(width + earlier, WIDTH // 2, BINS) for earlier in range(channels))

    def loss(self, condition: Tensor, actions: Tensor) -> Tensor:
        bins = ((actions / LIMIT + 1) * BINS / 2).round().clamp(0, BINS - 1).long()
        inputs = torch.cat([condition, _centres(bins)], dim=-1)
        logits = [choose(inputs[:, : condition.shape[1] + at]) for at, choose in enumerate(self.channels)]
        return functional.cross_entropy(torch.stack(logits, dim=-1).float(), bins)

    def decode(self, condition: Tensor) -> Tensor:
        for choose in self.channels:
            condition = torch.cat([condition, _centres(choose(condition).argmax(-1, keepdim=True))], dim=-1)
        return condition[:, -len(self.channels) :]


def make_head(name: HeadName, width: int, channels: int) -> Head:
    kinds: dict[str, Callable[[int, int], Head]] = {"flow": FlowHead, "diffusion": DiffusionHead, "tokens": TokenHead}
    return kinds[name](width, channels)


def _levels(actions: Tensor) -> Tensor:
    """Those that decoding visits."""
    return torch.randint(1, STEPS + 1, (len(actions), 1), device=actions.device) / STEPS


def _cosine(level: Tensor) -> tuple[Tensor, Tensor]:
    """Stops short of pure noise, where a predicted noise says nothing about the action."""
    angle = level * 0.9 * math.pi / 2
    return angle.cos(), angle.sin()


def _centres(bins: Tensor) -> Tensor:
    return (2 * bins / BINS - 1) * LIMIT
