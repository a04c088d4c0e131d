"""A user's data set: a folder with one `.npz` file for each take."""

import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast, get_args

import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError
from ..core.files import atomic, free_name
from ..core.frames import JOINTS
from ..core.labels import NO_GESTURE
from ..sources.landmarks import read_arrays
from .base import ClipSet

FORMAT = 1
Kind = Literal["gesture", "pose", "idle"]
_SUFFIX = ".take.npz"
_IMAGE = "image_"


@dataclass(frozen=True)
class Take:
    kind: Kind
    clip: Clip
    name: str = ""


def take_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*{_SUFFIX}"))


def save_take(folder: Path, take: Take) -> Path:
    """Under the first free number, so nothing is overwritten. The true label is inside the file."""
    clip = take.clip
    stem = re.sub(r"\W+", "_", clip.label, flags=re.ASCII)[:40]
    with free_name(folder / f"{stem}_{n:03}{_SUFFIX}" for n in itertools.count(1)) as path, atomic(path) as staged:
        np.savez_compressed(
            staged,
            format=FORMAT,
            kind=take.kind,
            label=clip.label,
            person=clip.person,
            time=clip.time_s,
            joints=clip.joints,
            **{_IMAGE + name: stack for name, stack in clip.images.items()},  # type: ignore[arg-type]
        )
    return path


def _read_take(path: Path) -> Take:
    arrays = read_arrays(path, ("format", "kind", "label", "person", "time", "joints"))
    if str(arrays["format"]) != str(FORMAT):
        raise SourceError(f"{path} has format {arrays['format']}, not {FORMAT}. Upgrade gesture_recognition.")
    kind = str(arrays["kind"])
    time_s = arrays["time"]
    joints = arrays["joints"]
    if kind not in get_args(Kind) or joints.shape != (time_s.size, JOINTS, 3) or time_s.size < 2:
        raise SourceError(f"{path} is not a take that `gesture record` wrote. Move it away.")
    images = {name.removeprefix(_IMAGE): stack for name, stack in arrays.items() if name.startswith(_IMAGE)}
    return Take(cast(Kind, kind), Clip(time_s, joints, images, str(arrays["label"]), str(arrays["person"])), path.name)


def read_takes(folder: Path) -> list[Take]:
    if not (paths := take_files(folder)):
        raise SourceError(f"{folder} holds no takes. Make some with `gesture record`.")
    return [_read_take(path) for path in paths]


def open_recorded(folder: Path) -> ClipSet:
    """For training a whole network. Idle takes become a class that rejects."""
    clips = [replace(t.clip, label=NO_GESTURE) if t.kind == "idle" else t.clip for t in read_takes(folder)]
    labels = tuple(sorted({clip.label for clip in clips}))
    return ClipSet(f"Recorded by its user: {folder.name}.", labels, lambda: clips, list, is_built_in=False)
