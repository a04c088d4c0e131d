"""Make the built-in gestures on cue, learn how many are found, and get a model that knows your way of making them."""

import argparse
import getpass
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.addresses import is_camera
from ..core.errors import SettingsError, SourceError
from .options import add_recognizer_options, add_resolution_option, make_pipeline, open_source, refuse

if TYPE_CHECKING:
    from ..pipeline import Pipeline
    from ..teaching.drills import Practice
    from ..teaching.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a camera or labelled recordings; else ROS topics")
    parser.add_argument("--output", type=Path, required=True, help="the new model folder")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the takes (default: OUTPUT_takes)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each gesture is cued (default 3)")
    parser.add_argument("--person", help="who is gesturing (default: your user name)")
    add_recognizer_options(parser)
    add_resolution_option(parser)


def _live(arguments: argparse.Namespace, session: "Session", pipeline: "Pipeline", labels: list[str]) -> "Practice":
    from ..teaching.drills import CuedPractice
    from .live import live_frames

    drill = CuedPractice(session, labels, arguments.rounds)
    shown = None
    with live_frames(arguments) as frames:
        for frame in frames:
            if (prompt := drill.see(pipeline.process(frame, poses=False))) is None:
                break
            if prompt != shown:
                if not shown or prompt.text != shown.text:
                    print(prompt.text)
                if prompt.label:
                    print(f"  {prompt.label} {f'in {prompt.countdown}' if prompt.countdown else 'NOW'}", flush=True)
            shown = prompt
    return drill.practice


def _recorded(arguments: argparse.Namespace, session: "Session", pipeline: "Pipeline", labels: list[str]) -> "Practice":
    from ..evaluation.replay import from_zero
    from ..teaching.drills import Practice

    refuse(arguments, "--rounds --resolution", "on recordings")
    practice = Practice(session)
    for source in [open_source(Path(name), arguments) for name in arguments.sources]:
        if not (truths := [truth for truth in source.truths() or () if truth.label in labels]):
            raise SourceError(
                f"{source.path} has no labels of built-in gestures. Write a CSV beside it; "
                "`gesture recognize --draft` makes a start."
            )
        pipeline.reset()
        for truth in truths:
            practice.expect(truth)
        for frame in from_zero(source.frames()):
            practice.see(pipeline.process(frame, poses=False))
        practice.finish()
    return practice


def run(arguments: argparse.Namespace) -> None:
    from ..models.folder import check_free
    from ..teaching.lesson import teach
    from ..teaching.session import Session

    refuse(arguments, "--json", "on practice")
    check_free(arguments.output)
    pipeline = make_pipeline(arguments)
    labels = [label for label in pipeline.labels if pipeline.model.has_built_in(label)]
    if not (labels and 1 <= arguments.rounds <= 20):
        raise SettingsError("Practice needs a model with the built-in gestures, and from 1 to 20 rounds.")
    folder = arguments.keep or arguments.output.with_name(f"{arguments.output.name}_takes")
    session = Session(folder, arguments.person or getpass.getuser(), pipeline.settings, print)
    if len(arguments.sources) == 1 and is_camera(arguments.sources[0]):
        arguments.camera = arguments.sources.pop()
    practice = (_recorded if arguments.sources else _live)(arguments, session, pipeline, labels)
    print("", *practice.summary(), sep="\n")
    if not session.takes:
        raise SourceError("No hand was seen in any attempt. `gesture doctor` says why.")
    print(*teach(pipeline.model, session.takes, arguments.output).warnings, sep="\n")
    print(f"Wrote {arguments.output}, and kept the takes in {folder}.")
