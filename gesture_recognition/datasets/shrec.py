"""SHREC'17 and DHG-14/28: one camera, one vocabulary, two spellings of one layout."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError
from ..core.frames import Array
from ..core.labels import GESTURES
from ..preprocessing import depth, skeleton
from ..preprocessing.inputs import HAND_CROP, Preprocessing
from .base import ClipSet

SHREC_CREDIT = (
    "SHREC'17 track data set: De Smedt, Wannous, Vandeborre, Guerry, Le Saux and Filliat, 3DOR 2017. No licence found."
)
DHG_CREDIT = "DHG-14/28: De Smedt, Wannous and Vandeborre, CVPR Workshops 2016. No licence found."
SHREC_INDEX = "train_gestures.txt"
SHREC_TEST_INDEX = "test_gestures.txt"
DHG_INDEX = "informations_troncage_sequences.txt"
FINGER_MODES = ("one_finger", "whole_hand")
RATE_HZ = 30
FOCAL_PX = 475.0
"""The SR300's true focal length, which puts relative depth on the scale of pixels."""

# The published 'world' coordinates have their origin in the image's corner.
_WORLD_TO_PIXELS = (440.442215, -461.035711)
_PALM = 1


@dataclass(frozen=True)
class Take:
    """One row of an index file."""

    folder: Path
    gesture: int
    finger: int
    person: str
    effective: slice
    is_dhg: bool

    def label(self, classes: int) -> str:
        name = GESTURES[self.gesture - 1]
        return name if classes != 2 * len(GESTURES) else f"{name}_{FINGER_MODES[self.finger - 1]}"

    def table(self, shrec_name: str, dhg_name: str) -> Array:
        return _read_table(self.folder / (dhg_name if self.is_dhg else shrec_name))[self.effective]


def _read_table(path: Path) -> Array:
    try:
        return np.loadtxt(path, ndmin=2)
    except (OSError, ValueError) as error:
        raise SourceError(f"Cannot read {path} ({error}). Unpack the data set again.") from error


def read_index(index: Path) -> list[Take]:
    is_dhg = index.name == DHG_INDEX
    return [
        Take(
            index.parent / f"gesture_{gesture}/finger_{finger}/subject_{person}/essai_{trial}",
            gesture,
            finger,
            str(person),
            slice(rest[0], rest[1] + 1) if is_dhg else slice(None),
            is_dhg,
        )
        for gesture, finger, person, trial, *rest in _read_table(index).astype(int).tolist()
    ]


def read_joints(take: Take) -> tuple[Array, Array]:
    """Our 21 joints in pixels, and their depths in millimetres."""
    world = take.table("skeletons_world.txt", "skeleton_world.txt").reshape(-1, 22, 3)
    world = np.delete(world, _PALM, axis=1)
    z = world[..., 2:]
    if take.is_dhg:
        image = take.table("skeletons_image.txt", "skeleton_image.txt").reshape(-1, 22, 2)
        pixels = np.delete(image, _PALM, axis=1)
    else:
        pixels = world[..., :2] / z * _WORLD_TO_PIXELS
    behind_wrist = (z - z[:, :1]) * FOCAL_PX / z[:, :1]
    return np.concatenate([pixels, behind_wrist], axis=-1).astype(np.float32), z[..., 0] * 1000


def read_crops(take: Take, settings: Preprocessing) -> Array:
    """Hand boxes at evenly sampled frames, ready-made or cut from the published images."""
    if (ready_made := take.folder / "depth_video.npy").exists():
        return np.stack([depth.resize_nearest(c, settings.crop_side) for c in np.load(ready_made)])
    boxes = take.table("general_informations.txt", "general_information.txt")[:, -4:].astype(int)
    crops = []
    for row in skeleton.sample_evenly(np.arange(len(boxes)), settings.frames):
        number = row + (take.effective.start or 0)
        path = take.folder / (f"depth_{number + 1}.png" if take.is_dhg else f"{number}_depth.png")
        if (image := cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) is None:
            raise SourceError(f"Cannot read {path}. Unpack the data set again.")
        x, y, width, height = boxes[row]
        crops.append(depth.crop(image, (x, y, x + width, y + height), settings.crop_side))
    return np.stack(crops)


def read_clip(take: Take, classes: int, settings: Preprocessing) -> Clip:
    joints, depths_mm = read_joints(take)
    crops = read_crops(take, settings)
    hand_mm = [depth.hand_depth_mm(z) for z in skeleton.sample_evenly(depths_mm, len(crops))]
    images = {HAND_CROP: depth.isolate_hand(crops, np.array(hand_mm))}
    return Clip(np.arange(len(joints)) / RATE_HZ, joints, images, take.label(classes), take.person)


def open_shrec(folder: Path, classes: int, settings: Preprocessing) -> ClipSet:
    """DHG has no test split: it is scored by leaving out one person at a time."""

    def read(index: str) -> list[Clip]:
        return [read_clip(take, classes, settings) for take in read_index(folder / index)]

    labels = GESTURES
    if classes == 2 * len(GESTURES):
        labels = tuple(f"{name}_{mode}" for name in GESTURES for mode in FINGER_MODES)
    if (folder / DHG_INDEX).exists():
        return ClipSet(DHG_CREDIT, labels, lambda: read(DHG_INDEX), list)
    return ClipSet(SHREC_CREDIT, labels, lambda: read(SHREC_INDEX), lambda: read(SHREC_TEST_INDEX))
