"""Plain-word findings about a stream of frames, whether recorded or live."""

import itertools
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.errors import SourceError
from ..core.frames import NS_PER_S, Frame
from ..core.problems import Problems
from ..preprocessing.skeleton import palm_size
from ..recognition.pipeline import with_hands
from ..recognition.view import range_m
from ..sources.cameras import Camera
from ..sources.messages import COMPRESSED_IMAGE
from ..sources.source import Source
from ..sources.topics import COLOUR_INFO, DEPTH, choose_topics

_MOST_FRAMES = 3600
_PATIENCE_S = 10.0
_NEAREST_M = 0.22
_SMALLEST_PALM_PIXELS = 14
"""The tracker needs about 18 to be reliable: 3 m at 640x480, and 4.5 m at 1280x720."""
_RANGE = "3 m at 640x480, or 4.5 m with a resolution of 1280x720"
_SLOWEST_HZ = 8
_FASTER = "Set the resolution to 640x480, free some CPU, and add light: many cameras slow down in the dark."
"""The rate is that of the frames that were dealt with, so the camera may not be at fault."""


@dataclass
class Findings:
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def examine_topics(topics: Mapping[str, str], roles: Mapping[str, str], findings: Findings) -> None:
    findings.notes += [f"{role}: {name}" for role, name in roles.items()]
    lossy = [n for n, kind in topics.items() if kind == COMPRESSED_IMAGE and "depth" in n and n.endswith("/compressed")]
    if DEPTH not in roles and lossy:
        findings.problems.append(
            f"{lossy[0]} is compressed like a photograph, so it holds no distances. "
            f"Use {lossy[0]}Depth or the raw topic."
        )
    elif DEPTH not in roles:
        findings.notes.append("There is no depth. Gestures work without it; positions and pointing do not.")
    elif COLOUR_INFO not in roles:
        findings.notes.append("There is no camera_info. Gestures work without it; positions and pointing do not.")


def _examine_hands(rows: list[tuple[float, float, bool]], findings: Findings) -> None:
    distance_m, palm_pixels, in_blind_spot = np.median(rows, axis=0)
    if distance_m < _NEAREST_M or (in_blind_spot and distance_m < 0.6):
        findings.problems.append(
            f"The hand is too near (about {distance_m:.2f} m) for the camera to measure. Move back to 0.5 m or more."
        )
    elif palm_pixels < _SMALLEST_PALM_PIXELS:
        findings.problems.append(
            f"The hand is too far (about {distance_m:.1f} m; its palm is {palm_pixels:.0f} pixels). "
            f"Come within {_RANGE}."
        )
    elif in_blind_spot:
        findings.problems.append("Depth is missing on the hand. Check that it is aligned: align_depth.enable:=true.")
    else:
        findings.notes.append(f"A hand is seen at about {distance_m:.1f} m.")


@dataclass(frozen=True)
class Glimpse:
    """All that the doctor needs of a frame."""

    stamp_ns: int
    hands: list[tuple[float, float, bool]]
    """Each one's range in metres, its palm in pixels, and whether the camera's depth misses it."""

    @classmethod
    def of(cls, frame: Frame) -> "Glimpse":
        measurable = (frame.depth_mm is not None or frame.depth_in is not None) and frame.intrinsics is not None
        hands = [
            (range_m(frame, hand), float(palm_size(hand.pixels)), measurable and bool(np.isnan(hand.points_m).all()))
            for hand in frame.hands or ()
        ]
        return cls(frame.stamp_ns, hands)


def examine_frames(frames: Iterable[Frame], findings: Findings) -> None:
    examine_glimpses(list(map(Glimpse.of, with_hands(itertools.islice(frames, _MOST_FRAMES)))), findings)


def examine_glimpses(glimpses: Collection[Glimpse], findings: Findings) -> None:
    stamps_ns = [glimpse.stamp_ns for glimpse in glimpses]
    hands = [hand for glimpse in glimpses for hand in glimpse.hands]
    if len(stamps_ns) < 2:
        findings.problems.append(f"Only {len(stamps_ns)} usable frames came. A gesture needs a second or so of them.")
        return
    rate_hz = NS_PER_S / max(float(np.median(np.diff(stamps_ns))), 1)
    if rate_hz < _SLOWEST_HZ:
        findings.problems.append(f"Frames come at {rate_hz:.1f} Hz, and gestures need 10. {_FASTER}")
    else:
        findings.notes.append(f"Frames come at {rate_hz:.0f} Hz.")
    if hands:
        _examine_hands(hands, findings)
    else:
        findings.problems.append(f"No hand was seen. Raise one, between 0.5 m and {_RANGE}.")


def examine_recording(path: Path, camera: str) -> Findings:
    findings = Findings()
    try:
        source = Source(path, camera=camera, problems=Problems(findings.problems.append))
        if source.is_bag:
            bag = source.bag
            examine_topics(bag.topics, choose_topics(bag.topics, bag.contents, camera), findings)
            silent = choose_topics(bag.declared).items() - choose_topics(bag.topics).items()
            findings.problems += [
                f"{name} has no messages. Check its publisher, then record again."
                for _, name in sorted(silent)
                if name not in bag.topics
            ]
        examine_frames(source.frames(), findings)
    except SourceError as error:
        findings.problems.append(str(error))
    return findings


def examine_camera(source: str, seconds: float, resolution: str) -> Findings:
    findings = Findings()
    camera = Camera(source, Problems(findings.problems.append), resolution)
    glimpses: list[Glimpse] = []
    heard_s = time.monotonic()

    def give_up() -> None:
        if time.monotonic() - heard_s > _PATIENCE_S:
            raise SourceError(f"{camera.name} opened, but gives no pictures. Replug or restart it.")

    try:
        for frame in with_hands(camera.frames(give_up)):
            heard_s = time.monotonic()
            glimpses.append(Glimpse.of(frame))
            # The second frame is the first that did not wait for the tracker to load.
            if len(glimpses) > 2 and frame.stamp_ns - glimpses[1].stamp_ns > seconds * NS_PER_S:
                break
        examine_glimpses(glimpses, findings)
    except SourceError as error:
        findings.problems.append(str(error))
    return findings
