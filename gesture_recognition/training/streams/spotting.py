"""Teaching the spotter to announce each gesture exactly once, as early as it can be sure."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.frames import Array
from ...core.labels import GESTURES
from ...models.networks.spotter import FORECAST_STEPS, Spotter
from ...preprocessing.motion import RATE_HZ, Steps
from ..loop import Task
from .episodes import ANYTHING
from .filming import Visit, film_visit
from .strokes import LEAD_S
from .variation import Repertoire

ROW_STEPS = 256
"""A batch has this many steps for each of its `batch_size`."""
_ECHO_VISITS = 300
_SILENCE = len(GESTURES)
_IGNORED = -1
_IMPATIENCE = 0.015
"""Log-probability that an announcement must gain to be worth one more step's delay."""
_SURE = math.log(0.9)
_FADE_STEPS = 4
_QUIET_WEIGHT = 0.25
"""A false event spoils several steps, and should cost about as much as a miss."""
_EARLY_WEIGHT = 0.2
"""Of that, for the right label at another time within what is allowed."""
_PHASE_WEIGHT = 0.03
_FORECAST_WEIGHT = 0.1


class Targets(NamedTuple):
    """One value for each step."""

    age: Array
    """Steps since the hand was found."""
    label: Array
    """The gesture that may be announced about now, or silence."""
    mark: Array
    """The step at which that gesture's allowed time begins, which tells gestures apart; 0 without one."""
    allowed: Array
    log_seconds: Array
    """How long that gesture has lasted."""
    phase: Array
    """Which gesture is under way; after those, which one is being held or taken back; last, neither."""


def _targets(visit: Visit) -> Targets:
    age = np.arange(len(visit.steps.joints))
    label = np.full(len(age), _SILENCE)
    mark_of = np.zeros(len(age), np.int64)
    allowed = np.zeros(len(age), bool)
    log_seconds = np.zeros(len(age), np.float32)
    phase = np.full(len(age), 2 * len(GESTURES))
    for mark in sorted(visit.marks, key=lambda mark: mark.label != ANYTHING):
        start, earliest, latest, undone = (max(round(time_s * RATE_HZ), 0) for time_s in mark.times_s)
        about = slice(max(earliest - 2, 0), latest + _FADE_STEPS)
        if mark.label == ANYTHING or earliest >= len(age) - 1:
            label[about] = _IGNORED
            phase[about] = _IGNORED
            continue
        label[about] = number = GESTURES.index(mark.label)
        mark_of[about] = max(earliest, 1)
        allowed[about] = (age[about] >= earliest) & (age[about] <= min(latest, len(age) - 2))
        log_seconds[about] = np.log(np.maximum(age[about] / RATE_HZ - mark.start_s, 0.1))
        phase[start:latest] = _IGNORED
        phase[(start + round(LEAD_S * RATE_HZ) + earliest) // 2 : earliest + 2] = number
        phase[latest : undone + _FADE_STEPS] = len(GESTURES) + number
    return Targets(age, label, mark_of, allowed, log_seconds, phase)


def _examples(repertoire: Repertoire, rng: np.random.Generator) -> Iterator[tuple[Array, Targets]]:
    """Making a visit costs as much as learning from it, so each comes a second time, a while later."""
    waiting: list[tuple[Array, Targets]] = []
    while True:
        visit = film_visit(repertoire, rng)
        waiting.append((visit.steps.features(), _targets(visit)))
        yield waiting[-1]
        if len(waiting) > _ECHO_VISITS:
            yield waiting.pop(rng.integers(len(waiting)))


def packed(examples: Iterator[tuple[Array, Targets]], steps: int) -> list[Array]:
    """Visits end to end in one row: the features, then the fields of `Targets`."""
    rows: list[tuple[Array, ...]] = []
    filled = 0
    while filled < steps:
        features, targets = next(examples)
        rows.append((features, *targets._replace(mark=targets.mark + filled * (targets.mark > 0))))
        filled += len(features)
    features, *fields = (np.concatenate(parts)[:steps] for parts in zip(*rows, strict=True))
    targets = Targets(*fields)
    # The last gesture may have been cut short.
    cut = (targets.mark == targets.mark[-1]) & (targets.mark[-1] > 0)
    targets.label[cut] = _IGNORED
    targets.allowed[cut] = False
    targets.mark[cut] = 0
    return [features, *targets]


def _best_steps(score: Tensor, mark: Tensor) -> Tensor:
    """For each step, the step at which its gesture scores highest."""
    step = torch.arange(len(score), device=score.device)
    highest = torch.full_like(score, -torch.inf).scatter_reduce(0, mark, score, "amax")[mark]
    return torch.zeros_like(step).scatter_reduce(0, mark, step * (score == highest), "amax")[mark]


def spotting_loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
    """Each member learns by itself."""
    spotter = cast(Spotter, network)
    features, age, *targets = batch
    embedding = spotter.embed_packed(features, age)
    members = zip(spotter.head(embedding).float(), spotter.phase(embedding).float(), strict=True)
    spotting = torch.stack([_member_loss(scores, phases, targets) for scores, phases in members]).mean()
    return spotting + _FORECAST_WEIGHT * forecast_error(spotter.forecast(embedding).float(), features, age)


def forecast_error(forecasts: Tensor, features: Tensor, age: Tensor) -> Tensor:
    """Every step has a future to learn from, while few have a gesture. It tells a stroke's end from a turn."""
    place = features[:, :2].cumsum(dim=0)
    travels = [(place.roll(-steps, 0) - place) / steps**0.7 for steps in FORECAST_STEPS]
    longest = max(FORECAST_STEPS)
    same_hand = age.roll(-longest) == age + longest
    wanted = torch.asinh(8 * torch.cat(travels, dim=1)).expand_as(forecasts)
    errors = functional.smooth_l1_loss(forecasts, wanted, reduction="none").mean(dim=2)
    return (errors * same_hand).mean() * ROW_STEPS


def _member_loss(scores: Tensor, phases: Tensor, targets: list[Tensor]) -> Tensor:
    """Labels say only when an announcement is allowed, so the best allowed step is the target."""
    label, mark, allowed, log_seconds, phase = targets
    log_p = scores[:, :-1].log_softmax(-1)
    silence = log_p[:, _SILENCE]
    wanted = log_p.gather(1, label.clamp_min(0)[:, None])[:, 0]

    step = torch.arange(len(label), device=label.device)
    worth = wanted.detach().clamp_max(_SURE) - _IMPATIENCE * (step - mark)
    after_best = step - _best_steps(worth.masked_fill(~allowed, -torch.inf), mark)
    is_due = (label != _SILENCE) & (label != _IGNORED)
    announce = is_due & (after_best >= 0) & (after_best <= 1)
    either = is_due & (after_best < _FADE_STEPS) & ~announce
    quiet = (label != _IGNORED) & ~announce & ~either
    too_early = either & (after_best < -_FADE_STEPS)
    silent = silence * (quiet + _EARLY_WEIGHT * too_early) + torch.logaddexp(wanted, silence) * either
    gain = (wanted * announce).sum() / 2 + silent.sum() * _QUIET_WEIGHT

    # A window that misses the gesture's start is worse than one that begins early.
    excess = scores[:, -1] - log_seconds
    span_error = (torch.maximum(0.45 * excess, -1.55 * excess) * (is_due & (after_best.abs() < 3))).sum() / 5
    phase_error = functional.cross_entropy(phases, phase, ignore_index=_IGNORED, reduction="sum")
    loss: Tensor = (span_error + _PHASE_WEIGHT * phase_error - gain) * ROW_STEPS / len(label)
    return loss


def _highest_beliefs(spotter: Spotter, hands: list[Array]) -> Array:
    """For each hand's joints, seen in the middle of a wide view."""
    view = np.array([[-9, -9, 0], [9, 9, 0]], np.float32)
    highest = []
    device = spotter.norm.bias.device
    for first in range(0, len(hands), 64):
        some = hands[first : first + 64]
        features = np.concatenate(
            [Steps(each, np.broadcast_to(view, (len(each), 2, 3)), []).features() for each in some]
        )
        age = np.concatenate([np.arange(len(each)) for each in some])
        with torch.no_grad():
            scores = spotter.head(
                spotter.embed_packed(*(torch.from_numpy(each).to(device) for each in (features, age)))
            )
        beliefs = 1 - scores[..., :-1].softmax(-1)[..., _SILENCE].mean(0).cpu().numpy()
        highest.append(np.maximum.reduceat(beliefs, np.flatnonzero(age == 0)))
    return np.concatenate(highest)


def spotting_task(spotter: Spotter, repertoire: Repertoire, batch_size: int, steps_per_epoch: int) -> Task:
    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        repertoire.favour_hard_negatives(functools.partial(_highest_beliefs, spotter))
        examples = _examples(repertoire, rng)
        for _ in range(steps_per_epoch):
            yield packed(examples, batch_size * ROW_STEPS)

    return Task(steps_per_epoch, batches, spotting_loss)
