"""Joining episodes into streams, as other people, cameras and trackers would have made them."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import SettingsError, suggest
from ...core.frames import Array
from ...core.labels import mirror_label
from ...preprocessing import skeleton
from ...preprocessing.inputs import HAND_CROP
from ...preprocessing.motion import RATE_HZ
from ...sources.synthetic.motion import minimum_jerk
from ..augmentation import another_person
from . import invented
from .corpus import Corpus
from .episodes import Episode, Mark

_DRAWN_IN_THE_AIR = {"swipe_x", "swipe_plus", "swipe_v"}
_LOOSENESS = np.array([0.6] + [0.5, 0.7, 1.0, 1.3] * 5, np.float32)[:, None]


@dataclass(frozen=True)
class Stream:
    """Joints at the spotter's rate, with each step's depth crop where one was recorded."""

    joints: Array
    marks: list[Mark]
    crops: list[Array | None]


def _another_tracker(joints: Array, rng: np.random.Generator) -> Array:
    """Jitter, wobble, a lower frame rate, lost frames and a different sense of depth."""
    steps = np.arange(len(joints))
    jitter = rng.standard_normal(joints.shape, np.float32)
    wobble = (jitter + np.roll(jitter, 1, axis=0) + np.roll(jitter, 2, axis=0))[::-1]
    noise = (jitter * rng.exponential(0.01) + wobble * rng.exponential(0.008)) * _LOOSENESS
    joints = joints + noise * np.array([1, 1, 1.7], np.float32) * (rng.random() < 0.85)
    joints[..., 2] -= joints[:, :1, 2]
    reach = np.linalg.norm(joints[..., :2] - joints[:, :1, :2], axis=-1)
    joints[..., 2] += reach * rng.normal(-0.05, 0.12)
    joints[..., 2] *= np.exp(rng.normal(0.05, 0.3)) * (rng.random() < 0.95)
    if rng.random() < 0.25:
        filmed = np.arange(0, len(joints) + 2, rng.uniform(1.2, 2.2))
        slow = skeleton.resample(steps, joints, filmed, max_gap_s=2)
        joints = np.where(np.isnan(joints), joints, skeleton.resample(filmed, slow, steps))
    if rng.random() < 0.35:
        # Trackers lose fast hands.
        speed = np.nan_to_num(np.abs(np.diff(joints[:, 8, :2], axis=0)).sum(axis=1)) + 0.03
        for first in rng.choice(len(speed), rng.integers(1, 4), p=speed / speed.sum()):
            joints[first + 1 : first + 1 + rng.integers(1, 6)] = np.nan
    return joints


def _unmeant(joints: Array, rng: np.random.Generator) -> Array:
    """More of what is no gesture: backwards, steadier, or with the tracker hopping between hands."""
    if rng.random() < 0.3:
        backwards = joints[::-1]
        joints = backwards[np.isfinite(backwards[:, 0, 0]).argmax() :]
    if rng.random() < 0.4:
        # Idle hands were filmed from afar; their jitter must not be what gives them away.
        padded = np.concatenate([joints[:1], joints, joints[-1:]])
        smooth = (padded[:-2] + padded[2:] + joints) / 3
        joints = np.where(np.isnan(smooth), joints, smooth)
    if rng.random() < 0.2:
        other = joints * (-1, 1, 1) + (rng.uniform(1.5, 7) * rng.choice([-1, 1]), rng.normal(), 0)
        hopped = np.cumsum(rng.random(len(joints)) < 0.07) % 2 == 1
        joints = np.where(hopped[:, None, None], other, joints)
    return joints


class Stitcher:
    """Draws episodes by kind in the proportions of `mix`, and people evenly within a kind."""

    def __init__(self, corpus: Corpus, mix: dict[str, float], seed: int) -> None:
        kinds = [*corpus, *invented.GENERATORS]
        for kind in mix.keys() - kinds:
            raise SettingsError(f"streams.mix: unknown key '{kind}'. {suggest(kind, kinds)}")
        self._episodes: list[Episode] = []
        chances: list[float] = []
        for kind, share in mix.items():
            episodes = invented.invent(kind, seed) if kind in invented.GENERATORS else corpus[kind]
            people = [e.clip.person if kind != "idle" else "" for e in episodes]
            _, person, counts = np.unique(people, return_inverse=True, return_counts=True)
            self._episodes += [episode.standardised() for episode in episodes]
            chances += list(share / max(len(counts), 1) / counts[person])
        self._cumulative = np.cumsum(chances) / np.sum(chances)
        self._donors = self._still_hands(corpus)

    @staticmethod
    def _still_hands(corpus: Corpus) -> list[Array]:
        """Real tracked hands that keep their shape, to carry along other episodes' paths."""
        donors = []
        for episode in corpus["held"] + corpus["signs"] + corpus["swipes"]:
            joints = episode.standardised().clip.joints[:16]
            local = joints - skeleton.palm_centre(joints)[:, None]
            if len(local) == 16 and local.std(axis=0).mean() < 0.06 and local[0, 8, 1] < -0.7:
                donors.append(np.concatenate([local, local[::-1]]))
        return donors

    def _draw(self, rng: np.random.Generator) -> Stream:
        episode = self._episodes[np.searchsorted(self._cumulative, rng.random())]
        clip, speed = (episode.clip, float(np.exp(rng.uniform(-0.35, 0.45 if episode.marks else 0.6))))
        if not episode.marks and episode.is_path:
            speed = 1.0
        end_s = max([clip.time_s[-1], *(mark.latest_s for mark in episode.marks)])
        at_s = np.arange(0, end_s + 0.01, speed / RATE_HZ)
        held_s = np.minimum(at_s, clip.time_s[-1])
        joints = skeleton.resample(clip.time_s, clip.joints, held_s, max_gap_s=0.11)
        crops: list[Array | None] = [None] * len(joints)
        if (episode.is_path or clip.label in _DRAWN_IN_THE_AIR) and rng.random() < 0.4 and self._donors:
            donor = self._donors[rng.integers(len(self._donors))]
            size = 1 if clip.label else skeleton.palm_size(joints)[:, None, None]
            local = donor[np.arange(len(joints)) % len(donor)] * size
            joints = local + skeleton.palm_centre(joints)[:, None] * (1, 1, 0)
        elif (stack := clip.images.get(HAND_CROP)) is not None:
            crops = list(stack[(held_s / (clip.time_s[-1] + 1e-6) * len(stack)).astype(int)])
        if not episode.marks and not episode.is_path:
            joints = _unmeant(joints, rng)
            crops = crops[: len(joints)]
        marks = [mark.retimed(0, speed) for mark in episode.marks]
        for mark in marks:
            # Trackers often lose a turning hand while they see it edge on.
            found = round(mark.earliest_s * RATE_HZ)
            if mark.label.startswith("rotate") and 10 < found < len(joints) - 2 and rng.random() < 0.15:
                joints[found - rng.integers(2, 8) : found] = np.nan
        return Stream(another_person(joints.astype(np.float32), rng), marks, crops)

    def stream(self, steps: int, rng: np.random.Generator) -> Stream:
        parts: list[Array] = []
        marks: list[Mark] = []
        crops: list[Array | None] = []
        gestured = False
        while len(crops) < steps:
            piece = self._draw(rng)
            link, joints = _link(parts[-1] if parts else None, piece.joints, rng, go_back=gestured)
            gestured = bool(piece.marks)
            crops += [None] * len(link)
            marks += [mark.retimed(len(crops) / RATE_HZ) for mark in piece.marks]
            crops += piece.crops
            parts += [link, joints]
        joints = _another_tracker(np.concatenate(parts)[:steps], rng)
        if rng.random() < 0.5:
            joints[..., 0] *= -1
            marks = [replace(mark, label=mirror_label(mark.label)) for mark in marks]
            crops = [crop if crop is None else crop[:, ::-1] for crop in crops]
        return Stream(joints, marks, crops[:steps])


def bridge(last: Array, first: Array, progress: Array) -> Array:
    """Joints on the way from one pose to another."""
    between: Array = last + (first - last) * progress[:, None, None].astype(np.float32)
    return between


def _link(before: Array | None, joints: Array, rng: np.random.Generator, *, go_back: bool) -> tuple[Array, Array]:
    """The steps that lead from one episode to the next, and the next moved into place.

    A brisk move to anywhere but the last gesture's start would be a swipe, so others are slow.
    """
    pause = np.repeat(joints[:1], int(rng.exponential(4 if rng.random() < 0.85 else 25)), axis=0)
    if before is None:
        return pause, joints
    last, steps = before[-1], rng.integers(7, 28)
    if np.isnan(last[0, 0]) or rng.random() < 0.25:
        # A brief gap with the hand in the same place is what a lost wrist turn looks like, so avoid that.
        gap = np.full((rng.choice([rng.integers(0, 3), rng.integers(3, 28)]), *last.shape), np.nan, np.float32)
        elsewhere = rng.normal(0, (2, 1.5, 0)).astype(np.float32)
        return np.concatenate([gap, pause + elsewhere]), joints + elsewhere
    if go_back and rng.random() < 0.6:
        place = skeleton.palm_centre(before[0]) + rng.normal(0, 0.25, 3)
    else:
        place = skeleton.palm_centre(last) + rng.normal(0, 0.03 * steps, 3)
    shift = (place - skeleton.palm_centre(joints[0])).astype(np.float32)
    joints, pause = joints + shift, pause + shift
    progress = np.linspace(0, 1, steps)
    progress = minimum_jerk(progress) if rng.random() < 0.5 else progress
    rest = np.repeat(last[None], int(rng.exponential(3)), axis=0)
    return np.concatenate([rest, bridge(last, joints[0], progress), pause]), joints
