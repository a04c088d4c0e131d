"""The `mqtt_bridge` node: gestures for Home Assistant."""

from typing import Any

from ..consumers.home import HomeBridge, HomeSettings
from ..sources.messages import VOCABULARY
from . import runner
from .consumer import ConsumerNode
from .interfaces import LATCHED, interface


class MqttBridgeNode(ConsumerNode[HomeSettings]):
    def __init__(self) -> None:
        super().__init__("mqtt_bridge", HomeSettings)
        self._bridge = HomeBridge(self.settings, self.get_logger().warning)
        self.create_subscription(
            interface(VOCABULARY), "vocabulary", lambda words: self._bridge.set_labels(words.gestures), LATCHED
        )

    def on_gesture(self, gesture: Any) -> None:
        if self.allow(gesture):
            self._bridge.send(gesture.label, gesture.confidence, gesture.handedness)

    def on_armed(self, *, armed: bool) -> None:
        self._bridge.set_armed(armed=armed)

    def destroy_node(self) -> None:
        self._bridge.close()
        super().destroy_node()


def main() -> None:
    runner.run(lambda: [MqttBridgeNode()])
