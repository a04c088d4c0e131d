"""What one hand's joints cannot tell: where the view ends, and what the other hand is doing."""

import numpy as np

from ..core.frames import NS_PER_S
from ..preprocessing import skeleton
from .buffer import Sample, WindowedBuffer

_CROSSING_PALMS = 2.0
_PACE_NS, _AHEAD_S = NS_PER_S // 12, 0.3
_RUN_UP = 0.12
"""A stroke that starts this share of the image beyond the middle was aimed across it, not out of it."""


def is_leaving(samples: list[Sample], size: tuple[int, int]) -> bool:
    """Whether the palm was last seen about to pass the image's edge."""
    before = next((s for s in reversed(samples) if samples[-1].stamp_ns - s.stamp_ns >= _PACE_NS), None)
    if before is None:
        return False
    path = skeleton.palm_centre(np.array([sample.hand.pixels for sample in samples]))[:, :2] / size - 0.5
    step = path[-1] - (skeleton.palm_centre(before.hand.pixels)[:2] / size - 0.5)
    velocity = step * NS_PER_S / (samples[-1].stamp_ns - before.stamp_ns)
    heading = np.sign(velocity)
    exits = ((path[-1] + velocity * _AHEAD_S) * heading > 0.5) & (np.abs(velocity) > 0.2)
    return bool((exits & ((path * heading).min(axis=0) > -_RUN_UP)).any())


def crossed(samples: list[Sample], other: WindowedBuffer) -> bool:
    """Whether another hand moved past or with this one: clapping and crossing are not commands."""
    theirs = {s.stamp_ns: s.joints for s in other.between(samples[0].stamp_ns, samples[-1].stamp_ns)}
    together = np.array([(s.joints, theirs[s.stamp_ns]) for s in samples if s.stamp_ns in theirs])
    if len(together) < 2:
        return False
    paths = skeleton.palm_centre(together)[..., :2] / np.median(skeleton.palm_size(together))
    own_travel, their_travel = np.linalg.norm(np.ptp(paths, axis=0), axis=1)
    nearest = np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).min()
    return bool(nearest < _CROSSING_PALMS and their_travel > max(own_travel / 2, 0.7))
