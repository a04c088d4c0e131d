"""CPU time for each frame, counted over all of the process's threads."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core.frames import NS_PER_S, Frame
from ..pipeline import Pipeline
from ..simulation.camera import SyntheticCamera, choreograph
from ..simulation.render import backdrop


def measure(frames: Iterator[Frame], pipeline: Pipeline) -> dict[str, float]:
    """Producing the frames is not counted, nor is loading the tracker."""
    first = next(frames)
    pipeline.track(first)
    pipeline.reset()
    costs_s = np.zeros(2)
    stamps_ns = []
    for frame in itertools.chain([first], frames):
        started_s = time.process_time()
        tracked = pipeline.track(frame)
        tracked_s = time.process_time()
        pipeline.process(tracked, poses=False)
        costs_s += tracked_s - started_s, time.process_time() - tracked_s
        stamps_ns.append(frame.stamp_ns)
    tracker_ms, recognizer_ms = (costs_s * 1000 / len(stamps_ns)).tolist()
    seconds = max(max(stamps_ns) - min(stamps_ns), 1) / NS_PER_S
    return {"tracker_ms": tracker_ms, "recognizer_ms": recognizer_ms, "core_share": float(costs_s.sum() / seconds)}


def _empty_room(pixels_per_frame: int) -> Iterator[Frame]:
    frame = Frame(0, (640, 480))
    wall = backdrop(frame.size)
    for index in range(300):
        yield replace(frame, stamp_ns=index * NS_PER_S // 30, colour=np.roll(wall, index * pixels_per_frame, axis=1))


def synthetic_scenes() -> dict[str, Iterator[Frame]]:
    """At 640x480 and 30 Hz."""
    return {
        "nobody there": _empty_room(0),
        "nobody, camera turning": _empty_room(5),
        "one hand gesturing": SyntheticCamera(choreograph(["swipe_right", "shake", "grab"])).frames(),
    }
