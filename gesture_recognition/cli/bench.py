"""Measure what tracking and recognition cost on this machine."""

import argparse
from pathlib import Path

from .options import add_recognizer_options, make_pipeline, open_source, print_json, refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, nargs="?", help="your own recording, instead of synthetic scenes")
    add_recognizer_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..evaluation.speed import measure, synthetic_scenes

    pipeline = make_pipeline(arguments)
    if arguments.source:
        scenes = {arguments.source.name: open_source(arguments.source, arguments).frames(lazy=True)}
    else:
        refuse(arguments, "--mirrored --camera", "without a source")
        scenes = synthetic_scenes()
    results = {name: measure(frames, pipeline) for name, frames in scenes.items()}
    if arguments.json:
        print_json(results)
        return
    print(f"{'CPU per frame':<28}{'tracker':>10}{'recognizer':>13}{'of one core':>13}")
    for name, cost in results.items():
        print(f"{name:<28}{cost['tracker_ms']:>7.2f} ms{cost['recognizer_ms']:>10.2f} ms{cost['core_share']:>13.1%}")
