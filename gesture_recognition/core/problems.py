"""Saying once what is wrong, however many frames it spoils."""

import logging
import re
import time
from collections.abc import Callable

_LOG = logging.getLogger(__name__)
_ACTIVE_S = 3.0
_REPEAT_AFTER_QUIET_S = 60.0


class Problems:
    def __init__(self, say: Callable[[str], object] = _LOG.warning) -> None:
        self._say = say
        self.seen: dict[str, tuple[float, str]] = {}
        """When each kind last happened, and its message."""

    def report(self, kind: str, message: str) -> None:
        now_s = time.monotonic()
        if kind not in self.seen or now_s - self.seen[kind][0] > _REPEAT_AFTER_QUIET_S:
            self._say(message)
        self.seen[kind] = now_s, message

    def complain(self, trouble: Exception | str) -> None:
        """For a place with many causes. Those that differ only in their numbers and quoted names are of one kind."""
        self.report(re.sub(r"\d+|'[^']*'", "", str(trouble)), str(trouble))

    def active(self) -> list[str]:
        now_s = time.monotonic()
        return [message for when_s, message in list(self.seen.values()) if now_s - when_s < _ACTIVE_S]
