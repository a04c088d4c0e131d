"""The Muon optimizer (Jordan et al. 2024) in any precision.

PyTorch's own always computes in bfloat16, and on a CPU that lacks it that takes longer than all the rest of a step.
"""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
"""An odd polynomial that drives every singular value towards 1."""
_ITERATIONS = 4
_ADAM_RMS = 0.2
"""Updates are made as large as Adam's, so that the two can share a learning rate."""


def _orthogonalised(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = nn.functional.normalize(matrices, dim=(1, 2))
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        higher_terms = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, higher_terms, matrices, beta=linear)
    return matrices


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, made orthogonal. Matrices of one shape are done in one batch."""

    def __init__(self, matrices: list[nn.Parameter], weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        directions: dict[torch.Size, dict[Tensor, Tensor]] = defaultdict(dict)
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                directions[matrix.shape][matrix] = matrix.grad.lerp(momentum, _MOMENTUM)
        for shape, alike in directions.items():
            updates = _orthogonalised(torch.stack(list(alike.values())).to(self._precision))
            for matrix, update in zip(alike, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * _ADAM_RMS * math.sqrt(max(shape)))
