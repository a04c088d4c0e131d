"""What a spotter sees of each step: the hand's shape and how it changed since the step before."""

import numpy as np

from ..core.frames import Array
from .skeleton import TIPS, palm_centre, palm_size

RATE_HZ = 20
"""Every camera's joints are resampled to this rate."""
FEATURES = 146

_SPANS = np.zeros((9, 21), np.float32)
_SPANS[range(9), TIPS + TIPS[1:]], _SPANS[range(9), [0] * 5 + [4] * 4] = 1, -1
_NEXT, _AFTER_NEXT = [1, 2, 0], [2, 0, 1]


def motion_features(joints: Array, seen: Array) -> Array:
    """(T, FEATURES) from (T + 1, 21, 3) joints and (T) flags; a lost hand holds its last joints."""
    centre, size = palm_centre(joints)[:, None], palm_size(joints)[:, None, None]
    local = (joints - centre) / size
    shape, mean_size = local[1:], (size[1:] + size[:-1]) / 2
    travel = (centre[1:] - centre[:-1]) / mean_size
    # Joints' depth is relative to the wrist, so only growth tells of an approach.
    travel[..., 2:] = 4 * np.log(size[1:] / size[:-1])
    spans = np.sqrt(np.square(_SPANS @ local).sum(axis=-1))
    products = local[:-1].transpose(0, 2, 1) @ shape
    spin = (products[:, _NEXT, _AFTER_NEXT] - products[:, _AFTER_NEXT, _NEXT]) / 12
    changes = [travel[:, 0], spin, (shape - local[:-1]).reshape(len(shape), -1), np.diff(spans[:, :4], axis=0)]
    parts = [shape.reshape(len(shape), -1), spans[1:] - 1, seen[:, None]]
    parts.append(np.arcsinh(5 * np.concatenate(changes, axis=1)))
    return np.concatenate(parts, axis=1, dtype=np.float32)


def hold_lost(joints: Array) -> tuple[Array, Array]:
    """A whole sequence as `motion_features` takes it: held joints, the first repeated, and flags."""
    seen = np.isfinite(joints[:, 0, 0])
    last_seen = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))
    return joints[np.concatenate([last_seen[:1], last_seen])], seen
