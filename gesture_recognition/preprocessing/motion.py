"""A hand's frames as steps at one fixed rate, and what the networks see of those steps."""

from dataclasses import dataclass

import numpy as np

from ..core.clips import Clip
from ..core.frames import Array
from .skeleton import FINGERTIPS, describe, is_seen, resample

RATE_HZ = 20
"""Every camera's joints are resampled to this rate."""
FEATURES = 155
TRAVELS = 8
"""The first features are plain changes, which can be added up over time."""
LONGEST_GLIDE_S = 0.25
"""Between frames farther apart than this the camera stalled: the hand was not seen to move."""
_EDGE_PALMS = 2.0
"""The image's edge matters to a hand within about this distance."""
_SAME_TIME_S = 1e-6
_NEXT_AXIS = [1, 2, 0]
_AXIS_AFTER_NEXT = [2, 0, 1]


def at_steps(time_s: Array, values: Array, step_s: Array) -> Array:
    """(T, points, D) values of frames, NaN where the hand was lost, at the times of steps.

    A step needs only the frames on either side of it, so a live camera gives the same steps as a recording.
    """
    after = np.minimum(np.searchsorted(time_s, step_s - _SAME_TIME_S), len(time_s) - 1)
    before = np.maximum(after - 1, 0)
    gap_s = time_s[after] - time_s[before]
    wait_s = np.maximum(time_s[after] - step_s, 0)
    glides = is_seen(values)[before] & (gap_s <= LONGEST_GLIDE_S)
    later = values[after]
    earlier = values[np.where(glides, before, after)]
    share = (wait_s / np.maximum(gap_s, _SAME_TIME_S)).astype(np.float32)
    steps: Array = later + (earlier - later) * share[:, None, None]
    steps[~glides & (wait_s >= 1 / RATE_HZ - _SAME_TIME_S)] = np.nan
    return steps


def at_rate(clip: Clip) -> Array:
    """A clip's joints as steps, from where the hand is first seen to where it last is, with its gaps bridged."""
    seen_s = clip.time_s[is_seen(clip.joints)]
    return resample(clip.time_s, clip.joints, np.arange(seen_s[0], seen_s[-1] + _SAME_TIME_S, 1 / RATE_HZ))


def motion_features(joints: Array, views: Array, seen: Array) -> Array:
    """(T, FEATURES) from (T + 1, 21, 3) joints, (T, 2, 3) views and (T) flags; a lost hand holds its last joints."""
    hand = describe(joints)
    local = hand.local[1:]
    size = hand.size[1:, None]
    earlier_size = hand.size[:-1, None]
    travel = (hand.palm[1:, :2] - hand.palm[:-1, :2]) * (2 / (size + earlier_size))
    # Joints' depth is relative to the wrist, so only growth tells of an approach.
    growth = 4 * np.log(size / earlier_size)
    products = hand.local[:-1].transpose(0, 2, 1) @ local
    spin = (products[:, _NEXT_AXIS, _AXIS_AFTER_NEXT] - products[:, _AXIS_AFTER_NEXT, _NEXT_AXIS]) / 12
    moved = local - hand.local[:-1]
    fingertips = travel + moved[:, FINGERTIPS, :2].sum(axis=1) / len(FINGERTIPS)
    gap_changes = hand.gaps[1:] - hand.gaps[:-1]
    speeds = [np.hypot(way[:, :1], way[:, 1:]) for way in (travel, fingertips)]
    travels = [travel, fingertips, *speeds, growth, spin[:, 2:]]
    changes = np.concatenate([spin[:, :2], moved.reshape(len(local), -1), gap_changes[:, :6]], axis=1)

    to_corners = (views[..., :2] - hand.palm[1:, None, :2]) * np.array([[-1], [1]], np.float32)
    from_middle = (to_corners[:, 0] - to_corners[:, 1]) / (to_corners[:, 0] + to_corners[:, 1])
    nearness = np.exp(-to_corners.reshape(-1, 4).clip(0) / (size * _EDGE_PALMS))
    place = [from_middle.clip(-1, 1), nearness]
    shape = [local[:, 1:].reshape(len(local), -1), hand.gaps[1:] - 1, seen[:, None]]
    return np.concatenate([*travels, np.arcsinh(5 * changes), *shape, *place], axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Steps:
    """One hand at `RATE_HZ`, upright and mirrored. Live frames, takes and training streams all become this."""

    joints: Array
    """(T, 21, 3); NaN where the hand was lost."""
    views: Array
    """(T, 2, 3): the image's top left and bottom right corners, in the joints' coordinates."""
    images: list[dict[str, Array]]
    """What was kept of each step's frame."""

    def features(self) -> Array:
        """What a spotter sees of each step."""
        seen = is_seen(self.joints)
        last_seen = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))
        return motion_features(self.joints[np.append(last_seen[0], last_seen)], self.views[last_seen], seen)

    def clip(self, first: int, last: int) -> Clip | None:
        """What a classifier or a take gets: these steps, from where the hand is first seen to where it last is."""
        first = max(first, 0)
        seen = first + np.flatnonzero(is_seen(self.joints[first : last + 1]))
        if len(seen) < 3:
            return None
        steps = np.arange(seen[0], seen[-1] + 1)
        images = {}
        for name in {name for step in seen for name in self.images[step]}:
            having = [step for step in seen if name in self.images[step]]
            if 2 * len(having) >= len(seen):
                nearest = np.rint(np.interp(steps, having, np.arange(len(having)))).astype(int)
                images[name] = np.stack([self.images[having[index]][name] for index in nearest])
        return Clip((steps - steps[0]) / RATE_HZ, self.joints[steps], images)
