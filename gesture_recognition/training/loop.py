"""The one training loop: schedules, checkpoints and curves."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from ..core.files import atomic
from ..core.frames import Array
from .recipe import Schedule
from .steps import Loss, Stepper

Curves = list[dict[str, float]]
_CHECKPOINT_EVERY_S = 10
"""On a GPU, saving can take as long as an epoch."""


@dataclass(frozen=True)
class Task:
    """What to learn. All randomness in `batches` must come from the generator that it is given."""

    steps_per_epoch: int
    batches: Callable[[np.random.Generator], Iterator[Sequence[Array]]]
    loss: Loss
    validate: Callable[[nn.Module], dict[str, float]] = lambda _: {}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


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
    stepper = Stepper(network, task.loss, schedule, device)
    curves: Curves = []
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        stepper.restore(saved["moments"])
        curves = json.loads(saved["curves"])

    steps = task.steps_per_epoch
    saved_s = -math.inf
    progress = tqdm(desc=checkpoint.stem, total=schedule.epochs * steps, initial=len(curves) * steps, disable=None)
    for epoch in range(len(curves), schedule.epochs):
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(rng.integers(1 << 31)))
        network.train()
        started = time.perf_counter()
        total = torch.zeros((), device=device)
        for step, batch in enumerate(task.batches(rng)):
            factor = rate_factor(schedule, epoch + (step + 0.5) / steps)
            total += stepper.step(batch, schedule.learning_rate * factor)
            progress.update()
        row = {"loss": float(total) / steps, "seconds": time.perf_counter() - started}
        network.eval()
        with torch.no_grad():
            curves.append(row | task.validate(network))
        figures = ", ".join(f"{name} {value:.4g}" for name, value in curves[-1].items())
        progress.write(f"{checkpoint.stem} epoch {epoch + 1}/{schedule.epochs}: {figures}")
        if epoch + 1 == schedule.epochs or time.monotonic() - saved_s >= _CHECKPOINT_EVERY_S:
            state = {"network": network.state_dict(), "moments": stepper.moments()}
            with atomic(checkpoint) as staged:
                torch.save(state | {"curves": json.dumps(curves)}, staged)
            saved_s = time.monotonic()
    progress.close()
    network.cpu().eval()
    return curves
