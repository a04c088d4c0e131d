"""What a gesture's own window cannot tell: what came before, where the view ends, and what the other hand does."""

import numpy as np

from ..core.frames import NS_PER_S, Event
from ..preprocessing import skeleton
from .buffer import Sample, WindowedBuffer

_CROSSING_PALMS = 2.0
_LOOK_BACK_NS, _TICK_S, _BUSY_PALMS_PER_S, _ONE_REACH_S = 3 * NS_PER_S, 0.1, 1.0, 0.5
_STRAIGHT = {"swipe_left": 0, "swipe_right": 0, "swipe_up": 1, "swipe_down": 1}
"""Each with its axis in the upright view."""
_PACE_NS, _AHEAD_S = NS_PER_S // 12, 0.3
_RUN_UP = 0.12
"""A stroke that starts this share of the image beyond the middle was aimed across it, not out of it."""


def is_leaving(event: Event, buffer: WindowedBuffer, size: tuple[int, int], rotation_deg: int) -> bool:
    """Whether a swipe's own stroke was last seen about to carry the palm past the image's edge."""
    samples = buffer.between(event.start_ns, buffer.samples[-1].stamp_ns)
    stamps_ns = np.array([sample.stamp_ns for sample in samples])
    if event.label not in _STRAIGHT or len(samples) < 2:
        return False
    path = skeleton.palm_centre(np.array([sample.hand.pixels for sample in samples]))[:, :2]
    axis = (_STRAIGHT[event.label] + rotation_deg // 90) % 2
    along = path[:, axis] / size[axis] - 0.5
    before = max(int(np.searchsorted(stamps_ns, stamps_ns[-1] - _PACE_NS, "right")) - 1, 0)
    velocity = (along[-1] - along[before]) * NS_PER_S / (stamps_ns[-1] - stamps_ns[before])
    along *= np.sign(velocity)
    return bool(abs(velocity) > 0.2 and along[-1] + abs(velocity) * _AHEAD_S > 0.5 and along.min() > -_RUN_UP)


def restlessness(buffer: WindowedBuffer, since_ns: int, start_ns: int) -> float:
    """From 0 to 1, how busy the hand was before a gesture began. Talking hands seldom rest."""
    samples = buffer.between(max(since_ns, start_ns - _LOOK_BACK_NS), start_ns)
    if len(samples) < 2:
        return 0.0
    time_s = np.array([sample.stamp_ns - samples[0].stamp_ns for sample in samples]) / NS_PER_S
    joints = np.array([sample.joints for sample in samples])
    joints = skeleton.resample(time_s, joints, np.arange(0, time_s[-1], _TICK_S), max_gap_s=2 * _TICK_S)
    steps = np.linalg.norm(np.diff(skeleton.palm_centre(joints)[:, :2], axis=0), axis=1) / skeleton.palm_size(
        joints[1:]
    )
    busy_s = np.count_nonzero(steps > _BUSY_PALMS_PER_S * _TICK_S) * _TICK_S
    return float(np.clip(busy_s - _ONE_REACH_S, 0, 1))


def crossed(samples: list[Sample], other: WindowedBuffer) -> bool:
    """Whether another hand moved past or with this one: clapping and crossing are not commands."""
    theirs = {s.stamp_ns: s.joints for s in other.between(samples[0].stamp_ns, samples[-1].stamp_ns)}
    together = np.array([(s.joints, theirs[s.stamp_ns]) for s in samples if s.stamp_ns in theirs])
    if len(together) < 2:
        return False
    paths = skeleton.palm_centre(together)[..., :2] / skeleton.usual_size(together)
    own_travel, their_travel = np.linalg.norm(np.ptp(paths, axis=0), axis=1)
    nearest = np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).min()
    return bool(nearest < _CROSSING_PALMS and their_travel > max(own_travel / 2, 0.7))
