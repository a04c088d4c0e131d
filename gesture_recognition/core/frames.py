"""What goes into the pipeline (frames) and what comes out (events)."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import SourceError

Array = NDArray[Any]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""
Point = tuple[float, float, float]
NOWHERE = (math.nan, math.nan, math.nan)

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
    depth_in: Callable[[Sequence[Box] | None], Array | None] | None = None
    """Makes `depth_mm` on demand, right at least within these boxes or with None everywhere."""

    def whole_depth_mm(self) -> Array | None:
        return self.depth_in(None) if self.depth_in else self.depth_mm


def frame_of(image: Array | Frame) -> Frame:
    """An RGB image as a frame that was taken just now."""
    if isinstance(image, Frame):
        return image
    shape = np.shape(image)
    if (
        getattr(image, "dtype", None) != np.uint8
        or shape[2:] != (3,)
        or not 0 < min(shape) <= max(shape) <= MAX_IMAGE_SIDE
    ):
        raise SourceError(
            f"An image must be RGB bytes of the shape (height, width, 3), up to {MAX_IMAGE_SIDE} a side. "
            f"This one is {getattr(image, 'dtype', type(image).__name__)} of the shape {shape}."
        )
    return Frame(time.time_ns(), (shape[1], shape[0]), np.ascontiguousarray(image))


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
    position_m: Point = NOWHERE
    presence: int = field(default=0, compare=False)
    """Names one unbroken stay of one hand, which `hand_id` does not. It is random, so replays differ in it."""
    doubt: str = ""
    """Why this hand must command nothing, if it must not."""
    fingertip_m: Point = NOWHERE
    direction: Point = NOWHERE
    """These two are the ray of a hand that holds `pointing`."""
    frame_id: str = ""
    has_moved: bool = False
    """Of a pose: the hand has moved during it or just before, so this may only be the shape of a gesture."""
