import array
import os
import re
import shutil
import signal
import time
from dataclasses import replace

import numpy as np
import pytest
import yaml
from common import wait_for
from geometry_msgs.msg import TransformStamped
from graph import EXECUTABLES
from mqtt_support import free_port
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import qos_profile_sensor_data
from std_srvs.srv import SetBool
from support import ROOT, ask, events_of, filmed, held, performed, write_bag

from gesture_recognition.core.frames import Intrinsics
from gesture_recognition.nodes.interfaces import LATCHED, build
from gesture_recognition.recognition.pipeline import with_hands
from gesture_recognition.simulation.render import render
from gesture_recognition.sources.messages import stamp_ns, to_ns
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
    heard, hands = ros.gestures(), ros.listen("hands", "gesture_recognition/msg/Hands")
    publishers = ros.connect(frames[0], lambda topic: f"camera/{topic}")
    wait_for(lambda: all("Taking depth" in process.output for process in processes))
    time.sleep(0.5)
    ros.play(frames, publishers)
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
    heard, events = ros.gestures(), events_of(model, frames)
    ros.play(frames, ros.connect(frames[0]))
    same_as_replay(heard, events)
    assert len(events) >= 2


def test_two_cameras_keep_to_their_namespaces_and_best_effort_is_matched(ros):
    processes = [ros.start("fusion", below=f"/{side}") for side in ("left", "right")]
    left, right = ros.gestures("left/gesture"), ros.gestures("right/gesture")
    frames = filmed("grab")
    ros.play(frames, ros.connect(frames[0], lambda topic: f"left/{topic}", qos_profile_sensor_data))
    assert (labels(wait_for(lambda: left)), right) == (["grab"], [])
    assert "best-effort" in processes[0].output


def test_unaligned_depth_is_registered_live_from_tf_static(ros):
    tf2 = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes with a full ROS install")
    frame = filmed("grab", hands=True)[0]
    wide = Intrinsics(200.0, 200.0, 159.5, 119.5)
    depth_mm = render([frame.hands[0].points_m - (0.05, 0, 0)], wide, frame.colour)[1]
    link = TransformStamped(header=build.header(0, frame.frame_id), child_frame_id="depth_frame")
    link.transform.translation.x = 0.05
    ros.publisher("/tf_static", tf2.TFMessage, LATCHED).publish(tf2.TFMessage(transforms=[link]))
    process = ros.start("hand_tracker")
    hands = ros.listen("hands", "gesture_recognition/msg/Hands")

    def send_a_frame():
        colour = replace(frame, stamp_ns=time.time_ns(), depth_mm=None, hands=None)
        own = replace(colour, frame_id="depth_frame")
        messages = build.camera_messages(colour) | {
            "camera/depth/camera_info": build.camera_info(own, wide),
            "camera/depth/image_rect_raw": build.image(own, depth_mm),
        }
        for topic, message in messages.items():
            ros.publisher(topic, type(message)).publish(message)
        time.sleep(0.1)
        return [hand for message in hands for hand in message.hands if hand.joints[9].z > 0]

    assert wait_for(send_a_frame)[0].joints[9].z == pytest.approx(frame.hands[0].points_m[9, 2], abs=0.025)
    assert "depth_camera_info" in process.output


def _set(**fields):
    def change(_topic, message):
        for name in fields.keys() & message.get_fields_and_field_types().keys():
            setattr(message, name, fields[name])
        return message

    return change


def _only(stream, change):
    return lambda topic, message: change(topic, message) if stream in topic else message


def _stamped(seconds):
    def change(_topic, message):
        message.header.stamp.sec, message.header.stamp.nanosec = seconds, 0
        return message

    return change


def test_the_camera_can_misbehave_in_every_way_and_the_node_recovers(ros):
    process, still = ros.start("fusion"), filmed("grab")[:12]
    heard, publishers = ros.gestures(), ros.connect(still[0])
    faults = [
        _only("color/image", _set(data=array.array("B"))),
        _only("color/image", _set(encoding="bayer_xyz")),
        _only("color/image", _set(width=0, height=0)),
        _only("depth", _set(encoding="8UC1")),
        _only("depth", lambda _topic, _message: None),
        _only("camera_info", _set(k=[0.0] * 9)),
        _stamped(0),
        _stamped(2_000_000_000),
        _stamped(-5),
    ]
    for fault in faults:
        ros.play(ros.from_now(still), publishers, speed=3, change=fault)
    smaller = [replace(f, size=(160, 120), colour=f.colour[::2, ::2], depth_mm=f.depth_mm[::2, ::2] * 0) for f in still]
    ros.play(ros.from_now(smaller), publishers)
    for _ in range(10):
        ros.play(ros.from_now(still), publishers, speed=10)
    ros.unplug()
    time.sleep(1)
    assert heard == []
    publishers = ros.connect(still[0])
    for _ in range(2):
        ros.play(filmed("grab"), publishers)
    wait_for(lambda: len(heard) == 2)
    assert [(m.label, stamp_ns(m)) for m in heard] == [("grab", stamp_ns(heard[0]))] * 2
    for cause in ("cut short", "bayer_xyz", "holds no distances", "do not pair", "Stamps went back"):
        assert process.output.count(cause) == 1, cause


def test_another_trackers_bad_hands_fire_nothing(ros):
    def spoil(value):
        def change(_topic, message):
            for point in message.hands[0].pixels if hasattr(message, "hands") else ():
                point.x, point.y = point.x * value, point.y * value
            return message

        return change

    process, frames = ros.start("gesture_recognizer", "hands:=other/skeletons"), performed("swipe_right")
    heard = ros.gestures()
    publishers = ros.connect(frames[0], lambda topic: topic.replace("hands", "other/skeletons"))
    for change in (spoil(np.nan), spoil(1 / 640), spoil(1e30), _only("hands", _set(width=0))):
        ros.play(ros.from_now(frames), publishers, speed=4, change=change)
    ros.play(ros.from_now(frames), publishers, speed=2)
    assert labels(wait_for(lambda: heard)) == ["swipe_right"]
    assert all(process.output.count(cause) == 1 for cause in ("NaN or far off", "not shares", "true size"))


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
    heard, words = ros.gestures(), ros.listen("vocabulary", "gesture_recognition/msg/Vocabulary", LATCHED)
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
        ros.play(frames, publishers, speed=2)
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
    ros.play(ros.from_now(frames), publishers)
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


def test_doctor_finds_a_misnamed_topic_a_qos_mismatch_and_health(ros):
    def doctor():
        process = ros.run(EXECUTABLES / "gesture", "doctor", "--seconds", "1", "--camera", ros.namespace)
        while process.popen.poll() is None:
            ros.play(ros.from_now(still), publishers)
            time.sleep(0.05)
        return process.popen.returncode, process.output

    still = filmed("grab")[:10]
    wrong = ros.start("fusion", camera="kamera")
    publishers = ros.connect(still[0], qos=qos_profile_sensor_data, wait=False)
    ros.gestures()
    image = ros.node.create_subscription(
        publishers["camera/color/image_raw"].msg_type, "camera/color/image_raw", print, 1
    )
    typo = ros.node.create_subscription(image.msg_type, "camera/camera/color/image_raw", print, 1)
    status, output = doctor()
    assert status == 1
    assert f"camera:={ros.namespace}/camera`" in output
    assert "QoS: tester asks for reliable" in output
    assert f"Did you mean {ros.namespace}/camera/color/image_raw" in output
    wrong.stop()
    ros.start("fusion")
    for subscription in (image, typo):
        ros.node.destroy_subscription(subscription)
    ros.connect(still[0])
    assert doctor()[0] == 0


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
        ros.play(filmed(label), ros.connect(filmed(label)[0]))
    wait_for(lambda: len(heard) == 2)
    assert labels(heard) == list(names)


@pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch comes with a full ROS install")
@pytest.mark.parametrize("source", ["images", "hands", "running camera"])
def test_ros2_launch_runs_the_launch_file(ros, source):
    frames = performed(*LABELS) if source == "hands" else filmed(*LABELS)
    argument = "camera:=d435" if source == "running camera" else f"bag:={write_bag(ros.folder / 'bag', frames)}"
    (ros.folder / "mine.yaml").write_text("/**:\n  ros__parameters:\n    gestures: [grab]\n")
    arguments = [argument, f"namespace:={ros.namespace}", "params:=mine.yaml", "robot:=true"]
    process = ros.run("ros2", "launch", "gesture_recognition", "fusion.launch.py", *arguments)
    heard = ros.gestures()
    if source == "running camera":
        ros.play(frames, ros.connect(frames[0], lambda topic: topic.replace("camera/", "d435/", 1)))
    else:
        assert process.popen.wait(60) == 0
    assert labels(wait_for(lambda: heard)) == ["grab"]


def test_simulated_time_without_a_clock_and_depth_under_any_name_still_work(ros):
    process = ros.start("fusion", use_sim_time="true")
    heard = ros.gestures()
    frames = filmed("grab")
    publishers = ros.connect(frames[0], lambda topic: topic.replace("aligned_depth_to_color", "stereo"))
    wait_for(lambda: ros.play(ros.from_now(frames[:3]), publishers) or "Taking depth" in process.output)
    time.sleep(1)
    ros.play(frames, publishers)
    assert wait_for(lambda: heard)[0].position.z == pytest.approx(0.72, abs=0.05)


def test_lost_frames_are_named_with_their_cure_and_diagnostics_are_not_ok(ros):
    process = ros.start("fusion")
    ros.gestures()
    reports = ros.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    frames = filmed(*LABELS)
    rng = np.random.default_rng(0)
    publishers = ros.connect(frames[0], qos=qos_profile_sensor_data)
    ros.play(
        frames, publishers, change=lambda topic, message: None if "image" in topic and rng.random() < 0.55 else message
    )
    assert "config/fastdds.xml" in process.output
    assert "enable_sync" not in process.output
    assert any("lost on the way" in r.status[0].message and r.status[0].level == r.status[0].WARN for r in reports)


@pytest.mark.skipif(not shutil.which("fast-discovery-server"), reason="Fast DDS's server comes with a full ROS install")
def test_behind_a_discovery_server_the_nodes_find_the_camera(ros):
    port = free_port()
    server = ros.run("fast-discovery-server", "-i", "0", "-l", "127.0.0.1", "-p", str(port))
    behind = os.environ | {
        "ROS_DISCOVERY_SERVER": f"127.0.0.1:{port}",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    }
    ros.start("camera_player", env=behind)
    process = ros.start("fusion", env=behind)
    wait_for(lambda: "Taking image" in process.output)
    server.kill()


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
