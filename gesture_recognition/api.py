"""The library in one call."""

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from .core.addresses import is_camera
from .core.errors import SourceError
from .core.frames import NS_PER_S, Array, Frame, frame_of
from .core.settings import parse_settings
from .pipeline import Pipeline, Result
from .recognition.settings import RecognizerSettings
from .sources.cameras import Camera
from .sources.source import Source

_PHOTOS = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_LOOK_NS = NS_PER_S // 10
_SETTLING_LOOKS = 5


def recognize(
    source: int | str | os.PathLike[str] | Array | Iterable[Array | Frame], *, mirrored: bool = False, **settings: Any
) -> Iterator[Result]:
    """A result for each frame, with its `hands`, `gestures`, `poses` and `ray`.

    `source` is a camera's number or address; the path of a bag, video, landmark recording or photo; an RGB image; or
    images as they are taken. `settings` are the recognizer's parameters, such as `model` and `sensitivity`.
    """
    pipeline = Pipeline(settings=parse_settings(RecognizerSettings, settings, "recognize"))
    is_file = isinstance(source, str | os.PathLike) and not is_camera(str(source))
    if isinstance(source, int | str | os.PathLike):
        source = _opened(str(source))
    if isinstance(source, np.ndarray):
        return iter([_of_photo(pipeline, replace(frame_of(source), mirrored=mirrored))])
    frames = (replace(frame, mirrored=True) if mirrored else frame for frame in map(frame_of, source))
    return _of_recording(pipeline, frames) if is_file else map(pipeline.process, frames)


def _of_recording(pipeline: Pipeline, frames: Iterator[Frame]) -> Iterator[Result]:
    """The last result also has the gestures that the recording's end cut short."""
    for frame, following in itertools.pairwise(itertools.chain(frames, [None])):
        result = pipeline.process(cast(Frame, frame))
        yield result if following else replace(result, gestures=result.gestures + pipeline.finish().gestures)


def _opened(name: str) -> Array | Iterator[Frame]:
    if is_camera(name):
        return Camera(name).frames()
    source = Source(Path(name).expanduser())
    if source.path.suffix.lower() not in _PHOTOS:
        return source.frames(lazy=True)
    if (photo := cv2.imread(str(source.path))) is None:
        raise SourceError(f"{name} is no photo that can be read. Copy it again.")
    return photo[..., ::-1]


def _of_photo(pipeline: Pipeline, frame: Frame) -> Result:
    """As if it were held before a camera for as long as a pose needs."""
    looks = _SETTLING_LOOKS + round(pipeline.settings.hold_s * NS_PER_S / _LOOK_NS)
    *_, last = (pipeline.process(replace(frame, stamp_ns=look * _LOOK_NS)) for look in range(looks + 1))
    return replace(last, gestures=[])
