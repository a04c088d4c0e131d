"""When a held pose begins and ends."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ..core.frames import NS_PER_S, Array, Event
from ..models.model import Model
from ..preprocessing import skeleton
from .buffer import Sample
from .poses import Shape, TaughtPoses, built_in_shape
from .recognizer import Recognizer, describe_event

_RELEASE_NS = NS_PER_S * 12 // 100
"""Shorter lapses are the tracker's flicker."""
_STILL_PALMS = 0.45
"""How far a hand may wander during the hold time."""
_LEAVING_PALMS = 1.5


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


@dataclass
class _Hold:
    label: str
    start_ns: int
    seen_ns: int
    announced: PoseEvent | None = None


def wander(joints: Array) -> float:
    """How far the palm strays over (T, 21, 3) joints, in palms; restless fingers count half."""
    strayed = np.linalg.norm(np.ptp(joints[..., :2], axis=0), axis=1) / skeleton.usual_size(joints)
    return float(max(strayed[skeleton.KNUCKLES].mean(), np.sort(strayed[skeleton.TIPS])[2] / 2))


def finished_poses(events: list[PoseEvent]) -> list[PoseEvent]:
    """One for each pose that has ended, with its whole span and stamped when it began to count."""
    return [replace(e, event=replace(e.event, stamp_ns=e.began_ns)) for e in events if e.phase == Phase.ENDED]


class PoseWatcher:
    """Call `update` after each frame that the recognizer has processed."""

    def __init__(self, model: Model) -> None:
        self._taught = TaughtPoses(model.taught_poses) if model.taught_poses else None
        self._built_in = model.description.built_in
        self._holds: dict[int, _Hold] = {}
        self._stamp_ns = 0

    def shape(self, joints: Array) -> Shape | None:
        shape = built_in_shape(joints)
        if self._taught and (taught := self._taught.nearest(joints)):
            return replace(shape, label=taught[0], confidence=taught[1])
        return shape if self._built_in else None

    def release_all(self) -> list[PoseEvent]:
        return [event for hand_id in list(self._holds) for event in self._release(hand_id)]

    def _release(self, hand_id: int) -> list[PoseEvent]:
        last = self._holds.pop(hand_id).announced
        return [replace(last, phase=Phase.ENDED, event=replace(last.event, stamp_ns=self._stamp_ns))] if last else []

    def update(self, recognizer: Recognizer) -> list[PoseEvent]:
        now_ns = recognizer.stamp_ns
        events = self.release_all() if now_ns < self._stamp_ns else []
        self._stamp_ns = now_ns
        hold_ns = int(recognizer.settings.hold_s * NS_PER_S)
        for hand_id, track in recognizer.tracks.items():
            if track.buffer.samples[-1].stamp_ns == now_ns and track.buffer.samples[-1].in_zone:
                events += self._see(hand_id, track.buffer.between(now_ns - hold_ns, now_ns), hold_ns)
        for hand_id, hold in list(self._holds.items()):
            if now_ns - hold.seen_ns > _RELEASE_NS:
                events += self._release(hand_id)
        return events

    def _see(self, hand_id: int, recent: list[Sample], hold_ns: int) -> list[PoseEvent]:
        now_ns, joints = self._stamp_ns, np.stack([sample.joints for sample in recent])
        if (shape := self.shape(joints[-1])) is None:
            return []
        hold = self._holds.setdefault(hand_id, _Hold(shape.label, now_ns, now_ns))
        if shape.label != hold.label or wander(joints) > (_LEAVING_PALMS if hold.announced else _STILL_PALMS):
            # Only the hold time's end needs a still hand; its start may be the hand arriving.
            if shape.label == hold.label and not hold.announced:
                hold.seen_ns = now_ns
            return []
        hold.seen_ns = now_ns
        if now_ns - hold.start_ns < hold_ns:
            return []
        if not hold.announced:
            hold.start_ns = now_ns - hold_ns
        event = describe_event(shape.label, shape.confidence, recent, (hold.start_ns, now_ns), now_ns)
        phase = Phase.HELD if hold.announced else Phase.BEGAN
        hold.announced = PoseEvent(phase, shape.fingers, event, hold.start_ns + hold_ns)
        return [hold.announced]
