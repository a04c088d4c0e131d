"""The `gesture` command."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ..core.errors import GestureError
from . import bench, doctor, evaluate, recognize, record, simulate, train

_VERBS = (recognize, evaluate, record, train, doctor, simulate, bench)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="gesture", description="Hand gestures, from recordings.")
    verbs = parser.add_subparsers(title="verbs", required=True)
    for verb in _VERBS:
        subparser = verbs.add_parser(verb.__name__.rpartition(".")[2], help=verb.__doc__, description=verb.__doc__)
        verb.add_arguments(subparser)
        subparser.set_defaults(run=verb.run)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="gesture: %(message)s")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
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
