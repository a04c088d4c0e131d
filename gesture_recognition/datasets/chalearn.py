"""A batch of the ChaLearn Gesture Dataset: videos of several gestures, with only their order labelled."""

import functools
from pathlib import Path

import cv2
import numpy as np

from ..core.clips import Clip
from ..core.frames import JOINTS, Array, Frame
from ..preprocessing.inputs import Preprocessing, scene_images
from ..sources.videos import video_frames
from .base import ClipSet, split_people, validation_people

CREDIT = "ChaLearn Gesture Dataset (CGD2011), (c) ChaLearn 2011. For research only."
_RATE_HZ = 10
_TEST_SHARE = 0.3
_MM_PER_LEVEL = 4
"""Depth is 8-bit and relative; this only brings it into the range of a real camera's."""


def read_orders(folder: Path, part: str = "*") -> dict[int, list[str]]:
    """Each video's labels. `part` is 'train' for the one-shot examples and 'test' for the rest."""
    rows = [line.split(",") for path in sorted(folder.glob(f"*_{part}.csv")) for line in path.read_text().splitlines()]
    return {int(row[0].rpartition("_")[2]): [f"sign_{n}" for n in row[1].split()] for row in rows if len(row) == 2}


def cut_at_rests(images: Array, count: int) -> list[slice]:
    """The `count` longest stretches that look unlike the first frame, in which the person rests."""
    small = np.array([cv2.resize(image, (40, 30), interpolation=cv2.INTER_AREA) for image in images], float)
    # The hand is raised into the upper part of the view.
    unrest = (np.abs(small - small[0])[:, :22] > 25).reshape(len(small), -1).mean(axis=1)
    best: list[slice] = []
    for share in np.linspace(0.05, 0.8, 31):
        edges = np.flatnonzero(np.diff(unrest > share * np.percentile(unrest, 80), prepend=0, append=0))
        stretches = [slice(a, b) for a, b in edges.reshape(-1, 2).tolist() if b - a >= 8]
        best = max(best, stretches, key=len)
        if len(best) >= count:
            break
    return sorted(sorted(best, key=lambda part: part.start - part.stop)[:count], key=lambda part: part.start)


def _read_clips(folder: Path, settings: Preprocessing) -> list[Clip]:
    clips = []
    for number, labels in read_orders(folder).items():
        colour, depth = (
            np.array([frame.colour for frame in video_frames(next(folder.glob(f"{kind}_{number}.*")))]) for kind in "MK"
        )
        depth_mm = depth[..., 0].astype(np.uint16) * _MM_PER_LEVEL
        scenes = [scene_images(Frame(0, (0, 0), c, d), settings) for c, d in zip(colour, depth_mm, strict=False)]
        parts = cut_at_rests(depth[..., 0], len(labels))
        # A video that does not fall into as many parts as it has labels cannot be labelled.
        for label, part in zip(labels, parts, strict=True) if len(parts) == len(labels) else ():
            images = {name: np.stack([scene[name][:, ::-1] for scene in scenes[part]]) for name in scenes[0]}
            time_s = np.arange(len(scenes[part])) / _RATE_HZ
            clips.append(Clip(time_s, np.full((len(time_s), JOINTS, 3), np.nan), images, label, str(number)))
    return clips


def open_chalearn(folder: Path, settings: Preprocessing) -> ClipSet:
    """A batch shows one person, so it is split 70/30 by video, and `person` is the video's number."""

    @functools.cache
    def splits() -> tuple[list[Clip], list[Clip]]:
        clips = _read_clips(folder, settings)
        return split_people(clips, validation_people(clips, _TEST_SHARE))

    labels = tuple(sorted({label for order in read_orders(folder).values() for label in order}))
    return ClipSet(CREDIT, labels, lambda: splits()[0], lambda: splits()[1], is_built_in=False)
