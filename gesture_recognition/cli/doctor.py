"""Say why no gestures come, from a bag or from the running system. Exits 1 if it names a problem."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, nargs="?", help="without one, the live graph is inspected")
    parser.add_argument("--camera", default="", metavar="PREFIX", help="which of several cameras")
    parser.add_argument("--seconds", type=float, default=4, help="how long to listen live (default 4)")


def run(arguments: argparse.Namespace) -> int:
    from ..diagnosis.checks import examine_recording

    if arguments.bag:
        findings = examine_recording(arguments.bag, arguments.camera)
    else:
        from .live import live_graph

        with live_graph(arguments.camera) as graph:
            findings = graph.examine(arguments.seconds)
    for note in findings.notes:
        print(f"ok       {note}")
    for problem in findings.problems:
        print(f"PROBLEM  {problem}")
    if not findings.problems:
        print("All is well.")
    return int(bool(findings.problems))
