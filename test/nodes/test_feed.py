"""Finding a camera over DDS, and surviving what it sends."""

import array
import itertools
import os
import shutil
import signal
import time
from dataclasses import replace

import numpy as np
import pytest
from common import wait_for
from geometry_msgs.msg import TransformStamped
from graph import EXECUTABLES
from mqtt_support import free_port
from rclpy.qos import qos_profile_sensor_data
from support import filmed, performed

from gesture_recognition.core.frames import NS_PER_S, Intrinsics
from gesture_recognition.nodes.interfaces import LATCHED, build
from gesture_recognition.simulation.render import render
from gesture_recognition.sources.messages import stamp_ns


def test_two_cameras_keep_to_their_namespaces_and_best_effort_is_matched(ros):
    processes = [ros.start("fusion", below=f"/{side}") for side in ("left", "right")]
    left = ros.gestures("left/gesture")
    right = ros.gestures("right/gesture")
    frames = filmed("grab")
    ros.feed(frames, ros.connect(frames[0], lambda topic: f"left/{topic}", qos_profile_sensor_data))
    assert ([m.label for m in wait_for(lambda: left)], right) == (["grab"], [])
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
        message.header.stamp.sec = seconds
        message.header.stamp.nanosec = 0
        return message

    return change


def test_the_camera_can_misbehave_in_every_way_and_the_node_recovers(ros):
    process = ros.start("fusion")
    still = filmed("grab")[:12]
    heard = ros.gestures()
    publishers = ros.connect(still[0])
    faults = [
        _only("color/image", _set(data=array.array("B"))),
        _only("color/image", _set(encoding="bayer_xyz")),
        _only("color/image", _set(width=0, height=0)),
        _only("depth", _set(encoding="8UC1")),
        _only("camera_info", _set(k=[0.0] * 9)),
        _stamped(0),
        _stamped(2_000_000_000),
        _stamped(-5),
    ]
    for fault in faults:
        ros.play(ros.from_now(still), publishers, speed=3, change=fault)
    # It must outlast the earlier bursts' stamps, because on a busy machine their depth comes late and pairs with it.
    stall = [replace(still[0], stamp_ns=number * NS_PER_S // 30) for number in range(45)]
    ros.play(ros.from_now(stall), publishers, change=_only("depth", lambda _topic, _message: None))
    smaller = [replace(f, size=(160, 120), colour=f.colour[::2, ::2], depth_mm=f.depth_mm[::2, ::2] * 0) for f in still]
    ros.play(ros.from_now(smaller), publishers)
    for _ in range(10):
        ros.play(ros.from_now(still), publishers, speed=10)
    ros.unplug()
    time.sleep(1)
    assert heard == []
    publishers = ros.connect(still[0])
    for _ in range(2):
        ros.feed(filmed("grab"), publishers)
    wait_for(lambda: len(heard) == 2)
    assert [(m.label, stamp_ns(m)) for m in heard] == [("grab", stamp_ns(heard[0]))] * 2
    for cause in ("cut short", "bayer_xyz", "holds no distances", "do not pair", "Stamps went back"):
        assert process.output.count(cause) == 1, cause


def test_another_trackers_bad_hands_fire_nothing(ros):
    def spoil(value):
        def change(_topic, message):
            for point in message.hands[0].pixels if hasattr(message, "hands") else ():
                point.x = point.x * value
                point.y = point.y * value
            return message

        return change

    process = ros.start("gesture_recognizer", "hands:=other/skeletons")
    frames = performed("swipe_right")
    heard = ros.gestures()
    publishers = ros.connect(frames[0], lambda topic: topic.replace("hands", "other/skeletons"))
    for change in (spoil(np.nan), spoil(1 / 640), spoil(1e30), _only("hands", _set(width=0))):
        ros.play(ros.from_now(frames), publishers, speed=4, change=change)
    ros.feed(ros.from_now(frames), publishers)
    assert [m.label for m in wait_for(lambda: heard)] == ["swipe_right"]
    assert all(process.output.count(cause) == 1 for cause in ("NaN or far off", "not shares", "true size"))


def test_doctor_finds_a_misnamed_topic_a_qos_mismatch_and_health(ros):
    def doctor():
        process = ros.run(EXECUTABLES / "gesture", "doctor", "--seconds", "2", "--camera", ros.namespace)
        while process.popen.poll() is None:
            ros.feed([replace(still, stamp_ns=next(stamps_ns))], publishers)
            time.sleep(0.05)
        return process.popen.returncode, process.output

    still = filmed("grab")[0]
    stamps_ns = itertools.count(time.time_ns(), NS_PER_S // 20)
    wrong = ros.start("fusion", camera="kamera")
    publishers = ros.connect(still, qos=qos_profile_sensor_data, wait=False)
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
    ros.connect(still)
    assert doctor()[0] == 0


def test_a_node_that_was_held_up_does_not_blame_the_camera_until_it_is_silent(ros):
    process = ros.start("gesture_recognizer")
    frames = performed("grab")[:10]
    publishers = ros.connect(frames[0])
    ros.feed(ros.from_now(frames), publishers)
    process.popen.send_signal(signal.SIGSTOP)
    time.sleep(5.5)
    said = process.output
    process.popen.send_signal(signal.SIGCONT)
    ros.feed(ros.from_now(frames), publishers)
    assert "Nothing arrives" not in process.output.removeprefix(said)
    wait_for(lambda: "Nothing arrives" in process.output)


def test_simulated_time_without_a_clock_and_depth_under_any_name_still_work(ros):
    process = ros.start("fusion", use_sim_time="true")
    heard = ros.gestures()
    frames = filmed("grab")
    publishers = ros.connect(frames[0], lambda topic: topic.replace("aligned_depth_to_color", "stereo"))
    wait_for(lambda: ros.play(ros.from_now(frames[:3]), publishers) or "Taking depth" in process.output)
    time.sleep(1)
    ros.feed(frames, publishers)
    assert wait_for(lambda: heard)[0].position.z == pytest.approx(0.72, abs=0.05)


def test_lost_frames_are_named_with_their_cure_and_diagnostics_are_not_ok(ros):
    process = ros.start("fusion")
    ros.gestures()
    reports = ros.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    frames = filmed("swipe_right", "grab")
    rng = np.random.default_rng(0)
    publishers = ros.connect(frames[0], qos=qos_profile_sensor_data)

    def lose(topic, message):
        return None if "image" in topic and rng.random() < 0.55 else message

    def is_diagnosed():
        ros.feed(ros.from_now(frames), publishers, change=lose)
        return any("lost on the way" in r.status[0].message and r.status[0].level == r.status[0].WARN for r in reports)

    wait_for(is_diagnosed)
    assert "config/fastdds.xml" in process.output
    assert "enable_sync" not in process.output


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
