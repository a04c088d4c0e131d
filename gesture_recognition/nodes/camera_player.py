"""The `camera_player` node: a webcam, a stream, a recording or the synthetic hand, published as a camera would."""

import itertools
import os
import time
from collections.abc import Iterator
from typing import Any

from pydantic import Field
from rclpy.node import Node

from ..core.addresses import RESOLUTION, is_camera
from ..core.frames import Frame
from ..core.problems import Problems
from ..core.settings import Settings
from ..playback import SYNTHETIC, in_real_time, recorded_frames
from ..simulation.camera import DEMO
from ..sources.cameras import Camera
from . import runner
from .interfaces import EVENTS, STEADY, build
from .parameters import declare

SOURCE_VARIABLE = "GESTURE_CAMERA"
"""Stands in for `source`. Anyone on the network can read a parameter, and an address may hold a password."""
_SETTLE_S = 1.0
"""For subscribers to find all the topics before the first frame, and to finish after the last."""
_OPENING_FRAMES = 15


class PlayerSettings(Settings):
    source: str = Field("", description="A device or a recording; empty for the synthetic hand.")
    perform: tuple[str, ...] = Field(DEMO, description="What the synthetic hand performs.")
    loop: bool = Field(False, description="Whether a recording starts again at its end.")
    resolution: str = Field(RESOLUTION, description="A webcam's, such as 1280x720.")


class CameraPlayerNode(Node):
    """Waits for a subscriber. A recording is played with its stamps moved to the present, and the node ends with it."""

    def __init__(self) -> None:
        super().__init__("camera_player")
        settings = declare(self, PlayerSettings)
        source = settings.source or os.environ.get(SOURCE_VARIABLE) or SYNTHETIC
        problems = Problems(self.get_logger().warning)
        self._frames: Iterator[Frame]
        if is_camera(source):
            self._frames = Camera(source, problems, settings.resolution).frames(runner.exit_if_stopped)
            opening = [next(self._frames)]
        else:
            frames = recorded_frames(source, perform=settings.perform, loop=settings.loop, problems=problems)
            # The first frames may lack a stream that comes up a moment later.
            opening = list(itertools.islice(frames, _OPENING_FRAMES))
            self._frames = in_real_time(itertools.chain(opening, frames))
        types = {topic: type(m) for frame in opening for topic, m in build.camera_messages(frame).items()}
        self._topics: dict[str, Any] = {t: self.create_publisher(kind, t, EVENTS) for t, kind in types.items()}
        self._timer = self.create_timer(0.1, self._await_subscriber, clock=STEADY)

    def _await_subscriber(self) -> None:
        if any(publisher.get_subscription_count() for publisher in self._topics.values()):
            time.sleep(_SETTLE_S)
            self._timer.cancel()
            self._timer = self.create_timer(0.001, self._play, clock=STEADY)

    def _play(self) -> None:
        if (frame := next(self._frames, None)) is None:
            time.sleep(_SETTLE_S)
            runner.stop()
            return
        for topic, message in build.camera_messages(frame).items():
            if topic in self._topics:
                self._topics[topic].publish(message)


def main() -> None:
    runner.run(lambda: [CameraPlayerNode()])
