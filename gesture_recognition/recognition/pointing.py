"""The ray along a pointing finger."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.frames import NS_PER_S, Array, Frame
from .poses import built_in_shape
from .recognizer import Recognizer

_INDEX_FINGER = slice(5, 9)
_CALM_S, _BRISK_RADIANS = 0.25, 0.15
"""The time constant at rest; it shrinks as the finger turns, so that the ray does not lag."""
_FORGET_NS = NS_PER_S // 4


@dataclass(frozen=True)
class Ray:
    stamp_ns: int
    hand_id: int
    origin_m: Array
    """The fingertip, in the camera's optical frame."""
    direction: Array

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        """x, y, z, w of the shortest turn that takes the x axis along the ray."""
        x, y, z = self.direction.tolist()
        length = math.hypot(y, z, 1 + x)
        return (0.0, -z / length, y / length, (1 + x) / length) if length > 1e-6 else (0.0, 1.0, 0.0, 0.0)


class Pointer:
    """Follows one hand: the first to point keeps the ray until it stops."""

    def __init__(self) -> None:
        self._ray: Ray | None = None

    def update(self, frame: Frame, recognizer: Recognizer) -> Ray | None:
        last = self._ray if self._ray and 0 < frame.stamp_ns - self._ray.stamp_ns < _FORGET_NS else None
        for hand_id, track in recognizer.tracks.items():
            sample = track.buffer.samples[-1]
            finger = sample.hand.points_m[_INDEX_FINGER]
            usable = sample.stamp_ns == frame.stamp_ns and sample.in_zone and np.isfinite(finger).all()
            if usable and (not last or last.hand_id == hand_id) and built_in_shape(sample.joints).label == "pointing":
                # A least-squares line through the four joints is steadier than any one bone.
                ray = Ray(frame.stamp_ns, hand_id, finger[-1], _unit(np.array([-3, -1, 1, 3]) @ finger))
                self._ray = _smooth(last, ray) if last else ray
                return self._ray
        return None


def _unit(vector: Array) -> Array:
    unit: Array = vector / max(float(np.linalg.norm(vector)), 1e-9)
    return unit


def _smooth(last: Ray, ray: Ray) -> Ray:
    turn = float(np.linalg.norm(ray.direction - last.direction))
    constant_s = _CALM_S / (1 + (turn / _BRISK_RADIANS) ** 2)
    share = 1 - math.exp((last.stamp_ns - ray.stamp_ns) / NS_PER_S / constant_s)
    origin_m = last.origin_m + (ray.origin_m - last.origin_m) * max(share, 0.4)
    return Ray(ray.stamp_ns, ray.hand_id, origin_m, _unit(last.direction + (ray.direction - last.direction) * share))
