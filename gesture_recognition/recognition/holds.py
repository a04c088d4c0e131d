"""When a held pose begins and ends."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from weakref import WeakKeyDictionary

import numpy as np

from ..core.frames import NS_PER_S, Array, Event, Frame, unknown_joints
from ..models.model import Model
from ..preprocessing import skeleton
from ..tracking.finger import Finger
from .history import HandHistory, Histories, describe_event
from .pointing import FingerFinder
from .poses import BELIEVED, STILL_BELIEVED, Shape, ShapeReader

_RELEASE_NS = NS_PER_S * 12 // 100
"""Shorter lapses are the tracker's flicker."""
_STILL_PALMS = 0.45
"""How far a hand may wander during the hold time."""
_LEAVING_PALMS = 1.5
_STROKE_PALMS = 0.7
_STROKE_MEMORY_NS = NS_PER_S * 3 // 2
"""A hand that has gone that far within this time before a pose may have been trying a gesture."""
_PALM_SHOWN_NS = NS_PER_S * 6 // 100
_LIKELY = 0.4
"""Enough for a ray, and for a stop: a needless one costs less than a missed one."""
_MOST_FINGERS = 3
_MEASURED = 0.85
"""The confidence in a finger that depth shows."""


class Phase(IntEnum):
    BEGAN = 0
    HELD = 1
    ENDED = 2


@dataclass(frozen=True)
class PoseEvent:
    phase: Phase
    fingers: int
    event: Event
    began_ns: int
    value: float = 0.0
    """Of the dial: how far it has been turned."""

    @property
    def label(self) -> str:
        return self.event.label


@dataclass
class _Hold:
    label: str
    start_ns: int
    seen_ns: int
    announced: PoseEvent | None = None
    first_joints: Array = field(default_factory=unknown_joints)
    """Where the hand was when the pose started."""


def wander(joints: Array) -> float:
    """How far the palm strays over (T, 21, 3) joints, in palms; restless fingers count half."""
    strayed = np.linalg.norm(np.ptp(joints[..., :2], axis=0), axis=1) / skeleton.usual_size(joints)
    return float(max(strayed[skeleton.KNUCKLES].mean(), np.sort(strayed[skeleton.TIPS])[2] / 2))


def finished_poses(events: list[PoseEvent]) -> list[PoseEvent]:
    """One for each pose that has ended, with its whole span and stamped when it began to count."""
    return [replace(e, event=replace(e.event, stamp_ns=e.began_ns)) for e in events if e.phase == Phase.ENDED]


class PoseWatcher:
    """Call `update` after each frame that the histories have taken."""

    def __init__(self, model: Model) -> None:
        self._reader = ShapeReader(model)
        self._built_in = model.description.built_in
        self._holds: dict[int, _Hold] = {}
        """By presence, so that another hand under the same id starts anew."""
        self._posed_ns: WeakKeyDictionary[HandHistory, int] = WeakKeyDictionary()
        """When each hand's latest pose last stood still."""
        self._palm_since_ns: dict[int, int] = {}
        self._stamp_ns = 0
        self.raised_palms: list[PoseEvent] = []
        """The open palms in the last frame, without the wait, the stillness and the zone that a pose needs."""
        self._fingers = FingerFinder()
        self.pointing: dict[int, Finger] = {}
        """The fingers that point in the last frame, by their hand's id."""

    def release_all(self) -> list[PoseEvent]:
        self.raised_palms = []
        self.pointing = {}
        return [event for presence in list(self._holds) for event in self._release(presence)]

    def _release(self, presence: int) -> list[PoseEvent]:
        last = self._holds.pop(presence).announced
        return [replace(last, phase=Phase.ENDED, event=replace(last.event, stamp_ns=self._stamp_ns))] if last else []

    def update(self, histories: Histories, frame: Frame, hold_s: float) -> list[PoseEvent]:
        now_ns = histories.stamp_ns
        self.raised_palms = []
        self.pointing = {}
        if now_ns == self._stamp_ns and self._holds:
            # A paused clock is no news of the hand.
            return []
        events = self.release_all() if now_ns < self._stamp_ns else []
        self._stamp_ns = now_ns
        palms = {}
        for history in histories.in_view():
            shape, taught = self._reader.read(history.last.joints)
            if shape.label == "open_palm" and shape.confidence > _LIKELY:
                since_ns = palms[history.last.hand.id] = self._palm_since_ns.get(history.last.hand.id, now_ns)
                if now_ns - since_ns >= _PALM_SHOWN_NS:
                    event = describe_event(shape.label, shape.confidence, [history.last], (since_ns, now_ns), now_ns)
                    self.raised_palms.append(PoseEvent(Phase.HELD, shape.fingers, event, since_ns))
            if history.last.outside:
                continue
            may_point = shape.label == "pointing" or (shape.confidence < _LIKELY and shape.fingers <= _MOST_FINGERS)
            if may_point and (finger := self._fingers.in_depth(frame, history)):
                shape = Shape("pointing", 1, max(shape.confidence, _MEASURED))
                self.pointing[history.last.hand.id] = finger
            elif shape.label == "pointing" and shape.confidence > _LIKELY:
                self.pointing[history.last.hand.id] = self._fingers.by_joints(history)
            hold = self._holds.get(history.last.presence)
            least = STILL_BELIEVED if hold and hold.announced else BELIEVED
            if taught or (self._built_in and shape.confidence > least):
                events += self._see(history, taught or shape, int(hold_s * NS_PER_S))
        self._palm_since_ns = palms
        for presence, hold in list(self._holds.items()):
            if now_ns - hold.seen_ns > _RELEASE_NS:
                events += self._release(presence)
        return events

    def _see(self, history: HandHistory, shape: Shape, hold_ns: int) -> list[PoseEvent]:
        now_ns = self._stamp_ns
        hold = self._holds.setdefault(history.last.presence, _Hold(shape.label, now_ns, now_ns))
        if shape.label != hold.label:
            return []
        recent = history.between(now_ns - hold_ns, now_ns)
        wandered = wander(np.stack([s.joints for s in recent]))
        is_still = wandered <= (_LEAVING_PALMS if hold.announced else _STILL_PALMS)
        # Only the hold time's end needs a still hand; its start may be the hand arriving.
        if is_still or not hold.announced:
            hold.seen_ns = now_ns
        if not is_still or now_ns - hold.start_ns < hold_ns:
            return []
        if hold.announced:
            # A slow stroke does not end the pose.
            ends = np.stack([hold.first_joints, history.last.joints])
            has_moved = hold.announced.event.has_moved or wander(ends) > _STROKE_PALMS
        else:
            hold.start_ns = now_ns - hold_ns
            hold.first_joints = recent[0].joints
            has_moved = self._arrived_by_a_stroke(history, hold.start_ns)
        if wandered <= _STILL_PALMS:
            self._posed_ns[history] = now_ns
        event = describe_event(shape.label, shape.confidence, recent, (hold.start_ns, now_ns), now_ns)
        event = replace(event, has_moved=has_moved)
        phase = Phase.HELD if hold.announced else Phase.BEGAN
        hold.announced = PoseEvent(phase, shape.fingers, event, hold.start_ns + hold_ns)
        return [hold.announced]

    def _arrived_by_a_stroke(self, history: HandHistory, start_ns: int) -> bool:
        """On its way from its last pose to the one that starts then, whatever the networks made of it."""
        since_ns = max(start_ns - _STROKE_MEMORY_NS, self._posed_ns.get(history, 0))
        return wander(np.stack([s.joints for s in history.between(since_ns, self._stamp_ns)])) > _STROKE_PALMS
