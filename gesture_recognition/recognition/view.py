"""From a camera's own view to the upright, mirrored one that models know; and the zone."""

import math

import numpy as np

from ..core.frames import Array, Frame, Hand
from ..preprocessing.skeleton import PALM_SIZE_M, palm_centre, palm_size
from .settings import RecognizerSettings

_QUARTER_TURN = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], np.float32)
_TYPICAL_FOCAL_WIDTHS = 0.9
"""A webcam's focal length in image widths, for judging range without depth."""


class View:
    def __init__(self, rotation_deg: int, *, mirrored: bool) -> None:
        self._turns = rotation_deg // 90
        self._mirrored = mirrored
        flip = np.diag(np.array([1 if mirrored else -1, 1, 1], np.float32))
        self._matrix = np.linalg.matrix_power(_QUARTER_TURN, self._turns) @ flip

    def joints(self, pixels: Array) -> Array:
        upright: Array = pixels @ self._matrix
        return upright

    def image(self, image: Array) -> Array:
        upright = np.rot90(image, -self._turns) if self._turns else image
        return upright if self._mirrored else upright[:, ::-1]


def range_m(frame: Frame, hand: Hand) -> float:
    """The palm's depth or, without any, an estimate from how large it looks."""
    depth_m = float(palm_centre(hand.points_m)[2])
    if math.isfinite(depth_m):
        return depth_m
    focal = frame.intrinsics.fx if frame.intrinsics else _TYPICAL_FOCAL_WIDTHS * max(frame.size)
    return focal * PALM_SIZE_M / float(palm_size(hand.pixels))


def why_outside(frame: Frame, hand: Hand, settings: RecognizerSettings) -> str:
    """Why this hand does not count; nothing if it is in the zone."""
    left, top, right, bottom = settings.region
    column, row, _ = palm_centre(hand.pixels).tolist()
    x = min(max(column / frame.size[0], 0), 1)
    y = min(max(row / frame.size[1], 0), 1)
    distance_m = min(range_m(frame, hand), 20.0)
    if distance_m > settings.max_range_m:
        return f"too far: {distance_m:.1f} m, and the zone ends at {settings.max_range_m:g} m"
    if distance_m < settings.min_range_m:
        return f"too near: {distance_m:.1f} m, and the zone begins at {settings.min_range_m:g} m"
    return "" if left <= x <= right and top <= y <= bottom else "outside the zone"
