"""A camera, the hand tracker and the gesture recognizer, and optionally what acts on gestures."""

import fnmatch
import os
import re
from pathlib import Path

import yaml
from ament_index_python.packages import PackageNotFoundError, get_package_prefix, get_package_share_directory
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

PACKAGE = "gesture_recognition"
CONFIG = Path(get_package_share_directory(PACKAGE)) / "config"
CONSUMERS = {"robot": "robot_commander", "home": "mqtt_bridge", "keys": "key_presser"}
ARGUMENTS = {
    "camera": (
        "realsense",
        "realsense, synthetic, a webcam (0), an rtsp:// or http:// stream, or a running camera (/camera)",
    ),
    "bag": ("", "a bag, video or landmark recording to play instead of a camera"),
    "resolution": ("640x480", "a RealSense's or a webcam's: 640x480 reaches 3 m, and 1280x720 reaches 4.5 m"),
    "serial_no": ("", "which of several RealSenses"),
    "hands": ("", "another tracker's Hands topic; ours is then not started"),
    "model": ("", "a shipped model or a model folder"),
    "namespace": ("", "for every node and topic"),
    "params": ("", "a parameter file that overrides config/fusion.yaml"),
    "robot": ("false", "a YAML file of robot commands, or true for the example"),
    "home": ("false", "a YAML file for the MQTT bridge, or true for the example"),
    "keys": ("false", "a YAML file of key presses, or true for the example"),
    "use_sim_time": ("false", "true takes the time from /clock"),
    "view": ("false", "true serves a page that shows what it sees; HOST:PORT serves it there"),
    "rviz": ("false", "true opens RViz on the debug image and markers"),
}
ROBOT_DEMO = ["fist", "victory", "thumb_up", "ok", "thumb_up", "open_palm", "thumb_up"]
"""The synthetic hand wakes the robot, drives, turns, drives and stops it. The last thumb then moves nothing."""
PROFILES = (
    *("rgb_camera.color_profile", "depth_module.depth_profile"),
    "depth_module.color_profile",  # A D405's.
    *("rgb_camera.profile", "depth_module.profile"),  # Drivers up to 4.54.1.
)
REALSENSE = {
    "align_depth.enable": True,
    "enable_sync": True,
    "enable_infra1": False,
    "enable_infra2": False,
    # Without udev rules, which the ROS packages lack, the IMU makes the camera reset for ever.
    "enable_gyro": False,
    "enable_accel": False,
    "enable_motion": False,
    # Left on, it halves the frame rate in dim light.
    "rgb_camera.auto_exposure_priority": False,
}


PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
TRANSPORTS_VARIABLE = "FASTDDS_BUILTIN_TRANSPORTS"
SOCKET_BYTES = 4_000_000


def _has_own_transports() -> bool:
    return any(name in os.environ for name in (*PROFILE_VARIABLES, TRANSPORTS_VARIABLE))


def _listener_environment() -> dict[str, str]:
    """Somebody else's camera has too little shared memory for an image. UDP has room, if the kernel allows it."""
    most = Path("/proc/sys/net/core/rmem_max")
    has_room = most.exists() and int(most.read_text()) >= SOCKET_BYTES
    if _has_own_transports() or not has_room or os.environ.get("ROS_DISTRO") in ("humble", "iron"):
        return {}
    return {TRANSPORTS_VARIABLE: f"UDPv4?sockets_size={SOCKET_BYTES}"}


def _camera_environment() -> dict[str, str]:
    """Room for whole images in shared memory, unless the user has set Fast DDS up in their own way."""
    old, new = PROFILE_VARIABLES
    if _has_own_transports():
        return {}
    # Fast DDS 3, from Kilted on, renames it.
    is_old = os.environ.get("ROS_DISTRO", "jazzy") in ("humble", "iron", "jazzy")
    return {old if is_old else new: str(CONFIG / "fastdds.xml")}


def _serial_number(given: str, files: list[str], node: str) -> dict[str, str]:
    """The driver takes only text, and drops a leading underscore. In a file, digits without quotes are a number."""
    for file in files:
        # Read as text, so that a leading zero is kept.
        sections = yaml.load(Path(file).read_bytes(), yaml.BaseLoader) or {}  # noqa: S506 - it builds no objects
        for pattern, values in _sections(sections):
            if fnmatch.fnmatch(node, "/" + pattern.lstrip("/").replace("**/", "*")):
                given = given or values.get("serial_no", "")
    return {"serial_no": "_" + given.lstrip("_")} if given else {}


def _sections(values: dict, path: str = "") -> list[tuple[str, dict]]:
    if "ros__parameters" in values:
        return [(path, values["ros__parameters"])]
    nested = ((key, value) for key, value in values.items() if isinstance(value, dict))
    return [section for key, value in nested for section in _sections(value, f"{path}/{key.strip('/')}")]


def _is_installed(package: str) -> bool:
    try:
        return bool(get_package_prefix(package))
    except PackageNotFoundError:
        return False


def _has_hands(recording: Path) -> bool:
    """Read as text, since `ros2 launch` may run outside the environment that has our libraries."""
    metadata = (recording if recording.is_dir() else recording.parent) / "metadata.yaml"
    if metadata.is_file():
        return f"{PACKAGE}/msg/Hands" in metadata.read_text()
    return recording.suffix == ".npz"


def _realsense(given: dict[str, str], namespace: str, files: list[str]) -> Node:
    if not _is_installed("realsense2_camera"):
        raise RuntimeError(
            "realsense2_camera is not installed. Run `rosdep install`, or add camera:=synthetic, "
            "camera:=/your_camera or bag:=FOLDER."
        )
    if not re.fullmatch(r"\d+x\d+(x\d+)?", resolution := given["resolution"].lower()):
        raise RuntimeError(f"resolution:={resolution} is not WIDTHxHEIGHT. Write it like 1280x720, or 1280x720x15.")
    profiles = dict.fromkeys(PROFILES, resolution if resolution.count("x") == 2 else f"{resolution}x30")
    # Its frames are named after this, and two cameras' must differ.
    name = {"camera_name": "_".join([*filter(None, namespace.split("/")), "camera"])}
    serial_number = _serial_number(given["serial_no"], files, f"/{namespace}/camera/camera".replace("//", "/"))
    return Node(
        package="realsense2_camera",
        executable="realsense2_camera_node",
        namespace=f"{namespace}/camera".lstrip("/"),
        name="camera",
        parameters=[REALSENSE | profiles | name, *files, *([serial_number] if serial_number else [])],
        additional_env=_camera_environment(),
        output="screen",
        respawn=True,
        respawn_delay=2.0,
    )


def _nodes(context: LaunchContext) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    namespace = given["namespace"].strip("/")
    camera = given["camera"]
    bag = given["bag"]
    own_files = [str(Path(given["params"]).expanduser())] if given["params"] else []
    if own_files and not Path(own_files[0]).is_file():
        raise RuntimeError(f"params:={given['params']} is not a file. Check the path.")

    clock = {"use_sim_time": True} if given["use_sim_time"].lower() == "true" else {}
    is_webcam = not bag and bool(re.fullmatch(r"\d+|/dev/.+|(rtsps?|https?)://.+", camera, re.IGNORECASE))
    if bag or camera != "realsense":
        for name in ("serial_no",) if is_webcam else ("resolution", "serial_no"):
            if given[name] != ARGUMENTS[name][0]:
                raise RuntimeError(f"{name}:= has no effect unless this launch starts such a camera. Leave it out.")
    view = {"true": True, "false": False}.get(given["view"].lower(), given["view"])
    view = f":{view}" if given["view"].isdigit() else view
    consumers = {name: executable for name, executable in CONSUMERS.items() if given[name].lower() != "false"}

    def ours(
        executable: str, remappings: tuple = (), environment: dict | None = None, **values: bool | str | list[str]
    ) -> Node:
        texts = {
            name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
            for name, value in values.items()
            if value
        }
        return Node(
            package=PACKAGE,
            executable=executable,
            namespace=namespace or None,
            parameters=[str(CONFIG / "fusion.yaml"), *own_files, *([texts | clock] if texts or clock else [])],
            remappings=remappings,
            additional_env=environment or {},
            output="screen",
            # Half a system is worse than none, and a recording's end ends the launch.
            on_exit=Shutdown(),
        )

    nodes = []
    running = ""
    if bag or camera == "synthetic":
        perform = ROBOT_DEMO if "robot" in consumers else []
        # There must be time to look at the page, but nothing may be commanded twice.
        loop = bool(view) and not consumers
        environment = _camera_environment() | {"GESTURE_CAMERA": ""}
        nodes.append(ours("camera_player", (), environment, source=bag, perform=perform, loop=loop))
    elif is_webcam:
        # As a parameter, an address's password could be read by the whole network.
        environment = _camera_environment() | {"GESTURE_CAMERA": camera}
        nodes.append(ours("camera_player", (), environment, resolution=given["resolution"]))
    elif camera == "realsense":
        nodes.append(_realsense(given, namespace, own_files))
    else:
        running = camera
    listening = _listener_environment() if running else {}
    if given["hands"] or (bag and _has_hands(Path(bag).expanduser())):
        remappings = (("hands", given["hands"]),) if given["hands"] and not bag else ()
        nodes.append(ours("gesture_recognizer", remappings, listening, camera=running, model=given["model"], view=view))
    else:
        nodes.append(ours("fusion", (), listening, camera=running, model=given["model"], view=view))
    for name, executable in consumers.items():
        config = str(CONFIG / f"{name}.yaml") if given[name].lower() == "true" else given[name]
        nodes.append(ours(executable, config=config, model=given["model"]))
    if given["rviz"].lower() == "true" and not _is_installed("rviz2"):
        nodes.append(LogInfo(msg="RViz is not installed, so it is not opened. Install the package rviz2."))
    elif given["rviz"].lower() == "true":
        arguments = [str(Path(get_package_prefix("rviz2")) / "lib/rviz2/rviz2"), "-d", str(CONFIG / "gestures.rviz")]
        remappings = (("hands", given["hands"]),) if given["hands"] and not bag else ()
        options = {"namespace": namespace or None, "remappings": remappings, "parameters": [clock] if clock else []}
        nodes.append(Node(package=PACKAGE, executable="rviz", arguments=arguments, **options))
    return nodes


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_nodes)])
