"""The launch file under the real `ros2 launch`, with stand-ins for the driver and for RViz."""

import os
import re
import shutil
import sys

import pytest
import yaml
from common import wait_for
from support import ask, filmed, performed, write_bag

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch comes with a full ROS install")
LAUNCH = ("ros2", "launch", "gesture_recognition", "fusion.launch.py")


def with_package(ros, package, executable):
    """An environment with a package whose one program notes its arguments and their files, and exits."""
    prefix = ros.folder / "prefix"
    (index := prefix / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / package).touch()
    (program := prefix / "lib" / package / executable).parent.mkdir(parents=True)
    program.write_text(
        f"#!{sys.executable}\nimport sys\n"
        "files = [open(b).read() for a, b in zip(sys.argv, sys.argv[1:]) if a == '--params-file']\n"
        f"print(repr([sys.argv[1:], files]), file=open({str(ros.folder / 'runs')!r}, 'a'))\n"
    )
    program.chmod(0o755)
    (ros.folder / "runs").touch()
    return os.environ | {"AMENT_PREFIX_PATH": f"{prefix}:{os.environ['AMENT_PREFIX_PATH']}"}


def runs(ros):
    return [eval(line) for line in (ros.folder / "runs").read_text().splitlines()]


def test_the_driver_gets_safe_settings_and_is_started_again_when_it_exits(ros):
    environment = with_package(ros, "realsense2_camera", "realsense2_camera_node")
    (ros.folder / "mine.yaml").write_text("/**:\n  ros__parameters:\n    serial_no: 012322250304\n")
    ros.run(*LAUNCH, "namespace:=left/arm", "resolution:=1280x720", "params:=mine.yaml", env=environment)
    wait_for(lambda: len(runs(ros)) >= 2)
    settings = {}
    for text in runs(ros)[0][1]:
        settings |= next(iter(yaml.safe_load(text).values()))["ros__parameters"]
    assert (settings["serial_no"], settings["camera_name"]) == ("_012322250304", "left_arm_camera")
    assert not any(settings[f"enable_{sensor}"] for sensor in ("gyro", "accel", "motion"))
    assert {value for name, value in settings.items() if name.endswith("profile")} == {"1280x720x30"}


def test_the_synthetic_hand_wakes_drives_and_stops_the_robot_and_rviz_gets_the_cameras_frame(ros):
    environment = with_package(ros, "rviz2", "rviz2")
    process = ros.run(
        *LAUNCH, "camera:=synthetic", "robot:=true", "rviz:=true", f"namespace:={ros.namespace}", env=environment
    )
    speeds = ros.listen("cmd_vel", "geometry_msgs/msg/Twist", note=lambda twist: twist.linear.x)
    assert process.popen.wait(90) == 0
    assert (max(speeds), speeds[-1]) == (pytest.approx(0.2), 0)
    assert "showed an open palm" in process.output
    assert "-f camera_color_optical_frame" in " ".join(runs(ros)[0][0])


def test_simulated_time_reaches_the_nodes(ros):
    from rcl_interfaces.srv import GetParameters

    ros.run(*LAUNCH, "camera:=/camera", "use_sim_time:=true", "rviz:=true", f"namespace:={ros.namespace}")
    assert ros.call("hand_tracker/get_parameters", GetParameters, names=["use_sim_time"]).values[0].bool_value


@pytest.mark.parametrize("name", ["a_160_swipe_left", "a_293_swipe_right", "b_206_swipe_right"])
def test_a_real_video_of_a_slow_sweep_gives_its_gesture(ros, data, name):
    process = ros.run(*LAUNCH, f"bag:={data}/videos/palm_sweeps/{name}.mp4", f"namespace:={ros.namespace}")
    heard = ros.gestures()
    assert process.popen.wait(60) == 0
    assert [message.label for message in heard] == [name.split("_", 2)[2]]


def test_a_stream_and_the_page_need_one_argument_each_and_the_password_is_nowhere(ros, camera):
    from camera_server import PASSWORD
    from rcl_interfaces.srv import GetParameters

    url = camera("http", [frame.colour for frame in filmed("grab")]).url
    process = ros.run(*LAUNCH, f"camera:={url}", "view:=127.0.0.1:0", f"namespace:={ros.namespace}")
    heard = ros.gestures()
    wait_for(lambda: "grab" in [message.label for message in heard])
    assert ask(re.search(r"The page is at (\S+)\n", process.output)[1], "state")["picture"]
    source = ros.call("camera_player/get_parameters", GetParameters, names=["source"]).values[0].string_value
    assert PASSWORD not in process.output + source


@pytest.mark.parametrize("source", ["images", "hands", "running camera"])
def test_ros2_launch_runs_the_launch_file(ros, source):
    frames = performed("swipe_right", "grab") if source == "hands" else filmed("swipe_right", "grab")
    argument = "camera:=d435" if source == "running camera" else f"bag:={write_bag(ros.folder / 'bag', frames)}"
    (ros.folder / "mine.yaml").write_text("/**:\n  ros__parameters:\n    gestures: [grab]\n")
    arguments = [argument, f"namespace:={ros.namespace}", "params:=mine.yaml", "robot:=true"]
    process = ros.run(*LAUNCH, *arguments)
    heard = ros.gestures()
    if source == "running camera":
        ros.play(frames, ros.connect(frames[0], lambda topic: topic.replace("camera/", "d435/", 1)))
    else:
        assert process.popen.wait(60) == 0
    assert [message.label for message in wait_for(lambda: heard)] == ["grab"]
