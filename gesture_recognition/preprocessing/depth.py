"""The two papers' depth preprocessing, and the crops that they work on."""

import cv2
import numpy as np

from ..core.frames import Array, Box
from .skeleton import palm_centre, palm_size

HAND_REACH_MM = 150
"""No part of a hand is farther than this from its median depth."""
_FAR_PALM_PIXELS = 40
_PALM_GRID = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 7)] * 2), axis=-1).reshape(-1, 2)
_DEPTH_NOISE = 0.04
"""Of the distance, for a stereo camera across a room."""
_BOX_MARGIN = 0.1
"""Of the palm's size: SHREC'17's boxes leave 4 to 10 pixels around the joints."""


def depth_mask(depth_mm: Array, max_depth_mm: float) -> Array:
    """True where the depth is valid and no farther than the threshold (3D-DGR)."""
    return (depth_mm > 0) & (depth_mm <= max_depth_mm)


def threshold(image: Array, depth_mm: Array, max_depth_mm: float) -> Array:
    """Black out the pixels of a colour or depth image that `depth_mask` rejects."""
    mask = depth_mask(depth_mm, max_depth_mm)
    masked: Array = image * (mask if image.ndim == mask.ndim else mask[..., None])
    return masked


def gvar(depth_mm: Array, *, near_mm: int = 200, low: int = 155, high: int = 255, steps: int = 10) -> Array:
    """Quantise each (height, width) image of a stack to `steps + 1` greys; invalid is 0."""
    depth = depth_mm.astype(np.int32)
    valid = depth > near_mm
    nearest = np.where(valid, depth, 1 << 16).min(axis=(-2, -1), keepdims=True)
    span = np.maximum(depth.max(axis=(-2, -1), keepdims=True) - nearest, 1)
    # floor(x + 0.5) in integers: exact, and halves round up as the paper's formula says.
    level = (2 * steps * (depth - nearest) + span) // (2 * span)
    return np.where(valid, low + level * ((high - low) // steps), 0).astype(np.uint8)


def resize_nearest(image: Array, side: int) -> Array:
    """Stretch to a square without blending, which would invent depths at every edge."""
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)


def hand_box(pixels: Array) -> Box:
    """Left, top, right and bottom around the joints."""
    margin = _BOX_MARGIN * float(palm_size(pixels))
    (left, top) = pixels[:, :2].min(axis=0)
    (right, bottom) = pixels[:, :2].max(axis=0)
    return int(left - margin), int(top - margin), int(right + margin) + 1, int(bottom + margin) + 1


def crop(image: Array, box: Box, side: int) -> Array:
    """Stretch `box` to a square; what lies outside the image is 0."""
    left, top, right, bottom = box
    x_step = (right - left) / side
    y_step = (bottom - top) / side
    to_image = np.array([[x_step, 0, left + (x_step - 1) / 2], [0, y_step, top + (y_step - 1) / 2]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, (side, side), flags=flags)


def depth_under(depth_mm: Array, pixels: Array) -> Array:
    """The depth at each joint's pixel; 0 outside the image."""
    height, width = depth_mm.shape
    column, row = np.rint(pixels[:, :2]).astype(np.intp).T
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    samples: Array = depth_mm[row * inside, column * inside] * inside
    return samples


def hand_depth_mm(samples_mm: Array) -> float:
    """A hand's depth from samples at its joints, or NaN when too few are valid.

    A joint that misses the hand hits something behind it, so a low quantile beats the median.
    """
    valid = np.sort(samples_mm[samples_mm > 0])
    return float(valid[len(valid) // 3]) if len(valid) >= 3 else np.nan


def locate_hand_mm(depth_mm: Array, pixels: Array) -> float:
    """A far hand is a few depth pixels before a wall, and its fingers are none: it is the nearest thing at its palm."""
    if (size := float(palm_size(pixels))) > _FAR_PALM_PIXELS:
        return hand_depth_mm(depth_under(depth_mm, pixels))
    samples_mm = depth_under(depth_mm, palm_centre(pixels)[:2] + _PALM_GRID * size)
    valid = np.sort(samples_mm[samples_mm > 0]).astype(float)
    if len(valid) < 6:
        return np.nan
    nearest = valid[valid < valid[len(valid) // 8] * (1 + _DEPTH_NOISE) + HAND_REACH_MM / 2]
    return float(nearest[len(nearest) // 2])


def isolate_hand(crops_mm: Array, hand_mm: Array | float) -> Array:
    """Drop the wall and body from crops; left in, they would flatten the hand to one grey."""
    distance = np.abs(crops_mm - np.asarray(hand_mm, np.float32)[..., None, None])
    isolated: Array = crops_mm * (distance <= HAND_REACH_MM)
    return isolated
