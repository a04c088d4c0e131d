"""Teaching the spotter to announce each gesture exactly once, as early as it can be sure."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from ...core.frames import Array
from ...core.labels import GESTURES
from ...models.networks.spotter import Spotter
from ...preprocessing.motion import RATE_HZ, hold_lost, motion_features
from ..loop import Task
from .stitching import Stitcher, Stream

STREAM_STEPS = 256
_MAX_MARKS = 12
_IMPATIENCE = 0.015
"""Log-probability that an announcement must gain to be worth one more step's delay."""
_FADE_STEPS = 4
_QUIET_WEIGHT = 0.25
"""A false event spoils several steps, and should cost about as much as a miss."""


def _example(stream: Stream) -> tuple[Array, Array]:
    """Features, and a row for each mark: label, then start, earliest and latest step."""
    table = np.zeros((_MAX_MARKS, 4), np.int64)
    table[:, 1:] = 2 * STREAM_STEPS
    for row, mark in zip(table, stream.marks, strict=False):
        steps = np.rint(np.array([mark.start_s, mark.earliest_s, mark.latest_s]) * RATE_HZ)
        row[:] = GESTURES.index(mark.label), *steps
    return motion_features(*hold_lost(stream.joints)), table


def spotting_loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
    """Labels say only when an announcement is allowed, so the best allowed step is the target."""
    features, table = batch
    outputs = network(features, cast(Spotter, network).blank_state(len(features)))[0].float()
    log_p, log_seconds = outputs[..., :-1].log_softmax(-1).transpose(1, 2), outputs[:, None, :, -1]
    label, start, earliest, latest = table[..., None].unbind(-2)
    step = torch.arange(features.shape[1], device=features.device)
    silence, wanted = log_p[:, -1:], log_p.gather(1, label.expand(-1, -1, len(step)))

    allowed = (step >= earliest) & (step <= latest)
    best = (wanted.detach() - _IMPATIENCE * step).masked_fill(~allowed, -torch.inf).argmax(-1, True)
    complete = latest < len(step) - 1
    announce = complete & (step >= best) & (step <= best + 1)
    either = (step >= earliest - 2) & ((step < best + _FADE_STEPS) | ~complete) & ~announce
    quiet = ~(announce | either).any(dim=1, keepdim=True)

    seconds = (step - start).clamp_min(1) / RATE_HZ
    # A window that misses the gesture's start is worse than one that begins early.
    excess = log_seconds - seconds.log()
    span_error = torch.maximum(0.45 * excess, -1.55 * excess) * (allowed & complete) / (latest - earliest + 1)
    gain = (wanted * announce).sum() / 2 + (silence * quiet).sum() * _QUIET_WEIGHT
    gain = gain + (torch.logaddexp(wanted, silence) * either).sum() * _QUIET_WEIGHT
    loss: Tensor = (span_error.sum() - gain) / len(features)
    return loss


def spotting_task(stitcher: Stitcher, batch_size: int, steps_per_epoch: int) -> Task:
    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        for _ in range(steps_per_epoch):
            examples = [_example(stitcher.stream(STREAM_STEPS, rng)) for _ in range(batch_size)]
            yield [np.stack(part) for part in zip(*examples, strict=True)]

    return Task(steps_per_epoch, batches, spotting_loss)
