"""Gestures as key presses."""

import string
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from ..core.errors import SettingsError, suggest
from ..core.frames import Event
from .arming import Arming, ConsumerSettings
from .base import Consumer


class KeySettings(ConsumerSettings):
    gestures: dict[str, str] = Field(default_factory=dict, description="each one's keys, such as alt+left")

    def gestures_used(self) -> Iterable[tuple[str, str]]:
        return [("gestures", name) for name in self.gestures]


class Keyboard(Consumer):
    name = "keys"

    def __init__(self, settings: KeySettings, arming: Arming) -> None:
        super().__init__(arming)
        try:
            from pynput import keyboard  # noqa: PLC0415 - it connects to the display as it loads
        except ModuleNotFoundError as error:
            raise SettingsError("Key presses need pynput. In the checkout, run: pip install '.[keys]'") from error
        except ImportError as error:
            raise SettingsError(
                "Key presses need an X11 session. Set DISPLAY; see docs/consumers.md for Wayland."
            ) from error
        self._controller = keyboard.Controller()
        named: dict[str, Any] = {**keyboard.Key.__members__, "super": keyboard.Key.cmd, "plus": "+", "minus": "-"}
        # Given as characters, letters would go to the window alone, past the desktop's own shortcuts.
        named |= {key: keyboard.KeyCode.from_vk(ord(key)) for key in string.ascii_lowercase + string.digits}
        self._chords: dict[str, list[Any]] = {}
        for label, chord in settings.gestures.items():
            names = [name.strip().lower() for name in chord.split("+")]
            for name in names:
                if len(name) != 1 and name not in named:
                    raise SettingsError(f"gestures.{label}: there is no key '{name}'. {suggest(name or 'plus', named)}")
            self._chords[label] = [named.get(name, name) for name in names]

    def gesture(self, event: Event, now_s: float, age_s: float = 0.0) -> None:
        if event.label in self._chords and self.arming.allow(event, now_s, age_s):
            *modifiers, key = self._chords[event.label]
            with self._controller.pressed(*modifiers):
                self._controller.tap(key)
