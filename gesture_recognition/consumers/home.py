"""What Home Assistant is told: gestures, held poses, the dial, and whether we are armed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..core.frames import Event
from ..recognition.holds import Phase, PoseEvent
from .arming import Arming, HandKey, hand_of
from .base import Consumer
from .mqtt import HomeBridge, HomeSettings

_DIAL_PERIOD_S = 0.2
"""Lamps take no more than a few commands a second."""
_AFTER_DIAL_S = 1.0
"""Turning looks like a rotation or a swipe, and letting go like an `expand`."""


@dataclass
class _Turn:
    hand: HandKey
    start_ns: int
    """These two name one holding of the pinch."""
    is_allowed: bool
    value: float = 0.0
    heard_s: float = -math.inf


class Home(Consumer):
    name = "home"

    def __init__(self, settings: HomeSettings, arming: Arming, warn: Callable[[str], object]) -> None:
        super().__init__(arming)
        self._has_dial = settings.dial
        self._bridge = HomeBridge(settings, warn, arming.say)
        self._was_armed = False
        self._turn: _Turn | None = None
        self._level = 50.0
        self._unsent_change = 0.0
        self._sent_s = -math.inf

    def vocabulary(self, gestures: Sequence[str], poses: Sequence[str]) -> None:
        self._bridge.set_labels(gestures, [pose for pose in poses if pose != self.arming.settings.wake_pose])

    def gesture(self, event: Event, now_s: float, age_s: float = 0.0) -> None:
        self._send("gesture", event, now_s, age_s)

    def pose(self, event: Event, now_s: float, age_s: float = 0.0, *, began: bool) -> None:
        hold = self.arming.see_pose(event, now_s, age_s, began=began)
        if hold and began and event.label != self.arming.settings.wake_pose:
            self._send("pose", event, now_s, age_s)

    def _send(self, entity: str, event: Event, now_s: float, age_s: float) -> None:
        if self._turn and self._turn.hand == hand_of(event) and now_s - self._turn.heard_s < _AFTER_DIAL_S:
            self.arming.say(f"Ignored {event.label} from hand {event.hand_id}: it is turning the dial.")
        elif self.arming.allow(event, now_s, age_s):
            about = {"confidence": round(event.confidence, 3), "handedness": event.handedness}
            self._bridge.send(entity, {"event_type": event.label, **about})

    def dial(self, turn: PoseEvent, now_s: float, age_s: float = 0.0) -> None:
        event = turn.event
        ours = self._turn
        if not (self._has_dial and math.isfinite(turn.value)):
            return
        if not ours or (ours.hand, ours.start_ns) != (hand_of(event), event.start_ns):
            is_taken = ours and ours.hand != hand_of(event) and now_s - ours.heard_s < _AFTER_DIAL_S
            if is_taken or not turn.value:
                return
            ours = self._turn = _Turn(hand_of(event), event.start_ns, self.arming.allow(event, now_s, age_s))
        if not ours.is_allowed or self.arming.refusal(event, now_s, age_s):
            ours.is_allowed = False
            return
        if change := 100 * (turn.value - ours.value):
            self.arming.keep(event, now_s)
        self._level = min(max(self._level + change, 0), 100)
        self._unsent_change += change
        ours.value = turn.value
        ours.heard_s = now_s
        is_due = turn.phase == Phase.ENDED or now_s - self._sent_s >= _DIAL_PERIOD_S
        if is_due and (whole := round(self._unsent_change)):
            self._bridge.send("dial", {"level": round(self._level), "change": whole})
            self._unsent_change -= whole
            self._sent_s = now_s

    def tick(self, now_s: float) -> None:
        if (armed := self.arming.is_armed(now_s)) != self._was_armed:
            self._was_armed = armed
            self._bridge.set_armed(armed=armed)

    def close(self) -> None:
        self._bridge.close()
