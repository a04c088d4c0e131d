"""The `hand_tracker` node: camera topics in, `hands` out."""

from typing import Protocol

from rclpy.node import Node

from ..core.frames import Frame
from ..core.problems import Problems
from ..sources.messages import HANDS
from ..sources.topics import COLOUR, DEPTH, HAND_JOINTS
from ..tracking.tracker import HandTracker, TrackerSettings
from . import runner
from .feed import Feed, FeedSettings
from .health import Health
from .interfaces import advertise, build, interface
from .parameters import declare


class TrackerParameters(FeedSettings, TrackerSettings):
    pass


class Listener(Protocol):
    """A node in the same process, which takes frames without a second subscription."""

    enabled: bool
    problems: Problems

    def on_frame(self, frame: Frame) -> None: ...


class HandTrackerNode(Node):
    def __init__(self, listener: Listener | None = None) -> None:
        super().__init__("hand_tracker")
        settings = declare(self, TrackerParameters)
        self._tracker = HandTracker(settings)
        self._listener = listener
        self._publisher = advertise(self, interface(HANDS), HAND_JOINTS)
        problems = Feed(self, settings.camera, (COLOUR, DEPTH), self._on_frame).problems
        self._health = Health(self, problems)
        if listener:
            listener.problems = problems

    def _on_frame(self, frame: Frame) -> None:
        listener = self._listener if self._listener and self._listener.enabled else None
        subscribed = self._publisher.get_subscription_count()
        if listener or subscribed:
            frame = self._tracker.process(frame)
        if listener:
            listener.on_frame(frame)
        if subscribed:
            self._publisher.publish(build.hands(frame))
        self._health.note(frame)


def main() -> None:
    runner.run(lambda: [HandTrackerNode()])
