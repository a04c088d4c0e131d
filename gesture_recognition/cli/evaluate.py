"""Score a model on a data set's test split, or on labelled bags and recordings."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import SourceError
from .options import add_recognizer_options, make_recognizer, open_source, print_json

if TYPE_CHECKING:
    from ..evaluation.streams import Replay
    from ..recognition.recognizer import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", type=Path, nargs="+", metavar="SOURCE")
    add_recognizer_options(parser)
    truth = parser.add_mutually_exclusive_group()
    truth.add_argument("--labels", type=Path, metavar="CSV", help="start, end and label of each gesture")
    truth.add_argument("--idle", action="store_true", help="nobody gestures: every event is false")
    parser.add_argument("--people", nargs="+", help="score these people's clips instead of the test split")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a report")


def _replays(path: Path, arguments: argparse.Namespace, recognizer: "Recognizer") -> Iterator["Replay"]:
    from ..evaluation.replay import replay, restricted
    from ..recognition.pipeline import images_needed, with_hands
    from ..sources.label_files import read_labels, tidy_label
    from ..training.datasets import sfinge

    if sfinge.is_sfinge(path):
        for name, recording, spans in sfinge.read_streams(path):
            yield restricted(replay(name, recording.frames(), spans, recognizer), sfinge.SHARED)
        return
    for file in sorted(path.glob("*.npz")) or [path]:
        source = open_source(file, arguments)
        truths = [] if arguments.idle else read_labels(arguments.labels) if arguments.labels else source.truths()
        if truths is None:
            raise SourceError(
                f"{file} has no ground truth. Give a CSV of start, end, label with --labels, "
                "or say with --idle that it holds no gesture."
            )
        known = {tidy_label(label): label for label in recognizer.model.description.gestures}
        truths = [replace(truth, label=known.get(tidy_label(truth.label), truth.label)) for truth in truths]
        if unknown := {truth.label for truth in truths} - set(known.values()):
            source.problems.report("labels", f"The model has no {', '.join(sorted(unknown))}: counted as missed.")
        yield replay(file.name, with_hands(source.frames(images_needed(recognizer.model))), truths, recognizer)


def _print_table(figures: dict[str, Any]) -> None:
    from ..evaluation.report import headline, per_class_rows

    for name, value in headline(figures):
        print(f"{name:<24}{value}")
    if rows := per_class_rows(figures):
        print()
        for label, *cells in rows:
            print(f"{label:<14}" + "".join(f"{cell:>11}" for cell in cells))


def run(arguments: argparse.Namespace) -> None:
    from ..evaluation.clips import score_clips
    from ..evaluation.report import write_report
    from ..evaluation.streams import score_streams
    from ..training.datasets.catalogue import open_clip_set

    recognizer = make_recognizer(arguments)
    model, replays = recognizer.model, []
    if data := open_clip_set(arguments.sources[0], len(model.labels), model.description.preprocessing):
        if len(arguments.sources) > 1:
            raise SourceError("Score a data set of clips by itself, without other sources.")
        figures = score_clips(model, data.of_people(arguments.people) if arguments.people else data.test())
    else:
        replays = [each for path in arguments.sources for each in _replays(path, arguments, recognizer)]
        figures = score_streams(replays)
    if arguments.json:
        print_json(figures)
    else:
        _print_table(figures)
    if arguments.report:
        write_report(arguments.report, figures, replays, recognizer)
