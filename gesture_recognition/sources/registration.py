"""Moving depth that is not aligned into the colour camera's view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..core.frames import Array, Box, Intrinsics

_MOST_FRAMES = 1000
_NEAREST_M = 0.15
_HAND_SAMPLES = 50
"""At least this many across a hand's box."""


def transform_matrix(transform: Any) -> Array:
    """The 4x4 form of a geometry_msgs Transform."""
    rotation = transform.rotation
    translation = transform.translation
    axis = np.array([rotation.x, rotation.y, rotation.z])
    sine = np.linalg.norm(axis)
    matrix = np.eye(4)
    if sine > 0:
        matrix[:3, :3] = cv2.Rodrigues(axis / sine * 2 * np.arctan2(sine, rotation.w))[0]
    matrix[:3, 3] = translation.x, translation.y, translation.z
    return matrix


class StaticFrames:
    """The tree that `/tf_static` describes."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Array]] = {}

    def add(self, parent: str, child: str, child_to_parent: Array) -> None:
        if len(self._parents) < _MOST_FRAMES and np.isfinite(child_to_parent).all():
            self._parents[child.lstrip("/")] = parent.lstrip("/"), child_to_parent

    def _to_root(self, frame: str) -> tuple[str, Array]:
        frame = frame.lstrip("/")
        matrix = np.eye(4)
        for _ in self._parents:
            if frame not in self._parents:
                break
            frame, step = self._parents[frame]
            matrix = step @ matrix
        return frame, matrix

    def between(self, source: str, target: str) -> Array | None:
        (root, from_source), (other_root, from_target) = map(self._to_root, (source, target))
        return np.linalg.inv(from_target) @ from_source if root == other_root else None


@dataclass(frozen=True)
class Registration:
    """How a depth camera's pixels fall into the colour camera's image of this `size`."""

    depth_camera: Intrinsics
    to_colour: Array
    camera: Intrinsics
    size: tuple[int, int]

    def register(self, depth_mm: Array, boxes: Sequence[Box] | None) -> Array:
        """Within each box as finely as a hand's crop needs, or with None everywhere. The rest is 0."""
        width, height = self.size
        registered = np.zeros((height, width), np.uint16)
        for left, top, right, bottom in [(0, 0, width, height)] if boxes is None else boxes:
            box = (max(left, 0), max(top, 0), min(right, width), min(bottom, height))
            if box[0] < box[2] and box[1] < box[3]:
                registered[box[1] : box[3], box[0] : box[2]] = self._draw(depth_mm, box, is_hand=boxes is not None)
        return registered

    def _source(self, box: Box, shape: tuple[int, ...]) -> Box:
        """The depth pixels that can fall into a box, at any distance."""
        corners = np.array([(x, y) for x in box[::2] for y in box[1::2]] * 2, float)
        points_m = self.camera.unproject(corners, np.repeat([_NEAREST_M, 100], 4))
        pixels = self.depth_camera.project((points_m - self.to_colour[:3, 3]) @ self.to_colour[:3, :3])
        left, top = np.clip(pixels.min(axis=0) - 1, 0, shape[::-1]).astype(int).tolist()
        right, bottom = np.clip(pixels.max(axis=0) + 2, 0, shape[::-1]).astype(int).tolist()
        return left, top, right, bottom

    def _draw(self, depth_mm: Array, box: Box, *, is_hand: bool) -> Array:
        """The nearest surface wins each pixel."""
        source = self.depth_camera
        camera = self.camera
        size = (box[2] - box[0], box[3] - box[1])
        fineness = source.fx / camera.fx
        stride = max(int(max(size) * fineness / _HAND_SAMPLES), 1) if is_hand else 1
        left, top, right, bottom = self._source(box, depth_mm.shape)
        part = depth_mm[top:bottom:stride, left:right:stride]
        rows, columns = np.nonzero(part)
        z = part[rows, columns].astype(np.float32)
        x = (columns * stride + left - source.cx) / source.fx * z
        y = (rows * stride + top - source.cy) / source.fy * z
        x, y, z = self.to_colour[:3, :3] @ np.stack([x, y, z]) + self.to_colour[:3, 3:] * 1000
        # Drawn no finer than it was sampled, or the points would leave gaps between them.
        width, height = (max(int(side * min(1.0, 0.95 * fineness / stride)), 1) for side in size)
        with np.errstate(all="ignore"):
            u = (x / z * camera.fx + camera.cx + 0.5 - box[0]) * (width / size[0])
            v = (y / z * camera.fy + camera.cy + 0.5 - box[1]) * (height / size[1])
        inside = (z >= 1) & (z < 65535) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
        cells = v[inside].astype(np.intp) * width + u[inside].astype(np.intp)
        z = np.rint(z[inside]).astype(np.uint16)
        far_to_near = np.argsort(z, kind="stable")[::-1]
        drawn = np.zeros(width * height, np.uint16)
        drawn[cells[far_to_near]] = z[far_to_near]
        return cv2.resize(drawn.reshape(height, width), size, interpolation=cv2.INTER_NEAREST_EXACT)
