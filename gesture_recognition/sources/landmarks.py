"""Landmark recordings: one hand's joints over time, in a `.npz` file."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError
from ..core.frames import JOINTS, MAX_IMAGE_SIDE, NS_PER_S, Array, Frame, Hand

MAX_UNPACKED_BYTES = 1 << 30
"""Over a day of joints at 30 Hz."""
_MOST_REPEATED = 0.5
_SHORTEST_PERIOD_S = 0.0005
_LONGEST_PERIOD_S = 0.9


def read_arrays(path: Path, required: tuple[str, ...]) -> dict[str, Array]:
    """Every array in a `.npz`, which may hold no pickle."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise SourceError(f"{path} unpacks to more than 1 GB. Split the recording.")
        with np.load(path) as arrays:
            found = dict(arrays)
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise SourceError(f"Cannot read {path} ({error}). Save it with numpy.savez.") from error
    if missing := [name for name in required if name not in found]:
        raise SourceError(f"{path} lacks {', '.join(missing)}. It needs {', '.join(required)}.")
    return found


def to_pixels(landmarks: Array, size: tuple[int, int]) -> Array:
    """MediaPipe scales relative depth like x. A joint may lack its depth; without its place there is no hand."""
    pixels = landmarks.astype(np.float32) * np.array([size[0], size[1], size[0]], np.float32)
    pixels[~np.isfinite(pixels[..., 2]).all(axis=1), :, 2] = 0
    pixels[~np.isfinite(pixels).all(axis=(1, 2))] = np.nan
    return pixels


def mirror_pixels(pixels: Array, width: int) -> Array:
    mirrored: Array = pixels * (-1, 1, 1) + (width, 0, 0)
    return mirrored


@dataclass(frozen=True)
class Recording:
    time_s: Array
    pixels: Array
    size: tuple[int, int] = (640, 480)
    mirrored: bool = True
    cues: tuple[tuple[float, str], ...] = ()
    """When the person was told to make which gesture."""

    def clip(self) -> Clip:
        return Clip(self.time_s, self.pixels if self.mirrored else mirror_pixels(self.pixels, self.size[0]))

    def frames(self) -> Iterator[Frame]:
        for time_s, pixels in zip(self.time_s.tolist(), self.pixels, strict=True):
            hands = () if np.isnan(pixels[0, 0]) else (Hand(0, pixels),)
            yield Frame(round(time_s * NS_PER_S), self.size, hands=hands, mirrored=self.mirrored)


def _check_units(path: Path, time_s: Array, landmarks: Array) -> None:
    """Each of these mistakes would lose every gesture in silence."""
    gaps_s = np.diff(time_s)
    if len(gaps_s) and np.mean(gaps_s == 0) > _MOST_REPEATED:
        raise SourceError(
            f"{path}: most frames repeat the time of the one before, as when seconds since 1970 are kept in float32. "
            "Save them as float64, or count from the first frame."
        )
    if len(gaps_s) and not _SHORTEST_PERIOD_S < (period_s := np.median(gaps_s[gaps_s > 0])) < _LONGEST_PERIOD_S:
        raise SourceError(
            f"{path}: its frames are {period_s:g} apart, so time is not in seconds. "
            "Divide milliseconds by 1000, or frame numbers by the frame rate."
        )
    places = np.abs(landmarks[..., :2])
    if np.count_nonzero(places > 3) > np.count_nonzero(places <= 3):
        raise SourceError(f"{path}: landmarks are in pixels. Divide x and z by the image's width, and y by its height.")


def read_recording(path: Path) -> Recording:
    """Times are made to start at zero."""
    arrays = read_arrays(path, ("landmarks", "time", "image_size", "mirrored"))
    try:
        landmarks = arrays["landmarks"].astype(np.float32)
        time_s = arrays["time"].astype(float)
        width, height = map(int, arrays["image_size"])
        mirrored = bool(arrays["mirrored"])
        cues = list(zip(arrays.get("cue_time", ()), arrays.get("cue_label", ()), strict=True))
    except (TypeError, ValueError) as error:
        raise SourceError(f"{path} has an array of the wrong kind: {error}") from error
    if time_s.ndim != 1 or not len(time_s) or landmarks.shape != (len(time_s), JOINTS, 3):
        raise SourceError(
            f"{path}: landmarks is {landmarks.shape} and time is {time_s.shape}. "
            "They must be (T, 21, 3) and (T), with at least one frame."
        )
    if not np.isfinite(time_s).all() or (np.diff(time_s) < 0).any():
        raise SourceError(f"{path}: time must be seconds that never go backwards. Sort the frames.")
    _check_units(path, time_s, landmarks)
    if not (0 < width <= MAX_IMAGE_SIDE and 0 < height <= MAX_IMAGE_SIDE):
        raise SourceError(f"{path}: image_size must be the width and height in pixels.")
    return Recording(
        time_s - time_s[0],
        to_pixels(landmarks, (width, height)),
        (width, height),
        mirrored,
        tuple((float(when - time_s[0]), str(label)) for when, label in cues),
    )
