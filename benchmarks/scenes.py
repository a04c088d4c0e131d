"""Real footage, arranged into the scenes that are timed."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np

from gesture_recognition.core.frames import Array, Frame, Intrinsics
from gesture_recognition.sources.source import Source
from gesture_recognition.sources.videos import video_frames

CAMERA = Intrinsics(498.137, 498.228, 317.334, 233.806)
Shot = tuple[Array, Array]
"""Colour and depth."""


def read_colour(path: Path) -> Array:
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)


def one_hand(root: Path) -> list[Shot]:
    """A fist that opens and closes without a pause, forwards and backwards."""
    paths = sorted((root / "rgbd_hand").glob("*_color.jpg"))
    shots = [
        (read_colour(p), cv2.imread(str(p).replace("color.jpg", "depth.png"), cv2.IMREAD_UNCHANGED)) for p in paths
    ]
    return (shots + shots[-2:0:-1]) * 3


def two_hands(root: Path) -> list[Shot]:
    halves = [(colour[:, 110:430], depth[:, 110:430]) for colour, depth in one_hand(root)]
    return [(np.hstack([c[:, ::-1], c]), np.hstack([d[:, ::-1], d])) for c, d in halves]


def nobody(root: Path, pixels_per_frame: int = 0) -> list[Shot]:
    """The part of that street with no hand in it, with a sensor's noise."""
    colour, depth = one_hand(root)[0]
    street = cv2.resize(np.hstack([colour[:170], colour[:170, ::-1]]), (3600, 480))
    rng = np.random.default_rng(0)
    views = (street[:, n * pixels_per_frame :][:, :640] + rng.normal(0, 2.5, (480, 640, 3)) for n in range(200))
    return [(view.clip(0, 255).astype(np.uint8), depth * 0) for view in views]


@functools.cache
def _noise(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).normal(0, 2.5, (shape[0] + 64, *shape[1:])).round().astype(np.int8)


def with_noise(colours: Iterable[Array]) -> Iterator[Array]:
    """A sensor's."""
    for number, colour in enumerate(colours):
        top = number * 37 % 64
        yield cv2.add(colour, _noise(colour.shape)[top : top + len(colour)], dtype=cv2.CV_8U)


@functools.cache
def room(root: Path, size: tuple[int, int]) -> Array:
    """A cluttered view without hands: a D435's own picture, above a street."""
    indoors = next(Source(next((root / "realsense_sdk").glob("*.bag"))).frames()).colour
    street = one_hand(root)[0][0][:170]
    return cv2.resize(np.vstack([cv2.resize(indoors, (640, 340)), street]), size, interpolation=cv2.INTER_CUBIC)


def passers_by(root: Path) -> list[Shot]:
    """Three real heads and shoulders that walk through that room, with no hand in sight."""
    paths = [root / "cases/thumb_up.mp4", *sorted(root.glob("videos/palm_sweeps/*_10[04]_*"))[:1]]
    paths.append(root / "videos/palm_sweeps/b_169_swipe_left.mp4")
    people = [cv2.resize(next(video_frames(path)).colour, (284, 160))[:, 62:222] for path in paths]
    views = []
    for number in range(300):
        views.append(view := room(root, (640, 480)).copy())
        for row, person in enumerate(people):
            left = round(240 + 230 * np.sin(number / (35 + 12 * row) + 2 * row))
            view[30 + 130 * row : 190 + 130 * row, left : left + 160] = person
    return [(view, np.full((480, 640), 2500, np.uint16)) for view in with_noise(views)]


def fast_hand(root: Path) -> list[Shot]:
    """Throws, clicks and a roaming finger."""
    frames = itertools.islice(video_frames(root / "videos/ipn/stream.mp4"), 720, 1120)
    return [(cv2.resize(frame.colour, (640, 480)), np.zeros((480, 640), np.uint16)) for frame in frames]


def signer(root: Path) -> list[Shot]:
    """A hand that rises fast, holds and drops, at 10 Hz. These videos were not used for tuning."""
    frames = [frame for number in (13, 15, 20, 22, 26) for frame in video_frames(root / f"chalearn/M_{number}.mp4")]
    return [(frame.colour, np.zeros((240, 320), np.uint16)) for frame in frames if frame.colour is not None]


def as_frames(shots: Sequence[Shot], size: tuple[int, int] = (640, 480), rate_hz: float = 30) -> list[Frame]:
    """Scaled to the width, then cut to the height."""
    frames = []
    for number, (colour, depth) in enumerate(shots):
        scale = size[0] / colour.shape[1]
        top = (round(colour.shape[0] * scale) - size[1]) // 2
        colour_now, depth_now = (
            cv2.resize(image, None, fx=scale, fy=scale, interpolation=how)[top : top + size[1]].copy()
            for image, how in ((colour, cv2.INTER_LINEAR), (depth, cv2.INTER_NEAREST))
        )
        fx, fy, cx, cy = (value * size[0] / 640 for value in astuple(CAMERA))
        camera = Intrinsics(fx, fy, cx, cy - top)
        frames.append(
            Frame(10**9 + round(number * 1e9 / rate_hz), size, colour_now, depth_now, camera, frame_id="camera")
        )
    return frames
