"""The recognizer's topics, parameters and page, over DDS."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
import yaml
from common import wait_for
from graph import EXECUTABLES
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from std_srvs.srv import SetBool
from support import ROOT, ask, changed, events_of, filmed, held, performed, write_bag

from gesture_recognition.nodes.interfaces import LATCHED
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.simulation.hand import TWIST
from gesture_recognition.sources.messages import read_event, stamp_ns, to_ns
from gesture_recognition.sources.source import Source

LABELS = ["swipe_right", "grab"]


def labels(heard):
    return [message.label for message in heard]


def same_as_replay(heard, events):
    wait_for(lambda: len(heard) >= len(events))
    live = [(m.label, stamp_ns(m), to_ns(m.start), to_ns(m.end), m.handedness) for m in heard]
    assert live == [(e.label, e.stamp_ns, e.start_ns, e.end_ns, e.handedness) for e in events]
    assert [m.confidence for m in heard] == pytest.approx([e.confidence for e in events], abs=1e-4)


@pytest.mark.parametrize("executables", [["fusion"], ["hand_tracker", "gesture_recognizer"]])
def test_pixels_over_dds_give_the_events_of_a_replay(ros, model, executables):
    frames = filmed(*LABELS)
    processes = [ros.start(executable) for executable in executables]
    heard = ros.gestures()
    hands = ros.listen("hands", "gesture_recognition/msg/Hands")
    publishers = ros.connect(frames[0], lambda topic: f"camera/{topic}")
    wait_for(lambda: all("Taking depth" in process.output for process in processes))
    time.sleep(0.5)
    ros.feed(frames, publishers)
    same_as_replay(heard, events_of(model, with_hands(frames)))
    assert labels(heard) == LABELS
    assert (heard[0].label, heard[0].header.frame_id) == (heard[0].SWIPE_RIGHT, frames[0].frame_id)
    assert heard[0].position.z == pytest.approx(0.72, abs=0.05)
    wait_for(lambda: len(hands) == len(frames))
    assert ros.gestures() == [], "a late subscriber gets no old gesture"
    assert [process.stop(signal.SIGTERM) for process in processes] == [0] * len(processes)


def test_real_clips_over_dds_give_the_events_of_their_bag(ros, model, data):
    from streams import join

    from gesture_recognition.datasets import shrec
    from gesture_recognition.preprocessing.inputs import Preprocessing

    takes = shrec.read_index(data / "shrec17/test_gestures.txt")[439::140]
    stream = join("", [shrec.read_clip(take, 14, Preprocessing()) for take in takes], np.random.default_rng(0))
    frames = list(Source(write_bag(ros.folder / "bag", stream.frames(), stream.truths)).frames())
    ros.start("gesture_recognizer")
    heard = ros.gestures()
    events = events_of(model, frames)
    ros.feed(frames, ros.connect(frames[0]))
    same_as_replay(heard, events)
    assert len(events) >= 2


def test_settings_and_the_model_change_while_it_runs(ros, gesture):
    gesture(
        "record",
        "circle",
        "--from",
        write_bag(ros.folder / "bag", performed("circle")),
        "--output",
        ros.folder / "takes",
    )
    gesture("train", ros.folder / "takes", "--output", ros.folder / "taught")
    (shutil.copytree(ros.folder / "taught", ros.folder / "broken") / "classifier.onnx").write_text("")
    ros.start("gesture_recognizer")
    heard = ros.gestures()
    words = ros.listen("vocabulary", "gesture_recognition/msg/Vocabulary", LATCHED)
    frames = performed("circle", "grab")
    publishers = ros.connect(frames[0])

    assert ros.set("gesture_recognizer", model=str(ros.folder / "taught")).successful
    assert "checksum" in ros.set("gesture_recognizer", model=str(ros.folder / "broken")).reason
    assert "Did you mean 'circle'" in ros.set("gesture_recognizer", gestures=["circel"]).reason
    assert not ros.set("gesture_recognizer", sensitivity=2.0).successful
    assert ros.set("gesture_recognizer", max_range_m=2).successful
    assert ros.set("gesture_recognizer", gestures=["circle"]).successful
    shutil.rmtree(ros.folder / "taught")
    assert ros.set("gesture_recognizer", gestures=["circle"]).successful, "only setting the model reloads it"
    assert "no folder" in ros.set("gesture_recognizer", model=str(ros.folder / "taught")).reason
    for enabled in (False, True):
        ros.call("gesture_recognizer/enable", SetBool, data=enabled)
        ros.feed(frames, publishers)
    assert labels(wait_for(lambda: heard)) == list(words[-1].gestures) == ["circle"]


def test_every_parameter_is_described_documented_and_in_the_config_with_its_default(ros):
    ros.start("fusion")
    found = {}
    for node in ("hand_tracker", "gesture_recognizer"):
        names = ros.call(f"{node}/list_parameters", ListParameters).result.names
        names = [name for name in names if name not in ("use_sim_time", "start_type_description_service")]
        assert all(
            d.description for d in ros.call(f"{node}/describe_parameters", DescribeParameters, names=names).descriptors
        )
        values = ros.call(f"{node}/get_parameters", GetParameters, names=names).values
        found |= dict(zip(names, map(parameter_value_to_python, values), strict=True))
    assert found == yaml.safe_load((ROOT / "config/fusion.yaml").read_text())["/**"]["ros__parameters"]
    assert all(f"`{name}`" in (ROOT / "docs/reference.md").read_text() for name in found)


@pytest.mark.parametrize(
    ("parameter", "cause"), [({"model": "defualt"}, "Did you mean 'default'"), ({"sensitivity": 3.0}, "sensitivity")]
)
def test_a_wrong_parameter_stops_the_start_with_its_cause(ros, parameter, cause):
    process = ros.start("gesture_recognizer", **parameter)
    assert process.popen.wait(30) == 1
    assert cause in process.output


def test_poses_pointing_and_the_debug_views_are_published(ros):
    ros.start("gesture_recognizer")
    poses = ros.listen("held_pose", "gesture_recognition/msg/HeldPose")
    rays = ros.listen("pointing", "geometry_msgs/msg/PoseStamped")
    markers = ros.listen("gesture_recognizer/markers", "visualization_msgs/msg/MarkerArray")
    images = ros.listen("gesture_recognizer/debug_image", "sensor_msgs/msg/Image")
    reports = ros.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    frames = [frame for index, frame in enumerate(held("one", "open", size=(160, 120), rate_hz=15)) if index != 5]
    publishers = ros.connect(frames[0])
    ros.feed(ros.from_now(frames), publishers)
    changes = [(pose.label, pose.phase) for pose in poses if pose.phase != pose.HELD]
    assert changes == [("pointing", 0), ("pointing", 2), ("open_palm", 0)]
    assert rays[0].header.frame_id == frames[0].frame_id
    assert rays[0].pose.position.y == pytest.approx(frames[0].hands[0].points_m[8, 1], abs=0.005)
    assert {marker.ns for marker in markers[0].markers} == {"hands", "pointing"}
    assert np.ptp(images[0].data) > 100
    wait_for(
        lambda: (
            {("frames", str(len(frames))), ("dropped_frames", "1")}
            <= {(v.key, v.value) for v in reports[-1].status[0].values}
        )
    )


def test_a_consumer_hears_that_a_posing_hand_has_moved(ros):
    ros.start("gesture_recognizer")
    poses = ros.listen("held_pose", "gesture_recognition/msg/HeldPose")
    still = held("one", seconds=3, size=(160, 120), rate_hz=15)
    shifts = np.interp(np.arange(len(still)), [15, 35], [0, 30])
    frames = [changed([f], lambda p, x=x: p + np.array([x, 0, 0]))[0] for f, x in zip(still, shifts, strict=True)]
    ros.feed(ros.from_now(frames), ros.connect(frames[0]))
    assert [read_event(poses[index]).has_moved for index in (0, -1)] == [False, True]


@pytest.mark.slow
def test_a_papers_network_learns_from_live_takes_and_puts_them_on_the_topic(ros, gesture):
    pytest.importorskip("torch", reason="training needs PyTorch")
    names = {"lift": "swipe_up", "slide": "swipe_right"}
    process = ros.run(EXECUTABLES / "gesture", "record", "lift", "--takes", "1", "--idle", "0", "--output", "takes")
    publishers = ros.connect(filmed("swipe_up")[0])
    # On a busy machine the first swipe passes while the tracker loads.
    wait_for(lambda: ros.play(filmed("swipe_up"), publishers) or process.popen.poll() is not None)
    assert process.popen.returncode == 0
    assert "take 1 of 1" in process.output
    gesture(
        "record",
        "slide",
        "--from",
        write_bag(ros.folder / "bag", filmed("swipe_right")),
        "--output",
        ros.folder / "takes",
    )
    gesture("train", ros.folder / "takes", "--recipe", "dgr-rgbd", "--output", ros.folder / "dgr")
    ros.start("fusion", model=ros.folder / "dgr")
    heard = ros.gestures()
    for label in names.values():
        ros.feed(filmed(label), ros.connect(filmed(label)[0]))
    wait_for(lambda: len(heard) == 2)
    assert labels(heard) == list(names)


def test_the_page_shows_who_is_armed_and_changes_the_nodes_parameters(ros):
    from rcl_interfaces.srv import GetParameters

    recognizer = ros.start("gesture_recognizer", view="127.0.0.1:0")
    ros.start("robot_commander", config={})
    url = wait_for(lambda: re.search(r"The page is at (\S+)\n", recognizer.output))[1]
    assert "No frames" in ask(url, "state")["findings"]["problems"][0]
    ask(url, "settings", sensitivity=0.25, gestures=["grab"])
    assert (
        ros.call("gesture_recognizer/get_parameters", GetParameters, names=["sensitivity"]).values[0].double_value
        == 0.25
    )
    wait_for(lambda: ask(url, "state")["consumers"])
    dials = ros.listen("dial", "gesture_recognition/msg/Dial")
    frames = performed("victory", "ok")
    ros.play(frames, ros.connect(frames[0]), restamp=True)
    (robot,) = wait_for(lambda: ask(url, "state")["consumers"])
    assert (robot["name"], robot["armed"], robot["handedness"]) == ("robot", True, "right")
    assert 0 < robot["remaining_s"] < 7
    assert [entry["label"] for entry in ask(url, "state")["journal"] if entry["kind"] == "pose"] == ["ok", "victory"]
    assert dials[0].phase == dials[0].BEGAN
    # Nobody watches any more, so the consumers stop reporting.
    wait_for(lambda: not ros.node.count_subscribers(ros.node.resolve_topic_name("consumer_status")))


def test_a_pause_is_answered_while_frames_flood_in_and_ends_a_dial_that_a_refused_model_does_not(ros):
    ros.start("gesture_recognizer")
    dials = ros.listen("dial", "gesture_recognition/msg/Dial")
    frames = held("ok", seconds=6, angles={TWIST: -40})
    player = threading.Thread(target=ros.play, args=(frames, ros.connect(frames[0])))
    player.start()
    wait_for(lambda: dials)
    assert not ros.set("gesture_recognizer", model="missing").successful
    count = len(dials)
    wait_for(lambda: len(dials) > count + 2)
    assert ros.call("gesture_recognizer/enable", SetBool, data=False).success
    player.join()
    assert [dial for dial in dials if dial.phase == dial.ENDED] == dials[-1:]
    assert stamp_ns(dials[-1]) < frames[-10].stamp_ns


def test_ctrl_c_while_a_node_is_still_loading_prints_nothing(tmp_path):
    (tmp_path / "pydantic.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    done = subprocess.run([EXECUTABLES / "fusion"], env=environment, capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")
