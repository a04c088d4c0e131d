"""Starting nodes in one process, and stopping them cleanly."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..core.errors import GestureError
from .executor import FrameExecutor

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_stopping = False


def stop(*_: object) -> None:
    """End the process after the callback that is running."""
    global _stopping  # noqa: PLW0603 - a signal handler can only set a flag
    _stopping = True


def exit_if_stopped() -> None:
    """For a callback that may wait for long."""
    if _stopping:
        sys.exit(0)


def start_ros(arguments: list[str] | None = None) -> None:
    # We subscribe only to topics that we see published, and a discovery server tells only a super client of those.
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        os.environ.setdefault("ROS_SUPER_CLIENT", "true")
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)


def run(create: Callable[[], Sequence[Any]]) -> None:
    """ROS outlives a signal here, so that each node's `destroy_node` can still publish."""
    for number in SIGNALS:
        signal.signal(number, stop)
    start_ros()
    nodes: Sequence[Node] = ()
    executor = FrameExecutor()
    try:
        nodes = create()
        for node in nodes:
            executor.add_node(node)
        while not _stopping:
            executor.step()
    except GestureError as error:
        get_logger("gesture_recognition").fatal(str(error))
        sys.exit(1)
    finally:
        for node in nodes:
            node.destroy_node()
        executor.shutdown(timeout_sec=1)
        rclpy.shutdown()
        # Python restores the default handlers as it exits, and launch may send a second signal.
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
