"""The dial: while a pinch is held, turning or raising the hand gives a number."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from ..core.frames import NS_PER_S, Array
from ..core.labels import DIAL_LABEL
from ..preprocessing import skeleton
from .history import HandHistory, Histories, describe_event
from .holds import Phase, PoseEvent, wander

_CLOSED_PALMS = 0.3
_OPEN_PALMS = 0.5
"""Between the tips of thumb and index. Beyond the second, a pinch has been let go."""
_APART_PALMS = 0.36
"""Between the tips of index and middle finger. A fist also has thumb and index together, but all the others too."""
_RAISED_PALMS = 0.3
"""From the wrist up to the knuckles. So has many a hanging hand."""
_STILL_PALMS = 0.45
_HOLD_NS = NS_PER_S * 6 // 10
_RELEASE_NS = NS_PER_S // 5
_WHOLE_TURN_RADIANS = math.radians(120)
_WHOLE_RISE_PALMS = 3.5
"""About 30 cm."""
_DEAD_ZONE = 0.08
_SMOOTHING_S = 0.1


def is_pinch(joints: Array, *, is_held: bool = False) -> bool:
    """Taking the dial needs a plain pinch. Once it `is_held`, the hand may turn any way."""
    points = (joints / skeleton.palm_size(joints)).tolist()
    gap = math.dist(points[skeleton.THUMB_TIP][:2], points[skeleton.INDEX_TIP][:2])
    if is_held:
        return gap < _OPEN_PALMS
    is_apart = math.dist(points[skeleton.INDEX_TIP], points[skeleton.MIDDLE_TIP]) > _APART_PALMS
    is_raised = points[skeleton.WRIST][1] - points[skeleton.MIDDLE_BASE][1] > _RAISED_PALMS
    return bool(gap < _CLOSED_PALMS and is_apart and is_raised)


def _outline(joints: Array) -> Array:
    """Each joint as a complex number, around their middle."""
    points: Array = (joints[:, :2] - joints[:, :2].mean(axis=0)) @ np.array([1, 1j])
    return points


@dataclass
class _Grip:
    start_ns: int
    seen_ns: int
    joints: Array
    turned: float = 0.0
    raised: float = 0.0
    """Both since the dial was taken, as shares of its range."""
    is_raising: bool | None = None
    """Whichever movement leaves the dead zone first is the one that counts."""
    announced: PoseEvent | None = None

    def move(self, joints: Array) -> float:
        turn = cmath.phase(complex(np.vdot(_outline(self.joints), _outline(joints))))
        rise = float(skeleton.palm_centre(self.joints - joints)[1] / skeleton.palm_size(joints))
        self.turned += turn / _WHOLE_TURN_RADIANS
        self.raised += rise / _WHOLE_RISE_PALMS
        if self.is_raising is None and max(abs(self.turned), abs(self.raised)) > _DEAD_ZONE:
            self.is_raising = abs(self.raised) > abs(self.turned)
        return 0.0 if self.is_raising is None else self.raised if self.is_raising else self.turned


class DialWatcher:
    """Call `update` after each frame that the histories have taken."""

    def __init__(self) -> None:
        self._grips: dict[int, _Grip] = {}
        """By presence."""

    def release_all(self) -> list[PoseEvent]:
        return [event for presence in list(self._grips) for event in self._release(presence)]

    def _release(self, presence: int) -> list[PoseEvent]:
        last = self._grips.pop(presence).announced
        return [replace(last, phase=Phase.ENDED)] if last else []

    def update(self, histories: Histories) -> list[PoseEvent]:
        events = [event for history in histories.in_view() if (event := self._see(history))]
        for presence, grip in list(self._grips.items()):
            if not 0 <= histories.stamp_ns - grip.seen_ns <= _RELEASE_NS:
                events += self._release(presence)
        return events

    def _see(self, history: HandHistory) -> PoseEvent | None:
        last = history.last
        now_ns = last.stamp_ns
        grip = self._grips.get(last.presence)
        if last.outside or not is_pinch(last.joints, is_held=bool(grip and grip.announced)):
            return None
        grip = self._grips.setdefault(last.presence, _Grip(now_ns, now_ns, last.joints))
        if (elapsed_s := (now_ns - grip.seen_ns) / NS_PER_S) <= 0:
            return None
        value = 0.0
        if grip.announced:
            value = grip.move(last.joints)
            value += (grip.announced.value - value) * math.exp(-elapsed_s / _SMOOTHING_S)
        grip.seen_ns = now_ns
        grip.joints = last.joints
        if not grip.announced:
            if now_ns - grip.start_ns < _HOLD_NS:
                return None
            if wander(np.stack([each.joints for each in history.between(now_ns - _HOLD_NS, now_ns)])) > _STILL_PALMS:
                return None
        event = describe_event(DIAL_LABEL, 1.0, [last], (grip.start_ns, now_ns), now_ns)
        grip.announced = PoseEvent(Phase.HELD if grip.announced else Phase.BEGAN, 0, event, grip.start_ns, value)
        return grip.announced
