"""The `gesture` command."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ..core.errors import GestureError
from ..core.version import VERSION
from . import bench, doctor, evaluate, practice, recognize, record, run, simulate, taught, train

_VERBS = (run, recognize, evaluate, record, train, practice, taught, doctor, simulate, bench)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="gesture", description="Hand gestures, from cameras and recordings.")
    parser.add_argument("--version", action="version", version=f"gesture_recognition {VERSION}")
    verbs = parser.add_subparsers(title="verbs", required=True)
    for verb in _VERBS:
        subparser = verbs.add_parser(verb.__name__.rpartition(".")[2], help=verb.__doc__, description=verb.__doc__)
        verb.add_arguments(subparser)
        subparser.set_defaults(run=verb.run, default_of=subparser.get_default)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="gesture: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (GestureError, OSError) as error:
        print(f"gesture: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
