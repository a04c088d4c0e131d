"""A machine that only subscribes: the messages alone, and the C++ example."""

import os
import subprocess

import pytest
from ament_index_python import get_packages_with_prefixes
from base import colcon
from common import wait_for
from support import ROOT

from gesture_recognition.nodes.interfaces import interface


def test_the_messages_are_installed_alone_under_the_same_names(tmp_path):
    # Compiling them is the same as in the whole package, so the plan for the installation is enough.
    environment = os.environ | {"GESTURE_MESSAGES_ONLY": "1"}
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path], env=environment, check=True)
    plan = (tmp_path / "cmake_install.cmake").read_text()
    for installed in ("msg/Gesture.idl", "rosidl_generator_py/gesture_recognition/", "package_run_dependencies"):
        assert installed in plan
    for left_out in (".onnx", "/nodes/", "/launch"):
        assert left_out not in plan


def test_rosdep_then_wants_no_camera_and_no_vision():
    from catkin_pkg.package import parse_package

    def wanted(environment):
        (package := parse_package(str(ROOT))).evaluate_conditions(environment)
        return {each.name for each in package.exec_depends if each.evaluated_condition}

    assert {"realsense2_camera", "cv_bridge"} < wanted({})
    assert wanted({"GESTURE_MESSAGES_ONLY": "1"}) == {
        "builtin_interfaces",
        "geometry_msgs",
        "std_msgs",
        "rosidl_default_runtime",
    }


@pytest.mark.skipif("rclcpp" not in get_packages_with_prefixes(), reason="rclcpp comes with a full ROS install")
def test_the_cpp_example_hears_a_gesture(ros, tmp_path, tmp_path_factory):
    messages = colcon(tmp_path_factory.mktemp("messages"), ROOT, GESTURE_MESSAGES_ONLY="1")
    paths = {name: f"{messages}:{os.environ.get(name, '')}" for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH")}
    program = colcon(tmp_path, ROOT / "examples/cpp_listener", **paths) / "lib/cpp_listener/listener"
    listener = ros.run(program, "--ros-args", "-r", f"__ns:={ros.namespace}")
    wait_for(ros.publisher("gesture", interface("gesture_recognition/msg/Gesture")).get_subscription_count)
    wait_for(lambda: ros.send("swipe_right") or "Next, please (0.95)" in listener.output)
