"""Cutting a person's repetitions out of a stream, and turning down the bad ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..core.clips import Clip
from ..core.frames import NS_PER_S, Frame
from ..datasets.recorded import Kind
from ..preprocessing import inputs, skeleton
from ..recognition.history import STEP_NS, WINDOW_S, HandHistory, Histories
from ..recognition.holds import wander
from ..recognition.settings import RecognizerSettings
from ..recognition.spotters import MotionSpotter
from ..recognition.taught import LONGEST_GAP_STEPS

_HOLD_NS = NS_PER_S * 6 // 10
_STILL_PALMS = 0.4
_MOVED_ON_PALMS = 1.2
_IDLE_PIECE_NS = 3 * NS_PER_S


@dataclass
class _Watched:
    since_ns: int
    spotter: MotionSpotter = field(default_factory=MotionSpotter)
    has_posed: bool = False


def take_histories() -> Histories:
    """With every image that any recipe could ask for."""
    return Histories(inputs.ALL_IMAGES, inputs.Preprocessing())


def take_of(history: HandHistory, start_ns: int, end_ns: int) -> Clip | None:
    """What the classifier would get. Every step of a take has joints, so lost ones are bridged."""
    clip = history.clip(start_ns, end_ns)
    return clip and replace(clip, joints=skeleton.resample(clip.time_s, clip.joints, clip.time_s))


def _is_way_back(before: Clip, clip: Clip) -> bool:
    """Whether `clip` undoes the change that `before` made."""
    there, back = (skeleton.normalise(c.joints)[[0, -1], :, :2] for c in (before, clip))
    change = there[1] - there[0]
    undone = back[1] - back[0]
    size = float(np.sqrt(np.square(change).mean()))
    return size > 0.3 * wander(before.joints) and float(np.sqrt(np.square(change + undone).mean())) < 0.7 * size


class TakeCutter:
    """`add` gives a finished take, or the reason why one was turned down, or None."""

    def __init__(self, kind: Kind, settings: RecognizerSettings) -> None:
        self._cut = {"gesture": self._movement, "pose": self._hold, "idle": self._piece}[kind]
        self._settings = settings
        self._histories = take_histories()
        self._hands: WeakKeyDictionary[HandHistory, _Watched] = WeakKeyDictionary()
        self._previous: Clip | None = None

    def add(self, frame: Frame) -> Clip | str | None:
        if not self._histories.add(frame, self._settings):
            return None
        results = [
            self._cut(history, self._hands.setdefault(history, _Watched(history.since_ns)), frame.stamp_ns)
            for history in self._histories
        ]
        return next((result for result in results if result), None)

    def _movement(self, history: HandHistory, watched: _Watched, now_ns: int) -> Clip | str | None:
        proposal = next(filter(None, [watched.spotter.step(step) for step in history.new_steps]), None)
        if proposal is None:
            return None
        if proposal.start_ns < watched.since_ns - NS_PER_S // 10:
            return "the hand was still coming into view; hold it still first"
        if now_ns - history.last.stamp_ns > NS_PER_S // 4:
            return "the hand left the view; keep it in sight until it has stopped"
        stamps_ns = [sample.stamp_ns for sample in history.between(proposal.start_ns, now_ns)]
        clip = take_of(history, proposal.start_ns, now_ns)
        if clip is None or len(stamps_ns) < 5 or np.diff(stamps_ns).max() > LONGEST_GAP_STEPS * STEP_NS:
            return "the tracker lost the hand; go slower, or add light"
        if self._previous and _is_way_back(self._previous, clip):
            self._previous = None
            return "that was the way back"
        self._previous = clip
        return clip

    def _hold(self, history: HandHistory, watched: _Watched, now_ns: int) -> Clip | None:
        samples = history.between(now_ns - _HOLD_NS, now_ns)
        if len(samples) < 4 or now_ns - watched.since_ns < _HOLD_NS:
            return None
        strayed = wander(np.stack([sample.joints for sample in samples]))
        if watched.has_posed or strayed > _STILL_PALMS:
            watched.has_posed &= strayed < _MOVED_ON_PALMS
            return None
        watched.has_posed = True
        return take_of(history, now_ns - _HOLD_NS, now_ns)

    def _piece(self, history: HandHistory, watched: _Watched, now_ns: int) -> Clip | None:
        if now_ns - watched.since_ns < _IDLE_PIECE_NS:
            return None
        start_ns = watched.since_ns
        watched.since_ns = now_ns
        return take_of(history, start_ns, now_ns)


def whole_take(frames: Iterable[Frame], settings: RecognizerSettings) -> Clip | str:
    """The hand that is seen most, in a recording that is already cut."""
    histories = take_histories()
    best: HandHistory | None = None
    for frame in frames:
        histories.add(frame, settings)
        for history in histories.in_view():
            if frame.stamp_ns - history.since_ns > WINDOW_S * NS_PER_S:
                return f"a take lasts at most {WINDOW_S:.0f} s; leave out --whole to have it cut"
            if best is None or len(history.samples) > len(best.samples):
                best = history
    clip = take_of(best, best.since_ns, best.last.stamp_ns) if best and len(best.samples) >= 4 else None
    return clip or "no hand was seen for long enough"
