"""Gestures taught from five takes, and poses taught from one. Usage: taught.py [MODEL]"""

import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_root, header, row, share
from streams import Stream, join, of_clip, of_recording

from gesture_recognition.core.clips import Clip
from gesture_recognition.evaluation.replay import replay
from gesture_recognition.evaluation.statistics import edit_distance
from gesture_recognition.evaluation.streams import score_streams
from gesture_recognition.models.model import Model, load_model
from gesture_recognition.recognition.holds import Phase, PoseWatcher
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.recognition.recognizer import Recognizer
from gesture_recognition.sources.videos import video_frames
from gesture_recognition.training.datasets import chalearn, sfinge, webcams
from gesture_recognition.training.datasets.recorded import Take, read_takes
from gesture_recognition.training.recording import Session
from gesture_recognition.training.teaching import teach

CIRCLES = {"kreis_uhrzeigersinn": "circle_cw", "kreis_gegen_uhrzeigersinn": "circle_ccw"}


def taught(base: Model, takes: Sequence[Take], *, replace_vocabulary: bool = False) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        teach(base, takes, Path(folder) / "model", replace_vocabulary=replace_vocabulary)
        return load_model(f"{folder}/model")


def figures(model: Model, streams: Iterable[Stream]) -> dict[str, float]:
    recognizer = Recognizer(model)
    return score_streams([replay(s.name, s.frames(), s.truths, recognizer) for s in streams])


def circle_lessons(root: Path) -> dict[str, tuple[list[Clip], list[Clip]]]:
    """For each person, the first five takes of each circle, and all later ones."""
    clips = webcams.read_clips(root / "mediapipe/clips", "source_01")
    circles = [replace(clip, label=CIRCLES[clip.label]) for clip in clips if clip.label in CIRCLES]
    groups = {
        person: [[c for c in circles if (c.person, c.label) == (person, label)] for label in CIRCLES.values()]
        for person in sorted({clip.person for clip in circles})
    }
    leap = sorted(sfinge.read_dictionary(root / "sfinge3d", ("circle",)), key=lambda clip: int(clip.person))
    # SFINGE3D names no people; its takes look like six people's six each.
    groups |= {f"SFINGE3D takes {first + 1}–{first + 6}": [leap[first : first + 6]] for first in range(0, 36, 6)}
    return {name: ([c for g in gs for c in g[:5]], [c for g in gs for c in g[5:]]) for name, gs in groups.items()}


def circles(base: Model, root: Path) -> None:
    cued = list(map(of_recording, sorted((root / "mediapipe/cued").glob("*.npz"))))
    idle_clips = webcams.idle_clips(root / "mediapipe/idle")
    shown = [c for c in idle_clips if c.person == "talking_06"]
    idle = [of_clip(clip) for clip in idle_clips if clip.person != "talking_06"]
    before = figures(base, cued)["detection_rate"], figures(base, idle)["false_events"]
    header(
        ["Taught by", "Later takes", "Found", "And nothing else", "Built-in detection", "Idle events added", "Teaching"]
    )
    for name, (first, later) in circle_lessons(root).items():
        started_s = time.process_time()
        model = taught(base, [Take("gesture", clip) for clip in first] + [Take("idle", clip) for clip in shown])
        seconds, recognizer, rng = time.process_time() - started_s, Recognizer(model), np.random.default_rng(0)
        said = [[e.label for e in replay("", join("", [c], rng).frames(), (), recognizer).events] for c in later]
        row(
            name,
            len(later),
            share([clip.label in labels for clip, labels in zip(later, said, strict=True)]),
            share([[clip.label] == labels for clip, labels in zip(later, said, strict=True)]),
            f"{figures(model, cued)['detection_rate'] - before[0]:+.3f}",
            f"{figures(model, idle)['false_events'] - before[1]:+d}",
            f"{seconds:.1f} s",
        )


def one_shot_signs(base: Model, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as takes:
        for number, (label,) in chalearn.read_orders(folder, "train").items():
            frames = with_hands(video_frames(folder / f"M_{number}.mp4"))
            Session(Path(takes), "signer", 0, lambda _: None).collect(label, "pose", frames, 1)
        model = taught(base, read_takes(Path(takes)), replace_vocabulary=True)
    edits = total = 0
    for number, labels in chalearn.read_orders(folder, "test").items():
        recognizer, watcher, said = Recognizer(model), PoseWatcher(model), []
        for frame in with_hands(video_frames(folder / f"M_{number}.mp4")):
            recognizer.process(frame)
            said += [pose.event.label for pose in watcher.update(recognizer) if pose.phase == Phase.BEGAN]
        edits, total = edits + edit_distance(labels, said), total + len(labels)
    accuracy = share([index >= edits for index in range(total)])
    print(f"\nChaLearn, one example each: Levenshtein accuracy {accuracy} on {total} signs")


if __name__ == "__main__":
    default = load_model(*sys.argv[1:])
    one_shot_signs(default, data_root() / "chalearn")
    circles(default, data_root())
