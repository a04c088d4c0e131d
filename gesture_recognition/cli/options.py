"""Options that several verbs share."""

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.addresses import RESOLUTION
from ..core.errors import SettingsError

if TYPE_CHECKING:
    from ..core.frames import Event
    from ..pipeline import Pipeline
    from ..sources.source import Source

_ONLY_FOR_NODES = ("camera", "view", "use_sim_time", "serial_no", "camera_name")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mirrored", action="store_true", help="the images are flipped, as in a selfie")
    parser.add_argument("--camera", default="", metavar="PREFIX", help="which of several cameras' topics to use")
    parser.add_argument(
        "--rotation", type=int, default=0, choices=(0, 90, 180, 270), help="clockwise degrees to upright"
    )


def add_recognizer_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--model", help="a shipped model, or a model folder")
    parser.add_argument("--gestures", nargs="+", metavar="LABEL", help="only these")
    parser.add_argument("--sensitivity", type=float, help="from 0 to 1 (default 0.5)")
    parser.add_argument("--params", type=Path, metavar="FILE", help="a parameter file, as for the launch file")
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_resolution_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--resolution", default=RESOLUTION, metavar="WxH", help="a webcam's; 1280x720 reaches farther")


def refuse(arguments: argparse.Namespace, options: str, reason: str) -> None:
    """An option that would have no effect is a mistake. `options` are their names, with spaces between."""
    for option in options.split():
        name = option.removeprefix("--").replace("-", "_")
        if getattr(arguments, name) != arguments.default_of(name):
            raise SettingsError(f"{option} has no effect {reason}. Leave it out.")


def open_source(path: Path, arguments: argparse.Namespace) -> "Source":
    from ..sources.source import Source

    source = Source(path, arguments.mirrored, arguments.camera)
    if not source.is_bag:
        refuse(arguments, "--camera", f"on {path}, which is no bag")
    return source


def make_pipeline(arguments: argparse.Namespace) -> "Pipeline":
    """Options override the parameter file."""
    from ..core.settings import parse_settings
    from ..pipeline import Pipeline
    from ..recognition.parameter_files import read_parameters
    from ..recognition.settings import RecognizerSettings
    from ..tracking.tracker import TrackerSettings

    values = read_parameters(arguments.params) if arguments.params else {}
    values |= {
        name: given for name in ("model", "gestures", "sensitivity") if (given := getattr(arguments, name)) is not None
    }
    values |= {"camera_rotation_deg": arguments.rotation} if arguments.rotation else {}
    origin = str(arguments.params or "options")
    tracker = {name: value for name, value in values.items() if name in TrackerSettings.model_fields}
    others = {*TrackerSettings.model_fields, *_ONLY_FOR_NODES} - set(RecognizerSettings.model_fields)
    # A name with a dot is a camera driver's.
    ours = {name: value for name, value in values.items() if name not in others and "." not in str(name)}
    settings = parse_settings(RecognizerSettings, ours, origin)
    return Pipeline(settings=settings, tracker=parse_settings(TrackerSettings, tracker, origin))


def print_event(event: "Event", origin_ns: int = 0, *, as_json: bool, **extra: int) -> None:
    time_s, start_s, end_s = ((ns - origin_ns) / 1e9 for ns in (event.stamp_ns, event.start_ns, event.end_ns))
    if as_json:
        position = [round(value, 4) for value in event.position_m] if math.isfinite(event.position_m[0]) else None
        about = {"label": event.label, "confidence": round(event.confidence, 4), "handedness": event.handedness}
        print_json({"time": time_s, "start": start_s, "end": end_s, **about, "position": position, **extra})
    else:
        span = f"{start_s:.2f} to {end_s:.2f} s"
        print(f"{time_s:8.2f} s  {event.label:<14} {event.confidence:.2f}  {event.handedness:<5}  {span}", flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)
