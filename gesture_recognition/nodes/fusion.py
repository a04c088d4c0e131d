"""The tracker and the recognizer in one process, sharing one subscription to the camera."""

from rclpy.node import Node

from . import runner
from .gesture_recognizer import GestureRecognizerNode
from .hand_tracker import HandTrackerNode


def _create() -> list[Node]:
    recognizer = GestureRecognizerNode(subscribe=False)
    return [HandTrackerNode(recognizer), recognizer]


def main() -> None:
    runner.run(_create)
