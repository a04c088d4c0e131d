"""The turned square that a network looks through."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.frames import Array
from ..preprocessing import skeleton

# The joints that move least as the fingers bend.
_STEADY_JOINTS = [
    *(skeleton.WRIST, skeleton.THUMB_ROOT, skeleton.THUMB_BASE, skeleton.THUMB_BEND, *skeleton.KNUCKLES),
    *(skeleton.INDEX_BEND, skeleton.MIDDLE_BEND, skeleton.RING_BEND, skeleton.LITTLE_BEND),
]


@dataclass(frozen=True)
class Region:
    centre: Array
    side: float
    angle: float = 0.0
    """Clockwise radians from the image's up to the hand's."""

    def to_image(self, pixels: int) -> Array:
        """The 2x3 map from a crop `pixels` wide to the image."""
        (x, y) = self.centre.tolist()
        half = pixels / 2
        cosine = math.cos(self.angle) * self.side / pixels
        sine = math.sin(self.angle) * self.side / pixels
        return np.array([[cosine, -sine, x - (cosine - sine) * half], [sine, cosine, y - (sine + cosine) * half]])

    def cut(self, image: Array, into: Array) -> None:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(image, self.to_image(len(into)), into.shape[:2], into, flags, cv2.BORDER_REPLICATE)

    def overlap(self, other: "Region") -> float:
        """Intersection over union, as if neither were turned."""
        reach = (self.side + other.side) / 2 - np.abs(self.centre - other.centre)
        shared = float(reach.clip(0, min(self.side, other.side)).prod())
        return shared / max(self.side**2 + other.side**2 - shared, 1e-6)


def _turn(angle: float) -> Array:
    cosine = math.cos(angle)
    sine = math.sin(angle)
    return np.array([[cosine, -sine], [sine, cosine]])


def _heading(wrist: Array, knuckle: Array) -> float:
    return math.atan2(knuckle[0] - wrist[0], wrist[1] - knuckle[1])


def around_palm(centre: Array, extent: Array, wrist: Array, knuckle: Array) -> Region:
    """The framing that the landmark network was trained with, from a palm's box."""
    angle = _heading(wrist, knuckle)
    return Region(centre + _turn(angle) @ (0, -0.5 * extent[1]), 2.6 * float(extent.max()), angle)


def around_joints(pixels: Array) -> Region:
    """The same framing, from the last frame's joints."""
    points = pixels[:, :2]
    knuckle = (points[skeleton.INDEX_BASE] + points[skeleton.RING_BASE]) / 4 + points[skeleton.MIDDLE_BASE] / 2
    angle = _heading(points[skeleton.WRIST], knuckle)
    turn = _turn(angle)
    upright = points[_STEADY_JOINTS] @ turn
    low = upright.min(axis=0)
    high = upright.max(axis=0)
    centre = turn @ ((low + high) / 2 - (0, 0.1 * (high[1] - low[1])))
    return Region(centre, 2 * float((high - low).max()), angle)
