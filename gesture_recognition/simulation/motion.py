"""Movement as a sum of overlapping minimum-jerk strokes, which is how people move."""

from dataclasses import dataclass

import numpy as np

from ..core.frames import Array
from .hand import POSE_SIZE, SHAPE, SHAPES


def minimum_jerk(progress: Array) -> Array:
    progress = np.clip(progress, 0, 1)
    eased: Array = progress**3 * (10 - 15 * progress + 6 * progress**2)
    return eased


def pose(shape: str | None = None, parts: dict[int, float] | None = None) -> Array:
    """A pose, or without a shape a change of pose."""
    vector = np.zeros(POSE_SIZE)
    if shape is not None:
        vector[SHAPE] = SHAPES[shape]
    for index, value in (parts or {}).items():
        vector[index] = value
    return vector


@dataclass(frozen=True)
class Span:
    label: str
    start_s: float
    end_s: float


class Motion:
    """Built stroke by stroke; `now_s` and `pose` are where the last one ends."""

    def __init__(self, start: Array) -> None:
        self.start = start
        self.pose = start
        self.now_s = 0.0
        self.spans: list[Span] = []
        self.undone_s: dict[Span, float] = {}
        """When a gesture's hold and return were over."""
        self._timings = [(0.0, 1.0, 0.0)]
        self._changes = [np.zeros(POSE_SIZE)]
        self._bulges = [np.zeros(POSE_SIZE)]

    def wait(self, seconds: float) -> None:
        """A negative wait lets the next stroke begin before the last has ended."""
        self.now_s += seconds

    def move(self, change: Array, seconds: float, steadiness: float = 0.0, bulge: Array | None = None) -> None:
        """A `steadiness` of 1 keeps one speed throughout. `bulge` is how far its middle lies off the straight way."""
        self._timings.append((self.now_s, seconds, steadiness))
        self._changes.append(change)
        self._bulges.append(np.zeros(POSE_SIZE) if bulge is None else bulge)
        self.pose = self.pose + change
        self.now_s += seconds

    def move_to(self, target: Array, seconds: float) -> None:
        self.move(target - self.pose, seconds)

    def at(self, time_s: Array) -> Array:
        """(T, POSE_SIZE) poses."""
        starts, durations, steadiness = np.transpose(self._timings)
        elapsed = ((time_s[:, None] - starts) / durations).clip(0, 1)
        progress = minimum_jerk(elapsed) * (1 - steadiness) + elapsed * steadiness
        poses: Array = self.start + progress @ np.array(self._changes)
        poses += 4 * progress * (1 - progress) @ np.array(self._bulges)
        return poses
