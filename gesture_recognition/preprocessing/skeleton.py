"""The one description of a hand: MediaPipe's 21 joints by name, free of resolution and distance."""

import statistics
from typing import Any, NamedTuple

import numpy as np

from ..core.frames import JOINTS, Array

WRIST = 0
THUMB_ROOT, THUMB_BASE, THUMB_BEND, THUMB_TIP = range(1, 5)
INDEX_BASE, INDEX_BEND, INDEX_END, INDEX_TIP = range(5, 9)
MIDDLE_BASE, MIDDLE_BEND, MIDDLE_END, MIDDLE_TIP = range(9, 13)
RING_BASE, RING_BEND, RING_END, RING_TIP = range(13, 17)
LITTLE_BASE, LITTLE_BEND, LITTLE_END, LITTLE_TIP = range(17, 21)
KNUCKLES = [INDEX_BASE, MIDDLE_BASE, RING_BASE, LITTLE_BASE]
FINGERTIPS = [INDEX_TIP, MIDDLE_TIP, RING_TIP, LITTLE_TIP]
TIPS = [THUMB_TIP, *FINGERTIPS]
PARENTS = [WRIST if joint in (WRIST, *KNUCKLES) else joint - 1 for joint in range(JOINTS)]
_LIMBS = [(PARENTS[joint], joint) for joint in range(1, JOINTS)]
BONES = np.array([*_LIMBS, (INDEX_BASE, MIDDLE_BASE), (MIDDLE_BASE, RING_BASE), (RING_BASE, LITTLE_BASE)])
"""What a drawing of the hand joins."""
GAPS = [(WRIST, tip) for tip in TIPS] + [(THUMB_TIP, tip) for tip in FINGERTIPS]
"""How far each finger reaches, then how far the thumb is from each."""
PALM_SIZE_M = 0.088
"""An adult's `palm_size`."""

PALM_WEIGHTS = np.zeros(JOINTS, np.float32)
PALM_WEIGHTS[WRIST] = 0.4
PALM_WEIGHTS[KNUCKLES] = 0.15


def _differences(pairs: list[tuple[int, int]]) -> Array:
    """The matrix that gives the vector from each pair's first joint to its second."""
    first, second = np.transpose(pairs)
    matrix: Array = np.eye(JOINTS, dtype=np.float32)[second] - np.eye(JOINTS, dtype=np.float32)[first]
    return matrix


# Three palm lengths and the knuckle line: one of the two directions is never foreshortened.
_PALM_EDGES = _differences([(WRIST, INDEX_BASE), (WRIST, MIDDLE_BASE), (WRIST, LITTLE_BASE), (INDEX_BASE, LITTLE_BASE)])
_PALM_EDGES[-1] *= 1.5
# From the wrist: to the index knuckle, to the little finger's, and to the middle of all that can bend.
_TO_BENDING_JOINTS = _differences([(WRIST, joint) for joint in (THUMB_BASE, THUMB_BEND, *TIPS)]).mean(axis=0)
_CHIRAL_AXES = np.vstack([_differences([(WRIST, INDEX_BASE), (WRIST, LITTLE_BASE)]), _TO_BENDING_JOINTS])

MEASURES = np.vstack([PALM_WEIGHTS, _PALM_EDGES, _differences(GAPS + _LIMBS)])
"""One product with the joints gives the palm, its edges, the gaps and the bones."""
_FIRST_GAP = 1 + len(_PALM_EDGES)
_FIRST_BONE = _FIRST_GAP + len(GAPS)


class HandDescription(NamedTuple):
    palm: Any
    """(..., 3), in the joints' own units."""
    size: Any
    """(...), likewise."""
    local: Any
    """(..., 21, 3): the joints around the palm, in palm sizes."""
    gaps: Any
    """(..., 9): the lengths of `GAPS`, in palm sizes."""
    bones: Any
    """(..., 20, 3): each bone's direction."""


def _size(edges: Any) -> Any:
    return ((edges * edges).sum((-2, -1)) / len(_PALM_EDGES) + 1e-12) ** 0.5


def describe(joints: Any, measures: Any = MEASURES) -> HandDescription:
    """For (..., 21, 3) joints in an array, or in a tensor if `measures` is `MEASURES` as a tensor too."""
    measured = measures @ joints
    size = _size(measured[..., 1:_FIRST_GAP, :])
    scale = 1 / size[..., None, None]
    gaps = measured[..., _FIRST_GAP:_FIRST_BONE, :] * scale
    bones = measured[..., _FIRST_BONE:, :] * scale
    return HandDescription(
        palm=measured[..., 0, :],
        size=size,
        local=(joints - measured[..., :1, :]) * scale,
        gaps=((gaps * gaps).sum(-1) + 1e-4) ** 0.5,
        bones=bones / ((bones * bones).sum(-1)[..., None] + 1e-3) ** 0.5,
    )


def palm_centre(joints: Array) -> Array:
    """The palm joint, which SHREC'17 has and MediaPipe lacks: (..., 21, D) to (..., D)."""
    centre: Array = PALM_WEIGHTS @ joints
    return centre


def palm_size(joints: Array) -> Array:
    """About the wrist-to-knuckle length, whatever the pose: (..., 21, D) to (...)."""
    size: Array = _size(_PALM_EDGES @ joints)
    return size


def is_seen(joints: Array) -> Array:
    """Which of (T, 21, D) frames show the hand; the others are NaN."""
    seen: Array = np.isfinite(joints[:, WRIST, 0])
    return seen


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
    seen = is_seen(joints)
    if not seen.any():
        return np.full((len(at_s), *joints.shape[1:]), np.nan, np.float32)
    time_s = time_s[seen]
    joints = joints[seen]
    position = np.interp(at_s, time_s, np.arange(len(time_s)))
    before = np.floor(position).astype(np.intp)
    after = np.ceil(position).astype(np.intp)
    weight = (position - before).astype(np.float32)[:, None, None]
    result: Array = joints[before] + (joints[after] - joints[before]) * weight
    bridged = np.maximum(time_s[after], at_s) - np.minimum(time_s[before], at_s)
    result[bridged > max_gap_s] = np.nan
    return result
