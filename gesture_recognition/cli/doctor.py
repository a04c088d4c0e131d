"""Say why no gestures come, from a recording, a camera or the running system. Exits 1 if it names a problem."""

import argparse
from pathlib import Path

from ..core.addresses import is_camera
from .options import add_resolution_option, refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", help="a recording, a webcam or a stream; without one, the ROS graph")
    parser.add_argument("--camera", default="", metavar="PREFIX", help="which of several cameras")
    parser.add_argument("--seconds", type=float, default=4, help="how long to listen live (default 4)")
    add_resolution_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..diagnosis.checks import examine_camera, examine_recording

    if is_camera(camera := arguments.source or arguments.camera):
        findings = examine_camera(camera, arguments.seconds, arguments.resolution)
    elif arguments.source:
        refuse(arguments, "--seconds --resolution", "on a recording")
        findings = examine_recording(Path(arguments.source), arguments.camera)
    else:
        from .live import live_graph

        refuse(arguments, "--resolution", "on ROS topics")
        with live_graph(arguments.camera) as graph:
            findings = graph.examine(arguments.seconds)
    for note in findings.notes:
        print(f"ok       {note}")
    for problem in findings.problems:
        print(f"PROBLEM  {problem}")
    if not findings.problems:
        print("All is well.")
    return int(bool(findings.problems))
