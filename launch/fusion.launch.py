"""A camera, the hand tracker and the gesture recognizer, and optionally what acts on gestures."""

import os
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

PACKAGE = "gesture_recognition"
CONFIG = Path(get_package_share_directory(PACKAGE)) / "config"
CONSUMERS = {"robot": "robot_commander", "home": "mqtt_bridge", "keys": "key_presser"}
ARGUMENTS = {
    "camera": ("realsense", "realsense, synthetic, or the namespace of a running camera, such as /camera"),
    "bag": ("", "a bag, video or landmark recording to play instead of a camera"),
    "hands": ("", "another tracker's Hands topic; ours is then not started"),
    "model": ("", "a shipped model or a model folder"),
    "namespace": ("", "for every node and topic"),
    "params": ("", "a parameter file that overrides config/fusion.yaml"),
    "robot": ("false", "a YAML file of robot commands, or true for the example"),
    "home": ("false", "a YAML file for the MQTT bridge, or true for the example"),
    "keys": ("false", "a YAML file of key presses, or true for the example"),
    "rviz": ("false", "true opens RViz on the debug image and markers"),
}
REALSENSE = {
    "align_depth.enable": True,
    "enable_sync": True,
    "rgb_camera.color_profile": "640x480x30",
    "depth_module.depth_profile": "640x480x30",
    "enable_infra1": False,
    "enable_infra2": False,
}


def _camera_environment() -> dict[str, str]:
    """Room for whole images in shared memory, unless the user has set Fast DDS up in their own way."""
    names = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
    if any(name in os.environ for name in (*names, "FASTDDS_BUILTIN_TRANSPORTS")):
        return {}
    return dict.fromkeys(names, str(CONFIG / "fastdds.xml"))


def _has_hands(recording: Path) -> bool:
    """Read as text, since `ros2 launch` may run outside the environment that has our libraries."""
    metadata = (recording if recording.is_dir() else recording.parent) / "metadata.yaml"
    if metadata.is_file():
        return f"{PACKAGE}/msg/Hands" in metadata.read_text()
    return recording.suffix == ".npz"


def _realsense(namespace: str, files: list[str]) -> Node:
    try:
        get_package_share_directory("realsense2_camera")
    except PackageNotFoundError:
        raise RuntimeError(
            "realsense2_camera is not installed. Run `rosdep install`, or add camera:=synthetic, "
            "camera:=/your_camera or bag:=FOLDER."
        ) from None
    return Node(
        package="realsense2_camera",
        executable="realsense2_camera_node",
        namespace=f"{namespace}/camera".lstrip("/"),
        name="camera",
        parameters=[REALSENSE, *files],
        additional_env=_camera_environment(),
        output="screen",
    )


def _nodes(context: LaunchContext) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    namespace, camera, bag = given["namespace"].strip("/"), given["camera"], given["bag"]
    own_files = [str(Path(given["params"]).expanduser())] if given["params"] else []
    if own_files and not Path(own_files[0]).is_file():
        raise RuntimeError(f"params:={given['params']} is not a file. Check the path.")

    def ours(executable: str, remappings: tuple[tuple[str, str], ...] = (), **values: str) -> Node:
        texts = {name: ParameterValue(value, value_type=str) for name, value in values.items() if value}
        return Node(
            package=PACKAGE,
            executable=executable,
            namespace=namespace or None,
            parameters=[str(CONFIG / "fusion.yaml"), *own_files, *([texts] if texts else [])],
            remappings=remappings,
            additional_env=_camera_environment() if executable == "camera_player" else {},
            output="screen",
            # Half a system is worse than none, and a recording's end ends the launch.
            on_exit=Shutdown(),
        )

    nodes, running = [], ""
    if bag or camera == "synthetic":
        nodes.append(ours("camera_player", source=bag))
    elif camera == "realsense":
        nodes.append(_realsense(namespace, own_files))
    else:
        running = camera
    if given["hands"] or (bag and _has_hands(Path(bag).expanduser())):
        remappings = (("hands", given["hands"]),) if given["hands"] and not bag else ()
        nodes.append(ours("gesture_recognizer", remappings, camera=running, model=given["model"]))
    else:
        nodes.append(ours("fusion", camera=running, model=given["model"]))
    for name, executable in CONSUMERS.items():
        if given[name].lower() != "false":
            config = str(CONFIG / f"{name}.yaml") if given[name].lower() == "true" else given[name]
            nodes.append(ours(executable, config=config, model=given["model"]))
    if given["rviz"].lower() == "true":
        arguments = ["-d", str(CONFIG / "gestures.rviz")]
        nodes.append(Node(package="rviz2", executable="rviz2", namespace=namespace or None, arguments=arguments))
    return nodes


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_nodes)])
