"""CPU per frame through `gesture recognize`, beside MediaPipe's lite model. Run under scripts/env.

Ours includes reading and decoding the file. The peer is given frames in memory.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import av
import camera_server
import cv2
import numpy as np
import scenes
from common import Process, data_root, header, peer, row

from gesture_recognition.core.frames import Frame, Intrinsics
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing.depth import hand_box
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.sources.bag_files import standard_types
from gesture_recognition.sources.bag_writer import frame_rows, write_messages
from gesture_recognition.sources.messages import COMPRESSED_IMAGE
from gesture_recognition.sources.registration import Registration

SHORT = 3
PORT = 18710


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


def streaming(folder: Path, frames: Sequence[Frame]) -> None:
    """`gesture run` on an MJPEG camera on loopback, against decoding its pictures and recognising them in memory."""
    video = write(folder / "camera.mp4", frames)
    jpegs = [av.Packet(cv2.imencode(".jpg", frame.colour)[1].tobytes()) for frame in frames]
    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.thread_count = 1
    converter = av.video.reformatter.VideoReformatter()
    pipeline = Pipeline()
    pipeline.process(frames[0])
    busy_s = 0.0
    for number, jpeg in enumerate(jpegs * 2):
        # A core that has slept is slower, so this too waits for each frame.
        time.sleep(1 / camera_server.RATE_HZ)
        started_s = time.process_time()
        colour = converter.reformat(decoder.decode(jpeg)[0], format="rgb24").to_ndarray()
        pipeline.process(Frame(number * 10**9 // camera_server.RATE_HZ, frames[0].size, colour), poses=False)
        busy_s += time.process_time() - started_s
    header([f"MJPEG at {camera_server.RATE_HZ} Hz, one hand", "CPU per frame"])
    row("decoding and the pipeline, in memory", f"{busy_s * 500 / len(jpegs):.2f} ms")
    server = Process([sys.executable, camera_server.__file__, "http", str(PORT), video], folder / "server.log")
    time.sleep(3)
    for name, options in (("`gesture run`", []), ("with the page, unwatched", ["--view"])):
        url = f"http://me:{camera_server.PASSWORD}@127.0.0.1:{PORT}/"
        process = Process(["gesture", "run", url, *options], folder / "run.log")
        time.sleep(5)
        before_s = process.cpu_s
        time.sleep(seconds := 2 * len(jpegs) / camera_server.RATE_HZ)
        row(name, f"{(process.cpu_s - before_s) * 1000 / seconds / camera_server.RATE_HZ:.2f} ms")
        process.stop()
    server.kill()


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
        ("with a taught gesture", "raw", hand, ("--model", root / "released/taught_model"), {}),
        ("with `--render`", "raw", hand, ("--render", folder / "out.mp4"), {}),
        ("A bag, nobody there", "empty", nobody, (), {}),
        ("A bag of JPEG and PNG, one hand", "compressed", hand, (), {}),
        ("A video at 1920×1080, one hand", "large.mp4", large, (), {}),
    ]:
        seconds = []
        short = (folder / f"short_{file}", frames[:SHORT])
        # The first run may have to compile the networks, which the others find on disk.
        for path, part in (short, short, (folder / file, frames)):
            seconds.append(cpu_s(path if path.exists() else write(path, part), *options, **environment))
            (folder / "out.mp4").unlink(missing_ok=True)
        ms = (seconds[2] - seconds[1]) * 1000 / (len(frames) - SHORT)
        row(
            name,
            f"{peers_ms[id(frames)]:.1f} ms",
            f"{ms:.2f} ms ({peers_ms[id(frames)] / ms:.1f}×)",
            f"{seconds[1]:.1f} s",
        )
    print(f"\nRegistering unaligned depth around one near hand takes {registration_ms(hand[0]):.2f} ms.")
    streaming(folder, hand[:204])


if __name__ == "__main__":
    os.environ["GESTURE_PRECISION"] = "f32"
    with tempfile.TemporaryDirectory() as scratch:
        main(data_root(), Path(scratch))
