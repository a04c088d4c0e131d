"""A right hand's kinematics, in the mirrored view: +x its owner's right, +y down, +z backwards.

A pose is a vector: the wrist's position in metres, four angles of the whole hand, then a shape.
At zero the fingers point up and the palm faces the camera. Angles are in degrees.
"""

import numpy as np

from ..core.frames import Array, Intrinsics

X = 0
Y = 1
Z = 2
ROLL = 3
"""Clockwise about the line of sight."""
YAW = 4
"""Swings forward-pointing fingers to the right."""
PITCH = 5
"""Tips the fingers towards the camera, then down."""
TWIST = 6
"""About the hand's own length; -90 is a handshake."""
SHAPE = slice(7, 22)
FINGER_BENDS = slice(7, 15)
THUMB_BENDS = slice(16, 22)
POSE_SIZE = 22
CAMERA = Intrinsics(560.0, 560.0, 319.5, 239.5)

_THUMB_BASE = np.array([-0.027, -0.022, -0.008])
_THUMB_BONES = np.array([0.038, 0.032, 0.026])
_KNUCKLES = np.array([[-0.026, -0.089, 0], [-0.003, -0.092, 0], [0.018, -0.086, -0.002], [0.037, -0.075, -0.005]])
_FINGER_BONES = np.array([[0.040, 0.024, 0.021], [0.044, 0.028, 0.022], [0.041, 0.026, 0.022], [0.032, 0.019, 0.019]])
_FAN = np.array([-1.0, -0.15, 0.65, 1.7])

# A finger is (knuckle bend, curl); a thumb is each bone's (lean to the right, lift off the palm).
_STRAIGHT = (4, 4)
_LOOSE = (18, 22)
_CLAWED = (22, 48)
_PINCHED = (52, 36)
_HOOKED = (62, 40)
_FOLDED = (72, 100)
_THUMB_OUT = (-48, 12, -44, 8, -52, 5)
_THUMB_BESIDE = (-28, 14, -10, 8, -6, 5)
_THUMB_OPPOSED = (-14, 52, 6, 42, 14, 18)
_THUMB_ACROSS = (-14, 38, 42, 36, 76, 4)
_THUMB_UP = (-48, 18, -66, 12, -86, 5)


def _shape(fingers: list[tuple[int, int]], thumb: tuple[int, ...], spread: float) -> Array:
    return np.array([*np.transpose(fingers).ravel(), spread, *thumb], float)


SHAPES = {
    "open": _shape([_STRAIGHT] * 4, _THUMB_OUT, 11),
    "flat": _shape([_STRAIGHT] * 4, _THUMB_BESIDE, 1),
    "loose": _shape([_LOOSE] * 4, _THUMB_OUT, 7),
    "claw": _shape([_CLAWED] * 4, (-34, 44, -24, 40, -4, 30), 12),
    "beak": _shape([_PINCHED] * 4, _THUMB_OPPOSED, -6),
    "fist": _shape([_FOLDED] * 4, _THUMB_ACROSS, 0),
    "thumb": _shape([_FOLDED] * 4, _THUMB_UP, 0),
    "one": _shape([_STRAIGHT] + [_FOLDED] * 3, _THUMB_ACROSS, 3),
    "two": _shape([_STRAIGHT] * 2 + [_FOLDED] * 2, _THUMB_ACROSS, 14),
    "three": _shape([_STRAIGHT] * 3 + [_FOLDED], _THUMB_ACROSS, 11),
    "four": _shape([_STRAIGHT] * 4, (-4, 34, 56, 18, 84, 0), 10),
    "love_you": _shape([_STRAIGHT, _FOLDED, _FOLDED, _STRAIGHT], _THUMB_OUT, 9),
    "ok": _shape([_PINCHED] + [_STRAIGHT] * 3, _THUMB_OPPOSED, 9),
    "caliper": _shape([(14, 12)] + [_FOLDED] * 3, (-40, 40, -42, 40, -40, 34), 4),
    "pair": _shape([_STRAIGHT] * 2 + [_FOLDED] * 2, _THUMB_ACROSS, 0),
    "hook": _shape([_HOOKED] + [_FOLDED] * 3, _THUMB_ACROSS, 3),
    "hooks": _shape([_HOOKED] * 2 + [_FOLDED] * 2, _THUMB_ACROSS, 0),
    "tripod": _shape([_PINCHED] * 2 + [_FOLDED] * 2, _THUMB_OPPOSED, -2),
    "trident": _shape([_STRAIGHT] * 2 + [_FOLDED] * 2, _THUMB_OUT, 13),
    "ell": _shape([_STRAIGHT] + [_FOLDED] * 3, _THUMB_OUT, 4),
    "nip": _shape([_PINCHED] + [_FOLDED] * 3, _THUMB_OPPOSED, 2),
}


def rotation(axis: int, degrees: Array) -> Array:
    """(..., 3, 3) matrices about X, Y or Z, with the signs of PITCH, YAW and ROLL."""
    first, second = [(1, 2), (0, 2), (0, 1)][axis]
    cosine = np.cos(np.radians(degrees))
    sine = np.sin(np.radians(degrees))
    matrices = np.zeros((*np.shape(degrees), 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = cosine
    matrices[..., second, second] = cosine
    matrices[..., first, second] = -sine
    matrices[..., second, first] = sine
    return matrices


def _bones(lean: Array, lift: Array) -> Array:
    lean = np.radians(lean)
    lift = np.radians(lift)
    return np.stack([np.sin(lean) * np.cos(lift), -np.cos(lean) * np.cos(lift), -np.sin(lift)], -1)


def joints_of(poses: Array) -> Array:
    """(T, 21, 3) joints in metres for (T, POSE_SIZE) poses."""
    shape = poses[:, SHAPE]
    bend = shape[:, :4]
    curl = shape[:, 4:8]
    spread = shape[:, 8:9]
    thumb = shape[:, 9:]
    lift = bend[..., None] + curl[..., None] * (0, 1, 1.6)
    steps = np.zeros((len(poses), 5, 4, 3))
    steps[:, 0, 0] = _THUMB_BASE
    steps[:, 1:, 0] = _KNUCKLES
    steps[:, 0, 1:] = _bones(thumb[:, ::2], thumb[:, 1::2]) * _THUMB_BONES[:, None]
    steps[:, 1:, 1:] = _bones((spread * _FAN)[..., None], lift) * _FINGER_BONES[..., None]
    local = np.pad(steps.cumsum(axis=2).reshape(-1, 20, 3), ((0, 0), (1, 0), (0, 0)))
    turn = rotation(Z, poses[:, ROLL]) @ rotation(Y, poses[:, YAW])
    turn = turn @ rotation(X, poses[:, PITCH]) @ rotation(Y, poses[:, TWIST])
    joints: Array = local @ turn.transpose(0, 2, 1) + poses[:, None, :3]
    return joints


def film(points_m: Array, camera: Intrinsics = CAMERA) -> Array:
    """What a perfect tracker would report of (..., 21, 3) points: pixels and relative depth."""
    wrist_m = points_m[..., :1, 2:]
    behind_wrist = (points_m[..., 2:] - wrist_m) * camera.fx / wrist_m
    return np.concatenate([camera.project(points_m), behind_wrist], axis=-1, dtype=np.float32)
