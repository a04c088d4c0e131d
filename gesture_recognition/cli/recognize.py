"""Print the gestures, or the held poses, in a bag, a video or a landmark recording."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from .options import add_recognizer_options, make_recognizer, open_source, print_json

if TYPE_CHECKING:
    from ..core.frames import Event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path)
    add_recognizer_options(parser)
    parser.add_argument("--poses", action="store_true", help="held poses instead of gestures")
    parser.add_argument("--render", type=Path, metavar="OUT.mp4", help="also draw what was seen")


def _print(event: "Event", *, as_json: bool, **extra: int) -> None:
    time_s, start_s, end_s = (ns / 1e9 for ns in (event.stamp_ns, event.start_ns, event.end_ns))
    if as_json:
        about = {"label": event.label, "confidence": round(event.confidence, 4), "handedness": event.handedness}
        print_json({"time": time_s, "start": start_s, "end": end_s} | about | extra)
    else:
        span = f"{start_s:.2f} to {end_s:.2f} s"
        print(f"{time_s:8.2f} s  {event.label:<14} {event.confidence:.2f}  {event.handedness:<5}  {span}", flush=True)


def run(arguments: argparse.Namespace) -> None:
    from ..display.overlay import Overlay
    from ..display.video import video_writer
    from ..evaluation.replay import from_zero
    from ..recognition.holds import PoseWatcher, finished_poses
    from ..recognition.pipeline import images_needed, with_hands
    from ..sources.topics import COLOUR, DEPTH

    source, recognizer = open_source(arguments.source, arguments), make_recognizer(arguments)
    watcher, overlay = PoseWatcher(recognizer.model), Overlay()
    images = {COLOUR, DEPTH} if arguments.render else images_needed(recognizer.model)
    with ExitStack() as stack:
        draw = stack.enter_context(video_writer(arguments.render)) if arguments.render else None
        for frame in with_hands(from_zero(source.frames(images))):
            events = recognizer.process(frame)
            poses = watcher.update(recognizer) if arguments.poses or draw else []
            if draw:
                draw(frame.stamp_ns, overlay.draw(frame, recognizer, events, poses))
            for event in [] if arguments.poses else events:
                _print(event, as_json=arguments.json)
            for pose in finished_poses(poses) if arguments.poses else []:
                _print(pose.event, as_json=arguments.json, fingers=pose.fingers)
    for pose in finished_poses(watcher.release_all()) if arguments.poses else []:
        _print(pose.event, as_json=arguments.json, fingers=pose.fingers)
