"""Inputs that once lost a file or a gesture, or got the wrong cause named."""

import os
import resource
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from support import SMALL, build, events_of, filmed, performed, raw_image, write_bag, write_landmarks

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.problems import Problems
from gesture_recognition.datasets.recorded import Take, read_takes, save_take
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.sources.bag_writer import frame_rows, write_messages
from gesture_recognition.sources.images import decode_colour
from gesture_recognition.sources.source import Source

GESTURE = [sys.executable, "-c", "import sys; from gesture_recognition.cli.main import main; sys.exit(main())"]


@pytest.fixture
def hand(tmp_path):
    return write_landmarks(tmp_path / "hand.npz", performed("grab"))


def test_a_report_replaces_only_a_report(gesture, hand, tmp_path):
    (tmp_path / "mine.html").write_text("<title>Mine</title>")
    for path in (hand, tmp_path / "mine.html"):
        before = path.read_bytes()
        assert "--report" in gesture("evaluate", "--idle", "--report", path, hand, status=2)
        assert path.read_bytes() == before
    for _ in range(2):
        gesture("evaluate", "--idle", "--report", tmp_path / "report.html", hand)


def test_takes_saved_at_the_same_time_are_all_kept(tmp_path):
    joints = np.random.default_rng(0).random((400, 21, 3))
    takes = [Take("gesture", Clip(np.arange(400.0), joints, {}, "wave", str(number))) for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda take: save_take(tmp_path, take), takes))
    assert len({take.clip.person for take in read_takes(tmp_path)}) == len(list(tmp_path.iterdir())) == 24


def test_a_render_that_does_not_fit_on_the_disk_fails_and_leaves_nothing(hand, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    # Python 3.12 would keep bytecode that the limit cut short, and every later import would fail on it.
    command = ["env", "PYTHONDONTWRITEBYTECODE=1", *GESTURE, "recognize", hand, "--render", "out.mp4"]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [hand]), done.stderr


@pytest.mark.parametrize("topic", ["/gesture", "/renamed"])
def test_a_recognizers_own_output_is_no_truth(gesture, model, tmp_path, topic):
    frames = performed("grab")
    own = [(topic, event.stamp_ns, build.gesture(event, "")) for event in events_of(model, frames)]
    write_messages(tmp_path / "bag", [*frame_rows(frames), *own])
    assert "no ground truth" in gesture("evaluate", tmp_path / "bag", status=2)


def test_truth_that_release_0_1_wrote_without_definitions_is_read(gesture, tmp_path):
    truths = SyntheticCamera(choreograph(["grab"])).truths()
    write_bag(tmp_path / "bag", performed("grab"), truths, writer_for=lambda folder: Writer(folder, version=8))
    with sqlite3.connect(tmp_path / "bag/bag.db3") as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
            "UPDATE messages SET data = substr(data, 1, length(data) - 13) WHERE id = (SELECT max(id) FROM messages)"
        )
    assert gesture.json("evaluate", tmp_path / "bag")[0]["correct"] == 1


def test_poses_are_scored_too(gesture, tmp_path):
    source = write_landmarks(tmp_path / "hand.npz", performed("victory", "fist"))
    (tmp_path / "hand.csv").write_text("0,2.1,Victory\n2.3,4.4,thumb_up\n2,2.5,grab\n")
    (figures,) = gesture.json("evaluate", source, "--poses", "--report", tmp_path / "report.html")
    assert figures["confusion"] == {"victory": {"victory": 1}, "thumb_up": {"fist": 1}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda time_s: time_s * 1000, "not in seconds"),
        (lambda time_s: np.arange(len(time_s)), "not in seconds"),
        (lambda time_s: np.float32(time_s + 1.8e9), "float32"),
    ],
)
def test_times_in_other_units_are_named(gesture, tmp_path, change, cause):
    frames = performed("grab")
    path = write_landmarks(tmp_path / "hand.npz", frames, time=change(np.arange(len(frames)) / 30))
    assert cause in gesture("recognize", path, status=2)


def test_landmarks_without_depth_still_give_gestures(gesture, tmp_path):
    frames = performed("swipe_right")
    flat = np.array([frame.hands[0].pixels for frame in frames]) / (640, 480, np.nan)
    (event,) = gesture.json("recognize", write_landmarks(tmp_path / "hand.npz", frames, landmarks=flat))
    assert (event["label"], event["position"]) == ("swipe_right", None)


def write_video(path, codec, options=None):
    with av.open(path, "w", options=options or {}) as container:
        stream = container.add_stream(codec, 20, {"deadline": "realtime"} if codec == "libvpx" else {})
        stream.codec_context.width, stream.codec_context.height = SMALL
        for frame in filmed("swipe_right", "grab"):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.colour, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec", "options"), [("a.webm", "libvpx", {}), ("a.mp4", "mpeg4", {"movflags": "faststart"})]
)
def test_a_cut_off_video_gives_what_it_holds_and_says_so(tmp_path, name, codec, options):
    path = write_video(tmp_path / name, codec, options)
    whole = len(list(Source(path, problems=Problems(pytest.fail)).frames()))
    os.truncate(path, path.stat().st_size * 2 // 3)
    assert 0 < len(list(Source(path, problems=Problems((said := []).append)).frames())) < whole
    assert "cut off" in said[0]


def test_a_video_cut_off_before_its_index_is_named(gesture, tmp_path):
    os.truncate(write_video(tmp_path / "a.mp4", "mpeg4"), 9000)
    assert "cut off" in gesture("recognize", tmp_path / "a.mp4", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "train takes --output model --seed 3",
        "train takes --output model --set schedule.epochs=1",
        "train takes --output model --leave-one-out",
        "train takes --output model --recipe dgr-rgb --replace",
        "recognize hand.npz --camera left",
        "recognize hand.npz --poses --sensitivity 1",
        "evaluate hand.npz --idle --people 1",
        "evaluate takes --idle",
        "record wave --output takes --from hand.npz --whole --takes 2",
        "doctor hand.npz --seconds 9",
    ],
)
def test_an_option_that_would_be_ignored_is_refused(gesture, hand, monkeypatch, command):
    monkeypatch.chdir(hand.parent)
    gesture("record", "grip", "--from", hand, "--output", "takes")
    option = [word for word in command.split() if word.startswith("--")][-1]
    assert f"{option} has no effect" in gesture(*command.split(), status=2)


def test_a_mistyped_folder_and_a_handless_whole_take_get_their_own_cause(gesture, tmp_path):
    assert "is no folder" in gesture("train", tmp_path / "tkaes", "--output", tmp_path / "model", status=2)
    empty = write_landmarks(tmp_path / "empty.npz", [replace(frame, hands=()) for frame in performed("grab")])
    assert "--whole" not in gesture("record", "a", "--from", empty, "--whole", "--output", tmp_path, status=2)


def test_a_bag_is_scored_from_inside_and_accents_survive_an_ascii_locale(tmp_path):
    bag = write_bag(tmp_path / "bag", performed("grab"))
    (bag / "labels.csv").write_text("0.7,1.4,café\n", "utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*GESTURE, "evaluate", ".", "--report", tmp_path / "report.html"]
    assert "caf" in subprocess.check_output(command, cwd=bag, env=plain, text=True)


def _planar(rgb, encoding):
    height, width = rgb.shape[:2]
    if encoding == "nv24":
        yuv = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV)
        rows = np.vstack([yuv[..., 0], yuv[..., 1:].reshape(-1, width)])
    else:
        planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        chroma = planes[height:].reshape(2, -1)[:: 1 if encoding == "nv12" else -1]
        rows = np.vstack([planes[:height], chroma.T.reshape(-1, width)])
    return replace(raw_image(rows, encoding), height=height)


def _mosaic(rgb, encoding):
    mosaic = np.zeros(rgb.shape[:2], np.uint16 if encoding.endswith("16") else np.uint8)
    for number, letter in enumerate(encoding[6:10]):
        mosaic[number // 2 :: 2, number % 2 :: 2] = rgb[0, 0, "rgb".index(letter)]
    return raw_image(mosaic * 16 if mosaic.itemsize == 2 else mosaic, encoding)


@pytest.mark.parametrize(
    ("encoding", "encode"),
    [
        *((name, _planar) for name in ("nv12", "nv21", "nv24")),
        *((f"bayer_{order}{bits}", _mosaic) for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
        ("bgr16", lambda rgb, name: raw_image(rgb[..., ::-1].astype(np.uint16) * 257, name)),
        ("8UC3", lambda rgb, name: raw_image(rgb[..., ::-1], name)),
    ],
)
def test_every_drivers_encoding_gives_the_same_colour(encoding, encode):
    rgb = np.full((16, 32, 3), (200, 120, 60), np.uint8)
    np.testing.assert_allclose(decode_colour(encode(rgb, encoding)), rgb, atol=3)


@pytest.mark.parametrize("name", ["gazebo", "zero_k", "viewer.db3", "yuyv", "bayer", "infrared"])
@pytest.mark.parametrize("lazy", [False, True])
def test_other_cameras_recordings_show_the_hand(data, name, lazy):
    (hand,) = list(with_hands(Source(data / "cases" / name, problems=Problems(pytest.fail)).frames(lazy=lazy)))[
        -1
    ].hands
    if name in ("gazebo", "zero_k", "viewer.db3"):
        assert hand.points_m[9, 2] == pytest.approx(0.45, abs=0.1)


def test_the_remaining_cases_read_rightly(gesture, data):
    def labels(name, *options):
        return [event["label"] for event in gesture.json("recognize", data / "cases" / name, *options)]

    assert labels("one_early_stamp") == labels("clean") == ["expand"] * 2
    assert labels("portrait.mp4", "--poses") == ["thumb_up"]
    assert [frame.hands for frame in with_hands(Source(data / "cases/ros1_messages.mcap").frames())] == [()] * 4
