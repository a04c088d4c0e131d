"""The `key_presser` node: gestures as key presses, for a browser or any other window."""

from typing import Any

from ..consumers.keys import Keyboard, KeySettings
from . import runner
from .consumer import ConsumerNode


class KeyPresserNode(ConsumerNode[KeySettings]):
    def __init__(self) -> None:
        super().__init__("key_presser", KeySettings)
        self._keyboard = Keyboard(self.settings)

    def on_gesture(self, gesture: Any) -> None:
        if gesture.label in self._keyboard.chords and self.allow(gesture):
            self._keyboard.press(gesture.label)


def main() -> None:
    runner.run(lambda: [KeyPresserNode()])
