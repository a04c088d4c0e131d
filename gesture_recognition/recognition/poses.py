"""Naming a hand's shape: the built-in poses by geometry, and taught ones by likeness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.frames import Array
from ..models.taught import Example
from ..preprocessing.skeleton import palm_centre, palm_size
from .gate import sigmoid

_BY_FINGERS = {
    "00000": "fist",
    "01000": "pointing",
    "11000": "pointing",
    "01100": "victory",
    "11001": "love_you",
    "11111": "open_palm",
}
_FINGERS = np.arange(5, 21).reshape(4, 4).T
"""Rows from knuckles to tips."""
_TRUST = np.array([1, 1, 0.6])
"""Relative depth is the tracker's least certain guess."""
_THUMB_RESTS = [6, 7, 9, 10, 11, 13, 14]
_UPRIGHT_COSINE = 0.6
_OUTLINE = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20]
_PAIRS = np.triu_indices(len(_OUTLINE), 1)
_OTHER_HAND_PENALTY = 1.2


@dataclass(frozen=True)
class Shape:
    label: str
    fingers: int
    confidence: float


def built_in_shape(joints: Array) -> Shape:
    """`joints` are upright. Each finger's margin is positive when it is raised."""
    trusted = joints * _TRUST
    gaps = np.linalg.norm(trusted[:, None] - trusted, axis=2) / palm_size(trusted) + 1e-6
    reach = gaps[0, _FINGERS[3]] / gaps[0, _FINGERS[1]]
    straightness = gaps[_FINGERS[0], _FINGERS[3]] / gaps[_FINGERS[:3], _FINGERS[1:]].sum(axis=0)
    fingers = np.minimum(reach - 1.04, straightness - 0.8)
    thumb_spread = gaps[17, 4] / gaps[17, 2]
    # Beside an open hand the thumb is up unless it crosses the palm; on a closed one it must stand clear.
    thumb = thumb_spread - 0.92 if fingers.min() > 0 else min(thumb_spread - 1.1, gaps[4, _THUMB_RESTS].min() - 0.45)
    margins = np.append(thumb, fingers)
    ring = min(0.55 - gaps[4, 8], reach[1] - reach[0] - 0.1, *margins[2:])
    if ring > 0:
        return Shape("ok", 3, sigmoid(20 * float(ring)))
    raised = "".join(str(int(margin > 0)) for margin in margins)
    label = _BY_FINGERS.get(raised)
    if raised == "10000":
        outwards = (joints[4] - joints[[2, 9]].mean(axis=0))[:2]
        rise = -outwards[1] / (np.linalg.norm(outwards) + 1e-6)
        label = None if abs(rise) < _UPRIGHT_COSINE else "thumb_up" if rise > 0 else "thumb_down"
    elif label == "open_palm" and joints[9, 1] > joints[0, 1]:
        label = None  # A hand that hangs open is at rest.
    count = raised.count("1")
    return Shape(label or f"fingers_{count}", count, sigmoid(20 * float(np.abs(margins).min())))


def _describe(joints: Array) -> Array:
    """(T, values): the gaps within the outline, then with less weight the way that it faces."""
    local = ((joints - palm_centre(joints)[:, None]) / palm_size(joints)[:, None, None])[:, _OUTLINE]
    local = local * _TRUST
    gaps = np.linalg.norm(local[:, _PAIRS[0]] - local[:, _PAIRS[1]], axis=2)
    facing = local.reshape(len(local), -1) / np.sqrt(len(_OUTLINE))
    return np.concatenate([gaps / np.sqrt(gaps.shape[1]), 0.4 * facing], axis=1)


class TaughtPoses:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._own, self._mirrored = (
            np.concatenate([_describe(example.joints * (side, 1, 1)) for example in examples]) for side in (1, -1)
        )
        self._firsts = np.cumsum([0] + [len(example.joints) for example in examples[:-1]])

    def distances(self, joints: Array) -> Array:
        """To each example, made with either hand."""
        described = _describe(joints[None])
        own, mirrored = (np.linalg.norm(v - described, axis=1) for v in (self._own, self._mirrored))
        nearest: Array = np.minimum.reduceat(np.minimum(own, mirrored * _OTHER_HAND_PENALTY), self._firsts)
        return nearest

    def nearest(self, joints: Array) -> tuple[str, float] | None:
        """A label and its confidence, if any example is near enough."""
        distances = self.distances(joints)
        example, distance = self._examples[int(distances.argmin())], float(distances.min())
        return (example.label, 1 - distance / example.tolerance / 2) if distance < example.tolerance else None
