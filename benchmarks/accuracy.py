"""Detection against false events, on every source that a model was not trained on.

accuracy.py MODEL...             given the two folds, pools what each left out
accuracy.py --validation MODEL   leaves out the test rows; use it while choosing anything
accuracy.py --hardships A B      the two folds, under each hardship

To compare models at equal false events, read their tables of sensitivity side by side.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import trials
from common import data_root, header, row, share
from hardships import HARDSHIPS, with_drawn_depth
from streams import Stream, Video
from trials import Trial

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.labels import GESTURES
from gesture_recognition.evaluation.replay import at_sensitivity, replay, restricted
from gesture_recognition.evaluation.streams import Replay, match, score_streams
from gesture_recognition.models.description import Decision
from gesture_recognition.models.model import load_model
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.training.streams import strokes

SENSITIVITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
WITH_DRAWN_DEPTH = ("Daily actions, even-numbered people", "Talk and listening", "Talks")
Results = dict[str, tuple[Trial, list[Replay]]]


def play(pipeline: Pipeline, trial: Trial, streams: Iterable[Stream | Video]) -> list[Replay]:
    return [restricted(replay(s.name, s.frames(), s.truths, pipeline), trial.labels) for s in streams]


def loosened(result: Replay) -> Replay:
    """Any event decided during a gesture, or within half a second of it, is given that gesture's span."""
    events = []
    for event in result.events:
        during = [t for t in result.truths if t.end_s and t.start_s <= event.stamp_ns / 1e9 <= t.end_s + 0.5]
        spans = [{"start_ns": int(t.start_s * 1e9), "end_ns": int((t.end_s or 0) * 1e9)} for t in during]
        events.append(replace(event, **spans[0]) if spans else event)
    return replace(result, events=events)


def uncut(result: Replay) -> Replay:
    """Without what only the recording's end decided, which a live camera would not give."""
    return replace(result, events=[event for event in result.events if event.stamp_ns / 1e9 < result.seconds])


def figures_of(trial: Trial, results: Sequence[Replay]) -> dict:
    if not any(result.truths for result in results):
        return score_streams(list(map(uncut, results)))
    return score_streams(results if trial.has_spans else list(map(loosened, results)))


def brief(figures: dict) -> str:
    if figures["gestures"]:
        return f"{figures['detection_rate']:.2f} / {figures['false_positive_score']:.2f}"
    return f"{figures['false_events_per_hour']:.0f}"


def delays_ms(streams: Iterable[Stream | Video], results: Iterable[Replay]) -> list[float]:
    """From where a clip's swipe has made 97% of its way to its event."""
    delays = []
    for stream, result in zip(streams, results, strict=True):
        if isinstance(stream, Stream) and [truth.end_s for truth in stream.truths] == [trials.WHOLE_CLIP_S]:
            label = stream.truths[0].label
            episodes = strokes.stroke_episodes([Clip(stream.time_s, stream.joints, label=label)])
            decided_s = [event.stamp_ns / 1e9 for event in result.events if event.label == label]
            if episodes and decided_s and label.startswith("swipe"):
                delays.append((decided_s[0] - episodes[0].marks[0].latest_s + strokes.PATIENCE_S) * 1000)
    return delays


def print_tables(results: Results, decision: Decision, delays: dict[str, list[float]]) -> None:
    header(["Gestures", "Count", "Detection", "False-positive score", "Decided during the gesture", "Median delay"])
    for name, (trial, each) in results.items():
        if (figures := figures_of(trial, each))["gestures"]:
            detection, false = (
                "{:.3f} ({:.2f}–{:.2f})".format(figures[key], *figures[f"{key}_interval"])
                for key in ("detection_rate", "false_positive_score")
            )
            lenient = brief(score_streams(list(map(loosened, each)))) if trial.has_spans else ""
            delay = f"{np.median(delays[name]):.0f} ms" if delays.get(name) else ""
            row(name + " (test)" * trial.is_test, figures["gestures"], detection, false, lenient, delay)
    header(["No gesture was meant", "Minutes", "Events", "An hour", "With the clips' ends"])
    for name, (trial, each) in results.items():
        if not (figures := figures_of(trial, each))["gestures"]:
            rate = "{:.0f} ({:.0f}–{:.0f})".format(
                figures["false_events_per_hour"], *figures["false_events_per_hour_interval"]
            )
            minutes = f"{figures['seconds'] / 60:.0f}"
            row(name + " (test)" * trial.is_test, minutes, figures["false_events"], rate, brief(score_streams(each)))
    header(["Detection / false positives, or events an hour, at `sensitivity`", *map(str, SENSITIVITIES)])
    for name, (trial, each) in results.items():
        at = ([at_sensitivity(result, decision, value, GESTURES) for result in each] for value in SENSITIVITIES)
        row(name, *(brief(figures_of(trial, replays)) for replays in at))
    header(["Detection by class", *GESTURES])
    for name, (_, each) in results.items():
        if name.startswith("SHREC"):
            row(name, *(f"{score_streams(each)['per_class'][label]['detection_rate']:.2f}" for label in GESTURES))
    everything = (at_sensitivity(r, decision, 1, GESTURES) for _, each in results.values() for r in each)
    outcomes = [outcome for result in everything for outcome in match(loosened(result)) if outcome.event]
    header(["Confidence", "Events", "Correct"])
    for low, high in ((0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0)):
        if right := [outcome.is_correct for outcome in outcomes if low < outcome.event.confidence <= high]:
            row(f"{low}–{high}", len(right), share(right))


def measure(root: Path, models: Sequence[str], *, validation: bool) -> None:
    results: Results = {}
    delays: dict[str, list[float]] = {}
    for name in models:
        pipeline = Pipeline(load_model(name))
        folds = pipeline.model.description.training.held_out
        own = [trial for fold in folds for trial in trials.left_out(root, fold)]
        for trial in own if len(models) > 1 else [*trials.unseen(root), *own]:
            if not (validation and trial.is_test):
                replays = play(pipeline, trial, streams := trial.streams())
                results.setdefault(trial.name, (trial, []))[1].extend(replays)
                delays.setdefault(trial.name, []).extend(delays_ms(streams, replays))
                if trial.name in WITH_DRAWN_DEPTH:
                    results[f"{trial.name}, with drawn depth"] = (
                        trial,
                        play(pipeline, trial, map(with_drawn_depth, streams)),
                    )
    print_tables(results, pipeline.model.description.decision, delays)


def hardships(root: Path, models: Sequence[str]) -> None:
    names = ("Cued recordings", "SHREC'17 training people")
    pipelines = [Pipeline(load_model(name)) for name in models]
    cases = [
        (pipeline, trial, trial.streams())
        for pipeline in pipelines
        for trial in trials.left_out(root, *pipeline.model.description.training.held_out)
        if trial.name in names
    ]
    header(["Detection / false positives", *names])
    for hardship, change in HARDSHIPS.items():
        played = [(trial.name, play(pipeline, trial, map(change, streams))) for pipeline, trial, streams in cases]
        pooled = ([loosened(r) for of, results in played if of == name for r in results] for name in names)
        row(hardship, *(brief(score_streams(each)) for each in pooled))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--hardships", action="store_true")
    arguments = parser.parse_args()
    if arguments.hardships:
        hardships(data_root(), arguments.models)
    else:
        measure(data_root(), arguments.models, validation=arguments.validation)
