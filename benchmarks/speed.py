"""CPU per frame in one process, beside MediaPipe Hands on the same frames. Needs MEDIAPIPE_PYTHON."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes
from common import data_root, header, peer, row
from streams import join

from gesture_recognition.core.frames import Array, Frame
from gesture_recognition.datasets import shrec
from gesture_recognition.evaluation.speed import measure
from gesture_recognition.models.model import load_model
from gesture_recognition.models.runtime import PRECISION_VARIABLE
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing.inputs import Preprocessing
from gesture_recognition.tracking.tracker import HandTracker, TrackerSettings

PEER_FRAMES = 400


def agreement(tracked: Sequence[Frame], theirs: Array) -> tuple[str, str]:
    """Mean joint distance as a share of the hand's longer side; frames with a hand that only one side found."""
    distances = []
    only_ours = 0
    only_theirs = 0
    for frame, slots in zip(tracked, theirs, strict=True):
        ours = [hand.pixels[:, :2] for hand in frame.hands or ()]
        hands = slots[np.isfinite(slots[:, 0, 0])]
        only_ours = only_ours + (bool(ours) > bool(len(hands)))
        only_theirs = only_theirs + (bool(ours) < bool(len(hands)))
        if ours and len(hands):
            distances.append(
                min(np.linalg.norm(a - b, axis=1).mean() / np.ptp(b, axis=0).max() for a in ours for b in hands)
            )
    return f"{np.mean(distances):.1%}" if distances else "", f"{only_ours} / {only_theirs}"


def ours_ms(frames: Sequence[Frame], max_hands: int, precision: str) -> float:
    os.environ[PRECISION_VARIABLE] = precision
    cost = measure(iter(frames), Pipeline(tracker=TrackerSettings(max_hands=max_hands)))
    os.environ[PRECISION_VARIABLE] = ""
    return cost["tracker_ms"] + cost["recognizer_ms"]


def compare(name: str, frames: Sequence[Frame], max_hands: int) -> None:
    lite_ms, _ = peer([frame.colour for frame in frames[:PEER_FRAMES]], max_hands, 0)
    full_ms, joints = peer([frame.colour for frame in frames[:PEER_FRAMES]], max_hands, 1)
    costs = (ours_ms(frames, max_hands, precision) for precision in ("f32", ""))
    tracker = HandTracker(TrackerSettings(max_hands=max_hands))
    cells = [f"{ms:.2f} ms ({lite_ms / ms:.1f}×)" for ms in costs]
    row(
        name,
        f"{lite_ms:.1f}; {full_ms:.1f} ms",
        *cells,
        *agreement(list(map(tracker.process, frames[:PEER_FRAMES])), joints),
    )


def pipeline(root: Path) -> None:
    header(["Scene", "MediaPipe lite; full", "Ours", "With bfloat16", "Joint distance", "Only ours / only theirs"])
    one = scenes.one_hand(root)
    compare("Following one hand", scenes.as_frames(one), 1)
    compare("One hand, watching for a second", scenes.as_frames(one), 2)
    compare("Two hands", scenes.as_frames(scenes.two_hands(root)), 2)
    compare("Nobody there, the first 7 s", nobody := scenes.as_frames(scenes.nobody(root)), 2)
    minute = [replace(frame, stamp_ns=number * 10**9 // 30) for number, frame in enumerate(nobody * 9)]
    compare("Nobody there, the first minute", minute, 2)
    compare("Nobody, the camera turning", scenes.as_frames(scenes.nobody(root, 6)), 2)
    compare("People moving about, no hand raised", scenes.as_frames(scenes.passers_by(root)), 2)
    for size, rate_hz in (((424, 240), 30), ((1280, 720), 30), ((640, 480), 15), ((640, 480), 90)):
        compare(f"One hand, watching; {size[0]}×{size[1]} at {rate_hz} Hz", scenes.as_frames(one, size, rate_hz), 2)
    compare("A fast hand; 640×480 at 30 Hz", scenes.as_frames(scenes.fast_hand(root)), 1)
    compare("A fast hand coming and going; 320×240 at 10 Hz", scenes.as_frames(scenes.signer(root), (320, 240), 10), 2)

    photos = [Frame(0, (640, 480), scenes.read_colour(path)) for path in sorted((root / "poses").glob("*.jpg"))]
    tracker = HandTracker()
    tracked = []
    for photo in photos:
        tracker.reset()
        tracked.append(tracker.process(photo))
    print(
        "\nPhotos: joint distance {}; only ours / only theirs {}".format(
            *agreement(tracked, peer([p.colour for p in photos], 0, 1)[1])
        )
    )
    waits_ms = []
    for shots in (scenes.nobody(root), scenes.nobody(root, 6)):
        for count in range(30, 36):
            tracker.reset()
            found = [bool(tracker.process(frame).hands) for frame in scenes.as_frames(shots[:count] + one[:9])]
            waits_ms.append((found.index(True) - count) * 1000 / 30)
    print(f"A new hand is found at most {max(waits_ms):.0f} ms after its first frame.")


def eager_ms() -> float:
    """The paper's network on one window, as a sliding window would run it for every frame."""
    import torch

    from gesture_recognition.training.recipe import load_recipe
    from gesture_recognition.training.trainer import build_network

    network = build_network(load_recipe("gvar-fusion-14"), 14).eval()
    inputs = [torch.rand(1, 32, 22, 2), torch.rand(1, 32, 50, 50)]
    with torch.no_grad():
        network(*inputs)
        started_s = time.process_time()
        for _ in range(50):
            network(*inputs)
    return (time.process_time() - started_s) * 1000 / 50


def recognizers(root: Path) -> None:
    takes = shrec.read_index(root / "shrec17/test_gestures.txt")[::28]
    stream = join("", [shrec.read_clip(take, 14, Preprocessing()) for take in takes], np.random.default_rng(0))
    baseline_ms = eager_ms()
    header(["Recognizer alone, on SHREC'17 clips with depth", f"Per frame; eager PyTorch takes {baseline_ms:.1f} ms"])
    for name in ("default", "benchmark-14", "gvar-fusion-14"):
        ms = measure(stream.frames(), Pipeline(load_model(name)))["recognizer_ms"]
        row(name, f"{ms:.3f} ms ({baseline_ms / ms:.0f}×)")


if __name__ == "__main__":
    pipeline(data_root())
    recognizers(data_root())
