"""What the pose network sees of one hand."""

import numpy as np

from ..core.frames import Array
from .skeleton import describe

POSE_FEATURES = 63 + 9 + 60


def pose_features(joints: Array) -> Array:
    """(N, POSE_FEATURES) from (N, 21, 3) upright joints."""
    hand = describe(joints)
    parts = [hand.local.reshape(len(joints), -1), 2 * hand.gaps - 2, hand.bones.reshape(len(joints), -1)]
    return np.concatenate(parts, axis=1, dtype=np.float32)
