"""A video file's frames."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from ..core.errors import SourceError
from ..core.frames import MAX_IMAGE_SIDE, Frame


def video_frames(path: Path) -> Iterator[Frame]:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        size = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        if max(size) > MAX_IMAGE_SIDE:
            raise SourceError(f"{path} is over {MAX_IMAGE_SIDE} pixels a side. Scale it down.")
        period_ns, stamp_ns = round(1e9 / (capture.get(cv2.CAP_PROP_FPS) or 30)), -1
        while (read := capture.read())[0]:
            # Phones record at a varying rate, so the file's own times come first.
            stated_ns = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
            stamp_ns = stated_ns if stated_ns > stamp_ns else stamp_ns + abs(period_ns)
            colour = cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
            yield Frame(stamp_ns, (colour.shape[1], colour.shape[0]), colour)
        if stamp_ns < 0:
            raise SourceError(f"{path} is no bag, video or landmark recording (.npz). Check the path.")
    finally:
        capture.release()
