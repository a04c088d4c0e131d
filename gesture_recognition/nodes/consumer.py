"""What every consumer node shares: its file, the wake pose, and the refusal of stale events."""

import time
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import Field
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Bool

from ..consumers.arming import Arming, ConsumerSettings
from ..core.errors import SettingsError
from ..core.frames import NS_PER_S
from ..core.problems import Problems
from ..core.settings import Settings, load_settings
from ..models.folder import read_model
from ..sources.messages import GESTURE, HELD_POSE, stamp_ns
from .interfaces import EVENTS, LATCHED, interface
from .parameters import declare

C = TypeVar("C", bound=ConsumerSettings)


class ConsumerParameters(Settings):
    config: str = Field("", description="The node's YAML file.")
    model: str = Field("default", description="The recognizer's model, whose labels the file may use.")


class ConsumerNode(Node, Generic[C]):
    def __init__(self, name: str, kind: type[C]) -> None:
        super().__init__(name)
        parameters = declare(self, ConsumerParameters)
        if not parameters.config:
            raise SettingsError(f"{name} needs its YAML file: add --ros-args -p config:=FILE.")
        self.origin = parameters.config
        self.settings: C = load_settings(kind, Path(parameters.config).expanduser())
        description = read_model(parameters.model).description
        self.settings.check_names(description.gestures, description.poses, self.origin)
        self.problems, self.steady_clock = (
            Problems(self.get_logger().warning),
            Clock(clock_type=ClockType.STEADY_TIME),
        )
        self._arming = Arming(self.settings.arming)
        self._was_armed: bool | None = None
        self._armed = self.create_publisher(Bool, "~/armed", LATCHED)
        self.create_subscription(interface(GESTURE), "gesture", self._receive_gesture, EVENTS)
        self.create_subscription(interface(HELD_POSE), "held_pose", self._receive_pose, EVENTS)
        self.create_timer(0.1, self._publish_armed, clock=self.steady_clock)

    def on_gesture(self, gesture: Any) -> None:
        """Called for fresh gestures. Ask `allow` before acting."""

    def on_pose(self, pose: Any) -> None:
        """Called for fresh poses, and for every pose's end."""

    def on_armed(self, *, armed: bool) -> None:
        """Called at each change."""

    def allow(self, event: Any) -> bool:
        return self._arming.allow(event.hand_id, time.monotonic())

    def _is_fresh(self, event: Any) -> bool:
        age_s = (self.get_clock().now().nanoseconds - stamp_ns(event)) / NS_PER_S
        if stale := self._arming.is_stale(age_s):
            self.problems.report(
                "stale",
                f"Ignoring events stamped {age_s:.2f} s ago; arming.max_age_s is {self.settings.arming.max_age_s}. "
                "Synchronise the machines' clocks, or set use_sim_time with a bag.",
            )
        return not stale

    def _receive_gesture(self, gesture: Any) -> None:
        if self._is_fresh(gesture):
            self.on_gesture(gesture)

    def _receive_pose(self, pose: Any) -> None:
        if pose.phase == pose.ENDED:
            self.on_pose(pose)
        elif self._is_fresh(pose):
            self._arming.see_pose(pose.label, pose.hand_id, time.monotonic())
            self.on_pose(pose)

    def _publish_armed(self) -> None:
        if (armed := self._arming.is_armed(time.monotonic())) != self._was_armed:
            self._was_armed = armed
            self._armed.publish(Bool(data=armed))
            self.on_armed(armed=armed)
