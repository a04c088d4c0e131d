"""A video file's frames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..core.errors import SourceError
from ..core.frames import MAX_IMAGE_SIDE, NS_PER_S, Frame
from ..core.problems import Problems

_SHORTFALL_NS = NS_PER_S // 3
"""A file may claim to last this much longer than its frames do without being cut off."""


def video_frames(path: Path, problems: Problems | None = None) -> Iterator[Frame]:
    """Upright, whichever way a phone was held. One that was cut off yields what it holds, and says so."""
    import av  # noqa: PLC0415 - bags and nodes need not pay for it

    with path.open("rb") as file:
        is_mp4 = file.read(8)[4:] == b"ftyp"
    try:
        # A playlist must not make us fetch what it lists.
        container = av.open(f"file:{path.resolve()}", options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        if is_mp4:
            raise SourceError(f"{path} was cut off before its index was written. Copy or record it again.") from error
        raise SourceError(f"{path} is no bag, video or landmark recording (.npz). Check the path.") from error
    with container:
        if not container.streams.video:
            raise SourceError(f"{path} has no picture. Name a bag, a video or a landmark recording (.npz).")
        stream = container.streams.video[0]
        if max(stream.codec_context.width, stream.codec_context.height) > MAX_IMAGE_SIDE:
            raise SourceError(f"{path} is over {MAX_IMAGE_SIDE} pixels a side. Scale it down.")
        # More threads are no less CPU, and FFmpeg's colour conversion is far cheaper kept set up.
        stream.codec_context.thread_count = 1
        converter = av.video.reformatter.VideoReformatter()
        period_ns = round(NS_PER_S / float(stream.guessed_rate or 30))
        stamp_ns = -period_ns
        first_s = None
        is_damaged = False
        try:
            for picture in container.decode(stream):
                first_s = (picture.time or 0.0) if first_s is None else first_s
                # Phones record at a varying rate, so the file's own times come first.
                stated_ns = round(((picture.time or 0.0) - first_s) * NS_PER_S)
                stamp_ns = stated_ns if stated_ns > stamp_ns else stamp_ns + period_ns
                as_filmed = converter.reformat(picture, format="rgb24").to_ndarray()
                colour = np.ascontiguousarray(np.rot90(as_filmed, round(picture.rotation / 90)))
                yield Frame(stamp_ns, (colour.shape[1], colour.shape[0]), colour)
        except av.FFmpegError:
            is_damaged = True
        if stamp_ns < 0:
            raise SourceError(f"{path} has no frame that can be decoded: it is cut off or damaged. Copy it again.")
        stated_s = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else 0.0
        stated_s = stated_s or (container.duration or 0) / av.time_base * (len(container.streams) == 1)
        if is_damaged or stated_s * NS_PER_S > stamp_ns + period_ns + _SHORTFALL_NS:
            message = f"{path} is cut off or damaged after {stamp_ns / NS_PER_S:.1f} s; later gestures are lost."
            (problems or Problems()).report("cut", message)
