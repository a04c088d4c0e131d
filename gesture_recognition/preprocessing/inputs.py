"""From frames to the small images that are buffered, and from a clip to a network's inputs."""

import functools
from collections.abc import Callable, Iterable
from typing import Literal

import cv2
import numpy as np
from pydantic import Field

from ..core.clips import Clip
from ..core.errors import SourceError
from ..core.frames import Array, Frame, Hand
from ..core.settings import Settings
from . import depth, skeleton

InputName = Literal["skeleton_2d", "skeleton_3d", "gvar", "hand_depth", "colour", "depth"]

HAND_CROP = "hand_crop"
SCENE_COLOUR = "scene_colour"
SCENE_DEPTH = "scene_depth"
_IMAGE_OF_INPUT = {"gvar": HAND_CROP, "hand_depth": HAND_CROP, "colour": SCENE_COLOUR, "depth": SCENE_DEPTH}
ALL_IMAGES = frozenset(_IMAGE_OF_INPUT.values())


class Preprocessing(Settings):
    """Stored with a model, so that it meets live exactly what it was trained on."""

    frames: int = Field(32, ge=4, le=128)
    crop_side: int = Field(50, ge=16, le=256)
    scene_side: int = Field(64, ge=16, le=256)
    gvar_near_mm: int = Field(200, ge=0)
    gvar_steps: int = Field(10, ge=1, le=100)
    max_depth_m: float | None = Field(None, gt=0, description="3D-DGR's threshold")


def images_for(inputs: Iterable[str]) -> frozenset[str]:
    """The image stacks that a clip needs for these inputs."""
    return frozenset(_IMAGE_OF_INPUT[name] for name in inputs if name in _IMAGE_OF_INPUT)


def hand_crop(frame: Frame, hand: Hand, side: int) -> Array:
    """The hand's depth alone; blank without depth."""
    if frame.depth_mm is None:
        return np.zeros((side, side), np.uint16)
    hand_mm = depth.locate_hand_mm(frame.depth_mm, hand.pixels)
    return depth.isolate_hand(depth.crop(frame.depth_mm, depth.hand_box(hand.pixels), side), hand_mm)


def scene_images(frame: Frame, settings: Preprocessing) -> dict[str, Array]:
    """The whole view in miniature: those images that the frame has."""
    side = settings.scene_side
    images = {}
    if frame.colour is not None:
        images[SCENE_COLOUR] = cv2.resize(frame.colour, (side, side), interpolation=cv2.INTER_AREA)
    if (depth_mm := frame.whole_depth_mm()) is not None:
        images[SCENE_DEPTH] = depth.resize_nearest(depth_mm, side)
    return images


def buffered_images(frame: Frame, hand: Hand, wanted: frozenset[str], settings: Preprocessing) -> dict[str, Array]:
    """What is kept of a frame for one hand. Either scene image brings the other, for the depth threshold."""
    images = scene_images(frame, settings) if wanted - {HAND_CROP} else {}
    if HAND_CROP in wanted and frame.depth_mm is not None:
        images[HAND_CROP] = hand_crop(frame, hand, settings.crop_side)
    return images


def _seen(clip: Clip) -> Array:
    """Which frames show the hand."""
    if not (seen := np.isfinite(clip.joints[:, 0, 0])).any():
        raise SourceError("The model reads hand joints, and these data have none. Use a dgr recipe.")
    return np.flatnonzero(seen)


def _skeleton_2d(clip: Clip, settings: Preprocessing) -> Array:
    """(frames, 22, 2): the palm's path, then the 21 joints around the palm."""
    joints = skeleton.normalise(clip.joints[_seen(clip)])[..., :2]
    joints = skeleton.sample_evenly(joints, settings.frames)
    palm = skeleton.palm_centre(joints)[:, None]
    return np.concatenate([palm, 2 * (joints - palm)], axis=1)


def _skeleton_3d(clip: Clip, settings: Preprocessing) -> Array:
    """(frames, 21, 3) at even times."""
    first_s, last_s = clip.time_s[_seen(clip)[[0, -1]]]
    times = np.linspace(first_s, last_s, settings.frames)
    return skeleton.normalise(skeleton.resample(clip.time_s, clip.joints, times))


def _stack(clip: Clip, name: str, frames: int, side: int) -> Array:
    stack = skeleton.sample_evenly(clip.images[name], frames)
    return stack if stack.shape[1] == side else np.stack([depth.resize_nearest(image, side) for image in stack])


def _scene(name: str, clip: Clip, settings: Preprocessing) -> Array:
    """Masked by the depth threshold, where there is depth."""
    if name not in clip.images:
        stream = name.removeprefix("scene_")
        raise SourceError(f"The model reads {stream} images, and there are none. Provide them, or use another model.")
    stack = _stack(clip, name, settings.frames, settings.scene_side)
    if settings.max_depth_m is None or SCENE_DEPTH not in clip.images:
        return stack
    depth_mm = _stack(clip, SCENE_DEPTH, settings.frames, settings.scene_side)
    return depth.threshold(stack, depth_mm, settings.max_depth_m * 1000)


def _crops(clip: Clip, settings: Preprocessing) -> Array:
    if HAND_CROP in clip.images:
        return _stack(clip, HAND_CROP, settings.frames, settings.crop_side)
    return np.zeros((settings.frames, settings.crop_side, settings.crop_side), np.uint16)


def _gvar(clip: Clip, settings: Preprocessing) -> Array:
    crops = _crops(clip, settings)
    if HAND_CROP not in clip.images:
        return crops
    return depth.gvar(crops, near_mm=settings.gvar_near_mm, steps=settings.gvar_steps)


_BUILDERS: dict[str, Callable[[Clip, Preprocessing], Array]] = {
    "skeleton_2d": _skeleton_2d,
    "skeleton_3d": _skeleton_3d,
    "gvar": _gvar,
    "hand_depth": _crops,
    "colour": functools.partial(_scene, SCENE_COLOUR),
    "depth": functools.partial(_scene, SCENE_DEPTH),
}


def build_inputs(clip: Clip, names: Iterable[str], settings: Preprocessing) -> dict[str, Array]:
    """Images keep their units (grey levels, millimetres); each network scales its own."""
    return {name: _BUILDERS[name](clip, settings) for name in names}
