"""Movement as a sum of overlapping minimum-jerk strokes, which is how people move."""

from dataclasses import dataclass

import numpy as np

from ...core.frames import Array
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
        self._timings = [(0.0, 1.0)]
        self._changes = [np.zeros(POSE_SIZE)]

    def wait(self, seconds: float) -> None:
        """A negative wait lets the next stroke begin before the last has ended."""
        self.now_s += seconds

    def move(self, change: Array, seconds: float) -> None:
        self._timings.append((self.now_s, seconds))
        self._changes.append(change)
        self.pose = self.pose + change
        self.now_s += seconds

    def move_to(self, target: Array, seconds: float) -> None:
        self.move(target - self.pose, seconds)

    def at(self, time_s: Array) -> Array:
        """(T, POSE_SIZE) poses."""
        starts, durations = np.transpose(self._timings)
        progress = minimum_jerk((time_s[:, None] - starts) / durations)
        poses: Array = self.start + progress @ np.array(self._changes)
        return poses
