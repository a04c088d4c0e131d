"""One training step, in the fastest precision that the device has."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from ..core.frames import Array
from .muon import Muon
from .recipe import Schedule

Loss = Callable[[nn.Module, list[Tensor]], Tensor]


def _inner_matrices(network: nn.Module) -> list[nn.Parameter]:
    return [
        module.weight
        for module in network.modules()
        if isinstance(module, nn.Linear) and isinstance(module.weight, nn.Parameter) and module.out_features >= 64
    ]


class Stepper:
    """On CUDA the first step is recorded and then replayed, since launching small kernels costs more than
    running them. So every batch must have the same shapes, and the loss must never wait for the GPU.
    """

    def __init__(self, network: nn.Module, loss: Loss, schedule: Schedule, device: torch.device) -> None:
        self._network = network
        self._loss = loss
        self._schedule = schedule
        self._device = device
        self._on_cuda = device.type == "cuda"
        # On a CPU, half precision pays only with hardware support.
        self._halved = self._on_cuda or torch.cpu._is_avx512_bf16_supported()
        self._rate = torch.zeros((), device=device)
        # Muon takes the inner weight matrices, and learns about twice as fast from them.
        inner = _inner_matrices(network) if schedule.optimizer == "muon" else []
        rest = [parameter for parameter in network.parameters() if not any(parameter is each for each in inner)]
        kind = torch.optim.Adam if schedule.optimizer == "adam" else torch.optim.AdamW
        decay = schedule.weight_decay
        self._optimizers: list[torch.optim.Optimizer] = [
            kind(rest, self._rate, weight_decay=decay, fused=True, capturable=self._on_cuda)
        ]
        if inner:
            self._optimizers.append(Muon(inner, decay, torch.bfloat16 if self._halved else torch.float32))
        self._scaler = torch.amp.GradScaler(device.type, init_scale=1024, enabled=self._on_cuda)
        self._graph: torch.cuda.CUDAGraph | None = None

    def _step(self, batch: list[Tensor]) -> Tensor:
        # Autocast's own choice: float16 on CUDA, and bfloat16 on a CPU.
        with torch.autocast(self._device.type, enabled=self._halved, cache_enabled=False):
            loss = self._loss(self._network, batch)
        self._network.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        if self._schedule.max_gradient_norm:
            for optimizer in self._optimizers:
                self._scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(self._network.parameters(), self._schedule.max_gradient_norm)
        for optimizer in self._optimizers:
            self._scaler.step(optimizer)
        self._scaler.update()
        return loss.detach()

    def _record(self, batch: list[Tensor]) -> Tensor:
        """Recording runs nothing, and needs a real step before it to set everything up."""
        self._batch = [part.to(self._device) for part in batch]
        self._graph = torch.cuda.CUDAGraph()
        with torch.backends.cudnn.flags(enabled=True, benchmark=True):
            loss = self._step(self._batch)
            with torch.cuda.graph(self._graph):
                self._replayed_loss = self._step(self._batch)
        return loss

    def step(self, arrays: Sequence[Array], learning_rate: float) -> Tensor:
        """Gives the loss, which the next step may overwrite."""
        self._rate.fill_(learning_rate)
        for muon in self._optimizers[1:]:
            muon.param_groups[0]["lr"] = learning_rate
        batch = [torch.from_numpy(part) for part in arrays]
        # Muon's step cannot be recorded.
        if not self._on_cuda or len(self._optimizers) > 1:
            return self._step([part.to(self._device) for part in batch])
        if self._graph is None:
            return self._record(batch)
        for place, part in zip(self._batch, batch, strict=True):
            place.copy_(part, non_blocking=True)
        self._graph.replay()
        return self._replayed_loss

    def moments(self) -> list[dict[int, dict[str, Tensor]]]:
        return [optimizer.state_dict()["state"] for optimizer in self._optimizers]

    def restore(self, moments: list[dict[int, dict[str, Tensor]]]) -> None:
        """Only the optimizers' moments are taken over, so a run may go on with another device."""
        for optimizer, state in zip(self._optimizers, moments, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        self._optimizers[0].param_groups[0]["lr"] = self._rate
