"""Score a model on a data set's test split, or on labelled bags and recordings."""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import SourceError
from .options import add_recognizer_options, make_pipeline, open_source, print_json, refuse

if TYPE_CHECKING:
    from ..evaluation.streams import Replay
    from ..pipeline import Pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", type=Path, nargs="+", metavar="SOURCE")
    add_recognizer_options(parser)
    truth = parser.add_mutually_exclusive_group()
    truth.add_argument("--labels", type=Path, metavar="CSV", help="start, end and label of each gesture")
    truth.add_argument("--idle", action="store_true", help="nobody gestures: every event is false")
    parser.add_argument("--poses", action="store_true", help="score held poses instead of gestures")
    parser.add_argument("--people", nargs="+", help="score these people's clips instead of the test split")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a report")


def _replays(path: Path, arguments: argparse.Namespace, pipeline: "Pipeline") -> Iterator["Replay"]:
    from ..datasets import sfinge
    from ..evaluation.replay import replay, restricted
    from ..sources.label_files import read_labels, tidy_label

    if sfinge.is_sfinge(path):
        refuse(arguments, "--labels --idle --poses --mirrored --camera", "on SFINGE3D")
        for name, recording, spans in sfinge.read_streams(path):
            yield restricted(replay(name, recording.frames(), spans, pipeline), sfinge.SHARED)
        return
    files = sorted(path.glob("*.npz")) or [path]
    if len(files) > 1 or len(arguments.sources) > 1:
        refuse(arguments, "--labels", "on all but one of several recordings; each needs a CSV of its own name")
    for file in files:
        source = open_source(file, arguments)
        truths = [] if arguments.idle else read_labels(arguments.labels) if arguments.labels else source.truths()
        if truths is None:
            raise SourceError(
                f"{file} has no ground truth. Give a CSV of start, end, label with --labels, "
                "or say with --idle that it holds no gesture. A recognizer's own /gesture is no truth."
            )
        description = pipeline.model.description
        labels = description.poses if arguments.poses else description.gestures
        others = description.gestures if arguments.poses else description.poses
        known = {tidy_label(label): label for label in labels}
        # One file may label both gestures and poses.
        truths = [truth for truth in truths if tidy_label(truth.label) not in set(map(tidy_label, others)) - set(known)]
        truths = [replace(truth, label=known.get(tidy_label(truth.label), truth.label)) for truth in truths]
        if unknown := {truth.label for truth in truths} - set(known.values()):
            source.problems.report("labels", f"The model has no {', '.join(sorted(unknown))}: counted as missed.")
        yield replay(file.name, source.frames(pipeline.images, lazy=True), truths, pipeline, poses=arguments.poses)


def _score_takes(arguments: argparse.Namespace, pipeline: "Pipeline") -> dict[str, Any]:
    from ..datasets.recorded import read_takes
    from ..evaluation.takes import score_takes
    from ..teaching.lesson import example_of, is_among

    refuse(arguments, "--labels --idle --poses --mirrored --rotation --camera", "on takes")
    takes = [take for folder in arguments.sources for take in read_takes(folder)]
    takes = [take for take in takes if take.clip.person in (arguments.people or [take.clip.person])]
    if not takes:
        raise SourceError(f"No take is by {' or '.join(arguments.people)}. Check --people.")
    model = pipeline.model
    known = (*model.description.gestures, *model.description.poses)
    if unknown := {take.clip.label for take in takes if take.kind != "idle"} - set(known):
        raise SourceError(f"The model has no {', '.join(sorted(unknown))}. Choose one that has, with --model.")
    examples = [*model.taught_gestures, *model.taught_poses]
    if seen := sum(is_among(example_of(take), examples) for take in takes):
        logging.warning("The model was taught %d of these takes, which flatters it. Record others to score it.", seen)
    return score_takes(pipeline, takes)


def _print_table(figures: dict[str, Any]) -> None:
    from ..evaluation.report import headline, per_class_rows

    for name, value in headline(figures):
        print(f"{name:<24}{value}")
    if rows := per_class_rows(figures):
        print()
        for label, *cells in rows:
            print(f"{label:<14}" + "".join(f"{cell:>11}" for cell in cells))


def run(arguments: argparse.Namespace) -> None:
    from ..datasets.catalogue import open_clip_set
    from ..datasets.recorded import take_files
    from ..evaluation.clips import score_clips
    from ..evaluation.report import check_report_path, write_report
    from ..evaluation.streams import score_streams

    if arguments.report:
        check_report_path(arguments.report)
    pipeline = make_pipeline(arguments)
    model = pipeline.model
    replays = []
    if take_files(arguments.sources[0]) and (model.description.taught or model.spotter):
        figures = _score_takes(arguments, pipeline)
    elif data := open_clip_set(arguments.sources[0], len(model.labels), model.description.preprocessing):
        if len(arguments.sources) > 1:
            raise SourceError("Score a data set of clips by itself, without other sources.")
        refuse(
            arguments, "--labels --idle --poses --gestures --sensitivity --mirrored --rotation --camera", "on cut clips"
        )
        figures = score_clips(model, data.of_people(arguments.people) if arguments.people else data.test())
    else:
        refuse(arguments, "--people", "on recordings, only on a data set of clips")
        if arguments.poses:
            refuse(arguments, "--gestures --sensitivity", "on poses")
        replays = [each for path in arguments.sources for each in _replays(path, arguments, pipeline)]
        figures = score_streams(replays)
    if arguments.json:
        print_json(figures)
    else:
        _print_table(figures)
    if arguments.report:
        write_report(arguments.report, figures, replays, pipeline, trade_off=not arguments.poses)
