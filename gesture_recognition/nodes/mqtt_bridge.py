"""The `mqtt_bridge` node: gestures, held poses and the dial for Home Assistant."""

from rclpy.node import Node

from ..consumers.home import Home
from ..consumers.mqtt import HomeSettings
from ..sources.messages import DIAL, VOCABULARY
from . import runner
from .consumer import ConsumerNode
from .interfaces import LATCHED, interface


def _create() -> list[Node]:
    node = ConsumerNode("mqtt_bridge", HomeSettings)
    home = Home(node.settings, node.arming, node.get_logger().warning)
    node.serve(home)
    node.listen(DIAL, "dial", home.dial)
    node.create_subscription(
        interface(VOCABULARY), "vocabulary", lambda words: home.vocabulary(words.gestures, words.poses), LATCHED
    )
    return [node]


def main() -> None:
    runner.run(_create)
