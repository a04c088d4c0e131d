"""The commander's way to a robot: topics, services, action servers and tf2."""

import math
import time
from typing import Any

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.time import Time

from ..consumers.filling import fill
from ..consumers.places import NoTransformError
from ..consumers.robot import Action, AnyEffect, Call, Publish, RobotSettings, SendGoal
from ..consumers.values import example_values
from ..core.errors import SettingsError
from ..core.frames import Array, Event
from ..sources.registration import transform_matrix
from .calls import Calls
from .goals import Goals
from .interfaces import EVENTS, interface

_KINDS = {
    Publish: ("publish", "msg", "a message, like std_msgs/msg/String"),
    Call: ("call", "srv", "a service, like std_srvs/srv/Trigger"),
    SendGoal: ("send_goal", "action", "an action, like nav2_msgs/action/NavigateToPose"),
}
_EXIT_PATIENCE_S = 2.0
_LINGER_S = 1.0
"""A busy subscriber may hear that we have gone before it reads our last message, the stop, and then drops it."""


def _message(effect: AnyEffect) -> Any:
    key, folder, example = _KINDS[type(effect)]
    if f"/{folder}/" not in effect.type:
        raise SettingsError(f"{key}.type must be {example}.")
    kind = interface(effect.type)
    kind = kind if isinstance(effect, Publish) else kind.Request if isinstance(effect, Call) else kind.Goal
    return fill(kind(), effect.content, f"{key}.{effect.CONTENT}", interface)


class RobotLink:
    def __init__(self, node: Node, settings: RobotSettings) -> None:
        """Every action is tried with example values, so that a mistake stops the start."""
        self._node = node
        self._sent_s = -math.inf
        self._publishers: dict[tuple[str, str], Any] = {}
        self._calls: dict[tuple[str, str], Calls] = {}
        self._goals: dict[tuple[str, str], Goals] = {}
        for number, action in enumerate(settings.actions):
            try:
                if effect := action.with_values(example_values()).effect:
                    _message(effect)
                    self._sender(effect)
            except (SettingsError, NameValidationException) as error:
                raise SettingsError(f"actions.{number}: {error}") from error
        if settings.needs_tf2:
            try:
                import tf2_ros  # noqa: PLC0415 - the pip build of ROS lacks it
            except ImportError as error:
                raise SettingsError("Transforms need tf2_ros. Install it, or give camera_mounting.") from error
            self._tf2 = tf2_ros
            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self._buffer, node)

    def _sender(self, effect: AnyEffect) -> Any:
        kind = interface(effect.type)
        if isinstance(effect, Publish):
            if (key := (effect.topic, effect.type)) not in self._publishers:
                self._publishers[key] = self._node.create_publisher(kind, effect.topic, EVENTS)
            return self._publishers[key]
        if isinstance(effect, Call):
            if (key := (effect.service, effect.type)) not in self._calls:
                self._calls[key] = Calls(self._node, kind, effect.service)
            return self._calls[key]
        if (key := (effect.action, effect.type)) not in self._goals:
            self._goals[key] = Goals(self._node, kind, effect.action)
        return self._goals[key]

    def _servers(self) -> list[Calls | Goals]:
        return [*self._calls.values(), *self._goals.values()]

    def publish(self, publisher: Any, message: Any) -> None:
        """A header's stamp is filled in, unless it has one."""
        stamp = getattr(getattr(message, "header", None), "stamp", None)
        if stamp is not None and not (stamp.sec or stamp.nanosec):
            message.header.stamp = self._node.get_clock().now().to_msg()
        publisher.publish(message)
        self._sent_s = time.monotonic()

    def act(self, action: Action) -> None:
        if (effect := action.effect) is None:
            return
        try:
            message = _message(effect)
        except SettingsError as error:
            self._node.get_logger().warning(f"Sent nothing: {error}")
            return
        if isinstance(effect, Publish):
            self.publish(self._sender(effect), message)
        else:
            self._sender(effect).send(message)
            self._sent_s = time.monotonic()

    def is_busy(self) -> bool:
        return any(server.is_busy() for server in self._servers())

    def cancel(self) -> None:
        for server in self._servers():
            server.cancel()

    def tick(self) -> None:
        for server in self._servers():
            server.tick()

    def transform(self, frame: str, event: Event) -> Array:
        try:
            found = self._buffer.lookup_transform(frame, event.frame_id, Time(nanoseconds=max(event.stamp_ns, 0)))
        except self._tf2.TransformException as error:
            raise NoTransformError(f"tf2 has no transform from '{event.frame_id}' to '{frame}' ({error})") from error
        return transform_matrix(found.transform)

    def _is_settled(self) -> bool:
        """A goal that is not yet accepted can be cancelled only once it is."""
        has_lingered = time.monotonic() - self._sent_s > _LINGER_S
        return has_lingered and all(goals.is_settled() for goals in self._goals.values())

    def settle(self) -> None:
        """Before an exit, so that what stops the robot arrives."""
        until_s = time.monotonic() + _EXIT_PATIENCE_S
        while not self._is_settled() and time.monotonic() < until_s:
            rclpy.spin_once(self._node, executor=self._node.executor, timeout_sec=0.05)
