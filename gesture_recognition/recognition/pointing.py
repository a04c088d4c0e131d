"""The ray along a pointing finger."""

import math
from collections import deque
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..core.frames import NS_PER_S, Array, Frame
from ..preprocessing.skeleton import INDEX_BASE, INDEX_TIP, palm_centre
from ..tracking.finger import Exposure, Finger, find_finger
from .history import HandHistory

_INDEX_FINGER = slice(INDEX_BASE, INDEX_TIP + 1)
_CALM_S = 0.25
"""The time constant at rest."""
_BRISK_RADIANS = 0.15
"""A turn of this much halves it, so that the ray does not lag."""
_FOLLOW_NS = NS_PER_S * 6 // 100
_SEARCH_NS = NS_PER_S * 19 // 100
_LAPSE_NS = NS_PER_S * 15 // 100
"""A finger that is only just thin enough to be found is missed now and then."""
_CORRECTION_NS = NS_PER_S
_FORGET_NS = NS_PER_S // 4


@dataclass(frozen=True)
class Ray:
    stamp_ns: int
    hand_id: int
    origin_m: Array
    """The fingertip, in the camera's optical frame; NaN without depth."""
    direction: Array

    @property
    def is_placed(self) -> bool:
        return bool(np.isfinite(self.origin_m).all())


def quaternion_along(direction: Array) -> dict[str, float]:
    """Of the shortest turn that takes the x axis along a unit vector."""
    x, y, z = direction.tolist()
    length = math.hypot(y, z, 1 + x)
    parts = (0.0, -z / length, y / length, (1 + x) / length) if length > 1e-6 else (0.0, 0.0, 1.0, 0.0)
    return dict(zip("xyzw", parts, strict=True))


class Pointer:
    """Each pointing hand's ray, smoothed."""

    def __init__(self) -> None:
        self._rays: dict[int, Ray] = {}

    def update(self, stamp_ns: int, pointing: dict[int, Finger]) -> dict[int, Ray]:
        """By the hand's id, and the hand that has pointed longest first."""
        self._rays = {key: ray for key, ray in self._rays.items() if 0 < stamp_ns - ray.stamp_ns < _FORGET_NS}
        for hand_id, finger in pointing.items():
            ray = Ray(stamp_ns, hand_id, finger.tip_m, finger.direction)
            self._rays[hand_id] = _smooth(self._rays[hand_id], ray) if hand_id in self._rays else ray
        return {key: ray for key, ray in self._rays.items() if ray.stamp_ns == stamp_ns}


def _along(joints: Array) -> Array:
    """A least-squares line through the finger's four joints is steadier than any one bone."""
    return _unit(np.array([-3, -1, 1, 3]) @ joints[_INDEX_FINGER])


@dataclass
class _Watch:
    """What depth has shown of one hand."""

    exposure: Exposure
    exposed_ns: int
    due_ns: int
    finger: Finger | None = None
    found_ns: int = 0


class FingerFinder:
    """Each hand's index finger, from depth where that is sharp, and else from its joints."""

    def __init__(self) -> None:
        self._watches: WeakKeyDictionary[HandHistory, _Watch] = WeakKeyDictionary()
        self._corrections: WeakKeyDictionary[HandHistory, deque[tuple[int, Array]]] = WeakKeyDictionary()

    def by_joints(self, history: HandHistory) -> Finger:
        """The network's direction is steady but biased, and depth's is true but noisy, so it corrects on average."""
        last = history.last
        direction = _along(last.hand.pixels)
        corrections = self._corrections.setdefault(history, deque())
        if np.isfinite(last.hand.points_m[_INDEX_FINGER]).all():
            corrections.append((last.stamp_ns, _along(last.hand.points_m) - direction))
        while corrections and last.stamp_ns - corrections[0][0] > _CORRECTION_NS:
            corrections.popleft()
        correction = sum(each for _, each in corrections) / max(len(corrections), 1)
        return Finger(last.hand.points_m[INDEX_TIP], _unit(direction + correction))

    def in_depth(self, frame: Frame, history: HandHistory) -> Finger | None:
        """It looks no more often than a ray needs."""
        now_ns = history.last.stamp_ns
        hand = history.last.hand
        palm_m = palm_centre(hand.points_m)
        if frame.depth_mm is None or frame.intrinsics is None or not palm_m[2] > 0:
            return None
        watch = self._watches.get(history)
        if watch is None or now_ns - watch.exposed_ns > _FORGET_NS:
            watch = self._watches[history] = _Watch(Exposure(frame.depth_mm, frame.intrinsics, palm_m), now_ns, now_ns)
        elif not watch.exposure.add(frame.depth_mm) and now_ns >= watch.due_ns:
            watch.exposure = Exposure(frame.depth_mm, frame.intrinsics, palm_m)
        watch.exposed_ns = now_ns
        if now_ns >= watch.due_ns:
            if finger := find_finger(watch.exposure, hand):
                watch.finger = finger
                watch.found_ns = now_ns
            elif now_ns - watch.found_ns > _LAPSE_NS:
                watch.finger = None
            watch.due_ns = now_ns + (_FOLLOW_NS if watch.finger else _SEARCH_NS)
        return watch.finger


def _unit(vector: Array) -> Array:
    unit: Array = vector / max(float(np.linalg.norm(vector)), 1e-9)
    return unit


def _smooth(last: Ray, ray: Ray) -> Ray:
    turn = float(np.linalg.norm(ray.direction - last.direction))
    constant_s = _CALM_S / (1 + (turn / _BRISK_RADIANS) ** 2)
    share = 1 - math.exp((last.stamp_ns - ray.stamp_ns) / NS_PER_S / constant_s)
    lag_m = np.nan_to_num(last.origin_m - ray.origin_m)
    origin_m = ray.origin_m + lag_m * (1 - max(share, 0.4))
    return Ray(ray.stamp_ns, ray.hand_id, origin_m, _unit(last.direction + (ray.direction - last.direction) * share))
