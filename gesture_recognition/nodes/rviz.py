"""Opens RViz once the camera's frame is known, so that its fixed frame suits any camera."""

import os
import signal
import sys
from typing import Any

from rclpy.node import Node
from rclpy.utilities import remove_ros_args

from ..sources.messages import HANDS
from . import runner
from .interfaces import EVENTS, interface


def main() -> None:
    """The arguments are RViz's command line."""
    frame_ids: list[str] = []

    def note(message: Any) -> None:
        frame_ids.append(message.header.frame_id)
        runner.stop()

    def create() -> list[Node]:
        node = Node("rviz_opener")
        node.create_subscription(interface(HANDS), "hands", note, EVENTS)
        node.get_logger().info("RViz opens with the first frame.")
        return [node]

    program, *arguments = remove_ros_args(sys.argv)[1:]
    ros_arguments = sys.argv[sys.argv.index("--ros-args") :] if "--ros-args" in sys.argv else []
    runner.run(create)
    if frame_ids:
        # An ignored signal would stay ignored in RViz.
        for number in runner.SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        os.execv(program, [program, *arguments, *(["-f", frame_ids[0]] if frame_ids[0] else []), *ros_arguments])  # noqa: S606
