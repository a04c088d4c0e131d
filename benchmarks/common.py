"""What the benchmarks share, with each other and with the tests."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from gesture_recognition.evaluation.statistics import proportion_interval

T = TypeVar("T")


def data_root() -> Path:
    if not (root := os.environ.get("GESTURE_DATA")):
        sys.exit("Set GESTURE_DATA to the folder of data sets; docs/training.md describes it.")
    return Path(root)


def share(hits: Sequence[bool]) -> str:
    low, high = proportion_interval(int(sum(hits)), len(hits))
    return f"{sum(hits) / len(hits):.3f} ({low:.2f}–{high:.2f})"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(names: Iterable[str]) -> None:
    names = list(names)
    print()
    row(*names)
    print("|" + "---|" * len(names))


def peer_command(*arguments: str) -> tuple[list[str], dict[str, str]]:
    """The command, and an environment without this one's libraries."""
    if not (python := os.environ.get("MEDIAPIPE_PYTHON")):
        sys.exit("Set MEDIAPIPE_PYTHON to a Python that has mediapipe==0.10.21; see docs/speed.md.")
    ours = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    environment["AMENT_PREFIX_PATH"] = str(Path(python).parents[1])
    return [python, str(Path(__file__).with_name("peer.py")), *arguments], environment


def wait_for(condition: Callable[[], T], seconds: float = 30) -> T:
    """The limit only ends what has already failed."""
    until_s = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > until_s:
            raise TimeoutError("it never happened")
        time.sleep(0.01)
    return result
