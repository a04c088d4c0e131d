"""The last few seconds of one hand."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..core.clips import Clip
from ..core.frames import NS_PER_S, Array, Hand

WINDOW_S = 6.0
"""The longest gesture."""
_MAX_SAMPLES = 2048
"""The window at over 300 Hz; it bounds memory when stamps crawl."""


@dataclass(frozen=True)
class Sample:
    stamp_ns: int
    hand: Hand
    joints: Array
    """Upright, mirrored, and with the camera's own movement taken out."""
    images: dict[str, Array]
    in_zone: bool


class WindowedBuffer:
    def __init__(self) -> None:
        self.samples: deque[Sample] = deque(maxlen=_MAX_SAMPLES)

    def append(self, sample: Sample) -> None:
        self.samples.append(sample)
        while sample.stamp_ns - self.samples[0].stamp_ns > WINDOW_S * NS_PER_S:
            self.samples.popleft()

    def between(self, start_ns: int, end_ns: int) -> list[Sample]:
        return [sample for sample in self.samples if start_ns <= sample.stamp_ns <= end_ns]


def to_clip(samples: list[Sample]) -> Clip:
    """The images are spread evenly in time, as a clip's must be, whatever frames were lost."""
    time_s = np.array([sample.stamp_ns - samples[0].stamp_ns for sample in samples]) / NS_PER_S
    images, even_s = {}, np.linspace(0, time_s[-1], len(samples))
    for name in {name for sample in samples for name in sample.images}:
        having = [index for index, sample in enumerate(samples) if name in sample.images]
        if 2 * len(having) >= len(samples):
            nearest = np.rint(np.interp(even_s, time_s[having], np.arange(len(having)))).astype(int)
            images[name] = np.stack([samples[having[index]].images[name] for index in nearest])
    return Clip(time_s, np.stack([sample.joints for sample in samples]), images)
