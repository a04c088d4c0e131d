"""Moving depth that is not aligned into the colour camera's view."""

from typing import Any

import cv2
import numpy as np

from ..core.frames import Array, Intrinsics

_MOST_FRAMES = 1000


def transform_matrix(transform: Any) -> Array:
    """The 4x4 form of a geometry_msgs Transform."""
    rotation, translation = transform.rotation, transform.translation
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
        frame, matrix = frame.lstrip("/"), np.eye(4)
        for _ in self._parents:
            if frame not in self._parents:
                break
            frame, step = self._parents[frame]
            matrix = step @ matrix
        return frame, matrix

    def between(self, source: str, target: str) -> Array | None:
        (root, from_source), (other_root, from_target) = map(self._to_root, (source, target))
        return np.linalg.inv(from_target) @ from_source if root == other_root else None


def register(
    depth_mm: Array, depth_camera: Intrinsics, to_colour: Array, camera: Intrinsics, size: tuple[int, int]
) -> Array:
    """The nearest surface wins each pixel."""
    rows, columns = np.nonzero(depth_mm)
    z = depth_mm[rows, columns].astype(np.float32)
    x, y = ((columns - depth_camera.cx) / depth_camera.fx * z, (rows - depth_camera.cy) / depth_camera.fy * z)
    x, y, z = to_colour[:3, :3] @ np.stack([x, y, z]) + to_colour[:3, 3:] * 1000
    # Drawn no finer than the depth camera sees, or the points would leave gaps between them.
    scale = min(1.0, 0.95 * depth_camera.fx / camera.fx)
    width, height = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    with np.errstate(all="ignore"):
        u = (x / z * camera.fx + camera.cx + 0.5) * (width / size[0])
        v = (y / z * camera.fy + camera.cy + 0.5) * (height / size[1])
    inside = (z >= 1) & (z < 65535) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
    cells, z = (v[inside].astype(np.intp) * width + u[inside].astype(np.intp), np.rint(z[inside]).astype(np.uint16))
    far_to_near = np.argsort(z, kind="stable")[::-1]
    drawn = np.zeros(width * height, np.uint16)
    drawn[cells[far_to_near]] = z[far_to_near]
    return cv2.resize(drawn.reshape(height, width), size, interpolation=cv2.INTER_NEAREST_EXACT)
