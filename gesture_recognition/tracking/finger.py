"""An outstretched finger, measured in depth. The landmark network guesses its slope, and misses it end on."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.frames import Array, Hand, Intrinsics
from ..preprocessing.skeleton import INDEX_TIP, TIPS, WRIST, palm_centre

_REACH_M = 0.17
"""From the palm."""
_SPACING_M = 0.003
_TIP_M = 0.008
"""The rounded end tells nothing of the direction."""
_FREE_M = 0.055
"""This much of a pointing finger is clear of the other fingers; a thumb's free part is shorter and thicker."""
_SHAFT_M = 0.075
_THICKEST_M = 0.0125
_STRAY_SHARE = 0.11
_LEAST_POINTS = 12
_TIP_RADIUS_M = 0.0075
_TIP_MATCH_M = 0.02
_END_ON_COSINE = math.cos(math.radians(35))
_TAPER = 0.05
_FITTING_ROUNDS = 12
_SETTLED_M = 0.0001
_MOST_MISFIT_M = 0.0025
"""Noisier depth gives a worse ray than the network does."""
_SHARP_RANGE_M = 0.9
_STILL_OVERLAP = 0.9
_STILL_MM = 12
_MEMORY = 0.97
"""Of an exposure, from one frame to the next."""


@dataclass(frozen=True)
class Finger:
    tip_m: Array
    direction: Array


class Exposure:
    """The depth around a hand, averaged for as long as the hand keeps still. Across a room, noise hides a finger."""

    def __init__(self, depth_mm: Array, camera: Intrinsics, palm_m: Array) -> None:
        self._camera = camera
        self._range_m = float(palm_m[2])
        pixels_per_m = camera.fx / self._range_m
        self._stride = max(int(_SPACING_M * pixels_per_m), 1)
        centre = camera.project(palm_m)
        self._corner = left, top = np.maximum(centre - _REACH_M * pixels_per_m, 0).astype(int)
        right, bottom = np.maximum(centre + _REACH_M * pixels_per_m, 0).astype(int)
        self._window = np.s_[top : bottom : self._stride, left : right : self._stride]
        self._total_mm, on_hand = self._cut(depth_mm)
        self._seen = on_hand.astype(np.float32)
        self._frames = 1.0

    def _cut(self, depth_mm: Array) -> tuple[Array, Array]:
        window = depth_mm[self._window].astype(np.float32)
        on_hand = (window > 0) & (np.abs(window - 1000 * self._range_m) < 1500 * _REACH_M)
        return window * on_hand, on_hand

    def add(self, depth_mm: Array) -> bool:
        """False if a new exposure is due: near by there is no need to average, and a hand that moved would blur.

        Movement is judged by the depth itself, because the joints of a pointing hand waver.
        """
        if self._range_m < _SHARP_RANGE_M:
            return False
        window_mm, on_hand = self._cut(depth_mm)
        usual = self._seen > self._frames / 2
        both = on_hand & usual
        if np.count_nonzero(both) <= _STILL_OVERLAP * np.count_nonzero(on_hand | usual):
            return False
        if abs((window_mm[both] - self._total_mm[both] / self._seen[both]).mean()) > _STILL_MM:
            return False
        self._frames = self._frames * _MEMORY + 1
        self._total_mm = self._total_mm * _MEMORY + window_mm
        self._seen = self._seen * _MEMORY + on_hand
        return True

    def points(self) -> Array:
        rows, columns = np.nonzero(self._seen > self._frames / 2)
        pixels = np.column_stack([columns, rows]) * self._stride + self._corner
        return self._camera.unproject(pixels, self._total_mm[rows, columns] / self._seen[rows, columns] / 1000)


def _split(points: Array, tip_m: Array, direction: Array) -> tuple[Array, Array]:
    """How far each point lies behind the tip, and its offset from the axis."""
    behind_m = (tip_m - points) @ direction
    return behind_m, points - tip_m + behind_m[:, None] * direction


def _axis(points: Array, tip_m: Array, direction: Array) -> Finger | None:
    """The camera sees only the near side of a finger, so a tapering cylinder is fitted to that."""
    tip_m = tip_m * (1 + _TIP_RADIUS_M / 2 / np.linalg.norm(tip_m))
    for _ in range(_FITTING_ROUNDS):
        behind_m, offsets = _split(points, tip_m, direction)
        radii_m = np.linalg.norm(offsets, axis=1) + 1e-9
        misfit_m = radii_m - _TIP_RADIUS_M - _TAPER * behind_m
        shaft = (behind_m > _TIP_M) & (behind_m < _SHAFT_M) & (misfit_m < _TIP_RADIUS_M)
        if shaft.sum() < _LEAST_POINTS:
            return None
        normals = offsets[shaft] / radii_m[shaft, None]
        slopes = np.hstack([normals, normals * (-behind_m[shaft, None] / _SHAFT_M)])
        weighted = slopes.T / (1 + (misfit_m[shaft] / 0.002) ** 2)
        step = np.linalg.solve(weighted @ slopes + 0.05 * np.eye(6), weighted @ misfit_m[shaft])
        tip_m = tip_m + step[:3]
        direction = direction + step[3:] / _SHAFT_M
        direction /= np.linalg.norm(direction)
        if np.abs(step).max() < _SETTLED_M:
            break
    return Finger(tip_m, direction) if np.median(np.abs(misfit_m[shaft])) < _MOST_MISFIT_M else None


def _finger_at(points: Array, tip_m: Array) -> Finger | None:
    """If something as long and thin as a finger ends here."""
    free = points[np.linalg.norm(points - tip_m, axis=1) < _FREE_M]
    if len(free) < _LEAST_POINTS:
        return None
    middle = free.mean(axis=0)
    direction = np.linalg.eigh(np.cov(free.T))[1][:, -1]
    direction *= math.copysign(1, (tip_m - middle) @ direction)
    behind_m, offsets = _split(free, middle, direction)
    is_thin = (np.linalg.norm(offsets, axis=1) > _THICKEST_M).mean() < _STRAY_SHARE
    if not is_thin or np.ptp(behind_m) < 0.8 * _FREE_M:
        return None
    return _axis(points, middle - direction * behind_m.min(), direction)


def _is_another(finger: Finger, hand: Hand) -> bool:
    """Whether the network plainly sees the thumb or another finger there. End on, it cannot tell."""
    _, index_m, *_ = distances_m = np.linalg.norm(hand.points_m[TIPS] - finger.tip_m, axis=1)
    is_end_on = -finger.direction @ finger.tip_m > _END_ON_COSINE * np.linalg.norm(finger.tip_m)
    return not is_end_on and distances_m.min() < _TIP_MATCH_M < index_m


def find_finger(exposure: Exposure, hand: Hand) -> Finger | None:
    """None unless the depth is sharp enough to show one finger standing out from this hand."""
    palm_m = palm_centre(hand.points_m)
    points = exposure.points()
    reach_m = np.linalg.norm(points - palm_m, axis=1)
    points = points[reach_m < _REACH_M]
    if len(points) < 4 * _LEAST_POINTS:
        return None
    # The tip is what lies farthest towards the network's fingertip or, end on, towards the camera.
    for way in (hand.points_m[INDEX_TIP] - hand.points_m[WRIST], -palm_m):
        finger = _finger_at(points, points[(points @ way).argmax()])
        if finger and (finger.tip_m - palm_m) @ finger.direction > 0 and not _is_another(finger, hand):
            return finger
    return None
