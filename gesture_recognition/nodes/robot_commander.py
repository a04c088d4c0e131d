"""The `robot_commander` node: gestures and poses as messages, service calls and velocities."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.exceptions import NameValidationException

from ..consumers.filling import fill
from ..consumers.robot import Call, Publish, RobotSettings, Teleop
from ..core.errors import SettingsError
from . import runner
from .consumer import ConsumerNode
from .interfaces import EVENTS, interface

_TELEOP_PERIOD_S = 0.02


class RobotCommanderNode(ConsumerNode[RobotSettings]):
    def __init__(self) -> None:
        super().__init__("robot_commander", RobotSettings)
        self._effects: dict[tuple[str | None, str | None], list[Callable[[], object]]] = {}
        teleop, self._teleop = self.settings.teleop, Teleop(self.settings.teleop)
        self._drive_timer = self.create_timer(
            _TELEOP_PERIOD_S, lambda: self._drive(time.monotonic()), clock=self.steady_clock
        )
        key = "teleop.topic"
        try:
            if teleop.poses:
                self._velocities = self.create_publisher(TwistStamped if teleop.stamped else Twist, teleop.topic, 1)
            for number, action in enumerate(self.settings.actions):
                key, effects = (f"actions.{number}", self._effects.setdefault((action.gesture, action.pose), []))
                effects += [self._publisher(action.publish)] if action.publish else []
                effects += [self._caller(action.call)] if action.call else []
        except (SettingsError, NameValidationException) as error:
            raise SettingsError(f"{self.origin}: {key}: {error}") from error

    def _publisher(self, effect: Publish) -> Callable[[], object]:
        if "/msg/" not in effect.type:
            raise SettingsError("publish.type must be a message, like std_msgs/msg/String.")
        message = fill(interface(effect.type)(), effect.message, "publish.message", interface)
        return functools.partial(self._publish, self.create_publisher(type(message), effect.topic, EVENTS), message)

    def _publish(self, publisher: Any, message: Any) -> None:
        if hasattr(getattr(message, "header", None), "stamp"):
            message.header.stamp = self.get_clock().now().to_msg()
        publisher.publish(message)

    def _caller(self, effect: Call) -> Callable[[], object]:
        if "/srv/" not in effect.type:
            raise SettingsError("call.type must be a service, like std_srvs/srv/Trigger.")
        request = fill(interface(effect.type).Request(), effect.request, "call.request", interface)
        return functools.partial(self._call, self.create_client(interface(effect.type), effect.service), request)

    def _call(self, client: Any, request: Any) -> None:
        """A call is never kept for a server that comes later: by then it would be stale."""
        if client.service_is_ready():
            client.remove_pending_request(client.call_async(request))
        else:
            self.problems.report(client.srv_name, f"Nobody serves {client.srv_name}; the call was dropped.")

    def _act(self, event: Any, cause: tuple[str | None, str | None]) -> None:
        if cause in self._effects and self.allow(event):
            for effect in self._effects[cause]:
                effect()

    def on_gesture(self, gesture: Any) -> None:
        self._act(gesture, (gesture.label, None))

    def on_pose(self, pose: Any) -> None:
        if pose.phase == pose.BEGAN:
            self._act(pose, (None, pose.label))
        if pose.phase == pose.ENDED:
            self._teleop.release(pose.label, pose.hand_id)
        elif pose.label in self.settings.teleop.poses and self.allow(pose):
            self._teleop.hold(pose.label, pose.hand_id, time.monotonic())
            if self._drive_timer.is_canceled():
                self._drive_timer.reset()

    def _drive(self, now_s: float) -> None:
        if (velocity := self._teleop.command(now_s)) is None:
            self._drive_timer.cancel()
            return
        twist, teleop = Twist(), self.settings.teleop
        twist.linear.x, twist.linear.y = velocity.forward_m_s, velocity.left_m_s
        twist.angular.z = velocity.turn_left_rad_s
        stamped = TwistStamped(twist=twist)
        stamped.header.frame_id = teleop.frame_id
        self._publish(self._velocities, stamped if teleop.stamped else twist)

    def destroy_node(self) -> None:
        self._drive(math.inf)
        super().destroy_node()


def main() -> None:
    runner.run(lambda: [RobotCommanderNode()])
