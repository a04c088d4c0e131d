"""Accuracy on streams of people who were left out of training.

accuracy.py folds A B       the two models trained with --hold-out a and b
accuracy.py hardships A B   the same two, under each hardship
accuracy.py test MODEL...   SHREC'17's test people and SFINGE3D's streams, which no model trains on
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_root, header, row, share
from hardships import HARDSHIPS, at_distance
from streams import Stream, join, join_by_person, of_clip, of_recording

from gesture_recognition.core.labels import GESTURES
from gesture_recognition.evaluation.replay import at_threshold, replay, restricted
from gesture_recognition.evaluation.streams import Replay, match, score_streams
from gesture_recognition.models.model import load_model
from gesture_recognition.preprocessing.inputs import Preprocessing
from gesture_recognition.recognition.gate import logit, threshold_for
from gesture_recognition.recognition.recognizer import Recognizer
from gesture_recognition.training.datasets import sfinge, shrec, webcams
from gesture_recognition.training.streams import corpus

COLUMNS = ["Gestures", "Detection", "False-positive score", "Median delay", "Decided during the gesture"]


def play(model: str, streams: Iterable[Stream]) -> list[Replay]:
    recognizer = Recognizer(load_model(model))
    return [replay(stream.name, stream.frames(), stream.truths, recognizer) for stream in streams]


def loosened(result: Replay) -> Replay:
    """Any event decided during a gesture, or within half a second of it, is given that gesture's span."""
    events = []
    for event in result.events:
        during = [t for t in result.truths if t.end_s and t.start_s <= event.stamp_ns / 1e9 <= t.end_s + 0.5]
        spans = [{"start_ns": int(t.start_s * 1e9), "end_ns": int((t.end_s or 0) * 1e9)} for t in during]
        events.append(replace(event, **spans[0]) if spans else event)
    return replace(result, events=events)


def cells(results: Sequence[Replay]) -> list[object]:
    strict, loose = score_streams(results), score_streams([loosened(result) for result in results])
    detection, false = (
        "{:.3f} ({:.2f}–{:.2f})".format(strict[key], *strict[f"{key}_interval"])
        for key in ("detection_rate", "false_positive_score")
    )
    if strict["median_delay_s"] is None:
        return [strict["gestures"], detection, false, "", ""]
    lenient = f"{loose['detection_rate']:.3f} / {loose['false_positive_score']:.3f}"
    return [strict["gestures"], detection, false, f"{strict['median_delay_s'] * 1000:.0f} ms", lenient]


def left_out(root: Path, fold: str) -> dict[str, list[Stream]]:
    episodes = corpus.split_fold(corpus.read_corpus(root, Preprocessing()), fold)[1]
    clips = {kind: [episode.clip for episode in each] for kind, each in episodes.items()}
    cued = [p for p in sorted((root / "mediapipe/cued").glob("*.npz")) if corpus.is_held_out("cued", p.stem[:-2], fold)]
    idle = [c for c in webcams.idle_clips(root / "mediapipe/idle") if corpus.is_held_out("idle", c.person, fold)]
    rng = np.random.default_rng(0)
    return {
        "Cued, as recorded": [of_recording(path) for path in cued],
        "Cued, shuffled and unevenly spaced": join_by_person(clips["cued"], cued=True),
        "Webcam arm sweeps": [join("", [clip], rng, cued=True) for clip in clips["swipes"]],
        "SHREC'17 training people": join_by_person(clips["shrec"]),
        f"idle {fold}": list(map(of_clip, idle)),
        f"idle {fold}, enlarged": [at_distance(of_clip(clip), 0.6, jitter_pixels=0) for clip in idle],
        "signs": list(map(of_clip, clips["signs"])),
    }


def calibration(results: Sequence[Replay]) -> None:
    """The table of reliability, and the logistic fit that would straighten it."""
    everything = (loosened(at_threshold(result, 0.1, GESTURES)) for result in results)
    outcomes = [outcome for result in everything for outcome in match(result) if outcome.event]
    confidence = np.array([outcome.event.confidence for outcome in outcomes if outcome.event])
    right = np.array([outcome.is_correct for outcome in outcomes])
    header(["Confidence", "Events", "Mean confidence", "Correct"])
    for low, high in ((0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0)):
        if (inside := (confidence > low) & (confidence <= high)).any():
            row(f"{low}–{high}", inside.sum(), f"{confidence[inside].mean():.2f}", share(right[inside]))
    inputs, fit = np.array([(logit(value), 1) for value in confidence]), np.zeros(2)
    for _ in range(20):
        expected = 1 / (1 + np.exp(-inputs @ fit))
        fit += np.linalg.solve(inputs.T * (expected * (1 - expected)) @ inputs, inputs.T @ (right - expected))
    print(f"\nBest fit: multiply the decision's weights and bias by {fit[0]:.2f}, then add {fit[1]:.2f} to the bias.")


def folds(root: Path, *models: str) -> None:
    results: dict[str, list[Replay]] = {}
    for fold, model in zip(corpus.FOLDS, models, strict=True):
        for name, streams in left_out(root, fold).items():
            results.setdefault(name, []).extend(play(model, streams))
    header(["Data", *COLUMNS])
    for name, each in results.items():
        if each[0].truths:
            row(name, *cells(each))
    header(["Data", "Minutes", "False events an hour"])
    for name in (name for name in results if name.startswith("idle")):
        figures = score_streams(results[name])
        rate = "{:.0f} ({:.0f}–{:.0f})".format(
            figures["false_events_per_hour"], *figures["false_events_per_hour_interval"]
        )
        row(name, f"{figures['seconds'] / 60:.0f}", rate)
    print(f"\nSign clips that fire: {share([bool(r.events) for r in results['signs']])} of {len(results['signs'])}")
    header(
        ["Sensitivity", "Cued: detection / false positives", "Idle a, an hour", "Idle b, an hour", "Signs that fire"]
    )
    for sensitivity in (0.1, 0.3, 0.5, 0.7):
        threshold = threshold_for(load_model(models[0]).description.decision.threshold, sensitivity)
        at = {name: [at_threshold(r, threshold, GESTURES) for r in each] for name, each in results.items()}
        cued = score_streams(at["Cued, as recorded"])
        idle = (f"{score_streams(at[f'idle {fold}'])['false_events_per_hour']:.0f}" for fold in corpus.FOLDS)
        signs = np.mean([bool(result.events) for result in at["signs"]])
        row(sensitivity, f"{cued['detection_rate']:.2f} / {cued['false_positive_score']:.2f}", *idle, f"{signs:.1%}")
    calibration([r for name, each in results.items() if not name.endswith("enlarged") for r in each])


def hardships(root: Path, *models: str) -> None:
    sets = [left_out(root, fold) for fold in corpus.FOLDS]
    names = ("Cued, as recorded", "SHREC'17 training people")
    header(["Detection / false positives", *names])
    for hardship, change in HARDSHIPS.items():
        figures = [
            score_streams(
                [loosened(r) for m, s in zip(models, sets, strict=True) for r in play(m, map(change, s[name]))]
            )
            for name in names
        ]
        row(hardship, *(f"{f['detection_rate']:.2f} / {f['false_positive_score']:.2f}" for f in figures))


def test(root: Path, *models: str) -> None:
    streams = join_by_person(shrec.open_shrec(root / "shrec17", 14, Preprocessing()).test())
    leap = [Stream(name, r.time_s, r.pixels, truths) for name, r, truths in sfinge.read_streams(root / "sfinge3d")]
    for model in models:
        header([model, *COLUMNS])
        row("SHREC'17 test clips as streams, with depth", *cells(results := play(model, streams)))
        row("SFINGE3D streams", *cells([restricted(result, sfinge.SHARED) for result in play(model, leap)]))
        header(["SHREC'17 class", "Detection", "Decided during the gesture"])
        strict, loose = (score_streams(each)["per_class"] for each in (results, list(map(loosened, results))))
        for label in GESTURES:
            row(label, *(f"{figures[label]['detection_rate']:.2f}" for figures in (strict, loose)))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("folds", "hardships", "test"):
        sys.exit(__doc__)
    {"folds": folds, "hardships": hardships, "test": test}[sys.argv[1]](data_root(), *sys.argv[2:])
