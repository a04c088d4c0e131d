"""Drawing the synthetic hand and its forearm, to colour and depth."""

import cv2
import numpy as np

from ...core.frames import Array, Intrinsics
from ...preprocessing.skeleton import PARENTS, palm_centre

WALL_M = 2.2
_RADII_M = np.array([21, 17, 13, 10.5, 9] + [12.5, 10, 8.8, 7.8] * 3 + [11.5, 8.8, 7.8, 7]) / 1000
_FLESH = [(1, 5), (2, 5), (1, 9), (5, 9), (9, 13), (13, 17)]
_LIMBS = [(PARENTS[joint], joint) for joint in range(1, 21)] + _FLESH
_SKIN = np.array([226, 168, 140], np.float32)
_LIGHT = np.array([-0.35, -0.45, 0.82], np.float32)
_FAR = np.float32(1e3)


def _draw_limb(depth_m: Array, ends: Array, radii_m: Array, focal: float) -> None:
    """A tapering capsule; `ends` are two rows of column, row and metres."""
    radii = radii_m * focal / ends[:, 2]
    low = np.maximum((ends[:, :2] - radii[:, None]).min(axis=0), 0).astype(int)
    high = np.minimum((ends[:, :2] + radii[:, None]).max(axis=0) + 2, depth_m.shape[::-1]).astype(int)
    if (high <= low).any():
        return
    (x0, y0, z0), (dx, dy, dz) = ends[0].tolist(), (ends[1] - ends[0]).tolist()
    x = np.arange(low[0], high[0], dtype=np.float32) - x0
    y = np.arange(low[1], high[1], dtype=np.float32)[:, None] - y0
    along = ((x * dx + y * dy) / (dx * dx + dy * dy + 1e-6)).clip(0, 1)
    radius = float(radii[0]) + along * float(radii[1] - radii[0])
    height = radius**2 - (x - along * dx) ** 2 - (y - along * dy) ** 2
    surface = (z0 + along * dz) * (1 - np.sqrt(np.abs(height)) / focal)
    window = depth_m[low[1] : high[1], low[0] : high[0]]
    np.minimum(window, surface, out=window, where=height > 0)


def _shade(depth_m: Array, mask: Array, focal: float) -> Array:
    """Soft light, darker in the hollows between fingers."""
    filled = np.where(mask, depth_m, depth_m[mask].max() + np.float32(0.01))
    relief = cv2.GaussianBlur(filled, (0, 0), 1.3) * (focal / float(depth_m[mask].mean()))
    slope_x, slope_y = (cv2.Sobel(relief, -1, dx, 1 - dx, scale=1 / 8).clip(-3, 3) for dx in (1, 0))
    lit = (slope_x * _LIGHT[0] + slope_y * _LIGHT[1] + _LIGHT[2]) / np.sqrt(slope_x**2 + slope_y**2 + 1)
    hollow = ((filled - cv2.blur(filled, (13, 13))) * 45).clip(0, 0.35)
    brightness: Array = (0.5 + 0.52 * lit.clip(0, 1)) * (1 - hollow)
    return brightness


def backdrop(size: tuple[int, int]) -> Array:
    """A wall with a few panels on it."""
    rng = np.random.default_rng(3)
    wall = np.linspace((128, 142, 158), (72, 84, 104), size[1])[:, None].repeat(size[0], axis=1)
    for left, top in (rng.random((14, 2)) * size).astype(int):
        wall[top : top + size[1] // 6, left : left + size[0] // 9] *= rng.uniform(0.8, 1.15)
    return wall.clip(0, 255).astype(np.uint8)


def render(hands_m: list[Array], camera: Intrinsics, background: Array) -> tuple[Array, Array]:
    """RGB and depth in millimetres, for hands given as (21, 3) points in the optical frame."""
    depth_m = np.full(background.shape[:2], _FAR)
    for joints in hands_m:
        heading = joints[0] - palm_centre(joints)
        elbow = joints[0] + heading * 2.2 + (0, 0.14, 0.1)
        points = np.vstack([joints, elbow])
        ends = np.column_stack([camera.project(points), points[:, 2]])
        radii_m = np.append(_RADII_M, 0.038)
        for limb in [*_LIMBS, (0, 21)]:
            _draw_limb(depth_m, ends[list(limb)], radii_m[list(limb)], camera.fx)
    colour, depth_mm = background.copy(), np.full(depth_m.shape, WALL_M * 1000, np.uint16)
    left, top, width, height = cv2.boundingRect((depth_m < _FAR).view(np.uint8))
    if width:
        box = np.s_[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
        mask = depth_m[box] < _FAR
        brightness = _shade(depth_m[box], mask, camera.fx)
        # Skin's shadows are redder than its lit parts.
        skin = cv2.merge([c * brightness**g for c, g in zip(_SKIN, (0.85, 1.1, 1.2), strict=True)])
        cover = cv2.blur(mask.astype(np.float32), (2, 2))
        colour[box] = cv2.blendLinear(cv2.convertScaleAbs(skin), colour[box], cover, 1 - cover)
        depth_mm[box] = np.where(mask, depth_m[box] * 1000, WALL_M * 1000)
    return colour, depth_mm
