"""The one training loop: schedules, mixed precision, checkpoints and curves."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..core.files import atomic
from ..core.frames import Array
from .recipe import Schedule

Curves = list[dict[str, float]]


@dataclass(frozen=True)
class Task:
    """What to learn. All randomness in `batches` must come from the generator that it is given."""

    steps_per_epoch: int
    batches: Callable[[np.random.Generator], Iterator[Sequence[Array]]]
    loss: Callable[[nn.Module, list[Tensor]], Tensor]
    validate: Callable[[nn.Module], dict[str, float]] = lambda _: {}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def rate_factor(schedule: Schedule, epoch: float) -> float:
    """The share of the peak learning rate, `epoch` epochs into training."""
    if epoch < schedule.warmup_epochs:
        return epoch / schedule.warmup_epochs
    if schedule.decay == "step":
        return float(schedule.step_factor ** (epoch // schedule.step_epochs))
    progress = (epoch - schedule.warmup_epochs) / (schedule.epochs - schedule.warmup_epochs)
    return (1 + math.cos(math.pi * progress)) / 2


def fit(network: nn.Module, task: Task, schedule: Schedule, seed: int, checkpoint: Path) -> Curves:
    """Train to the last epoch, going on from `checkpoint` as if never interrupted."""
    device = best_device()
    network.to(device)
    for module in network.modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.data.to(memory_format=torch.channels_last)
    kind = torch.optim.AdamW if schedule.optimizer == "adamw" else torch.optim.Adam
    optimizer = kind(network.parameters(), weight_decay=schedule.weight_decay, fused=True)
    curves: Curves = []
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        curves = json.loads(saved["curves"])

    steps = task.steps_per_epoch
    progress = tqdm(desc=checkpoint.stem, total=schedule.epochs * steps, initial=len(curves) * steps, disable=None)
    for epoch in range(len(curves), schedule.epochs):
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(rng.integers(1 << 31)))
        network.train()
        started, total = time.perf_counter(), torch.zeros((), device=device)
        for step, batch in enumerate(task.batches(rng)):
            factor = rate_factor(schedule, epoch + (step + 0.5) / steps)
            optimizer.param_groups[0]["lr"] = schedule.learning_rate * factor
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
                loss = task.loss(network, [torch.from_numpy(part).to(device) for part in batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            if schedule.max_gradient_norm:
                nn.utils.clip_grad_norm_(network.parameters(), schedule.max_gradient_norm)
            optimizer.step()
            total += loss.detach()
            progress.update()
        row = {"loss": float(total) / steps, "seconds": time.perf_counter() - started}
        network.eval()
        with torch.no_grad():
            curves.append(row | task.validate(network))
        figures = ", ".join(f"{name} {value:.4g}" for name, value in curves[-1].items())
        progress.write(f"{checkpoint.stem} epoch {epoch + 1}/{schedule.epochs}: {figures}")
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
        with atomic(checkpoint) as staged:
            torch.save(state | {"curves": json.dumps(curves)}, staged)
    progress.close()
    network.cpu().eval()
    return curves
