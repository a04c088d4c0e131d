"""The page's list of what happened: gestures, poses, and near misses with their reasons."""

import itertools
import time
from collections import deque
from typing import Any

from ..core.frames import NS_PER_S, Event
from ..pipeline import Result
from ..recognition.holds import Phase

_ENTRIES = 40
_LEAST_CONFIDENCE = 0.12
_SAME_ATTEMPT_NS = NS_PER_S * 7 // 10
"""One movement gives several candidates; the best of them speaks for it."""


class Journal:
    def __init__(self) -> None:
        self._entries: deque[tuple[Event, dict[str, Any]]] = deque(maxlen=_ENTRIES)
        self._numbers = itertools.count(1)

    def entries(self) -> list[dict[str, Any]]:
        """The newest first."""
        return [entry for _, entry in reversed(self._entries)]

    def see(self, result: Result) -> None:
        for event in result.gestures:
            self._add("gesture", event)
        for miss in result.misses:
            if miss.event.confidence >= _LEAST_CONFIDENCE:
                self._add("miss", miss.event, miss.reason)
        for pose in result.poses:
            if pose.phase == Phase.BEGAN:
                self._add("pose", pose.event)

    def _add(self, kind: str, event: Event, reason: str = "") -> None:
        for other, entry in list(self._entries) if kind != "pose" else ():
            if other.hand_id != event.hand_id or abs(event.stamp_ns - other.stamp_ns) > _SAME_ATTEMPT_NS:
                continue
            if entry["kind"] == "miss" and (kind == "gesture" or event.confidence > other.confidence):
                self._entries.remove((other, entry))
            elif kind == "miss" and entry["kind"] != "pose":
                return
        about = {"label": event.label, "confidence": event.confidence, "handedness": event.handedness}
        self._entries.append(
            (event, {"number": next(self._numbers), "kind": kind, "reason": reason, "time": time.time(), **about})
        )
