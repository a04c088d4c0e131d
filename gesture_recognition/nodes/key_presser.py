"""The `key_presser` node: gestures as key presses, for a browser or any other window."""

from rclpy.node import Node

from ..consumers.keys import Keyboard, KeySettings
from . import runner
from .consumer import ConsumerNode


def _create() -> list[Node]:
    node = ConsumerNode("key_presser", KeySettings)
    node.serve(Keyboard(node.settings, node.arming))
    return [node]


def main() -> None:
    runner.run(_create)
