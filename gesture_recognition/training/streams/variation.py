"""Drawing an episode from the corpus, as another person would have made it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import SettingsError, suggest
from ...core.frames import Array
from ...preprocessing import skeleton
from ...preprocessing.inputs import HAND_CROP
from ...preprocessing.motion import RATE_HZ, at_steps
from ...simulation.hand import Z, rotation
from ...simulation.motion import minimum_jerk
from ..augmentation import another_person
from . import invented, strokes
from .corpus import Corpus
from .episodes import Episode, Mark

_DRAWN_IN_THE_AIR = {"swipe_x", "swipe_plus", "swipe_v"}
_DONOR_STEPS = 10
_HARD_WEIGHT = 12
_CUT_SHORT = ("shrec", "sfinge", "sfinge_held")
"""Kinds whose recordings often end before the hand has gone back."""
_RESTAGED = "_strokes"
"""The ending of the kinds that are staged anew each time."""


@dataclass(frozen=True)
class Piece:
    """A right hand's steps in palm sizes, with each step's depth crop where one was recorded."""

    joints: Array
    marks: list[Mark]
    images: list[dict[str, Array]]


def around_palm(joints: Array) -> Array:
    local: Array = joints - skeleton.palm_centre(joints)[..., None, :]
    return local


def _still_hands(episodes: list[Episode]) -> list[Array]:
    """Real tracked hands that keep their shape for a moment, with their tracker's jitter."""
    donors = []
    for episode in episodes:
        joints = episode.clip.joints
        for first in range(0, min(len(joints), 4 * _DONOR_STEPS) - _DONOR_STEPS, _DONOR_STEPS):
            local = skeleton.describe(joints[first : first + _DONOR_STEPS]).local
            is_raised = local[0, skeleton.INDEX_TIP, 1] < -0.6 and np.linalg.norm(local[0, skeleton.INDEX_TIP]) > 1
            if local.std(axis=0).mean() < 0.05 and is_raised:
                donors.append(np.concatenate([local, local[::-1]]))
    return donors


class Repertoire:
    """Draws episodes by kind in the proportions of `mix`, and people evenly within a kind."""

    def __init__(self, corpus: Corpus, mix: dict[str, float], seed: int) -> None:
        kinds = [*corpus, *invented.GENERATORS]
        for kind in mix.keys() - kinds:
            raise SettingsError(f"streams.mix: unknown key '{kind}'. {suggest(kind, kinds)}")
        self._episodes: dict[str, list[Episode]] = {}
        self._weights: dict[str, Array] = {}
        for kind in (kind for kind, share in mix.items() if share > 0):
            if episodes := invented.invent(kind, seed) if kind in invented.GENERATORS else corpus[kind]:
                _, person, counts = np.unique([e.clip.person for e in episodes], False, True, True)
                self._episodes[kind] = [episode.standardised() for episode in episodes]
                self._weights[kind] = 1 / counts[person] / len(counts)
        self._chances = {kind: weights.cumsum() for kind, weights in self._weights.items()}
        self._kinds = list(self._episodes)
        shares = np.array([mix[kind] for kind in self._kinds])
        self._kind_chances = shares.cumsum() / shares.sum()
        recorded = [self._episodes[kind] for kind in self._kinds if kind in corpus]
        self._donors = [donors for episodes in recorded if len(donors := _still_hands(episodes)) >= 20]
        self._unmarked = [episodes for episodes in recorded if not episodes[0].marks]

    def kind(self, rng: np.random.Generator) -> str:
        return self._kinds[np.searchsorted(self._kind_chances[:-1], rng.random())]

    def favour_hard_negatives(self, belief: Callable[[list[Array]], Array]) -> None:
        """Draw more often the recordings without a gesture in which `belief` sees one."""
        for kind, episodes in self._episodes.items():
            if any(episodes is each for each in self._unmarked):
                steps = (np.arange(0, e.clip.time_s[-1], 1 / RATE_HZ) for e in episodes)
                joints = [
                    at_steps(e.clip.time_s, e.clip.joints, step_s) for e, step_s in zip(episodes, steps, strict=True)
                ]
                weights = self._weights[kind] * (1 + _HARD_WEIGHT * np.sqrt(belief(joints)))
                self._chances[kind] = weights.cumsum() / weights.sum()

    def still_hand(self, steps: int, rng: np.random.Generator) -> Array:
        source = self._donors[rng.integers(len(self._donors))]
        donor = source[rng.integers(len(source))]
        # A random walk through its frames, since a loop would give the jitter a rhythm.
        hand: Array = donor[rng.integers(-1, 3, steps).cumsum() % len(donor)]
        return hand

    def draw(self, kind: str, rng: np.random.Generator) -> Piece:
        episode = self._episodes[kind][np.searchsorted(self._chances[kind][:-1], rng.random())]
        is_recorded = kind not in invented.GENERATORS
        if kind.endswith(_RESTAGED):
            episode = strokes.restaged(episode, rng)
        if not is_recorded or kind.endswith(_RESTAGED):
            piece = _retimed(episode, rng.uniform(-0.12, 0.15), rng)
        else:
            piece = _retimed(episode, rng.uniform(-0.45, 0.45), rng)
        if kind in _CUT_SHORT and rng.random() < 0.35:
            piece = _undone(piece, rng)
        is_path = episode.is_path or episode.clip.label in _DRAWN_IN_THE_AIR
        if is_path and self._donors and rng.random() < (0.25 if is_recorded else 0.55):
            piece = self._with_a_real_hand(piece, rng)
        elif is_recorded and not episode.marks:
            piece = self._unmeant(piece.joints, rng)
        return Piece(another_person(piece.joints, rng), piece.marks, piece.images)

    def _with_a_real_hand(self, piece: Piece, rng: np.random.Generator) -> Piece:
        """It leans into its sideways movement, as a hand on a forearm does."""
        path = skeleton.palm_centre(piece.joints) * np.array([1, 1, 0], np.float32)
        lean = np.nan_to_num(path[:, 0] - np.nanmean(path[:, 0])) * rng.uniform(0, 1) * rng.uniform(0, 18)
        turn = rotation(Z, lean.clip(-45, 45)).astype(np.float32)
        size = np.nan_to_num(skeleton.palm_size(piece.joints), nan=1)[:, None, None] ** 0.7
        local = self.still_hand(len(path), rng) @ turn.transpose(0, 2, 1) * size
        return Piece(local + path[:, None], piece.marks, [{}] * len(path))

    def _unmeant(self, joints: Array, rng: np.random.Generator) -> Piece:
        """More of what is no gesture, so that the recordings cannot be learnt by heart."""
        if rng.random() < 0.35:
            joints = joints[::-1]
        if rng.random() < 0.25:
            episodes = self._unmarked[rng.integers(len(self._unmarked))]
            other = _retimed(episodes[rng.integers(len(episodes))], 0, rng).joints
            other = np.concatenate([other, other[::-1]])
            joints = around_palm(joints) + skeleton.palm_centre(other)[np.arange(len(joints)) % len(other), None]
        if rng.random() < 0.3:
            joints = joints @ rotation(Z, np.array(rng.normal(0, 30))).astype(np.float32)
        if rng.random() < 0.4:
            # Idle hands were filmed from afar; their jitter must not be what gives them away.
            padded = np.concatenate([joints[:1], joints, joints[-1:]])
            smooth = (padded[:-2] + padded[2:] + joints) / 3
            joints = np.where(np.isnan(smooth), joints, smooth)
        if rng.random() < 0.15:
            # The tracker hops between two hands, often after losing the first.
            beside = np.array([rng.uniform(1.5, 7) * rng.choice([-1, 1]), rng.normal(), 0], np.float32)
            hopped = np.cumsum(rng.random(len(joints)) < 0.05) % 2 == 1
            joints = np.where(hopped[:, None, None], joints * np.array([-1, 1, 1], np.float32) + beside, joints)
            for hop in np.flatnonzero(np.diff(hopped)):
                joints[hop + 1 : hop + 1 + rng.integers(0, 6)] = np.nan
        seen = np.flatnonzero(skeleton.is_seen(joints))
        joints = joints[seen[0] : seen[-1] + 1] if len(seen) else self.still_hand(_DONOR_STEPS, rng)
        return Piece(joints, [], [{}] * len(joints))


def bridge(last: Array, first: Array, progress: Array) -> Array:
    """Joints on the way from one pose to another."""
    between: Array = last + (first - last) * progress[:, None, None].astype(np.float32)
    return between


def _undone(piece: Piece, rng: np.random.Generator) -> Piece:
    """After a hold, the hand goes straight back to how it began."""
    held = int(strokes.hold_s(piece.marks[-1].label if piece.marks else "", rng) * RATE_HZ)
    progress = np.append(np.zeros(held + 2), minimum_jerk(np.linspace(0, 1, rng.integers(8, 22))))
    joints = np.concatenate([piece.joints, bridge(piece.joints[-1], piece.joints[0], progress)])
    marks = [replace(mark, undone_s=len(joints) / RATE_HZ) for mark in piece.marks]
    images = [piece.images[0 if share > 0.5 else -1] for share in progress.tolist()]
    return Piece(joints, marks, piece.images + images)


def _retimed(episode: Episode, log_speed: float, rng: np.random.Generator) -> Piece:
    """As steps, at a pace that drifts about the given one."""
    clip = episode.clip
    length_s = float(clip.time_s[-1])
    knots_s = np.arange(-1, length_s + 1.5, 0.5)
    played_s = np.cumsum(0.5 * np.exp(rng.normal(-log_speed, 0.14, len(knots_s))))
    played_s -= played_s[2]
    step_s = np.arange(0, np.interp(length_s, knots_s, played_s) + 1 / RATE_HZ, 1 / RATE_HZ)
    shown_s = np.minimum(np.interp(step_s, played_s, knots_s), length_s)
    joints = at_steps(clip.time_s, clip.joints, shown_s)
    marks = [Mark(mark.label, *np.interp(mark.times_s, knots_s, played_s).tolist()) for mark in episode.marks]
    images: list[dict[str, Array]] = [{}] * len(joints)
    if (stack := clip.images.get(HAND_CROP)) is not None:
        images = [{HAND_CROP: stack[index]} for index in strokes.spread(shown_s, clip, HAND_CROP).tolist()]
    return Piece(joints, marks, images)
