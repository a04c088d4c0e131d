import re
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import ROOT, SMALL, changed, filmed, held, performed, raw_image, write_bag, write_landmarks

from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.sources.bag_writer import frame_rows, write_messages

LABELS = ["swipe_right", "grab"]


def test_a_video_is_recognised_and_a_selfie_needs_mirrored(gesture, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "selfie.mp4"), cv2.VideoWriter_fourcc(*"mp4v"), 20, SMALL)
    for frame in filmed(*LABELS):
        video.write(frame.colour[:, ::-1, ::-1].copy())
    video.release()
    events = gesture.json("recognize", tmp_path / "selfie.mp4", "--mirrored")
    assert [(event["label"], event["handedness"]) for event in events] == [(label, "right") for label in LABELS]
    assert list(events[0]) == ["time", "start", "end", "label", "confidence", "handedness", "position"]
    assert 0 <= events[0]["start"] < 1 < events[0]["end"] <= events[0]["time"] < 2
    assert gesture.json("recognize", tmp_path / "selfie.mp4")[0]["label"] == "swipe_left"


def test_truth_comes_from_a_topic_a_csv_or_cues(gesture, tmp_path):
    truths = SyntheticCamera(choreograph(LABELS)).truths()
    with_topic = write_bag(tmp_path / "a", performed(*LABELS), truths)
    plain = write_bag(tmp_path / "b", performed(*LABELS))
    assert "--labels" in gesture("evaluate", plain, status=2)
    (tmp_path / "b.csv").write_text("".join(f"{t.start_s},{t.end_s},{t.label}\n" for t in truths))
    cued = write_landmarks(
        tmp_path / "c.npz", performed(*LABELS), cue_time=[1 + t.start_s for t in truths], cue_label=LABELS
    )
    for source in (with_topic, plain, cued):
        (figures,) = gesture.json("evaluate", source)
        assert (figures["gestures"], figures["detection_rate"], figures["false_positive_score"]) == (2, 1, 0)
    assert gesture.json("evaluate", plain, "--idle")[0]["false_events"] == 2


def test_the_report_is_self_contained_and_labels_stay_text(gesture, tmp_path):
    (tmp_path / "labels.csv").write_text("start,end,label\n0.7,1.5,<script>alert(1)</script>\n")
    source = write_landmarks(tmp_path / "hand.npz", performed(*LABELS))
    gesture("evaluate", source, "--labels", tmp_path / "labels.csv", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("Confusion matrix", "Timelines", "Trade-off", "&lt;script&gt;"))
    assert not re.search(r"<script|src=|href=|url\(", page)


def test_render_draws_a_video_of_the_same_length(gesture, tmp_path):
    bag = write_bag(tmp_path / "bag", filmed("grab"))
    gesture("recognize", bag, "--render", tmp_path / "out.mp4")
    video = cv2.VideoCapture(str(tmp_path / "out.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / 30 == pytest.approx(len(filmed("grab")) / 20, abs=0.1)
    blue, green, red = cv2.split(video.read()[1].astype(np.int16))
    assert ((green - red > 80) & (green - blue > 50)).sum() > 300, "the skeleton is drawn in green"
    assert "new name" in gesture("recognize", bag, "--render", tmp_path / "out.mp4", status=2)


def test_bench_reports_each_stage(gesture, tmp_path):
    (costs,) = gesture.json("bench", write_bag(tmp_path / "bag", filmed("grab")))
    assert set(costs["bag"]) == {"tracker_ms", "recognizer_ms", "core_share"}


def _with_depth(change):
    return [(t, ns, change(m) if "depth" in t else m) for t, ns, m in frame_rows(filmed("grab")[:15])]


def _late(message):
    message.header.stamp.sec += 100
    return message


def _unaligned(message):
    message.header.frame_id = "camera_depth_optical_frame"
    return message


def _at_scale(scale):
    frames = changed(held("open"), lambda pixels: (pixels - pixels[9]) * scale + pixels[9])
    return frame_rows(replace(f, hands=(replace(f.hands[0], points_m=np.full((21, 3), np.nan)),)) for f in frames)


@pytest.mark.parametrize(
    ("rows", "finding"),
    [
        (lambda: _with_depth(lambda message: message), "All is well"),
        (lambda: _with_depth(_late), "enable_sync:=true"),
        (lambda: _with_depth(_unaligned), "align_depth.enable:=true"),
        (
            lambda: _with_depth(lambda m: raw_image(filmed("grab")[0].colour, "rgb8", header=m.header)),
            "colorizer.enable",
        ),
        (lambda: [row for row in _with_depth(_late) if "depth" in row[0]], "no colour images"),
        (lambda: frame_rows(replace(frame, hands=()) for frame in held("open")), "No hand was seen"),
        (lambda: frame_rows(held("open", seconds=3, rate_hz=5)), "5.0 Hz"),
        (lambda: _at_scale(4), "too near"),
        (lambda: _at_scale(0.15), "too far"),
    ],
)
def test_doctor_names_what_is_wrong_with_a_bag(gesture, tmp_path, rows, finding):
    write_messages(tmp_path / "bag", rows())
    assert finding in gesture("doctor", tmp_path / "bag", status=int(finding != "All is well"))


def test_a_built_wheel_holds_the_models_and_works_outside_the_checkout(tmp_path):
    import os
    import shutil

    ignored = shutil.ignore_patterns(".*", "build", "install", "log", "*.egg-info")
    source = shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=ignored)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    shutil.rmtree(source)
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    command = [tmp_path / "site/bin/gesture", "recognize", write_bag(tmp_path / "bag", performed("grab"))]
    assert "grab" in subprocess.check_output(
        command, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}, text=True
    )
    assert (tmp_path / "site/gesture_recognition/training/recipes/default.yaml").is_file()
