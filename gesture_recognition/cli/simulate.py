"""Write a labelled bag of the synthetic hand, to try everything without a camera."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, help="the new bag's folder")
    parser.add_argument("labels", nargs="*", metavar="LABEL", help="gestures to perform or poses to hold, or 'circle'")
    parser.add_argument("--hands", action="store_true", help="record the true joints instead of images")
    parser.add_argument("--seed", type=int, help="vary the style, instead of the textbook one")


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from ..simulation.camera import DEMO, SyntheticCamera, choreograph
    from ..simulation.styles import Chooser
    from ..sources.bag_writer import frame_rows, write_messages

    choose = Chooser(None if arguments.seed is None else np.random.default_rng(abs(arguments.seed)))
    camera = SyntheticCamera(choreograph(arguments.labels or DEMO, choose), size=(424, 240))
    frames = camera.frames(images=not arguments.hands, hands=arguments.hands)
    write_messages(arguments.output, frame_rows(frames, camera.truths()))
    print(f"Wrote {arguments.output}. Next: gesture evaluate {arguments.output}")
