"""The `gesture_printer` node, which prints each gesture. It is also the least that a subscriber needs."""

from typing import Any

from rclpy.node import Node

from ..sources.messages import GESTURE
from . import runner
from .interfaces import EVENTS, interface


def _print(gesture: Any) -> None:
    about = f"confidence {gesture.confidence:.2f}, {gesture.handedness} hand, {gesture.position.z:.2f} m away"
    print(f"/gesture: {gesture.label:<12} ({about})", flush=True)


def _create() -> list[Node]:
    node = Node("gesture_printer")
    node.create_subscription(interface(GESTURE), "gesture", _print, EVENTS)
    return [node]


def main() -> None:
    runner.run(_create)
