"""The `camera_player` node: the synthetic hand or a recording, published as a camera would."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field
from rclpy.node import Node

from ..core.frames import NS_PER_S, Frame
from ..core.settings import Settings
from ..sources.source import Source
from ..sources.synthetic.camera import DEMO, SyntheticCamera, choreograph
from . import runner
from .interfaces import EVENTS, build
from .parameters import declare

_SETTLE_S = 1.0
"""For subscribers to find all the topics before the first frame, and to finish after the last."""
_LONGEST_PAUSE_NS = 5 * NS_PER_S


class PlayerSettings(Settings):
    source: str = Field("", description="A bag, video or landmark recording; empty for the synthetic hand.")
    perform: tuple[str, ...] = Field(DEMO, description="What the synthetic hand performs.")


def _frames(settings: PlayerSettings) -> Iterator[Frame]:
    if settings.source:
        return Source(Path(settings.source).expanduser()).frames()
    return SyntheticCamera(choreograph(settings.perform)).frames()


class CameraPlayerNode(Node):
    """Waits for a subscriber, plays once with stamps moved to the present, and exits."""

    def __init__(self) -> None:
        super().__init__("camera_player")
        frames = _frames(declare(self, PlayerSettings))
        # The first frames may lack a stream that comes up a moment later.
        opening = list(itertools.islice(frames, 15))
        self._frames = itertools.chain(opening, frames)
        types = {topic: type(m) for frame in opening for topic, m in build.camera_messages(frame).items()}
        self._topics: dict[str, Any] = {t: self.create_publisher(kind, t, EVENTS) for t, kind in types.items()}
        self._timer = self.create_timer(0.1, self._await_subscriber)
        self._clock_ns: tuple[int, int] | None = None

    def _await_subscriber(self) -> None:
        if any(publisher.get_subscription_count() for publisher in self._topics.values()):
            time.sleep(_SETTLE_S)
            self._timer.cancel()
            self._timer = self.create_timer(0.001, self._play)

    def _play(self) -> None:
        if (frame := next(self._frames, None)) is None:
            time.sleep(_SETTLE_S)
            runner.stop()
            return
        recorded_ns, played_ns = self._clock_ns or (frame.stamp_ns, self.get_clock().now().nanoseconds)
        gap_ns = frame.stamp_ns - recorded_ns
        played_ns += gap_ns if 0 <= gap_ns < _LONGEST_PAUSE_NS else _LONGEST_PAUSE_NS
        self._clock_ns = frame.stamp_ns, played_ns
        messages = build.camera_messages(replace(frame, stamp_ns=played_ns))
        time.sleep(max(played_ns - self.get_clock().now().nanoseconds, 0) / NS_PER_S)
        for topic in (topic for topic in messages if topic in self._topics):
            self._topics[topic].publish(messages[topic])


def main() -> None:
    runner.run(lambda: [CameraPlayerNode()])
