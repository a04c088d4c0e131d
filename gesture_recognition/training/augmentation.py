"""Random changes to a clip or its network inputs that leave its label true."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.clips import Clip
from ..core.frames import Array
from ..preprocessing import skeleton
from ..preprocessing.inputs import HAND_CROP
from ..sources.synthetic.hand import X, Y, Z, rotation

Inputs = dict[str, Array]

_NEIGHBOURS = np.eye(21)[skeleton.PARENTS] + np.eye(21)[skeleton.PARENTS].T
_NEIGHBOURS[np.ix_([1, *skeleton.KNUCKLES], [1, *skeleton.KNUCKLES])] = 0.4


def rotation_2d(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def warp_images(stack: Array, linear: Array, shift: Array) -> Array:
    """Move every image of a stack alike, about its centre; `shift` is in image sides."""
    side = stack.shape[1]
    centre = (side - 1) / 2
    target = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=-1) - centre
    source = np.rint((target - shift * side) @ np.linalg.inv(linear).T + centre).astype(np.intp)
    inside = ((source >= 0) & (source < side)).all(axis=-1)
    flat = stack.reshape(len(stack), side * side, *stack.shape[3:])
    warped: Array = flat.take((source[..., 1] * side + source[..., 0]) * inside, axis=1)
    warped *= inside if stack.ndim == 3 else inside[..., None]
    return warped


def paper(inputs: Inputs, rng: np.random.Generator) -> Inputs:
    """The gVar paper's time shift and shift-scale-rotate, each half of the time."""
    inputs = dict(inputs)
    if rng.random() < 0.5:
        frames = len(next(iter(inputs.values())))
        order = np.clip(np.arange(frames) + round(rng.uniform(-0.1, 0.1) * frames), 0, frames - 1)
        inputs = {name: values[order] for name, values in inputs.items()}
    if rng.random() < 0.5:
        shift, scale = rng.uniform(-0.2, 0.2, 2), rng.uniform(0.8, 1.2)
        linear = scale * rotation_2d(np.radians(rng.uniform(-20, 20)))
        for name, values in inputs.items():
            if name == "skeleton_2d":
                # Each frame turns about its own palm, so the palm's path keeps its direction.
                palm, fingers = values[:, :1], values[:, 1:]
                inputs[name] = np.concatenate([palm * scale + shift, fingers @ linear.T], axis=1)
            elif name != "skeleton_3d":
                inputs[name] = warp_images(values, linear, shift)
    return inputs


def strong(inputs: Inputs, rng: np.random.Generator) -> Inputs:
    """Another pace, cut, viewpoint and build of hand, every time."""
    frames = len(next(iter(inputs.values())))
    pace = np.interp(np.linspace(0, 3, frames - 1), range(4), rng.uniform(0.6, 1.4, 4))
    first, last = rng.uniform(-0.05, 0.15), rng.uniform(0.8, 1.05)
    progress = first + np.append(0, pace.cumsum()) / pace.sum() * (last - first)
    at = progress.clip(0, 1) * (frames - 1)
    linear = rotation_2d(rng.normal(0, 0.12)) * rng.uniform(0.88, 1.1, 2)
    changed = {}
    for name, values in inputs.items():
        if name == "skeleton_3d":
            changed[name] = another_person(skeleton.resample(np.arange(frames), values, at), rng, 0.7)
        elif name == "skeleton_2d":
            changed[name] = values[np.rint(at).astype(int)] @ linear.T
        else:
            shift = rng.uniform(-0.08, 0.08, 2)
            changed[name] = warp_images(values[np.rint(at).astype(int)], linear, shift)
    return changed


def another_person(joints: Array, rng: np.random.Generator, strength: float = 1.0) -> Array:
    """Another build, another tracker's idea of where joints are, another viewpoint and reach."""
    centre = skeleton.palm_centre(joints)[:, None]
    sliding = _NEIGHBOURS * rng.normal(0, 0.09 * strength, (21, 21))
    placement = np.eye(21) + sliding - np.diag(sliding.sum(axis=1))
    pitch, yaw, roll = rng.normal(0, (14, 14, 7)) * strength
    tilt = rotation(Z, roll) * np.exp(rng.normal(0, 0.07, 3))
    view = tilt @ rotation(Y, yaw) @ rotation(X, pitch)
    local = placement.astype(np.float32) @ (joints - centre) @ view.T.astype(np.float32)
    moved: Array = local + centre @ (tilt.T * np.exp(rng.normal(0.05, 0.2))).astype(np.float32)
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
    linear = rotation_2d(rng.normal(0, 0.1)) * rng.uniform(0.85, 1.15, 2)
    crops = warp_images(crops, linear, rng.uniform(-0.08, 0.08, 2))
    if rng.random() < 0.4:
        crops = punch_holes(crops, rng.uniform(0, 0.4), rng)
    return replace(clip, images={HAND_CROP: crops})


AUGMENTATIONS: dict[str, Callable[[Inputs, np.random.Generator], Inputs]] = {
    "none": lambda inputs, _: inputs,
    "paper": paper,
    "strong": strong,
}
