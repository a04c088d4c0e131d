"""Reaching the running ROS graph from a command that also works without ROS."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from ..core.errors import SourceError

if TYPE_CHECKING:
    from ..nodes.live_graph import LiveGraph


def live_graph(camera: str) -> AbstractContextManager["LiveGraph"]:
    try:
        from ..nodes.live_graph import connect
    except ImportError as error:
        raise SourceError(
            f"Live topics need ROS ({error}). Source your workspace and use "
            "`ros2 run gesture_recognition gesture`, or name a recording."
        ) from error
    return connect(camera)
