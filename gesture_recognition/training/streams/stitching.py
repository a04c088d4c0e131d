"""Joining episodes into one hand's visit: gestures grow out of other movement, and fade into it."""

import numpy as np

from ...core.frames import Array
from ...preprocessing import skeleton
from ...preprocessing.motion import RATE_HZ
from ...simulation.motion import minimum_jerk
from .episodes import ANYTHING, Mark
from .strokes import hold_s
from .variation import Piece, Repertoire, bridge

_SAME_KIND_AGAIN = 0.45
_RESHAPED_PALMS = 0.45
"""Fingers that open or close by this much within `_RESHAPED_STEPS` have made a gesture, whatever was intended."""
_RESHAPED_STEPS = 10


def frozen(joints: Array, steps: int) -> Array:
    return np.repeat(joints[None], steps, axis=0)


def _opening(last: Array, first: Array) -> float:
    reaches = skeleton.describe(np.array([last, first])).gaps[:, 1 : len(skeleton.TIPS)]
    return float(np.abs(reaches[1] - reaches[0]).mean())


def _moved(joints: Array, anchor: Array, place: Array) -> Array:
    """Shifted so that the palm of `anchor` comes to lie at `place`."""
    moved: Array = joints + (place - skeleton.palm_centre(anchor)).astype(np.float32)
    return moved


class _Visit:
    def __init__(self, first: Piece) -> None:
        self.joints = first.joints
        self.marks = list(first.marks)
        self.images = list(first.images)
        self._last = first

    def _extend(self, link: Array, piece: Piece, joints: Array) -> None:
        # A resting or gliding hand keeps the nearest recorded depth.
        self.images += [self.images[-1]] * (len(link) // 2) + [piece.images[0]] * (len(link) - len(link) // 2)
        self.marks += [mark.delayed(len(self.images) / RATE_HZ) for mark in piece.marks]
        self.images += piece.images
        self.joints = np.concatenate([self.joints, link, joints])
        self._last = Piece(joints, piece.marks, piece.images)

    def add(self, piece: Piece, rng: np.random.Generator) -> None:
        draw = rng.random()
        if draw < 0.08:
            self._after_a_gap(piece, rng)
        elif draw < (0.3 if piece.marks and self._last.marks else 0.65):
            self._fading(piece, rng)
        else:
            self._gliding(piece, rng)

    def _after_a_gap(self, piece: Piece, rng: np.random.Generator) -> None:
        """The hand is lost, and it or the other one is found somewhere else."""
        place = skeleton.palm_centre(self.joints[-1]) + rng.normal(0, (3, 1.5, 0))
        joints = _moved(piece.joints, piece.joints[0], place)
        settled = frozen(self.joints[-1], 6 * bool(self._last.marks))
        gap = frozen(joints[0] * np.nan, int(rng.choice([rng.integers(0, 3), rng.integers(3, 26)])))
        self._extend(np.concatenate([settled, gap, frozen(joints[0], int(rng.integers(2, 12)))]), piece, joints)

    def _fading(self, piece: Piece, rng: np.random.Generator) -> None:
        """One movement dies away while the next begins. A gesture itself is never blended."""
        steps = int(rng.integers(4, 15))
        if self._last.marks or len(self._last.joints) < 2 * steps:
            outgoing = frozen(self.joints[-1], steps + int(rng.integers(1, 6)))
        else:
            outgoing = self.joints[-steps:]
            self.joints = self.joints[:-steps]
            del self.images[-steps:]
        joints = piece.joints
        if piece.marks or len(joints) < 2 * len(outgoing):
            incoming = frozen(joints[0], len(outgoing))
        else:
            incoming = joints[: len(outgoing)]
            piece = Piece(joints[len(outgoing) :], [], piece.images[len(outgoing) :])
        middle = len(outgoing) // 2
        place = np.nan_to_num(skeleton.palm_centre(outgoing[middle] - incoming[middle])) + rng.normal(0, 0.25, 3)
        share = minimum_jerk(np.linspace(0, 1, len(outgoing), dtype=np.float32))[:, None, None]
        link = outgoing * (1 - share) + (incoming + place.astype(np.float32)) * share
        joints = piece.joints + place.astype(np.float32)
        if len(link) < _RESHAPED_STEPS and _opening(outgoing[0], incoming[-1]) > _RESHAPED_PALMS:
            start_s = len(self.joints) / RATE_HZ
            end_s = start_s + (len(link) + 2) / RATE_HZ
            self.marks.append(Mark(ANYTHING, start_s, start_s, end_s, end_s))
        pause = frozen(joints[0], int(rng.exponential(5)) if piece.marks else 0)
        self._extend(np.concatenate([link, pause]), piece, joints)

    def _gliding(self, piece: Piece, rng: np.random.Generator) -> None:
        """A rest, an unhurried move to the next pose, and a rest. Only a return goes as far as a swipe."""
        last = self.joints[-1]
        place = skeleton.palm_centre(last) + rng.normal(0, 0.6, 3).clip(-1.1, 1.1)
        rest_s = rng.exponential(0.25)
        if self._last.marks and rng.random() < 0.65:
            place = skeleton.palm_centre(self._last.joints[0]) + rng.normal(0, 0.4, 3)
            rest_s = hold_s(self._last.marks[-1].label, rng) * 0.8
        joints = _moved(piece.joints, piece.joints[0], place)
        progress = np.linspace(0, 1, rng.integers(_RESHAPED_STEPS, 28))
        glide = bridge(last, joints[0], minimum_jerk(progress) if rng.random() < 0.5 else progress)
        pause = frozen(joints[0], min(int(rng.exponential(6 if rng.random() < 0.85 else 25)), 60))
        self._extend(np.concatenate([frozen(last, int(rest_s * RATE_HZ)), glide, pause]), piece, joints)


def stitch(repertoire: Repertoire, rng: np.random.Generator) -> Piece:
    """From one episode to about twenty seconds of them. People tend to go on with what they were doing."""
    kind = repertoire.kind(rng)
    visit = _Visit(repertoire.draw(kind, rng))
    steps = 0 if rng.random() < 0.5 else rng.uniform(3, 20) * RATE_HZ
    while len(visit.joints) < steps:
        kind = kind if rng.random() < _SAME_KIND_AGAIN else repertoire.kind(rng)
        visit.add(repertoire.draw(kind, rng), rng)
    return Piece(visit.joints, visit.marks, visit.images)
