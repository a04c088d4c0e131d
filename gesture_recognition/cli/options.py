"""Options that several verbs share."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..recognition.recognizer import Recognizer
    from ..sources.source import Source


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mirrored", action="store_true", help="the images are flipped, as in a selfie")
    parser.add_argument("--camera", default="", metavar="PREFIX", help="which of a bag's cameras to use")
    parser.add_argument(
        "--rotation", type=int, default=0, choices=(0, 90, 180, 270), help="clockwise degrees to upright"
    )


def add_recognizer_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--model", default="default", help="a shipped model, or a model folder")
    parser.add_argument("--gestures", nargs="+", default=["all"], metavar="LABEL", help="only these")
    parser.add_argument("--sensitivity", type=float, default=0.5, help="from 0 to 1 (default 0.5)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def open_source(path: Path, arguments: argparse.Namespace) -> "Source":
    from ..sources.source import Source

    return Source(path, arguments.mirrored, arguments.camera)


def make_recognizer(arguments: argparse.Namespace) -> "Recognizer":
    from ..core.settings import parse_settings
    from ..models.model import load_model
    from ..recognition.recognizer import Recognizer
    from ..recognition.settings import RecognizerSettings

    values = {name: getattr(arguments, name) for name in ("model", "gestures", "sensitivity")}
    settings = parse_settings(RecognizerSettings, values | {"camera_rotation_deg": arguments.rotation}, "options")
    return Recognizer(load_model(settings.model), settings)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)
