"""Held poses: how often they are named rightly, and how often one is named that nobody meant.

poses.py MODEL...   a model trained with --hold-out is also scored on the talk that it left out
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from common import data_root, header, row, share
from scenes import read_colour
from streams import of_clip

from gesture_recognition.core.frames import Frame
from gesture_recognition.core.labels import NAMED_POSES, NO_GESTURE
from gesture_recognition.datasets import people, webcams
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.recognition.dial import is_pinch
from gesture_recognition.recognition.holds import Phase
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.sources.videos import video_frames
from gesture_recognition.training.streams.corpus import is_held_out

# These photos' poses are model-labelled. G10's thumb points sideways, so it is a count of one.
SENZ3D = ["open_palm", "victory", "fingers_3", "open_palm", "fist", "fingers_2", "pointing", "fingers_4", "ok"]
SENZ3D += ["fingers_1", "fingers_1"]
HAGRID = {"palm": "open_palm", "stop": "open_palm", "stop_inverted": "open_palm", "fist": "fist", "ok": "ok"}
HAGRID |= {"like": "thumb_up", "dislike": "thumb_down", "peace": "victory", "peace_inverted": "victory"}
HAGRID |= {"one": "pointing", "call": "fingers_2", "rock": "fingers_2", "three": "fingers_3", "three2": "fingers_3"}
HAGRID |= {"four": "fingers_4"}
VIDEOS = {"five": "open_palm", "one": "pointing", "two": "victory", "thumb_up": "thumb_up", "thumb_down": "thumb_down"}


def as_video(path: Path) -> Iterator[Frame]:
    """A photo for a second."""
    colour = read_colour(path)
    return (Frame(n * 66_666_667, colour.shape[1::-1], colour) for n in range(15))


def held(pipeline: Pipeline, frames: Iterable[Frame]) -> list[str]:
    """The poses that began, in order."""
    pipeline.reset()
    poses = (pose for frame in frames for pose in pipeline.process(frame).poses)
    return [pose.event.label for pose in poses if pose.phase == Phase.BEGAN]


def hagrid(root: Path) -> list[tuple[Path, str]]:
    paths = sorted((root / "people/hagrid_photos").iterdir())
    return [(path, path.stem.rpartition("_")[0]) for path in paths]


def senz3d(root: Path) -> list[tuple[Path, str]]:
    paths = sorted((root / "poses").glob("*.jpg"))
    return [(path, SENZ3D[int(path.stem[1:].split("_")[0]) - 1]) for path in paths]


def cases(root: Path) -> dict[str, list[tuple[Iterable[Frame], str]]]:
    """Footage, and the pose in it."""
    videos = [(path, VIDEOS[path.stem[2:-2]]) for path in sorted((root / "videos/poses").iterdir())]
    photos = [(path, HAGRID[name]) for path, name in hagrid(root) if name in HAGRID]
    return {
        "HaGRID photos, named poses": [(as_video(path), label) for path, label in photos if label in NAMED_POSES],
        "HaGRID photos, finger counts": [(as_video(path), label) for path, label in photos if label not in NAMED_POSES],
        "Videos of six people": [(video_frames(path), label) for path, label in videos],
        "Senz3D photos": [(as_video(path), label) for path, label in senz3d(root)],
        "HaGRID's no_gesture": [(as_video(path), NO_GESTURE) for path, name in hagrid(root) if name == "no_gesture"],
    }


def is_right(said: list[str], label: str, *, from_a_fist: bool) -> bool:
    """The pose, and no other."""
    return set(said) - ({"fist"} if from_a_fist else set()) == {label} - {NO_GESTURE}


def idle_streams(root: Path, folds: Iterable[str] | None) -> dict[str, list[list[Frame]]]:
    """What these folds leave out, or with None all of it. Each source's short clips are played as one stream."""
    sources = {"daily": ("Daily actions", "daily_actions"), "talks": ("Talks", "talks")}
    sources |= {"washing": ("Hand washing", "hand_washing"), "idle": ("Talk and listening", "")}
    streams = {}
    for kind, (name, source) in sources.items():
        if kind == "daily" or folds is None or any(is_held_out(kind, "", fold) for fold in folds):
            if source:
                streams[name] = [list(each.frames()) for _, _, each in people.read_recordings(root, source)]
            else:
                streams[name] = [list(of_clip(c).frames()) for c in webcams.idle_clips(root / "mediapipe/idle")]
    return streams


def unmeant(pipeline: Pipeline, streams: list[list[Frame]]) -> tuple[float, ...]:
    """Minutes; the share of frames with a hand that have a named pose, and any pose; wakes and dials an hour."""
    counts: Counter[str] = Counter()
    for frames in streams:
        pipeline.reset()
        for frame in frames:
            result = pipeline.process(frame)
            poses = [pose for pose in result.poses if pose.phase != Phase.ENDED]
            counts["dials"] += sum(dial.phase == Phase.ENDED and dial.value != 0 for dial in result.dials)
            counts["seen"] += bool(frame.hands)
            counts["any"] += bool(poses)
            counts["named"] += any(pose.event.label in NAMED_POSES for pose in poses)
            counts["wakes"] += sum((pose.phase, pose.event.label) == (Phase.BEGAN, "victory") for pose in poses)
    minutes = sum(frames[-1].stamp_ns - frames[0].stamp_ns for frames in streams) / 6e10
    shares = (counts[name] / counts["seen"] for name in ("named", "any"))
    return minutes, *shares, *(counts[name] * 60 / minutes for name in ("wakes", "dials"))


def main(root: Path, model: str) -> None:
    pipeline = Pipeline(settings=RecognizerSettings(model=model))
    header([model, "Cases", "Right", "Mistakes"])
    for name, footage in cases(root).items():
        said = [(held(pipeline, frames), label) for frames, label in footage]
        right = [is_right(poses, label, from_a_fist=name.startswith("Videos")) for poses, label in said]
        wrong = (
            f"{label} as {'+'.join(poses) or 'none'}" for (poses, label), ok in zip(said, right, strict=True) if not ok
        )
        row(name, len(right), share(right), ", ".join(f"{n} {what}" for what, n in Counter(wrong).most_common(5)))
    header(["No pose was meant", "Minutes", "Time with a named pose", "With any", "Wake poses an hour", "Dials turned"])
    training = pipeline.model.description.pose_training
    for name, streams in idle_streams(root, training.held_out if training else ()).items():
        minutes, named, counted, wakes, dials = unmeant(pipeline, streams)
        row(name, f"{minutes:.0f}", f"{named:.2%}", f"{counted:.2%}", f"{wakes:.1f}", f"{dials:.0f}")


if __name__ == "__main__":
    for each in sys.argv[1:] or ["default"]:
        main(data_root(), each)
    landmarks, names = people.read_hagrid(data_root())
    # Nearly all of these photos are upright, at about 3 by 4.
    ok, fists = (np.mean([is_pinch(hand * (0.75, 1, 0.75)) for hand in landmarks[names == n]]) for n in ("ok", "fist"))
    print(f"\nThe dial's pinch is seen in {ok:.0%} of HaGRID's OK signs, and in {fists:.0%} of its fists.")
