"""Writing pictures as a video that plays at their true pace, in a browser too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av

from ..core.errors import SettingsError
from ..core.files import atomic
from ..core.frames import Array

_NS_PER_MS = 1_000_000
_LONGEST_PAUSE_MS = 1000
_RATE_HZ = 30


@contextmanager
def video_writer(path: Path) -> Iterator[Callable[[int, Array], None]]:
    """Yields a function of a stamp and an RGB picture."""
    if path.exists() or path.suffix.lower() not in (".mp4", ".avi", ".mkv", ".mov"):
        raise SettingsError(f"Cannot write the video {path}. Choose a new name that ends in .mp4.")
    last_ms = 0
    played_ms = 0
    last_tick = -1

    def write(stamp_ns: int, picture: Array) -> None:
        nonlocal last_ms, played_ms, last_tick
        if last_tick < 0:
            stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
        played_ms += min(max(stamp_ns // _NS_PER_MS - last_ms, 0), _LONGEST_PAUSE_MS)
        last_ms = stamp_ns // _NS_PER_MS
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        for tick in range(last_tick + 1, round(played_ms * _RATE_HZ / 1000) + 1):
            frame.pts = tick
            last_tick = tick
            container.mux(stream.encode(frame))

    try:
        with atomic(path) as staged, av.open(f"file:{staged.resolve()}", "w") as container:
            stream = container.add_stream("h264", _RATE_HZ, {"preset": "ultrafast", "crf": "25", "threads": "1"})
            stream.codec_context.time_base = Fraction(1, _RATE_HZ)
            yield write
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error
