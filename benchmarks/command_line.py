"""CPU per frame through `gesture recognize`, beside MediaPipe's lite model. Run under scripts/env.

Ours includes reading and decoding the file. The peer is given frames in memory.
"""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import scenes
from common import data_root, header, peer, row

from gesture_recognition.core.frames import Frame, Intrinsics
from gesture_recognition.preprocessing.depth import hand_box
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.sources.bag_files import standard_types
from gesture_recognition.sources.bag_writer import frame_rows, write_messages
from gesture_recognition.sources.messages import COMPRESSED_IMAGE
from gesture_recognition.sources.registration import Registration

SHORT = 3


def cpu_s(*arguments: object, **environment: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["gesture", "recognize", *map(str, arguments)]
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"GESTURE_PRECISION": "f32"} | environment
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compressed(rows: Iterable[tuple]) -> Iterable[tuple]:
    kind = standard_types().types[COMPRESSED_IMAGE]
    for topic, stamp_ns, message in rows:
        if topic.endswith("camera_info"):
            yield topic, stamp_ns, message
        elif "depth" in topic:
            png = cv2.imencode(".png", message.data.view(np.uint16).reshape(message.height, -1))[1]
            form = "16UC1; compressedDepth png"
            yield (
                f"{topic}/compressedDepth",
                stamp_ns,
                kind(message.header, form, np.append(np.zeros(12, np.uint8), png)),
            )
        else:
            jpeg = cv2.imencode(".jpg", message.data.reshape(message.height, -1, 3)[..., ::-1])[1]
            yield f"{topic}/compressed", stamp_ns, kind(message.header, "rgb8; jpeg compressed bgr8", jpeg.ravel())


def write(path: Path, frames: Sequence[Frame]) -> Path:
    if path.suffix != ".mp4":
        write_messages(path, compressed(frame_rows(frames)) if "compressed" in path.name else frame_rows(frames))
        return path
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 30, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = frames[0].size
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.colour, "rgb24")))
        container.mux(stream.encode())
    return path


def registration_ms(frame: Frame) -> float:
    (hand,) = next(with_hands([frame])).hands
    to_colour = np.eye(4)
    to_colour[0, 3] = 0.015
    registration = Registration(Intrinsics(385, 385, 320, 240), to_colour, frame.intrinsics, frame.size)
    started_s = time.process_time()
    for _ in range(200):
        registration.register(frame.depth_mm, [hand_box(hand.pixels)])
    return (time.process_time() - started_s) * 5


def main(root: Path, folder: Path) -> None:
    hand = scenes.as_frames(scenes.one_hand(root) * 3)
    large = [replace(frame, depth_mm=None) for frame in scenes.as_frames(scenes.one_hand(root), (1920, 1080))]
    nobody = scenes.as_frames(scenes.nobody(root) * 5)
    peers_ms = {id(frames): peer([f.colour for f in frames[:200]], 2)[0] for frames in (hand, large, nobody)}
    header(["`gesture recognize`", "MediaPipe lite", "Ours", "Start-up"])
    for name, file, frames, options, environment in [
        ("A bag, one hand", "raw", hand, (), {}),
        ("with bfloat16", "raw", hand, (), {"GESTURE_PRECISION": ""}),
        ("with AVX2 alone", "raw", hand, (), {"ONEDNN_MAX_CPU_ISA": "AVX2"}),
        ("with `--poses`", "raw", hand, ("--poses",), {}),
        ("with `--render`", "raw", hand, ("--render", folder / "out.mp4"), {}),
        ("A bag, nobody there", "empty", nobody, (), {}),
        ("A bag of JPEG and PNG, one hand", "compressed", hand, (), {}),
        ("A video at 1920×1080, one hand", "large.mp4", large, (), {}),
    ]:
        seconds = []
        for path, part in ((folder / f"short_{file}", frames[:SHORT]), (folder / file, frames)):
            seconds.append(cpu_s(path if path.exists() else write(path, part), *options, **environment))
            (folder / "out.mp4").unlink(missing_ok=True)
        ms = (seconds[1] - seconds[0]) * 1000 / (len(frames) - SHORT)
        row(
            name,
            f"{peers_ms[id(frames)]:.1f} ms",
            f"{ms:.2f} ms ({peers_ms[id(frames)] / ms:.1f}×)",
            f"{seconds[0]:.1f} s",
        )
    print(f"\nRegistering unaligned depth around one near hand takes {registration_ms(hand[0]):.2f} ms.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(data_root(), Path(scratch))
