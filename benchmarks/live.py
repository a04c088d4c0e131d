"""The nodes over DDS at 640x480 and 30 Hz, beside a node that wraps MediaPipe. Run under scripts/env."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes
from common import data_root, header, peer_command, row, wait_for
from graph import Graph

from gesture_recognition.core.frames import Frame
from gesture_recognition.nodes.interfaces import interface
from gesture_recognition.simulation.camera import DEMO, SyntheticCamera, choreograph
from gesture_recognition.simulation.render import backdrop, render
from gesture_recognition.sources.messages import GESTURE, HANDS, stamp_ns


@contextmanager
def graph() -> Iterator[Graph]:
    with tempfile.TemporaryDirectory() as folder, closing(Graph(Path(folder))) as opened:
        yield opened


def delay_ms(message: object) -> float:
    return (time.time_ns() - stamp_ns(message)) / 1e6


def cost(executables: Sequence[str], frames: Sequence[Frame], cameras: int = 1) -> tuple[float, float]:
    """CPU milliseconds a frame and megabytes, for all the nodes together."""
    with graph() as ros:
        sides = [f"camera_{number}" for number in range(cameras)]
        if executables == ["peer"]:
            command, environment = peer_command("--ros-args", "-r", f"__ns:={ros.namespace}/{sides[0]}")
            processes = [ros.run(*command, env=environment)]
        elif executables == ["receiver"]:
            receiver = Path(__file__).with_name("receiver.py")
            processes = [ros.run(sys.executable, receiver, "--ros-args", "-r", f"__ns:={ros.namespace}/{sides[0]}")]
        else:
            processes = [ros.start(executable, below=f"/{side}") for side in sides for executable in executables]
        outlets = [ros.connect(frames[0], lambda topic, side=side: f"{side}/{topic}", wait=False) for side in sides]
        wait_for(lambda: all(outlet["camera/color/image_raw"].get_subscription_count() for outlet in outlets))
        time.sleep(2)
        before_s = sum(process.cpu_s for process in processes)
        players = [threading.Thread(target=ros.play, args=(frames, outlet)) for outlet in outlets]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, players))
        result = (sum(p.cpu_s for p in processes) - before_s) * 1000 / len(frames), sum(p.memory_mb for p in processes)
        if executables == ["peer"]:
            ros.processes.pop().kill()
        return result


def costs(root: Path) -> None:
    one = scenes.as_frames(scenes.one_hand(root))
    nobody = scenes.as_frames(scenes.nobody(root))
    header(["Nodes", "CPU per frame, one hand", "CPU per frame, nobody there", "Memory"])
    peer_ms = None
    for name, executables, cameras in [
        ("MediaPipe in a node (colour only)", ["peer"], 1),
        ("Ours, in one process", ["fusion"], 1),
        ("Ours, apart", ["hand_tracker", "gesture_recognizer"], 1),
        ("Ours, two cameras", ["fusion"], 2),
        ("Only receiving colour and depth", ["receiver"], 1),
    ]:
        (busy_ms, memory_mb), (idle_ms, _) = (cost(executables, frames, cameras) for frames in (one, nobody))
        peer_ms = peer_ms or (busy_ms, idle_ms)
        cells = (
            f"{ms:.1f} ms ({theirs * cameras / ms:.1f}×)"
            for ms, theirs in zip((busy_ms, idle_ms), peer_ms, strict=True)
        )
        row(name, *cells, f"{memory_mb:.0f} MB")


def ready_s(frames: Sequence[Frame]) -> float:
    """From starting the process, with the camera already running, to its first /hands."""
    with graph() as ros:
        hands: list[object] = []
        ros.node.create_subscription(interface(HANDS), "hands", hands.append, 10)
        player = threading.Thread(target=ros.play, args=(frames, ros.connect(frames[0], wait=False)))
        player.start()
        started_s = time.monotonic()
        ros.start("fusion")
        wait_for(lambda: hands)
        seconds = time.monotonic() - started_s
        player.join()
        return seconds


def latency() -> None:
    frames = list(SyntheticCamera(choreograph(DEMO)).frames())
    print("\nReady after", ", ".join(f"{ready_s(frames[:150]):.2f}" for _ in range(5)), "s.", flush=True)
    with graph() as ros:
        ros.start("fusion")
        hands = ros.listen("hands", HANDS, note=delay_ms)
        gestures = ros.listen("gesture", GESTURE, note=delay_ms)
        outlet = ros.connect(frames[0])
        for _ in range(2):
            ros.play(frames, outlet, restamp=True)
        time.sleep(1)
        print(f"Image to /gesture: worst {max(gestures):.1f} ms of {len(gestures)} gestures.")
        median, worst = np.percentile(hands, [50, 99])
        print(f"Image to /hands, published after it: median {median:.1f} ms, 99th percentile {worst:.1f} ms.")
        print(f"Frames dropped: {2 * len(frames) - len(hands)} of {2 * len(frames)}.")


def stopping() -> None:
    """From a bystander's palm, or the loss of the hand, the camera or the recognizer, to the first zero velocity."""
    camera = SyntheticCamera(choreograph(["pointing"]))
    frames = list(camera.frames())[:45]
    gone = [replace(frame, colour=frames[0].colour * 0) for frame in frames]
    config = {"arming": {"wake_pose": None}, "teleop": {"poses": {"pointing": {"forward_m_s": 0.1}}}}
    palm_m = SyntheticCamera(choreograph(["open_palm"])).points_m(1) + np.array([0.5, -0.1, 0.9])
    with_palm = []
    for number, frame in enumerate(frames[:15]):
        colour, depth_mm = render([camera.points_m(number / 30), palm_m], camera.intrinsics, backdrop(frame.size))
        with_palm.append(replace(frame, colour=colour, depth_mm=depth_mm))
    header(["What happens", "Slowest of 5 stops"])
    for loss in ("palm", "hand", "camera", "recognizer"):
        delays_ms = []
        with graph() as ros:
            ros.start("robot_commander", config=config)
            speeds = ros.listen(
                "cmd_vel", "geometry_msgs/msg/Twist", note=lambda twist: (time.monotonic(), twist.linear.x)
            )
            for _ in range(5):
                ros.unplug()
                recognizer = ros.start("fusion")
                outlet = ros.connect(frames[0])
                wait_for(lambda node=recognizer: "Taking depth" in node.output)
                time.sleep(1)
                ros.play(frames, outlet, restamp=True)
                assert speeds[-1][1] > 0
                lost_s = time.monotonic()
                if loss == "recognizer":
                    recognizer.kill()
                ros.play({"hand": gone[:10], "palm": with_palm}.get(loss, []), outlet, restamp=True)
                stops_s = wait_for(
                    lambda lost_s=lost_s, heard=speeds: [when for when, x in heard if when > lost_s and not x]
                )
                delays_ms.append((stops_s[0] - lost_s) * 1000)
                recognizer.stop()
        row(loss, f"{max(delays_ms):.0f} ms")


def evaluation(root: Path) -> None:
    from gesture_recognition.sources.bag_writer import frame_rows, write_messages
    from gesture_recognition.sources.landmarks import read_recording

    skeletons = list(read_recording(root / "mediapipe/cued/person_c_1.npz").frames())
    header(["`gesture evaluate` on a bag", "Length", "Times real time", "Peak memory"])
    for name, frames in (
        ("640×480 colour and depth", scenes.as_frames(scenes.one_hand(root))),
        ("Skeletons", skeletons),
    ):
        period_ns = frames[-1].stamp_ns - frames[0].stamp_ns + 33_000_000
        for repeats in (2, 10):
            with tempfile.TemporaryDirectory() as folder:
                looped = (replace(f, stamp_ns=f.stamp_ns + n * period_ns) for n in range(repeats) for f in frames)
                write_messages(Path(folder) / "bag", frame_rows(looped))
                started_s = time.monotonic()
                peak_kb = 0
                process = subprocess.Popen(
                    ["gesture", "evaluate", f"{folder}/bag", "--idle"], stdout=subprocess.DEVNULL
                )
                while process.poll() is None:
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak_kb = max(peak_kb, int((status.partition("VmHWM:")[2] or "0").split()[0]))
                    time.sleep(0.02)
                seconds = repeats * period_ns / 1e9
                row(
                    name,
                    f"{seconds:.0f} s",
                    f"{seconds / (time.monotonic() - started_s):.0f}×",
                    f"{peak_kb / 1000:.0f} MB",
                )


if __name__ == "__main__":
    os.environ.setdefault("GESTURE_PRECISION", "f32")
    costs(data_root())
    latency()
    stopping()
    evaluation(data_root())
