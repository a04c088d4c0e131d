"""Drawing random changes that leave a clip's label true."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..core.clips import Clip
from ..core.frames import Array
from ..preprocessing import skeleton
from ..preprocessing.inputs import HAND_CROP
from ..simulation.hand import X, Y, Z, rotation

_NEIGHBOURS = np.eye(21)[skeleton.PARENTS] + np.eye(21)[skeleton.PARENTS].T
_NEIGHBOURS[np.ix_([1, *skeleton.KNUCKLES], [1, *skeleton.KNUCKLES])] = 0.4


class Changes(NamedTuple):
    """One row for each clip of a batch. They are only numbers, so the clips can stay on a GPU."""

    at: Array
    """(frames,): which of the clip's frames, or what point between two, each new frame shows."""
    affine: Array
    """(3, 3): moves images and flat joints about their centre; its shift is in image sides."""
    placement: Array
    """(21, 21): gives each joint's offset from the palm."""
    view: Array
    """(3, 3): turns those offsets."""
    reach: Array
    """(3, 3): turns and stretches the palm's path."""


def _affine(degrees: Array, scales: Array, shifts: Array) -> Array:
    affine = rotation(Z, degrees)
    affine[:, :2, :2] *= scales[:, None]
    affine[:, :2, 2] = shifts
    return affine


def _another_box(rng: np.random.Generator, count: int, zoom: float) -> Array:
    scales = rng.uniform(1 - zoom, 1 + zoom, (count, 2))
    shifts = rng.uniform(-0.08, 0.08, (count, 2))
    return _affine(rng.normal(0, 6.5, count), scales, shifts)


def people(rng: np.random.Generator, count: int, strength: float) -> tuple[Array, Array, Array]:
    """Another build, another tracker's idea of where joints are, another viewpoint and reach."""
    sliding = _NEIGHBOURS * rng.normal(0, 0.09 * strength, (count, 21, 21))
    placement = sliding + np.eye(21) * (1 - sliding.sum(axis=2, keepdims=True)) - skeleton.PALM_WEIGHTS
    pitch, yaw, roll = rng.normal(0, (14, 14, 7), (count, 3)).T * strength
    tilt = rotation(Z, roll) * np.exp(rng.normal(0, 0.07, (count, 1, 3)))
    view = tilt @ rotation(Y, yaw) @ rotation(X, pitch)
    return placement, view, tilt * np.exp(rng.normal(0.05, 0.2, (count, 1, 1)))


def none(_: np.random.Generator, count: int, frames: int) -> Changes:
    same = (np.arange(frames), np.eye(3), np.eye(21) - skeleton.PALM_WEIGHTS, np.eye(3), np.eye(3))
    return Changes(*(np.repeat(part[None], count, axis=0) for part in same))


def paper(rng: np.random.Generator, count: int, frames: int) -> Changes:
    """The gVar paper's time shift and shift-scale-rotate, each half of the time."""
    delayed, moved = rng.random((2, count, 1)) < 0.5
    delay = np.rint(rng.uniform(-0.1, 0.1, (count, 1)) * frames) * delayed
    amounts = rng.uniform(-1, 1, (count, 4)) * moved
    return none(rng, count, frames)._replace(
        at=np.clip(np.arange(frames) + delay, 0, frames - 1),
        affine=_affine(20 * amounts[:, 0], 1 + 0.2 * amounts[:, 1:2], 0.2 * amounts[:, 2:]),
    )


def strong(rng: np.random.Generator, count: int, frames: int) -> Changes:
    """Another pace, cut, viewpoint and build of hand, every time."""
    nearness = 1 - np.abs(np.linspace(0, 3, frames - 1) - np.arange(4)[:, None])
    pace = rng.uniform(0.6, 1.4, (count, 4)) @ nearness.clip(min=0)
    first = rng.uniform(-0.05, 0.15, (count, 1))
    last = rng.uniform(0.8, 1.05, (count, 1))
    progress = np.insert(pace.cumsum(axis=1), 0, 0, axis=1) / pace.sum(axis=1, keepdims=True)
    return Changes(
        (first + progress * (last - first)).clip(0, 1) * (frames - 1),
        _another_box(rng, count, 0.11),
        *people(rng, count, 0.7),
    )


AUGMENTATIONS: dict[str, Callable[[np.random.Generator, int, int], Changes]] = {
    "none": none,
    "paper": paper,
    "strong": strong,
}


def another_person(joints: Array, rng: np.random.Generator, strength: float = 1.0) -> Array:
    """The same for one stream of any length."""
    placement, view, reach = (part[0].astype(np.float32) for part in people(rng, 1, strength))
    moved: Array = placement @ joints @ view.T + skeleton.palm_centre(joints)[:, None] @ reach.T
    return moved


def punch_holes(crops: Array, share: float, rng: np.random.Generator) -> Array:
    """Lose patches of depth, as a stereo camera does."""
    count, side = crops.shape[:2]
    patch = np.arange(side) // 5
    kept = rng.random((count, patch[-1] + 1, patch[-1] + 1)) >= share
    holed: Array = crops * kept[:, patch][:, :, patch]
    return holed


def spoil_depth(clip: Clip, rng: np.random.Generator) -> Clip:
    """A looser or tighter hand box, and often holes."""
    if (crops := clip.images.get(HAND_CROP)) is None:
        return clip
    side = crops.shape[1]
    affine = _another_box(rng, 1, 0.15)[0, :2]
    centre = np.full(2, (side - 1) / 2)
    affine[:, 2] = affine[:, 2] * side + centre - affine[:, :2] @ centre
    crops = np.stack([cv2.warpAffine(crop, affine, (side, side), flags=cv2.INTER_NEAREST) for crop in crops])
    if rng.random() < 0.4:
        crops = punch_holes(crops, rng.uniform(0, 0.4), rng)
    return replace(clip, images={HAND_CROP: crops})
