"""Print the gestures, or the held poses, in a bag, a video or a landmark recording."""

import argparse
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from .options import add_recognizer_options, make_pipeline, open_source, print_event, refuse

if TYPE_CHECKING:
    from ..core.frames import Event
    from ..recognition.holds import PoseEvent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path)
    add_recognizer_options(parser)
    parser.add_argument("--poses", action="store_true", help="held poses instead of gestures")
    parser.add_argument("--render", type=Path, metavar="OUT.mp4", help="also draw what was seen")
    parser.add_argument("--draft", type=Path, metavar="OUT.csv", help="also write them as labels, for you to correct")


def run(arguments: argparse.Namespace) -> None:
    from ..display.overlay import Overlay
    from ..evaluation.replay import from_zero
    from ..recognition.holds import finished_poses
    from ..sources.label_files import check_draft_path, write_draft
    from ..sources.topics import COLOUR, DEPTH

    if arguments.poses and not arguments.render:
        refuse(arguments, "--gestures --sensitivity", "on poses")
    if arguments.draft:
        check_draft_path(arguments.draft)
    source = open_source(arguments.source, arguments)
    pipeline = make_pipeline(arguments)
    overlay = Overlay(shows_time=True)
    events: list[Event] = []

    def report(gestures: Iterable["Event"], poses: list["PoseEvent"]) -> None:
        found = [(pose.event, {"fingers": pose.fingers}) for pose in finished_poses(poses)]
        for event, extra in found if arguments.poses else [(event, {}) for event in gestures]:
            print_event(event, 0, as_json=arguments.json, **extra)
            events.append(event)

    with ExitStack() as stack:
        draw = None
        if arguments.render:
            from ..display.video import video_writer

            draw = stack.enter_context(video_writer(arguments.render))
        for frame in from_zero(source.frames({COLOUR, DEPTH} if draw else pipeline.images, lazy=True)):
            result = pipeline.process(frame, poses=arguments.poses or bool(draw))
            if draw:
                draw(frame.stamp_ns, overlay.draw(result, pipeline))
            report(result.gestures, result.poses)
    ended = pipeline.finish()
    report(ended.gestures, ended.poses)
    if arguments.draft:
        write_draft(arguments.draft, events)
