"""Every source that gestures and silence are measured on, and which models may be scored on it."""

import csv
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from streams import Stream, Video, join, join_by_person, of_clip, of_recording

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.labels import GESTURES
from gesture_recognition.core.truth import Truth
from gesture_recognition.datasets import people, sfinge, shrec, webcams
from gesture_recognition.preprocessing.inputs import Preprocessing
from gesture_recognition.training.streams import corpus

WHOLE_CLIP_S = 60.0
"""A clip of one gesture says only that it is in there."""
_FINGER_SWIPES = {way: f"swipe_{way}" for way in ("left", "right", "up", "down")}
_FINGER_SHAPES = {"del": "swipe_x", "tick": "swipe_v"}
IPN = {f"throw_{way}": f"swipe_{way}" for way in ("left", "right", "up", "down")}
IPN |= {"swipe_left": "swipe_left", "swipe_right": "swipe_right", "zoom_in": "expand", "zoom_out": "pinch"}
IPN |= {"click_1f": "tap", "click_2f": "tap"}
_IPN_IDLE = ("none", "no_gesture", "point_1f", "point_2f")


@dataclass(frozen=True)
class Trial:
    name: str
    streams: Callable[[], Sequence[Stream | Video]]
    is_test: bool = False
    """No design or threshold was chosen by it."""
    has_spans: bool = False
    """Whether SHREC'22's rule applies. Otherwise an event counts if it is decided during its gesture."""
    labels: Sequence[str] = GESTURES
    """Events during its other true gestures are ignored."""


def _clips(root: Path, source: str, names: dict[str, str] | None, keep: Callable[[str, str], bool]) -> list[Stream]:
    """Each clip by itself. `keep` is asked of each label and person."""
    streams = []
    for label, person, recording in people.read_recordings(root, source):
        if keep(label, person):
            truths = [Truth(names[label], 0, WHOLE_CLIP_S)] if names and label in names else []
            streams.append(Stream(label, recording.time_s, recording.clip().joints, truths, size=recording.size))
    return streams


def _videos(folder: Path, pattern: str, names: dict[str, str], *, mirrored: bool = False) -> list[Video]:
    return [
        Video(path, [Truth(label, 0, WHOLE_CLIP_S)], mirrored)
        for path in sorted(folder.glob(pattern))
        for name, label in names.items()
        if name in path.stem
    ]


def _ipn_stream(folder: Path) -> list[Video]:
    with (folder / "stream_segments.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["label"] not in _IPN_IDLE]
    truths = [Truth(IPN.get(row["label"], row["label"]), float(row["start"]), float(row["end"])) for row in rows]
    return [Video(folder / "stream.mp4", truths)]


def _sfinge_streams(root: Path) -> list[Stream]:
    return [Stream(name, r.time_s, r.pixels, truths) for name, r, truths in sfinge.read_streams(root / "sfinge3d")]


def _teaching_signs(root: Path) -> list[Stream]:
    clips = [
        clip for source in webcams.SIGNS_FOR_TEACHING for clip in webcams.read_clips(root / "mediapipe/clips", source)
    ]
    return [of_clip(clip) for clip in clips if clip.label.lower() not in webcams.WAVES]


def _shrec(root: Path) -> shrec.ClipSet:
    return shrec.open_shrec(root / "shrec17", len(GESTURES), Preprocessing())


def unseen(root: Path) -> Iterator[Trial]:
    """What no model is trained on."""
    videos = root / "videos"
    clips = functools.partial(_clips, root)
    swipes = {label: label for label in ("swipe_left", "swipe_right")}
    for person in "ab":
        name = f"Palm sweeps, person {person}"
        yield Trial(name, lambda p=person: clips("palm_sweeps", swipes, lambda _, who: who == p), person == "b")
        from_pixels = functools.partial(_videos, videos / "palm_sweeps", f"{person}_*", swipes)
        yield Trial(f"{name}, from pixels", from_pixels, person == "b")
    for name, names in (("Finger paths, four swipes", _FINGER_SWIPES), ("Finger paths, X and V", _FINGER_SHAPES)):
        yield Trial(name, lambda n=names: clips("finger_paths", n, lambda label, _: label in n))
        from_pixels = functools.partial(_videos, videos / "finger_paths", "*", names, mirrored=True)
        yield Trial(f"{name}, from pixels", from_pixels)
    yield Trial("IPN clips", lambda: clips("ipn_clips", IPN, lambda *_: True))
    yield Trial("IPN stream, from pixels", lambda: _ipn_stream(videos / "ipn"), has_spans=True)
    yield Trial("SFINGE3D streams", lambda: _sfinge_streams(root), has_spans=True, labels=sfinge.SHARED)
    yield Trial("SHREC'17 test streams", lambda: join_by_person(_shrec(root).test()), is_test=True, has_spans=True)
    yield Trial("Circles", lambda: clips("finger_paths", None, lambda label, _: label == "circlecc"))
    yield Trial("Webcam signs", lambda: _teaching_signs(root))
    for source, name in (("daily_actions", "Daily actions"), ("american_signs", "American signs")):
        for odd, half in enumerate(("even", "odd")):
            half_of_them = functools.partial(clips, source, None, lambda _, who, odd=odd: int(who) % 2 == odd)
            yield Trial(f"{name}, {half}-numbered people", half_of_them, is_test=bool(odd))
    yield Trial("Signed sentences, from pixels", lambda: list(map(Video, sorted(videos.glob("signing/*")))), True)


def left_out(root: Path, fold: str) -> Iterator[Trial]:
    """What only the model of this fold is not trained on."""

    def theirs(kind: str, clips: list[Clip]) -> list[Clip]:
        return [clip for clip in clips if corpus.is_held_out(kind, clip.person, fold)]

    def sweeps() -> list[Stream]:
        rng = np.random.default_rng(0)
        clips = theirs("sweeps", webcams.arm_sweeps(root / "mediapipe/clips"))
        streams = [join("", [c], rng) if np.isfinite(c.joints).any() else of_clip(c) for c in clips]
        return [replace(s, truths=[Truth(c.label, 0, WHOLE_CLIP_S)]) for s, c in zip(streams, clips, strict=True)]

    cued = [p for p in sorted(root.glob("mediapipe/cued/*.npz")) if corpus.is_held_out("cued", p.stem[:-2], fold)]
    yield Trial("Cued recordings", lambda: list(map(of_recording, cued)))
    yield Trial("Webcam arm sweeps", sweeps)
    yield Trial(
        "SHREC'17 training people", lambda: join_by_person(theirs("shrec", _shrec(root).train())), has_spans=True
    )
    if corpus.is_held_out("idle", "", fold):
        yield Trial("Talk and listening", lambda: list(map(of_clip, webcams.idle_clips(root / "mediapipe/idle"))))
    for kind, source, name in (("talks", "talks", "Talks"), ("washing", "hand_washing", "Hand washing")):
        if corpus.is_held_out(kind, "", fold):
            yield Trial(name, functools.partial(_clips, root, source, None, lambda *_: True))
