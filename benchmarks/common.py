"""What the benchmarks share, with each other and with the tests."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from gesture_recognition.evaluation.statistics import proportion_interval

T = TypeVar("T")


def _stat_fields(path: Path) -> list[str]:
    """Those after the program's name, which may hold spaces. The first is the state."""
    return path.read_text().rpartition(")")[2].split()


class Process:
    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT, cwd=log.parent, **options)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def cpu_s(self):
        fields = _stat_fields(Path(f"/proc/{self.popen.pid}/stat"))
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def memory_mb(self):
        return int(Path(f"/proc/{self.popen.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    @property
    def is_busy(self):
        """Whether any thread is at work, or waits for a core or the disk."""
        for thread in Path(f"/proc/{self.popen.pid}/task").glob("*/stat"):
            with suppress(OSError):  # It has just ended.
                if _stat_fields(thread)[0] in "RD":
                    return True
        return False

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(how)
        return self.popen.wait(30)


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


def peer(colours: Sequence[np.ndarray], max_hands: int, complexity: int = 0) -> tuple[float, np.ndarray]:
    """MediaPipe's CPU milliseconds a frame, and (frames, 2, 21, 2) joints. Complexity 0 is its lite model."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", colours)
        command, environment = peer_command(
            f"{folder}/frames.npy", str(max_hands), str(complexity), f"{folder}/out.npz"
        )
        subprocess.run(command, env=environment, check=True, capture_output=True)
        with np.load(f"{folder}/out.npz") as result:
            return float(result["ms"]), result["joints"]


def wait_for(condition: Callable[[], T], seconds: float = 30) -> T:
    """The limit only ends what has already failed."""
    until_s = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > until_s:
            raise TimeoutError("it never happened")
        time.sleep(0.01)
    return result
