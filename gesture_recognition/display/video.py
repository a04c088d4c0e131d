"""Writing pictures as a video that plays at their true pace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from ..core.errors import SettingsError
from ..core.files import atomic
from ..core.frames import NS_PER_S, Array

_RATE_HZ = 30
_LONGEST_PAUSE_FRAMES = 30


@contextmanager
def video_writer(path: Path) -> Iterator[Callable[[int, Array], None]]:
    """Yields a function of a stamp and an RGB picture."""
    if path.exists() or path.suffix.lower() not in (".mp4", ".avi", ".mkv", ".mov"):
        raise SettingsError(f"Cannot write the video {path}. Choose a new name that ends in .mp4.")
    writer, size, last_tick = cv2.VideoWriter(), (0, 0), -1

    def write(stamp_ns: int, picture: Array) -> None:
        nonlocal size, last_tick
        if not writer.isOpened():
            size = picture.shape[1], picture.shape[0]
            if not writer.open(str(staged), cv2.VideoWriter.fourcc(*"mp4v"), _RATE_HZ, size):
                raise SettingsError(f"OpenCV cannot write {path}. Check the disk, or try .avi.")
        tick = round(stamp_ns * _RATE_HZ / NS_PER_S)
        for _ in range(min(tick - last_tick, _LONGEST_PAUSE_FRAMES)):
            writer.write(cv2.cvtColor(cv2.resize(picture, size), cv2.COLOR_RGB2BGR))
        last_tick = tick

    with atomic(path) as staged:
        try:
            yield write
        finally:
            writer.release()
