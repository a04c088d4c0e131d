"""Gestures taught from five takes, poses taught from one, and a person's own style from three.

taught.py [MODEL]   idle talk is left out of training only for a model of fold a
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_root, header, row, share
from poses import held
from streams import Stream, join, of_clip, of_recording

from gesture_recognition.core.clips import Clip
from gesture_recognition.datasets import chalearn, people, shrec, webcams
from gesture_recognition.datasets.recorded import Take, read_takes
from gesture_recognition.evaluation.replay import replay
from gesture_recognition.evaluation.statistics import edit_distance
from gesture_recognition.evaluation.streams import score_streams
from gesture_recognition.models.model import Model, load_model
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing.inputs import Preprocessing
from gesture_recognition.preprocessing.skeleton import is_seen
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.sources.videos import video_frames
from gesture_recognition.teaching.lesson import teach
from gesture_recognition.teaching.session import Session

CIRCLES = {"kreis_uhrzeigersinn": "circle_cw", "kreis_gegen_uhrzeigersinn": "circle_ccw"}
MOST_LATER = 25
"""Takes of each gesture, spread evenly over the later ones."""
Split = tuple[list[Clip], list[Clip]]


def taught(base: Model, takes: Sequence[Take], *, replace_vocabulary: bool = False) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        teach(base, takes, Path(folder) / "model", replace_vocabulary=replace_vocabulary)
        return load_model(f"{folder}/model")


def figures(model: Model, streams: Iterable[Stream]) -> dict[str, float]:
    pipeline = Pipeline(model)
    return score_streams([replay(s.name, s.frames(), s.truths, pipeline) for s in streams])


def split(clips: Iterable[Clip], takes: int, labels: Sequence[str] | None = None) -> Split:
    """The first takes of each gesture, and later ones. A clip that hardly shows a hand is neither."""
    groups = defaultdict(list)
    for clip in clips:
        if (labels is None or clip.label in labels) and is_seen(clip.joints).sum() >= 8:
            groups[clip.label].append(replace(clip, images={}))
    later = (group[takes:][:: max(len(group[takes:]) // MOST_LATER, 1)][:MOST_LATER] for group in groups.values())
    return [clip for group in groups.values() for clip in group[:takes]], [clip for each in later for clip in each]


def lessons(root: Path) -> Iterator[tuple[str, Split]]:
    folder = root / "mediapipe/clips"
    circles = [
        replace(c, label=CIRCLES[c.label]) for c in webcams.read_clips(folder, "source_01") if c.label in CIRCLES
    ]
    for number in "123":
        yield f"Two circles, person {number}", split((c for c in circles if c.person.endswith(number)), 5)
    yield "Air letters A to J", split(people.read_clips(root, "air_letters"), 5, list("ABCDEFGHIJ"))
    shapes = ("square", "star", "circlecc", "carret")
    yield "Square, star, circle and caret", split(people.read_clips(root, "finger_paths"), 5, shapes)
    for source in webcams.SIGNS_FOR_TEACHING:
        clips = webcams.read_clips(folder, source)
        labels = sorted({clip.label for clip in clips if sum(other.label == clip.label for other in clips) >= 20})
        yield f"Five signs, {source}", split(clips, 5, labels[:5])


def said_to(model: Model, clips: Sequence[Clip]) -> list[list[str]]:
    pipeline = Pipeline(model)
    rng = np.random.default_rng(0)
    return [[event.label for event in replay("", join("", [c], rng).frames(), (), pipeline).events] for c in clips]


def mistakes(model: Model, clips: Sequence[Clip]) -> tuple[list[bool], int]:
    """Whether each is found, and how many other events there are."""
    said = said_to(model, clips)
    found = [clip.label in labels for clip, labels in zip(clips, said, strict=True)]
    return found, sum(map(len, said)) - sum(found)


def new_gestures(base: Model, root: Path, shown: list[Clip], idle: list[Stream]) -> None:
    cued = [of_recording(root / "mediapipe/cued/person_a_1.npz")]
    before = figures(base, cued)["detection_rate"], figures(base, idle)["false_events"]
    header(["Taught", "Later takes", "Found", "Other events", "Built-in detection", "Idle events added", "Teaching"])
    for name, (first, later) in lessons(root):
        started_s = time.process_time()
        model = taught(base, [Take("gesture", clip) for clip in first] + [Take("idle", clip) for clip in shown])
        seconds = time.process_time() - started_s
        found, others = mistakes(model, later)
        detection = figures(model, cued)["detection_rate"] - before[0]
        added = figures(model, idle)["false_events"] - before[1]
        row(
            name,
            len(later),
            share(found),
            f"{others / len(later):.2f}",
            f"{detection:+.2f}",
            f"{added:+d}",
            f"{seconds:.1f} s",
        )


def own_style(base: Model, root: Path, idle: list[Stream]) -> None:
    """On people who had no part in training or in the design."""
    tested = shrec.open_shrec(root / "shrec17", 14, Preprocessing()).test()
    tested = [tested[number] for number in np.random.default_rng(0).permutation(len(tested))]
    sweeps = people.read_clips(root, "palm_sweeps")
    header(["Three takes of each", "Later takes", "Missed: before; after", "Other events", "Idle events added"])
    for name, clips in (("SHREC'17 test people", tested), ("Palm sweeps", sweeps)):
        counts = np.zeros(5, int)
        for person in sorted({clip.person for clip in clips}):
            first, later = split((clip for clip in clips if clip.person == person), 3)
            model = taught(base, [Take("gesture", clip) for clip in first])
            (found, others), (found_after, others_after) = (mistakes(each, later) for each in (base, model))
            counts += (len(later), found.count(False), found_after.count(False), others, others_after)
        added = figures(model, idle)["false_events"] - figures(base, idle)["false_events"]
        row(name, counts[0], f"{counts[1]}; {counts[2]}", f"{counts[3]}; {counts[4]}", f"{added:+d}")


def one_shot_signs(base: Model, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as takes:
        for number, (label,) in chalearn.read_orders(folder, "train").items():
            frames = with_hands(video_frames(folder / f"M_{number}.mp4"))
            Session(Path(takes), "signer", RecognizerSettings(), lambda _: None).collect(label, "pose", frames, 1)
        model = taught(base, read_takes(Path(takes)), replace_vocabulary=True)
    edits = 0
    total = 0
    for number, labels in chalearn.read_orders(folder, "test").items():
        said = held(Pipeline(model), video_frames(folder / f"M_{number}.mp4"))
        edits = edits + edit_distance(labels, said)
        total = total + len(labels)
    accuracy = share([index >= edits for index in range(total)])
    print(f"\nChaLearn, one example each: Levenshtein accuracy {accuracy} on {total} signs")


if __name__ == "__main__":
    default = load_model(*sys.argv[1:])
    talk = webcams.idle_clips(data_root() / "mediapipe/idle")
    # The odd-numbered recordings guided the design.
    unheard = [of_clip(clip) for clip in talk if int(clip.person[-2:]) % 2 == 0 and clip.person != "talking_06"]
    print(f"Idle talk lasts {sum(stream.time_s[-1] for stream in unheard) / 60:.0f} minutes.")
    new_gestures(default, data_root(), [clip for clip in talk if clip.person == "talking_06"], unheard)
    own_style(default, data_root(), unheard)
    one_shot_signs(default, data_root() / "chalearn")
