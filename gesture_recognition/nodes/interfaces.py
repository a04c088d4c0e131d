"""Message classes by name, and the QoS of our topics."""

import functools
import importlib
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile

from ..core.errors import SettingsError, suggest
from ..sources.messages import Builder

EVENTS = QoSProfile(depth=10)
"""Reliable and volatile: every subscriber gets each event, and a late one gets no old event."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@functools.cache
def interface(name: str) -> Any:
    """The class for a name like 'std_msgs/msg/String', or a service's or an action's."""
    module_name, _, class_name = name.replace("/", ".").rpartition(".")
    try:
        if module_name.rpartition(".")[2] not in ("msg", "srv", "action") or name.count("/") != 2:
            raise ImportError(name)
        module = importlib.import_module(module_name)
    except (ImportError, TypeError) as error:
        raise SettingsError(
            f"There is no type '{name}'. Write it like std_msgs/msg/String, and source its workspace."
        ) from error
    classes = [each for each in dir(module) if each[0].isupper()]
    if class_name not in classes:
        raise SettingsError(f"There is no type '{name}'. {suggest(class_name, classes)}")
    return getattr(module, class_name)


STEADY = Clock(clock_type=ClockType.STEADY_TIME)
"""For timers that must run also while simulated time stands still."""


def advertise(node: Node, kind: Any, topic: str, qos: QoSProfile | int = EVENTS) -> Any:
    """Without rclpy's QoS event handlers, which it would gather again for every camera message."""
    return node.create_publisher(kind, topic, qos, event_callbacks=PublisherEventCallbacks(use_default_callbacks=False))


build = Builder(interface, for_rclpy=True)
