"""Geometry of MediaPipe's 21 joints, free of resolution and distance."""

import statistics

import numpy as np

from ..core.frames import Array

WRIST = 0
KNUCKLES = [5, 9, 13, 17]
TIPS = [4, 8, 12, 16, 20]
PALM_SIZE_M = 0.088
"""An adult's `palm_size`."""
PARENTS = [0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19]
BONES = np.array([*zip(PARENTS[1:], range(1, 21), strict=True), (5, 9), (9, 13), (13, 17)])

PALM_WEIGHTS = np.zeros(21, np.float32)
PALM_WEIGHTS[WRIST], PALM_WEIGHTS[KNUCKLES] = 0.4, 0.15
# Three palm lengths and the knuckle line: one of the two directions is never foreshortened.
_PALM_EDGES = np.zeros((4, 21), np.float32)
_PALM_EDGES[range(4), [5, 9, 17, 17]], _PALM_EDGES[range(4), [0, 0, 0, 5]] = 1, -1
_PALM_EDGES[3] *= 1.5
# From the wrist: to the index knuckle, to the little finger's, and to the middle of all that can bend.
_CHIRAL_AXES = np.zeros((3, 21), np.float32)
_CHIRAL_AXES[:, WRIST], _CHIRAL_AXES[[0, 1], [5, 17]], _CHIRAL_AXES[2, [2, 3, *TIPS]] = -1, 1, 1 / 7


def palm_centre(joints: Array) -> Array:
    """The palm joint, which SHREC'17 has and MediaPipe lacks: (..., 21, D) to (..., D)."""
    centre: Array = PALM_WEIGHTS @ joints
    return centre


def palm_size(joints: Array) -> Array:
    """About the wrist-to-knuckle length, whatever the pose: (..., 21, D) to (...)."""
    edges = _PALM_EDGES @ joints
    size: Array = np.maximum(np.sqrt((edges * edges).sum(axis=(-2, -1)) / 4), 1e-6)
    return size


def usual_size(joints: Array) -> float:
    """The median palm size. NumPy's median imports a module on first use, which would delay a gesture."""
    return float(statistics.median(palm_size(joints).ravel().tolist()))


def normalise(joints: Array) -> Array:
    """A (T, 21, D) clip in palm sizes, with the first frame's palm as the origin."""
    normalised: Array = (joints - palm_centre(joints[0])) / usual_size(joints)
    return normalised


def rightness(joints: Array) -> Array:
    """Positive for a right hand in the mirrored view: fingers only bend to the palm's side."""
    side: Array = -np.linalg.det(_CHIRAL_AXES @ np.nan_to_num(joints)) / palm_size(joints) ** 3
    return side


def sample_evenly(stack: Array, count: int) -> Array:
    """Take frame floor(j * T / count) for each j; short clips repeat frames."""
    sampled: Array = stack[np.arange(count) * len(stack) // count]
    return sampled


def resample(time_s: Array, joints: Array, at_s: Array, max_gap_s: float = np.inf) -> Array:
    """Interpolate joints at new times, across lost frames; NaN inside longer gaps."""
    seen = np.isfinite(joints[:, 0, 0])
    if not seen.any():
        return np.full((len(at_s), *joints.shape[1:]), np.nan, np.float32)
    time_s, joints = time_s[seen], joints[seen]
    position = np.interp(at_s, time_s, np.arange(len(time_s)))
    before, after = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)
    weight = (position - before).astype(np.float32)[:, None, None]
    result: Array = joints[before] + (joints[after] - joints[before]) * weight
    bridged = np.maximum(time_s[after], at_s) - np.minimum(time_s[before], at_s)
    result[bridged > max_gap_s] = np.nan
    return result
