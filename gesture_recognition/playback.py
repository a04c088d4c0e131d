"""Frames as they happen: from a camera, or from a recording or the synthetic hand at its own pace."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from .core.frames import NS_PER_S, Frame
from .core.problems import Problems
from .core.timeline import Timeline
from .simulation.camera import DEMO, SyntheticCamera, choreograph
from .sources.source import Source

SYNTHETIC = "synthetic"
_LONGEST_PAUSE_NS = 5 * NS_PER_S
_RESTART_NS = 2 * NS_PER_S
"""Long enough for every hand to be forgotten."""


def recorded_frames(
    source: str,
    *,
    perform: Sequence[str] = DEMO,
    loop: bool = False,
    camera: str = "",
    problems: Problems | None = None,
) -> Iterator[Frame]:
    """Of a recording, or of the synthetic hand."""
    if source == SYNTHETIC:
        read: Callable[[], Iterator[Frame]] = SyntheticCamera(choreograph(perform)).frames
    else:
        read = Source(Path(source).expanduser(), camera=camera, problems=problems or Problems()).frames
    return itertools.chain.from_iterable(read() for _ in (itertools.count() if loop else [0]))


def in_real_time(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each when it is due, with its stamp moved to the present."""
    timeline = Timeline()
    clock_ns = None
    for frame in frames:
        recorded_ns, played_ns = clock_ns or (frame.stamp_ns, time.time_ns())
        stamp_ns = timeline.steady_ns(frame.stamp_ns)
        gap_ns = stamp_ns - recorded_ns
        played_ns += min(gap_ns, _LONGEST_PAUSE_NS) if gap_ns >= 0 else _RESTART_NS
        clock_ns = (stamp_ns, played_ns)
        time.sleep(max(played_ns - time.time_ns(), 0) / NS_PER_S)
        yield replace(frame, stamp_ns=played_ns)
