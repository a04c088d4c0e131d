"""Live frames for a command: from a webcam, a stream or the running ROS graph."""

import argparse
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.addresses import is_camera
from ..core.errors import SourceError
from .options import refuse

if TYPE_CHECKING:
    from ..core.frames import Frame
    from ..nodes.live_graph import LiveGraph


def live_graph(camera: str) -> AbstractContextManager["LiveGraph"]:
    try:
        from ..nodes.live_graph import connect
    except ImportError as error:
        raise SourceError(
            f"Live topics need ROS ({error}). Source your workspace and use "
            "`ros2 run gesture_recognition gesture`, or name a webcam (--camera 0) or a recording."
        ) from error
    return connect(camera)


@contextmanager
def live_frames(arguments: argparse.Namespace) -> Iterator[Iterator["Frame"]]:
    """From what `--camera` names."""
    from ..sources.cameras import Camera

    def as_filmed(frames: Iterator["Frame"]) -> Iterator["Frame"]:
        return (replace(frame, mirrored=True) if arguments.mirrored else frame for frame in frames)

    if is_camera(arguments.camera):
        yield as_filmed(Camera(arguments.camera, resolution=arguments.resolution).frames())
    else:
        refuse(arguments, "--resolution", "on ROS topics")
        with live_graph(arguments.camera) as graph:
            yield as_filmed(graph.frames())
