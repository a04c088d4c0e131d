"""What goes into the pipeline (frames) and what comes out (events)."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

JOINTS = 21
NS_PER_S = 1_000_000_000
MAX_IMAGE_SIDE = 8192


def unknown_joints() -> Array:
    return np.full((JOINTS, 3), np.nan, np.float32)


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def project(self, points_m: Array) -> Array:
        """Turn (..., 3) points in the optical frame into (..., 2) pixels."""
        pixels: Array = points_m[..., :2] / points_m[..., 2:] * (self.fx, self.fy)
        pixels += (self.cx, self.cy)
        return pixels

    def unproject(self, pixels: Array, depth_m: Array) -> Array:
        rays = (pixels[..., :2] - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.concatenate([rays * depth_m[..., None], depth_m[..., None]], axis=-1)


@dataclass(frozen=True)
class Hand:
    """One hand in one frame; joints are in MediaPipe's order."""

    id: int
    pixels: Array
    """(21, 3): column, row, and distance behind the wrist at the same scale."""
    handedness: str = ""
    """The person's own 'left' or 'right', or '' when unknown."""
    score: float = 1.0
    points_m: Array = field(default_factory=unknown_joints)
    """(21, 3) in the camera's optical frame; NaN without depth."""


@dataclass(frozen=True)
class Frame:
    """Everything that a camera, and perhaps a tracker, said about one instant."""

    stamp_ns: int
    size: tuple[int, int]
    """Width and height."""
    colour: Array | None = None
    """(height, width, 3) RGB."""
    depth_mm: Array | None = None
    """(height, width) uint16, aligned to colour; 0 is invalid."""
    intrinsics: Intrinsics | None = None
    hands: tuple[Hand, ...] | None = None
    """None until a tracker has looked."""
    camera_shift: tuple[float, float] = (0.0, 0.0)
    """Pixels that the background has moved since the previous frame."""
    mirrored: bool = False
    frame_id: str = ""


@dataclass(frozen=True)
class Event:
    """One gesture. `stamp_ns` is the frame that decided it."""

    label: str
    confidence: float
    stamp_ns: int
    start_ns: int
    end_ns: int
    hand_id: int = 0
    handedness: str = ""
    position_m: tuple[float, float, float] = (math.nan, math.nan, math.nan)
