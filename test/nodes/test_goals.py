"""The commander against a real action server, and a base that integrates what it is sent."""

import signal
import time
from importlib.util import find_spec

import pytest
import yaml
from base import NAVIGATE, Base, Navigator, provide_the_action
from common import wait_for
from room import SPOTS_M, WALL_CAMERA, errand
from support import ROOT

from gesture_recognition.nodes.interfaces import LATCHED, build, interface

BEGAN = 0
GO_THERE = yaml.safe_load((ROOT / "config/go_there.yaml").read_text())


@pytest.fixture(scope="session")
def action(tmp_path_factory):
    provide_the_action(tmp_path_factory.mktemp("action"))


@pytest.fixture
def robot(action, ros):
    base = Base(ros)
    return base, Navigator(ros, base)


def go_to(gesture, x):
    goal = {"pose": {"pose": {"position": {"x": x}}}}
    return {"gesture": gesture, "send_goal": {"action": "navigate_to_pose", "type": NAVIGATE, "goal": goal}}


@pytest.fixture
def commander(ros, robot):
    process = ros.start("robot_commander", config={"actions": [go_to("grab", 50), go_to("tap", -0.3)]})
    ros.stand_in_for_the_recognizer()
    ros.send("victory", phase=BEGAN)
    wait_for(lambda: "Armed" in process.output)
    time.sleep(0.5)
    return process


def test_a_hand_wakes_it_and_points_it_arrives_and_a_second_hands_palm_stops_it(ros, robot):
    base, navigator = robot
    commander = ros.start("robot_commander", config=GO_THERE | {"camera_mounting": WALL_CAMERA.model_dump()})
    ros.start("fusion")
    first, second = errand()
    markers = ros.listen("robot_commander/markers", "visualization_msgs/msg/MarkerArray")
    statuses = ros.listen("consumer_status", "gesture_recognition/msg/ConsumerStatus")
    publishers = ros.connect(first[0])
    ros.play(first, publishers, restamp=True)
    assert wait_for(lambda: navigator.outcomes, 10) == ["arrived"]
    assert abs(base.place - complex(*SPOTS_M[0][:2])) < 0.3
    assert navigator.goals[0].header.frame_id == "map"
    ros.play(second, publishers, restamp=True)
    assert wait_for(lambda: navigator.outcomes[1:], 10) == ["cancelled"]
    stopped_at = base.place
    time.sleep(0.5)
    assert abs(base.place - stopped_at) < 0.02
    assert min(abs(stopped_at - complex(*spot[:2])) for spot in SPOTS_M) > 0.3
    wait_for(lambda: "navigate_to_pose succeeded" in commander.output and "was cancelled" in commander.output)
    assert markers[-1].markers[1].pose.position.y == pytest.approx(WALL_CAMERA.z_m)
    assert any(status.armed and status.aim.startswith("sent at") for status in statuses)


def test_a_newer_goal_replaces_the_old_one(ros, robot, commander):
    base, navigator = robot
    ros.send("grab")
    wait_for(lambda: base.place.real > 0.1)
    ros.send("tap")
    wait_for(lambda: navigator.outcomes == ["cancelled", "arrived"])
    assert abs(base.place + 0.3) < 0.1


@pytest.mark.parametrize("how", ["palm", signal.SIGHUP])
def test_a_goal_is_cancelled_even_if_the_server_had_not_yet_accepted_it(ros, robot, commander, how):
    _, navigator = robot
    navigator.may_answer.clear()
    ros.send("grab")
    wait_for(lambda: navigator.goals)
    if how == "palm":
        ros.send("open_palm", hand_id=7, phase=BEGAN)
    else:
        commander.popen.send_signal(how)
    wait_for(lambda: "Stop:" in commander.output)
    navigator.may_answer.set()
    assert wait_for(lambda: navigator.outcomes) == ["cancelled"]
    assert how == "palm" or commander.popen.wait(30) == 0


def test_a_server_that_refuses_is_named_and_the_next_palm_tries_again(ros, robot, commander):
    base, navigator = robot
    navigator.accepts = False
    navigator.cancels = False
    ros.send("grab")
    wait_for(lambda: "rejected the goal" in commander.output)
    navigator.accepts = True
    ros.send("grab")
    wait_for(lambda: base.place)
    ros.send("open_palm", hand_id=7, phase=BEGAN)
    wait_for(lambda: "refused to cancel" in commander.output)
    navigator.cancels = True
    wait_for(lambda: ros.send("open_palm", hand_id=7, phase=BEGAN) or navigator.outcomes == ["cancelled"])


def test_a_goal_without_a_server_is_dropped_and_a_wrong_one_stops_the_start(action, ros):
    wrong = go_to("grab", {"from": "label"})
    process = ros.start("robot_commander", config={"actions": [wrong]})
    assert process.popen.wait(30) == 1
    assert "actions.0: send_goal.goal.pose.pose.position.x: '' does not fit" in process.output
    process = ros.start("robot_commander", config={"arming": {"wake_pose": None}, "actions": [go_to("grab", 1)]})
    ros.stand_in_for_the_recognizer()
    wait_for(lambda: ros.send("grab") or "Nobody serves" in process.output)


def test_tf2_gives_the_transform_at_the_images_stamp_or_its_lack_is_named(ros):
    publish = {"topic": "place", "type": "geometry_msgs/msg/PointStamped"}
    publish["message"] = {"header": {"from": "header"}, "point": {"from": "position"}}
    settings = {"arming": {"wake_pose": None, "max_age_s": 5}, "target_frame": "map"}
    commander = ros.start("robot_commander", config=settings | {"actions": [{"gesture": "grab", "publish": publish}]})
    if not find_spec("tf2_ros"):
        assert commander.popen.wait(30) == 1
        assert "give camera_mounting" in commander.output
        return
    kind = interface("tf2_msgs/msg/TFMessage")
    stamped = interface("geometry_msgs/msg/TransformStamped")
    places = ros.listen("place", publish["type"])
    transforms = ros.publisher("/tf", kind)
    ros.stand_in_for_the_recognizer()
    ros.send("grab", frame_id="lens", position_m=(0.0, 0.0, 1.0))
    wait_for(lambda: "no transform from 'lens' to 'map'" in commander.output)

    lens = stamped(header=build.header(0, "base"), child_frame_id="lens")
    lens.transform.rotation.z = 1.0
    lens.transform.rotation.w = 0.0
    ros.publisher("/tf_static", kind, LATCHED).publish(kind(transforms=[lens]))
    time.sleep(1)
    now_ns = time.time_ns()
    # The robot goes at 1 m/s, and the image is a second old.
    for second in (-2, 0):
        base = stamped(header=build.header(now_ns + second * 10**9, "map"), child_frame_id="base")
        base.transform.translation.x = 10.0 + second
        transforms.publish(kind(transforms=[base]))
    ros.send("grab", age_s=1, frame_id="lens", position_m=(0.5, 0.0, 1.0))
    (place,) = wait_for(lambda: places)
    assert place.header.frame_id == "map"
    assert (place.point.x, place.point.z) == pytest.approx((8.5, 1), abs=0.1)
