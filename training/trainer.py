"""The optimisation loop that every model shares. It resumes from its last checkpoint."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from flyproof.training.checkpoints import load_tensors, save_tensors

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
"""Draws a batch and returns weighted losses by name. Names that start with "_" are only reported."""

CHECKPOINT_STEPS = 250
WARM_UP_STEPS = 60
COOL_DOWN = 0.5  # the share of training over which the learning rate falls to nothing


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is many times slower than float32."""
    native = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def reduced_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fastest_precision(device) == torch.bfloat16)


def tensors_of(samples: NDArray[Any], model: nn.Module) -> dict[str, Tensor]:
    """Each column of some samples, on the model's device."""
    device = next(model.parameters()).device
    return {name: torch.from_numpy(samples[name].copy()).to(device) for name in samples.dtype.names or ()}


class _StayInFloat32(TorchFunctionMode):
    """Makes `Tensor.bfloat16` a plain copy. torch's Muon calls it even on hardware that must emulate bfloat16."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is Tensor.bfloat16 else func(*args, **(kwargs or {}))


def fit(
    model: nn.Module,
    losses: Losses,
    steps: int,
    rate: float,
    checkpoint: Path,
    log: Callable[[str], None],
    optimisers: list[torch.optim.Optimizer] | None = None,
) -> None:
    """Each step's batch depends on the step's number alone. `optimisers` replace the usual ones, and get `rate` too."""
    optimisers, device = optimisers or _usual_optimisers(model, rate), next(model.parameters()).device
    stepping = nullcontext() if fastest_precision(device) == torch.bfloat16 else _StayInFloat32()
    first = _restore(checkpoint, model, optimisers) if checkpoint.exists() else 0
    history: defaultdict[str, list[float]] = defaultdict(list)
    started = time.monotonic()
    for step in range(first, steps):
        torch.manual_seed(step)
        with reduced_precision(device):
            terms = losses(np.random.default_rng(step))
        model.zero_grad()
        torch.stack([term for name, term in terms.items() if not name.startswith("_")]).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0, error_if_nonfinite=True, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(1, (step + 1) / WARM_UP_STEPS, (1 - step / steps) / COOL_DOWN)
            with stepping:
                optimiser.step()
        for name, term in terms.items():
            history[name.lstrip("_")].append(term.item())
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            _store(checkpoint, model, optimisers, step + 1)
            means = " ".join(f"{name} {np.nanmean(values):.3f}" for name, values in history.items())
            log(f"{checkpoint.stem} {step + 1}/{steps} ({time.monotonic() - started:.0f} s): {means}")
            history.clear()


def _usual_optimisers(model: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Muon on the hidden matrices and AdamW on the rest."""
    linear = (module.weight for module in model.modules() if isinstance(module, nn.Linear))
    matrices = [weight for weight in linear if min(weight.shape) >= 32]
    others = [parameter for parameter in model.parameters() if not any(parameter is matrix for matrix in matrices)]
    optimisers: list[torch.optim.Optimizer] = []
    if matrices:
        optimisers.append(
            torch.optim.Muon(matrices, rate, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw")
        )
    optimisers.append(torch.optim.AdamW(others, lr=rate, betas=(0.9, 0.98), weight_decay=0.0, fused=True))
    return optimisers


def _store(path: Path, model: nn.Module, optimisers: list[torch.optim.Optimizer], step: int) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": tensor for name, tensor in state.items()}
    save_tensors(path, tensors, "checkpoint", {"step": step})


def _restore(path: Path, model: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    tensors, metadata = load_tensors(path, "checkpoint")
    model.load_state_dict({name: tensors.pop(f"model/{name}") for name in model.state_dict()})
    states = [optimiser.state_dict() for optimiser in optimisers]
    for key, tensor in tensors.items():
        number, parameter, name = key.split("/")
        states[int(number)]["state"].setdefault(int(parameter), {})[name] = tensor
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(state)
    return int(metadata["step"])
