"""What every consumer node shares: its file, its topics, and the age of each event."""

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic

from pydantic import Field
from rclpy.node import Node
from std_msgs.msg import Bool

from ..consumers.arming import Arming, C, read_consumer_file
from ..consumers.base import Consumer
from ..core.errors import SettingsError
from ..core.frames import NS_PER_S, Event
from ..core.settings import Settings
from ..models.folder import read_model
from ..recognition.holds import Phase, PoseEvent
from ..sources.messages import CONSUMER_STATUS, GESTURE, HELD_POSE, read_event
from .interfaces import EVENTS, LATCHED, STEADY, build, interface
from .parameters import declare


class ConsumerParameters(Settings):
    config: str = Field("", description="The node's YAML file.")
    model: str = Field("default", description="The recognizer's model, whose labels the file may use.")


class ConsumerNode(Node, Generic[C]):
    """Call `serve` with the consumer that is made from `settings` and `arming`."""

    def __init__(self, name: str, kind: type[C]) -> None:
        super().__init__(name)
        parameters = declare(self, ConsumerParameters)
        if not parameters.config:
            raise SettingsError(f"{name} needs its YAML file: add --ros-args -p config:=FILE.")
        self.origin = parameters.config
        self.settings: C = read_consumer_file(kind, Path(parameters.config), read_model(parameters.model).description)
        self.arming = Arming(self.settings.arming, self.get_logger().info)
        self._was_armed: bool | None = None

    def serve(self, consumer: Consumer) -> None:
        self._consumer = consumer
        self._armed = self.create_publisher(Bool, "~/armed", LATCHED)
        self._statuses = self.create_publisher(interface(CONSUMER_STATUS), "consumer_status", EVENTS)
        self.create_subscription(interface(GESTURE), "gesture", self._receive_gesture, EVENTS)
        self.listen(HELD_POSE, "held_pose", self.on_pose)
        self.create_timer(0.1, self.tick, clock=STEADY)

    def listen(self, kind: str, topic: str, take: Callable[[PoseEvent, float, float], None]) -> None:
        """`take` gets each report of something held, the time and the report's age."""

        def receive(message: Any) -> None:
            event = read_event(message)
            phase = Phase(min(message.phase, Phase.ENDED))
            report = PoseEvent(phase, 0, event, event.start_ns, getattr(message, "value", 0.0))
            take(report, time.monotonic(), self._age_s(event))

        self.create_subscription(interface(kind), topic, receive, EVENTS)

    def on_pose(self, pose: PoseEvent, now_s: float, age_s: float) -> None:
        self._consumer.held(pose, now_s, age_s)

    def _age_s(self, event: Event) -> float:
        return float(self.get_clock().now().nanoseconds - event.stamp_ns) / NS_PER_S

    def _receive_gesture(self, message: Any) -> None:
        gesture = read_event(message)
        self._consumer.gesture(gesture, time.monotonic(), self._age_s(gesture))

    def tick(self) -> None:
        now_s = time.monotonic()
        self._consumer.tick(now_s)
        status = self._consumer.status(now_s)
        if status.armed != self._was_armed:
            self._was_armed = status.armed
            self._armed.publish(Bool(data=status.armed))
        if self._statuses.get_subscription_count():
            fields = asdict(status)
            spot = build.point(fields.pop("spot_m"))
            self._statuses.publish(interface(CONSUMER_STATUS)(spot=spot, **fields))

    def destroy_node(self) -> None:
        self._consumer.close()
        # Whatever still arrives must command nothing.
        self._consumer = Consumer(self.arming)
        self.on_closed()
        super().destroy_node()

    def on_closed(self) -> None:
        """The last chance to publish."""
