"""Hands across a room and in poor light, from pixels. Distance is imitated by shrinking real footage into a real scene.

reach.py [tuning]   `tuning` takes the third of the footage that the tracker was tuned on, and otherwise the rest

With MEDIAPIPE_PYTHON set, MediaPipe's full model is shown the same photos.
"""

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import poses
import scenes
import trials
from common import data_root, header, peer, row

from gesture_recognition.core.frames import NS_PER_S, Array, Frame
from gesture_recognition.core.labels import NAMED_POSES
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing.skeleton import PALM_SIZE_M, palm_centre, palm_size
from gesture_recognition.recognition.holds import Phase
from gesture_recognition.sources.videos import video_frames
from gesture_recognition.tracking.following import rise

FOCAL_PIXELS = {(640, 480): 615.0, (1280, 720): 920.0}
"""A D435's colour camera."""
LEAD_IN_FRAMES = 20
PERIOD_NS = NS_PER_S // 30


@dataclass
class Footage:
    name: str
    colours: list[Array]
    label: str = ""
    is_photo: bool = False


@dataclass
class Seen:
    poses: list[str]
    gestures: list[str]
    hands: list[list[Array]]
    """Each frame's."""


def watch(pipeline: Pipeline, colours: Iterator[Array]) -> Seen:
    pipeline.reset()
    seen = Seen([], [], [])
    for number, colour in enumerate(colours):
        result = pipeline.process(Frame(number * PERIOD_NS, colour.shape[1::-1], colour))
        seen.poses += [pose.event.label for pose in result.poses if pose.phase == Phase.BEGAN]
        seen.gestures += [event.label for event in result.gestures]
        seen.hands.append([hand.pixels for hand in result.frame.hands or ()])
    seen.gestures += [event.label for event in pipeline.finish().gestures]
    return seen


def in_room(footage: Footage, scale: float, room: Array, corner: Array) -> Iterator[Array]:
    """The first frame slides up into an empty room, as a hand that is raised."""
    shrunk = (cv2.resize(colour, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for colour in footage.colours)
    first = next(shrunk)
    rising = [(first, round(len(first) * 0.3 * (1 - step / 6))) for step in range(7)]
    shots = [(None, 0)] * (LEAD_IN_FRAMES - 6) + rising + [(each, 0) for each in shrunk]
    for shot, lower in shots:
        view = room.copy()
        if shot is not None:
            left = corner[0]
            top = corner[1] + lower
            target = view[max(top, 0) : top + shot.shape[0], max(left, 0) : left + shot.shape[1]]
            target[:] = shot[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
        yield view


def first_raised(seen: Seen) -> tuple[int, Array] | None:
    """The first frame with a hand that does not hang, and that hand."""
    raised = ((n, hand) for n, hands in enumerate(seen.hands) for hand in hands if rise(hand, 0) > -0.3)
    return next(raised, None)


def is_found(hands: Sequence[Sequence[Array]], near: Seen, scale: float, corner: Array) -> bool:
    """Within half a second of the frame in which it is found near by, and in the same place."""
    first, _ = first_raised(near) or (0, None)
    for number in range(first, min(first + 16, len(near.hands))):
        for true in near.hands[number]:
            place = palm_centre(true)[:2] * scale + corner
            gaps = [np.linalg.norm(palm_centre(hand)[:2] - place) for hand in hands[number + LEAD_IN_FRAMES]]
            if any(gap < palm_size(true) * scale for gap in gaps):
                return True
    return False


def footage_of(root: Path, *, tuning: bool) -> dict[str, list[Callable[[], Footage]]]:
    def video(path: Path, label: str = "") -> Footage:
        frames = list(video_frames(path))
        # At 30 Hz, whatever the file's rate.
        nearest = np.searchsorted([f.stamp_ns for f in frames], np.arange(0, frames[-1].stamp_ns, PERIOD_NS) - 1000)
        return Footage(path.name, [frames[index].colour for index in nearest], label)

    def photo(path: Path, label: str) -> Footage:
        return Footage(path.name, [scenes.read_colour(path)] * 35, label, is_photo=True)

    folder = root / "videos"
    named = [(path, poses.HAGRID[name]) for path, name in poses.hagrid(root) if poses.HAGRID.get(name) in NAMED_POSES]
    ipn = [
        (path, trials.IPN[path.stem[:-3]])
        for path in sorted(folder.glob("ipn/*_0?.mp4"))
        if path.stem[:-3] in trials.IPN
    ]
    everything = {
        "photos": [functools.partial(photo, *each) for each in named],
        "poses": [functools.partial(video, p, poses.VIDEOS[p.stem[2:-2]]) for p in sorted(folder.glob("poses/*"))],
        "gestures": [functools.partial(video, *each) for each in ipn],
        "signing": [functools.partial(video, path) for path in sorted(folder.glob("signing/*"))[: 0 if tuning else 9]],
    }
    return {kind: [f for n, f in enumerate(each) if (n % 3 == 0) == tuning] for kind, each in everything.items()}


def outcome(kind: str, footage: Footage, seen: Seen) -> float:
    """Whether the pose or gesture was recognised or, for signing, how many events there were."""
    if kind == "signing":
        return len(seen.gestures)
    if kind == "gestures":
        return footage.label in seen.gestures
    return poses.is_right(seen.poses, footage.label, from_a_fist=kind == "poses")


def distances(
    root: Path, pipeline: Pipeline, kind: str, footage: Footage, rng: np.random.Generator
) -> dict[str, float]:
    near = watch(pipeline, iter(footage.colours))
    figures = {"near by": outcome(kind, footage, near)}
    if kind in ("photos", "poses"):
        dim = scenes.with_noise(cv2.convertScaleAbs(colour, alpha=0.15) for colour in footage.colours)
        grey = (cv2.cvtColor(cv2.cvtColor(c, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) for c in footage.colours)
        figures |= {
            name: outcome(kind, footage, watch(pipeline, each)) for name, each in (("dim", dim), ("grey", grey))
        }
    if not (raised := first_raised(near)):
        return figures
    palm_pixels = np.median([palm_size(hand) for hands in near.hands for hand in hands])
    for size, metres in (((640, 480), 3.0), ((1280, 720), 4.5)):
        scale = FOCAL_PIXELS[size] * PALM_SIZE_M / metres / palm_pixels
        corner = np.rint(rng.uniform((0.2, 0.25), (0.8, 0.6)) * size - palm_centre(raised[1])[:2] * scale).astype(int)
        colours = list(scenes.with_noise(in_room(footage, scale, scenes.room(root, size), corner)))
        far = watch(pipeline, iter(colours))
        figures[f"found at {metres} m"] = is_found(far.hands, near, scale, corner)
        figures[f"at {metres} m"] = outcome(kind, footage, far)
        if footage.is_photo and os.environ.get("MEDIAPIPE_PYTHON") and rng.random() < 0.25:
            theirs = [slots[np.isfinite(slots[:, 0, 0])] for slots in peer(colours[: LEAD_IN_FRAMES + 17], 2, 1)[1]]
            figures[f"MediaPipe finds at {metres} m"] = is_found(theirs, near, scale, corner)
    return figures


def main(root: Path, *, tuning: bool) -> None:
    pipeline = Pipeline()
    rng = np.random.default_rng(0)
    header(["Footage", "Measure", "Cases", "Share, or events each"])
    for kind, sources in footage_of(root, tuning=tuning).items():
        results = [distances(root, pipeline, kind, source(), rng) for source in sources]
        for name in dict.fromkeys(name for figures in results for name in figures):
            values = [figures[name] for figures in results if name in figures]
            row(kind, name, len(values), f"{np.mean(values):.2f}")
    header(["As they are", "Frames", "With a hand"])
    streams = {"videos/far": [[f.colour for f in video_frames(path)] for path in sorted(root.glob("videos/far/*"))]}
    streams["nobody, the camera turning"] = [[colour for colour, _ in scenes.nobody(root, 6)]]
    streams["rooms and faces without hands"] = [[colour for colour, _ in scenes.passers_by(root)]]
    for name, videos in streams.items():
        frames = [hands for colours in videos for hands in watch(pipeline, iter(colours)).hands]
        row(name, len(frames), sum(map(bool, frames)))


if __name__ == "__main__":
    main(data_root(), tuning=sys.argv[1:] == ["tuning"])
