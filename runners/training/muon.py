"""The Muon optimiser (Jordan and others, 2024), in a precision of the caller's choice.

torch's own always works in bfloat16, which takes twenty times as long as float32 on a CPU that has to emulate it.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.05
ITERATIONS = 4
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315  # of the polynomial that drives each singular value towards 1
ADAMW_RMS = 0.2  # updates are scaled to the usual size of AdamW's, so that both can share a learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": rate})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]  # it takes no closure
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if not self.state[matrix]:
                self.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)
            trend = self.state[matrix]["momentum_buffer"]
            ahead = matrix.grad.lerp(trend.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            size = group["lr"] * (ADAMW_RMS * math.sqrt(max(matrix.shape)))
            matrix.mul_(1 - group["lr"] * DECAY).sub_(_orthogonalised(ahead.to(self.precision)), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:  # the smaller of its two Gram matrices is cheaper
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=CUBIC, alpha=QUINTIC), matrix, beta=LINEAR)
    return matrix
