"""Naming a hand's shape: the built-in poses by a small network, and taught ones by likeness."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.frames import Array
from ..core.labels import COUNTED, NAMED_POSES, POSE_CLASSES, RAISED_FINGERS
from ..models.model import Model
from ..models.taught import Example
from ..preprocessing import skeleton

BELIEVED = 0.8
"""A pose begins above this confidence."""
STILL_BELIEVED = 0.55
"""It goes on above this one."""
_TRUST = np.array([1, 1, 0.6])
"""Relative depth is the tracker's least certain guess."""
_OUTLINE = [
    *(skeleton.WRIST, skeleton.THUMB_BASE, *skeleton.TIPS),
    *(skeleton.INDEX_BEND, skeleton.MIDDLE_BEND, skeleton.RING_BEND, skeleton.LITTLE_BEND),
]
_PAIRS = np.triu_indices(len(_OUTLINE), 1)
_OTHER_HAND_PENALTY = 1.2


@dataclass(frozen=True)
class Shape:
    """The likeliest pose, however unlikely: a resting hand has a confidence near 0."""

    label: str
    fingers: int
    confidence: float


def built_in_shape(model: Model, joints: Array) -> Shape:
    """`joints` are upright."""
    classes, raised = model.pose_network.run(joints)
    best = int(classes[: len(NAMED_POSES) + 1].argmax())
    label = POSE_CLASSES[best]
    fingers = int(np.count_nonzero(raised > 0.5))
    if label == COUNTED:
        # A count is only as sure as its least sure finger.
        sureness = float(np.maximum(raised, 1 - raised).min()) if fingers else 0.0
        return Shape(f"fingers_{max(fingers, 1)}", fingers, float(classes[best]) * sureness)
    if label == "pointing":
        fingers = 1 + int(raised[0] > 0.5)
    return Shape(label, fingers if label == "pointing" else RAISED_FINGERS[label].count("1"), float(classes[best]))


class ShapeReader:
    """A model's poses, built-in and taught."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._taught = TaughtPoses(model.taught_poses) if model.taught_poses else None

    def read(self, joints: Array) -> tuple[Shape, Shape | None]:
        """The built-in shape, then the taught pose if it is one."""
        shape = built_in_shape(self._model, joints)
        if self._taught and (taught := self._taught.nearest(joints)):
            return shape, replace(shape, label=taught[0], confidence=taught[1])
        return shape, None


def _outline(joints: Array) -> Array:
    """(T, values): the gaps within the outline, then with less weight the way that it faces."""
    local = skeleton.describe(joints).local[:, _OUTLINE] * _TRUST
    gaps = np.linalg.norm(local[:, _PAIRS[0]] - local[:, _PAIRS[1]], axis=2)
    facing = local.reshape(len(local), -1) / np.sqrt(len(_OUTLINE))
    return np.concatenate([gaps / np.sqrt(gaps.shape[1]), 0.4 * facing], axis=1)


class TaughtPoses:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._own, self._mirrored = (
            np.concatenate([_outline(example.joints * (side, 1, 1)) for example in examples]) for side in (1, -1)
        )
        self._firsts = np.cumsum([0] + [len(example.joints) for example in examples[:-1]])

    def distances(self, joints: Array) -> Array:
        """To each example, made with either hand."""
        described = _outline(joints[None])
        own, mirrored = (np.linalg.norm(v - described, axis=1) for v in (self._own, self._mirrored))
        nearest: Array = np.minimum.reduceat(np.minimum(own, mirrored * _OTHER_HAND_PENALTY), self._firsts)
        return nearest

    def nearest(self, joints: Array) -> tuple[str, float] | None:
        """A label and its confidence, if any example is near enough."""
        distances = self.distances(joints)
        example = self._examples[int(distances.argmin())]
        distance = float(distances.min())
        return (example.label, 1 - distance / example.tolerance / 2) if distance < example.tolerance else None
