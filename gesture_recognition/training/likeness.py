"""Teaching the embedder, by many small lessons: a few takes of each gesture, then others to be told apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from ..core.clips import Clip
from ..core.frames import Array
from ..core.settings import Settings
from ..datasets import people, sfinge, shrec, webcams
from ..models.taught import LOGITS_PER_LIKENESS
from ..preprocessing import skeleton
from ..preprocessing.inputs import Preprocessing
from ..preprocessing.motion import at_rate
from ..preprocessing.windows import POINTS, advances, at_progress, window_features
from ..simulation.hand import X, Y, Z, rotation
from . import augmentation
from .loop import Task
from .streams.corpus import is_held_out, with_depth

_SHOWN = 3
_ASKED = 2
"""Takes of each gesture in a lesson."""
_PATH_POINTS = 49
_LEAST_STEPS = 8
_VALIDATION_SOURCES = ("source_07", "source_10", "source_13", "source_23")
"""Teaching's design was chosen on these, so the embedder never learns from them."""


class LikenessOptions(Settings):
    width: int = Field(64, ge=1)
    size: int = Field(64, ge=2, description="of the embedding")
    idle_windows: int = Field(96, ge=1, description="in each lesson")
    steps_per_epoch: int = Field(250, ge=1)


def credit_lines(root: Path) -> list[str]:
    folder = root / "mediapipe" / "clips"
    sources = [source for source in webcams.describe_sources(folder) if source not in _VALIDATION_SOURCES]
    named = [shrec.SHREC_CREDIT, sfinge.CREDIT, webcams.IDLE_CREDIT, *people.CREDITS.values()]
    return named + webcams.clip_credits(folder, sources)


class _Reel:
    """Clips end to end and in palms, so that a whole batch of windows is one interpolation."""

    def __init__(self, clips: Iterable[Clip]) -> None:
        self.clips = [clip for clip in clips if skeleton.is_seen(clip.joints).sum() >= _LEAST_STEPS]
        parts = [skeleton.normalise(at_rate(clip)).astype(np.float32) for clip in self.clips]
        self._joints = np.concatenate(parts)
        self._progress = np.concatenate(list(map(advances, parts))).cumsum()
        ends = np.cumsum(list(map(len, parts)))
        self.firsts = self._progress[np.append(0, ends[:-1])]
        self.lengths = self._progress[ends - 1] - self.firsts

    def windows(self, numbers: Array, shares: Array) -> Array:
        """Each of these clips at its row of shares of the way through it."""
        wanted = self.firsts[numbers, None] + self.lengths[numbers, None] * shares.clip(0, 1)
        return at_progress(self._joints, self._progress, wanted)

    def spans(self, count: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Stretches of a gesture's length: their clips, and the shares at which each starts and that it lasts."""
        weights = np.sqrt(self.lengths)
        numbers = rng.choice(len(self.clips), count, p=weights / weights.sum())
        lengths = np.minimum(np.exp(rng.uniform(-0.8, 2.8, count)) / self.lengths[numbers], 1)
        return numbers, (rng.random(count) * (1 - lengths))[:, None], lengths[:, None]


def _paces(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """(..., POINTS) shares: another pace, and another idea of where the gesture starts and ends."""
    nearness = (1 - np.abs(np.linspace(0, 4, POINTS - 1) - np.arange(5)[:, None])).clip(min=0)
    pace = np.exp(rng.normal(0, 0.22, (*shape, 5))) @ nearness
    shares = np.insert(pace.cumsum(axis=-1), 0, 0, axis=-1) / pace.sum(axis=-1, keepdims=True)
    first, last = rng.normal(0, 0.05, (2, *shape, 1)) * rng.uniform(0.5, 1.8, (shape[0], 1, 1))
    paces: Array = first + shares * (1 + last - first)
    return paces


def _wobble(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """(..., POINTS, 3): a smooth error of size 1."""
    waves = np.cos(np.linspace(0, np.pi, POINTS)[:, None] * np.arange(1, 6)) / np.arange(1, 6) ** 0.7
    wobble: Array = waves @ rng.standard_normal((*shape, 5, 3))
    return wobble


def _invented_paths(count: int, shares: Array, rng: np.random.Generator) -> Array:
    """Strokes and arcs, joined at corners: (count, takes, POINTS, 3) in palms. Each take has its own slips."""
    takes = shares.shape[1]
    strokes = rng.integers(1, 7, count)
    lengths = rng.uniform(0.35, 1, (count, 1, 6)) * (np.arange(6) < strokes[:, None, None])
    lengths = lengths * np.exp(rng.normal(0, 0.14, (count, takes, 6)))
    ends = lengths.cumsum(axis=2) / lengths.sum(axis=2, keepdims=True)
    along = (np.arange(_PATH_POINTS - 1) + 0.5) / (_PATH_POINTS - 1)
    stroke = (along[:, None] > ends[:, :, None]).sum(axis=3)
    through = 1 - (np.take_along_axis(ends, stroke, 2) - along) / np.take_along_axis(
        lengths / lengths.sum(axis=2, keepdims=True), stroke, 2
    )
    headings = rng.uniform(0, 2 * np.pi, (count, 1, 6))
    # People favour level, upright and diagonal strokes, and going back the way they came.
    headings = np.where(rng.random(headings.shape) < 0.5, np.round(headings / (np.pi / 4)) * np.pi / 4, headings)
    is_back = rng.random((count, 1, 5)) < 0.2
    headings[..., 1:] = np.where(is_back, headings[..., :-1] + np.pi, headings[..., 1:])
    bends = rng.uniform(-4, 4, (count, 1, 6)) * (rng.random((count, 1, 6)) < 0.35)
    slips = rng.normal(0, 1, (2, count, takes, 6))
    angles = np.take_along_axis(headings + 0.12 * slips[0], stroke, 2)
    angles += np.take_along_axis(bends + 0.3 * slips[1], stroke, 2) * (through - 0.5)
    path = np.insert(np.exp(1j * angles).cumsum(axis=2), 0, 0, axis=2) / _PATH_POINTS
    path *= (np.exp(rng.uniform(-0.2, 1.2, count)) * (1 + 0.6 * strokes))[:, None, None]
    position = shares.clip(0, 1) * (_PATH_POINTS - 1.001)
    before, after = (np.take_along_axis(path, position.astype(int) + step, 2) for step in (0, 1))
    points = before + (after - before) * (position % 1)
    return np.stack([points.real, points.imag, np.zeros(points.shape)], axis=-1)


def _mirrored(paths: Array) -> Array:
    """(takes, POINTS, 3), across the axis that changes them most."""
    centred = paths - paths.mean(axis=1, keepdims=True)
    centred[..., np.abs(centred[0, :, :2]).sum(axis=0).argmax()] *= -1
    mirrored: Array = centred
    return mirrored


def _stuttering(windows: Array, rng: np.random.Generator) -> Array:
    """Some windows lose a stretch, which the hand then crosses in a straight line."""
    for window in windows:
        if rng.random() < 0.15:
            first = int(rng.integers(POINTS - 4))
            last = min(first + int(rng.integers(3, 8)), POINTS - 1)
            window[first : last + 1] = np.linspace(window[first], window[last], last + 1 - first)
    return windows


def _apart(windows: Array) -> tuple[Array, Array]:
    """The palm's path, and the joints around it."""
    path = skeleton.palm_centre(windows)
    return path, windows - path[..., None, :]


def _another_take(windows: Array, strength: Array, rng: np.random.Generator) -> Array:
    """(N, POINTS, 21, 3): the same person on another day. `strength` is (N)."""
    count = len(windows)
    path, local = _apart(windows)
    path = path - path.mean(axis=1, keepdims=True)
    amount = strength[:, None, None]
    extent = np.sqrt(np.square(path).mean(axis=(1, 2), keepdims=True))
    stretch = np.eye(3) + rng.normal(0, 0.1, (count, 3, 3)) * amount
    path = path @ stretch * np.exp(rng.normal(0, 0.22, (count, 1, 1)) * amount)
    path += _wobble((count,), rng) * (0.1 * extent + 0.04) * amount
    pitch, yaw, roll = rng.normal(0, (15, 15, 10), (count, 3)).T * strength
    local = local.reshape(count, -1, 3) @ (rotation(Z, roll) @ rotation(Y, yaw) @ rotation(X, pitch)).astype(np.float32)
    local = local.reshape(windows.shape)
    drift = (_wobble((count,), rng) * amount).astype(np.float32)[..., None]
    local[..., :2] += 0.07 * drift[:, :, :1] * local[..., 1::-1] * np.array([-1, 1], np.float32)
    local *= 1 + 0.03 * drift[:, :, 1:2]
    local[..., Z] *= np.exp(rng.normal(0, 0.15, (count, 1, 1)))
    local += rng.standard_normal((count, 1, 21, 3), np.float32) * 0.03 * amount[..., None]
    jitter = rng.random(local.shape, np.float32) - np.float32(0.5)
    varied: Array = local + path.astype(np.float32)[:, :, None] + jitter * rng.exponential(0.05, (count, 1, 1, 1))
    return varied.astype(np.float32)


def _another_gesture(windows: Array, rng: np.random.Generator) -> Array:
    """(gestures, takes, POINTS, 21, 3): each one mirrored, reversed, turned, or on another hand, alike in all takes."""
    count = len(windows)
    placement, view, _ = augmentation.people(rng, count, 1.0)
    is_reversed = rng.random(count) < 0.3
    windows[is_reversed] = windows[is_reversed, :, ::-1]
    windows[rng.random(count) < 0.5, ..., X] *= -1
    turn = rotation(Z, rng.uniform(-180, 180, count) * (rng.random(count) < 0.3)).astype(np.float32)
    local = placement.astype(np.float32)[:, None, None] @ windows @ view.astype(np.float32)[:, None, None]
    changed: Array = local + (skeleton.palm_centre(windows) @ turn[:, None])[..., None, :]
    return changed


class _Lessons:
    def __init__(self, root: Path, folds: Sequence[str]) -> None:
        folder = root / "mediapipe" / "clips"
        webcam = webcams.clips_of_kind(folder, "other motion", waves=True) + webcams.clips_of_kind(folder, "held poses")
        webcam = [clip for clip in webcam if not clip.person.startswith(_VALIDATION_SOURCES) and len(clip.time_s) < 99]
        german = people.read_clips(root, "german_signs")
        leap = [Clip(c.time_s, c.joints, {}, c.label) for c in sfinge.read_dictionary(root / "sfinge3d", sfinge.SHARED)]
        depth = [
            c for c in shrec.open_shrec(root / "shrec17", 28, Preprocessing()).train() if _is_kept("shrec", c, folds)
        ]
        self._taken = [_Reel(clips) for clips in (webcam, german, depth + leap)]
        self._groups = list(map(_same_gestures, self._taken))
        flat = [
            c for c in people.read_clips(root, "german_signs_2d") if skeleton.is_seen(c.joints).sum() > _LEAST_STEPS
        ]
        self._signs = _Reel(with_depth(flat, german + webcam) + german + webcam)
        idle = {
            "idle": webcams.idle_clips(root / "mediapipe" / "idle"),
            "talks": people.read_clips(root, "talks"),
            "washing": people.read_clips(root, "hand_washing"),
        }
        kept = [clips for kind, clips in idle.items() if not any(is_held_out(kind, "", fold) for fold in folds)]
        self._idle = list(map(_Reel, kept))

    def _recorded(self, reel: _Reel, groups: list[Array], shares: Array, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(groups), len(shares), replace=len(groups) < len(shares))
        numbers = np.array([np.resize(rng.permutation(groups[group]), shares.shape[1]) for group in chosen])
        return reel.windows(numbers.ravel(), shares.reshape(-1, POINTS)).reshape(*shares.shape, 21, 3)

    def _one_stretch(self, shares: Array, rng: np.random.Generator, most: float = 1.0) -> Array:
        numbers, first, length = self._signs.spans(len(shares), rng)
        within = first[..., None] + length[..., None] * most * shares
        windows = self._signs.windows(numbers.repeat(shares.shape[1]), within.reshape(-1, POINTS))
        return windows.reshape(*shares.shape, 21, 3)

    def _drawn(self, shares: Array, rng: np.random.Generator) -> Array:
        """Real hands along invented paths. Some share a hand, and some a path, so that both must be looked at."""
        count = len(shares)
        _, local = _apart(self._one_stretch(shares, rng, 0.1))
        paths = _invented_paths(count, shares, rng)
        local[: count // 2] = local[rng.integers(3, size=count // 2)]
        paths[-2:] = paths[-3]
        # Left and right, or to and fro, differ in nothing but the sense of their paths.
        for number in range(0, count // 2, 2):
            local[number + 1] = local[number]
            paths[number + 1] = paths[number, :, ::-1] if number % 4 else _mirrored(paths[number])
        # An arm that draws a figure does not mind how its hand is tilted.
        extent = np.ptp(paths[:, 0], axis=1).max(axis=1).clip(0, 3)[:, None] * rng.random((count, 1))
        tilts = [rotation(axis, rng.normal(0, 11, paths.shape[:2]) * extent) for axis in (X, Y, Z)]
        local = local @ (tilts[0] @ tilts[1] @ tilts[2]).astype(np.float32)[:, :, None]
        drawn: Array = local + paths.astype(np.float32)[..., None, :]
        return drawn

    def lesson(self, gestures: int, idle_windows: int, rng: np.random.Generator) -> list[Array]:
        """The last take of each gesture is only a part of it."""
        shares = _paces((gestures, _SHOWN + _ASKED + 1), rng)
        part = rng.uniform(0.3, 0.68, (gestures, 1))
        shares[:, -1] = shares[:, -1] * part + (1 - part) * (rng.random((gestures, 1)) < 0.35)
        *recorded, stretched, drawn = np.split(shares, (np.array([0.12, 0.24, 0.4, 0.6]) * gestures).astype(int))
        real = [self._recorded(*each, rng) for each in zip(self._taken, self._groups, recorded, strict=True)]
        windows = _another_gesture(np.concatenate([*real, self._one_stretch(stretched, rng)]), rng)
        windows = np.concatenate([windows, self._drawn(drawn, rng)])
        # A part of a shape that is only held is the same as the whole.
        whole = windows[:, _SHOWN]
        parts = windows[:, -1]
        moves = np.abs(np.diff(whole[:, ::3], axis=1))[..., :2].mean(axis=(2, 3)).sum(axis=1) > 1.2
        parts[~moves] = parts[rng.choice(np.flatnonzero(moves), (~moves).sum())]
        # Recorded takes differ already.
        looseness = np.where(np.arange(gestures) < sum(map(len, real)), 0.6, 1.25)
        strength = looseness[:, None] * rng.uniform(0.3, 1.5, shares.shape[:2])
        idle = []
        for reel in self._idle:
            numbers, first, length = reel.spans(idle_windows // len(self._idle), rng)
            idle.append(reel.windows(numbers, first + length * np.linspace(0, 1, POINTS)))
        unmeant = _another_gesture(np.concatenate(idle)[:, None], rng)[:, 0]
        everything = _stuttering(np.concatenate([windows.reshape(-1, POINTS, 21, 3), unmeant]), rng)
        return [window_features(_another_take(everything, np.append(strength, np.ones(len(unmeant))), rng))]


def _is_kept(kind: str, clip: Clip, folds: Sequence[str]) -> bool:
    return not any(is_held_out(kind, clip.person, fold) for fold in folds)


def _same_gestures(reel: _Reel) -> list[Array]:
    """The numbers of each person's takes of each gesture."""
    groups = defaultdict(list)
    for number, clip in enumerate(reel.clips):
        groups[clip.person, clip.label].append(number)
    return [np.array(numbers) for numbers in groups.values() if len(numbers) > _SHOWN]


def likeness_task(root: Path, folds: Sequence[str], gestures: int, options: LikenessOptions) -> Task:
    lessons = _Lessons(root, folds)
    takes = _SHOWN + _ASKED + 1

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        for _ in range(options.steps_per_epoch):
            yield lessons.lesson(gestures, options.idle_windows, rng)

    def loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
        embeddings, bars = network(batch[0])
        with torch.autocast(embeddings.device.type, enabled=False):
            shown = embeddings[: gestures * takes].unflatten(0, (gestures, takes))[:, :_SHOWN]
            nearest = torch.einsum("ne,gte->ngt", embeddings, shown).amax(dim=2)
            likeness = (nearest + embeddings @ functional.normalize(shown.mean(dim=1), dim=1).T) / 2
            logits = LOGITS_PER_LIKENESS * (likeness - bars[:, None])
            rows = torch.arange(len(logits), device=logits.device)
            is_own = rows[:, None] // takes == torch.arange(gestures, device=logits.device)
            is_asked = (rows % takes >= _SHOWN) & (rows % takes < takes - 1)
            is_shown = (rows % takes < _SHOWN) & (rows < gestures * takes)
            meant = is_own & is_asked[:, None]
            # Each gesture must clear the bar by itself, as it must when it is the only one that was taught.
            missed = (functional.softplus(-logits) * meant).sum() / meant.sum()
            others = logits.masked_fill(meant | (is_own & is_shown[:, None]), -99)
            return missed + functional.softplus(others.logsumexp(dim=1)).mean()

    return Task(options.steps_per_epoch, batches, loss)
