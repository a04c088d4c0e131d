"""Windows of one hand's steps, spaced by how much it moves, so that pace and pauses hardly matter."""

import numpy as np

from ..core.frames import Array
from .skeleton import INDEX_TIP, LITTLE_TIP, MIDDLE_TIP, PALM_WEIGHTS, THUMB_TIP, describe, palm_size

POINTS = 24
WINDOW_FEATURES = 84
_MOVERS = np.vstack([PALM_WEIGHTS, np.eye(len(PALM_WEIGHTS))[[THUMB_TIP, INDEX_TIP, MIDDLE_TIP, LITTLE_TIP]]])
_JITTER_PALMS = 0.015
STILL_PROGRESS = 0.015
"""What a step adds even at rest, so that a held shape has a length too."""
REST_STEPS = 5
_RESTING_PALMS = (0.12, 0.5)
_ROUND_RADIUS_PALMS = (0.2, 0.45)
"""Any hand sways in loops that are smaller than this."""
_SMALL_PATH_PALMS = 0.5
"""Paths are brought to one size, but one below about this stays small."""


def advances(joints: Array) -> Array:
    """The progress of each of (T, 21, 3) steps, in palms. It looks two steps back, which halves jitter."""
    movers = _MOVERS @ joints[..., :2]
    moved = movers - movers[np.maximum(np.arange(len(joints)) - 2, 0)]
    travel = np.linalg.norm(moved, axis=2).mean(axis=1) / (2 * palm_size(joints))
    progress: Array = np.maximum(travel - _JITTER_PALMS, 0) + STILL_PROGRESS
    return progress


def unrest(joints: Array) -> Array:
    """From 0 to 1: how far the hand is from having rested in the `REST_STEPS` up to each step."""
    earlier = joints[np.maximum(np.arange(len(joints)) - REST_STEPS, 0)]
    moved = np.linalg.norm(_MOVERS @ (joints - earlier)[..., :2], axis=2).mean(axis=1) / palm_size(joints)
    share: Array = np.interp(moved, _RESTING_PALMS, (0, 1))
    return share


def at_progress(joints: Array, progress: Array, wanted: Array) -> Array:
    """Joints at each of `wanted`, given the sum of the advances up to each step."""
    position = np.interp(wanted, progress, np.arange(len(progress)))
    before = position.astype(np.intp)
    after = np.minimum(before + 1, len(joints) - 1)
    share = (position - before).astype(np.float32)[..., None, None]
    between: Array = joints[before] * (1 - share) + joints[after] * share
    return between


def whole_window(joints: Array, share: float = 1.0) -> tuple[Array, float]:
    """(POINTS, 21, 3) of the steps up to this share of the way, and their progress."""
    progress = advances(joints).cumsum()
    length = max(float(np.ptp(progress)), STILL_PROGRESS) * share
    return at_progress(joints, progress, progress[0] + np.linspace(0, length, POINTS)), length


def roundness(windows: Array) -> Array:
    """For each window: 1 if the palm goes round clockwise, -1 the other way, 0.3 for half a lap, and 0 for a line."""
    path = (PALM_WEIGHTS @ windows[..., :2]) @ np.array([1, 1j])
    path -= path.mean(axis=1, keepdims=True)
    laps = np.angle(path[:, 1:] * path[:, :-1].conj()).sum(axis=1) / (2 * np.pi)
    spread = np.square(np.abs(path)).mean(axis=1) + 1e-9
    stretch = np.abs(np.square(path).mean(axis=1))
    thickness = np.sqrt((spread - stretch) / (spread + stretch))
    is_large = np.interp(np.sqrt(spread) / palm_size(windows).mean(axis=1), _ROUND_RADIUS_PALMS, (0, 1))
    signed: Array = laps.clip(-1, 1) * thickness * is_large
    return signed


def window_features(windows: Array) -> Array:
    """(N, POINTS, WINDOW_FEATURES) from (N, POINTS, 21, 3) joints."""
    hand = describe(windows)
    size = hand.size.mean(axis=1)[:, None, None]
    paths = np.concatenate([hand.palm[..., :2], windows[:, :, INDEX_TIP, :2]], axis=2) / size
    paths -= paths.mean(axis=1, keepdims=True)
    extent = np.sqrt(np.square(paths).mean(axis=(1, 2), keepdims=True) + _SMALL_PATH_PALMS**2 / 4)
    paths /= extent
    headings = np.tanh(3 * np.gradient(paths, axis=1))
    growth = 4 * np.log(hand.size[..., None] / size)
    scale = np.broadcast_to(np.log(extent), growth.shape)
    local = hand.local[:, :, 1:].reshape(*growth.shape[:2], -1)
    reaches = hand.gaps[..., :5]
    changes = 3 * (reaches - reaches.mean(axis=1, keepdims=True))
    parts = [2 * paths, 2 * headings, growth, scale, local, hand.gaps - 1, changes]
    return np.concatenate(parts, axis=2, dtype=np.float32)
