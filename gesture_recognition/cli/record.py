"""Record takes of your own gesture or pose, from the live camera or from recordings."""

import argparse
import getpass
from pathlib import Path
from typing import Literal

from ..core.addresses import is_camera
from ..core.errors import SettingsError, SourceError
from .options import add_resolution_option, add_source_options, open_source, refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("label", help="what to call it")
    parser.add_argument("--output", type=Path, required=True, help="the data set's folder; takes are only added")
    parser.add_argument("--pose", action="store_true", help="a held pose, not a movement")
    parser.add_argument("--takes", type=int, default=5, help="how many repetitions (default 5)")
    parser.add_argument("--idle", type=float, default=20, metavar="SECONDS", help="of idle motion, after live takes")
    parser.add_argument("--person", help="who is gesturing (default: your user name)")
    parser.add_argument("--from", dest="sources", nargs="+", metavar="SOURCE", help="recordings, or one camera")
    parser.add_argument("--whole", action="store_true", help="each source is one take, already cut")
    parser.add_argument("--idle-from", type=Path, nargs="+", default=[], metavar="SOURCE", help="idle motion")
    add_source_options(parser)
    add_resolution_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..recognition.pipeline import with_hands
    from ..recognition.settings import RecognizerSettings
    from ..teaching.session import Session

    kind: Literal["pose", "gesture"] = "pose" if arguments.pose else "gesture"
    settings = RecognizerSettings(camera_rotation_deg=arguments.rotation)
    session = Session(arguments.output, arguments.person or getpass.getuser(), settings, print)
    label = session.check_label(arguments.label)
    if len(arguments.sources or ()) == 1 and is_camera(arguments.sources[0]):
        arguments.camera = arguments.sources.pop()
    if arguments.takes < 1 or (arguments.whole and not arguments.sources):
        raise SettingsError("--takes must be at least 1, and --whole needs --from.")
    if arguments.sources or arguments.idle_from:
        refuse(arguments, "--idle", "with --from or --idle-from")
    if arguments.whole:
        refuse(arguments, "--takes", "with --whole, where each source is one take")
    if arguments.sources:
        refuse(arguments, "--resolution", "on recordings")
        for path in map(Path, arguments.sources):
            frames = with_hands(open_source(path, arguments).frames())
            if arguments.whole:
                session.keep_whole(label, kind, frames)
            else:
                session.collect(label, kind, frames, arguments.takes)
    else:
        from .live import live_frames

        with live_frames(arguments) as live:
            frames = with_hands(live)
            session.collect(label, kind, frames, arguments.takes, prompt=True)
            if arguments.idle > 0 and not arguments.idle_from:
                print(f"Now talk with your hands for {arguments.idle:.0f} s, without making '{label}'.")
                session.collect_idle(frames, arguments.idle)
    for path in arguments.idle_from:
        session.collect_idle(with_hands(open_source(path, arguments).frames()))
    if not session.kept:
        cure = "Each source must show a hand." if arguments.whole else "Hold the hand still before and after each."
        if arguments.sources and not arguments.whole:
            cure += " For sources that are already cut, add --whole."
        raise SourceError(f"No take was found. {cure}")
    print(f"Next: gesture train {arguments.output} --output my_model")
