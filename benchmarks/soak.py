"""Memory and latency over a long run.

soak.py pipeline [FRAMES]   a million frames in one process
soak.py dds [MINUTES]       thirty minutes over DDS, with a fault every few seconds; run under scripts/env
"""

import array
import itertools
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import header, row

from gesture_recognition.core.problems import Problems
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.simulation.render import backdrop
from gesture_recognition.sources.assembler import FrameAssembler
from gesture_recognition.sources.bag_writer import bag_builder
from gesture_recognition.sources.messages import HANDS

PARTS = 5
LABELS = ["swipe_right", "grab"]
ROLES = ("camera_info", "depth", "image")


def pipeline(count: int = 1_000_000) -> None:
    """Messages to events. A hand gestures for six seconds in every sixty, and gets a new id each time."""
    gesturing = list(SyntheticCamera(choreograph(LABELS), (320, 240)).frames())
    scene = gesturing + [replace(gesturing[0], colour=backdrop((320, 240)))] * (1800 - len(gesturing))
    process = Pipeline().process
    assembler = FrameAssembler(ROLES, Problems(), lazy=True)
    build = bag_builder()
    frames = (
        assembled
        for number, frame in enumerate(itertools.cycle(scene))
        for role, message in zip(
            ROLES, build.camera_messages(replace(frame, stamp_ns=number * 33_333_333)).values(), strict=True
        )
        for assembled in assembler.add(role, message)
    )
    header(["Frames", "Gestures", "CPU per frame", "Memory"])
    for part in range(1, PARTS + 1):
        started_s = time.process_time()
        events = 0
        for frame in itertools.islice(frames, count // PARTS):
            events += len(process(frame).gestures)
        memory_mb = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        row(
            part * count // PARTS,
            events,
            f"{(time.process_time() - started_s) * 1000 * PARTS / count:.3f} ms",
            f"{memory_mb:.0f} MB",
        )


def _spoiled(stream: str, **fields: object) -> dict[str, object]:
    def change(topic: str, message: object) -> object:
        for name, value in fields.items() if stream in topic else ():
            setattr(message, name, value)
        return message

    return {"restamp": True, "change": change}


def dds(minutes: int = 30) -> None:
    from live import delay_ms, graph

    frames = list(SyntheticCamera(choreograph(LABELS), (424, 240)).frames())
    still = frames[:20]
    smaller = [replace(f, size=(212, 120), colour=f.colour[::2, ::2], depth_mm=f.depth_mm[::2, ::2]) for f in still]
    faults = itertools.cycle(
        [
            (still, _spoiled("color/image", data=array.array("B"))),
            (still, _spoiled("color/image", encoding="unknown")),
            (still, _spoiled("depth", encoding="8UC1")),
            (still, {"restamp": True, "change": lambda topic, message: None if "depth" in topic else message}),
            (still, {}),
            ([replace(frame, stamp_ns=2 * 10**18) for frame in still], {}),
            (smaller, {"restamp": True}),
            (still, {"restamp": True, "speed": 10}),
            ([], {}),
        ]
    )
    with graph() as ros:
        node = ros.start("fusion")
        gestures = ros.gestures()
        delays_ms = ros.listen("hands", HANDS, note=delay_ms)
        outlet = ros.connect(frames[0])
        header(["Minutes", "Faults", "Gestures made / heard", "Median latency", "Memory"])
        for part in range(1, PARTS + 1):
            until_s = time.monotonic() + minutes * 60 / PARTS
            rounds = 0
            clean_ms = []
            gestures.clear()
            while time.monotonic() < until_s:
                spoiled, options = next(faults)
                if not spoiled:
                    ros.unplug()
                    time.sleep(1)
                    outlet = ros.connect(frames[0])
                ros.play(spoiled, outlet, **options)
                time.sleep(1.6)
                delays_ms.clear()
                ros.play(frames, outlet, restamp=True)
                rounds = rounds + 1
                clean_ms = clean_ms + delays_ms
            heard = f"{rounds * len(LABELS)} / {len(gestures)}"
            row(part * minutes / PARTS, rounds, heard, f"{np.median(clean_ms):.1f} ms", f"{node.memory_mb:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in ("pipeline", "dds"):
        sys.exit(__doc__)
    {"pipeline": pipeline, "dds": dds}[sys.argv[1]](*map(int, sys.argv[2:]))
