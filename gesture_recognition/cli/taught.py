"""List what a model was taught, or make it forget some of that."""

import argparse
from collections import Counter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a model folder")
    parser.add_argument("--forget", nargs="+", metavar="LABEL", help="remove these from it; your takes are kept")


def run(arguments: argparse.Namespace) -> None:
    from ..models.model import load_model
    from ..teaching.lesson import forget

    if arguments.forget:
        forget(arguments.model, arguments.forget)
    model = load_model(arguments.model)
    counts = Counter((entry.label, entry.kind) for entry in model.description.taught)
    for (label, kind), count in counts.items():
        what = "own style" if kind == "gesture" and model.has_built_in(label) else kind
        print(f"{label:<20} {what:<10} {count} examples")
    if not counts:
        print(f"{arguments.model} was taught nothing.")
