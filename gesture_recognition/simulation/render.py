"""Drawing the synthetic hand and its forearm, to colour and depth."""

import cv2
import numpy as np

from ..core.frames import Array, Intrinsics
from ..preprocessing.depth import hand_box, resize_nearest
from ..preprocessing.skeleton import PALM_SIZE_M, PARENTS, WRIST, palm_centre, palm_size

_RADII_M = np.array([21, 17, 13, 10.5, 9] + [12.5, 10, 8.8, 7.8] * 3 + [11.5, 8.8, 7.8, 7]) / 1000
_FLESH = [(1, 5), (2, 5), (1, 9), (5, 9), (9, 13), (13, 17)]
_LIMBS = [(PARENTS[joint], joint) for joint in range(1, 21)] + _FLESH
_SKIN = np.array([226, 168, 140], np.float32)
_LIGHT = np.array([-0.35, -0.45, 0.82], np.float32)
_FAR = np.float32(1e3)
_SKETCH_PALM = 24
"""Pixels."""
_SKETCH_MM = 600


def _draw_limb(depth_m: Array, ends: Array, radii_m: Array, focal: float) -> None:
    """A tapering capsule; `ends` are two rows of column, row and metres."""
    radii = radii_m * focal / ends[:, 2]
    low = np.maximum((ends[:, :2] - radii[:, None]).min(axis=0), 0).astype(int)
    high = np.minimum((ends[:, :2] + radii[:, None]).max(axis=0) + 2, depth_m.shape[::-1]).astype(int)
    if (high <= low).any():
        return
    (x0, y0, z0) = ends[0].tolist()
    (dx, dy, dz) = (ends[1] - ends[0]).tolist()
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


def render(hands_m: list[Array], camera: Intrinsics, background: Array, wall_mm: int = 2200) -> tuple[Array, Array]:
    """RGB and depth in millimetres, for hands given as (21, 3) points in the optical frame."""
    depth_m = np.full(background.shape[:2], _FAR)
    for joints in hands_m:
        heading = joints[WRIST] - palm_centre(joints)
        elbow = joints[WRIST] + heading * 2.2 + (0, 0.14, 0.1)
        points = np.vstack([joints, elbow])
        ends = np.column_stack([camera.project(points), points[:, 2]])
        radii_m = np.append(_RADII_M, 0.038)
        for limb in [*_LIMBS, (0, 21)]:
            _draw_limb(depth_m, ends[list(limb)], radii_m[list(limb)], camera.fx)
    colour = background.copy()
    depth_mm = np.full(depth_m.shape, wall_mm, np.uint16)
    left, top, width, height = cv2.boundingRect((depth_m < _FAR).view(np.uint8))
    if width:
        box = np.s_[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
        mask = depth_m[box] < _FAR
        brightness = _shade(depth_m[box], mask, camera.fx)
        # Skin's shadows are redder than its lit parts.
        skin = cv2.merge([c * brightness**g for c, g in zip(_SKIN, (0.85, 1.1, 1.2), strict=True)])
        cover = cv2.blur(mask.astype(np.float32), (2, 2))
        colour[box] = cv2.blendLinear(cv2.convertScaleAbs(skin), colour[box], cover, 1 - cover)
        depth_mm[box] = np.where(mask, depth_m[box] * 1000, wall_mm)
    return colour, depth_mm


def sketch_depth(joints: Array, side: int) -> Array:
    """A rough depth crop for any tracked hand's (21, 3) pixel joints, far faster than `render`."""
    forearm = joints[WRIST] + (joints[WRIST] - palm_centre(joints)) * (2, 2, 0) + (0, 0, 0.6 * palm_size(joints))
    points = np.vstack([joints, forearm])
    left, top, right, bottom = hand_box(points[:-1] * (_SKETCH_PALM / palm_size(joints)))
    points = points * (_SKETCH_PALM / palm_size(joints)) - (left, top, 0)
    limbs = np.array([*_LIMBS, (0, 21)])
    depths_mm = _SKETCH_MM + points[limbs, 2].mean(axis=1).clip(-99, 99) * (1000 * PALM_SIZE_M / _SKETCH_PALM)
    widths = np.append(_RADII_M, 0.026)[limbs].mean(axis=1) * (2 * _SKETCH_PALM / PALM_SIZE_M)
    canvas = np.zeros((min(bottom - top, 4 * side), min(right - left, 4 * side)), np.float32)
    ends = np.rint(points[limbs, :2]).astype(int).tolist()
    for limb in np.argsort(-depths_mm).tolist():
        cv2.line(canvas, ends[limb][0], ends[limb][1], (float(depths_mm[limb]),), round(widths[limb]))
    mask = (canvas > 0).astype(np.float32)
    cover = cv2.blur(mask, (5, 5))
    # Blend the limbs into each other, and round them off towards their outline.
    surface = cv2.blur(canvas, (5, 5)) / (cover + 1e-6) + 14 * (1 - cover)
    return resize_nearest((surface * mask).astype(np.uint16), side)
