"""Cutting a person's repetitions out of a stream, and turning down the bad ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..core.clips import Clip
from ..core.frames import NS_PER_S, Frame, Hand
from ..preprocessing import inputs, skeleton
from ..recognition.buffer import WINDOW_S, Sample, WindowedBuffer, to_clip
from ..recognition.holds import wander
from ..recognition.recognizer import FORGET_S
from ..recognition.spotters import Metronome, MotionSpotter
from ..recognition.view import View
from .datasets.recorded import Kind

_HOLD_NS = NS_PER_S * 6 // 10
_STILL_PALMS, _MOVED_ON_PALMS = 0.4, 1.2
_IDLE_PIECE_NS = 3 * NS_PER_S
_MOST_UNSEEN_S = 0.45
_SETTINGS = inputs.Preprocessing()


@dataclass
class _Watched:
    metronome: Metronome
    since_ns: int
    spotter: MotionSpotter = field(default_factory=MotionSpotter)
    buffer: WindowedBuffer = field(default_factory=WindowedBuffer)
    has_posed: bool = False


def _sample(frame: Frame, hand: Hand, rotation_deg: int) -> Sample:
    """With every image that any recipe could ask for."""
    images = inputs.buffered_images(frame, hand, inputs.ALL_IMAGES, _SETTINGS)
    view = View(rotation_deg, mirrored=frame.mirrored)
    images = {name: view.image(image) for name, image in images.items()}
    return Sample(frame.stamp_ns, hand, view.joints(hand.pixels), images, in_zone=True)


def _is_way_back(before: Clip, clip: Clip) -> bool:
    """Whether `clip` undoes the change that `before` made."""
    there, back = (skeleton.normalise(c.joints)[[0, -1], :, :2] for c in (before, clip))
    change, undone = there[1] - there[0], back[1] - back[0]
    size = float(np.sqrt(np.square(change).mean()))
    return size > 0.3 * wander(before.joints) and float(np.sqrt(np.square(change + undone).mean())) < 0.7 * size


class TakeCutter:
    """`add` gives a finished take, or the reason why one was turned down, or None."""

    def __init__(self, kind: Kind, rotation_deg: int = 0) -> None:
        self._kind, self._rotation_deg = kind, rotation_deg
        self._hands: dict[int, _Watched] = {}
        self._previous: Clip | None = None

    def add(self, frame: Frame) -> Clip | str | None:
        now_ns = frame.stamp_ns
        self._hands = {
            hand_id: watched
            for hand_id, watched in self._hands.items()
            if 0 < now_ns - watched.buffer.samples[-1].stamp_ns < FORGET_S * NS_PER_S
        }
        for hand in frame.hands or ():
            sample = _sample(frame, hand, self._rotation_deg)
            watched = self._hands.setdefault(hand.id, _Watched(Metronome(now_ns, sample.joints), now_ns))
            watched.buffer.append(sample)
        cut = {"gesture": self._movement, "pose": self._hold, "idle": self._piece}[self._kind]
        results = [cut(watched, now_ns) for watched in self._hands.values()]
        return next((result for result in results if result), None)

    def _movement(self, watched: _Watched, now_ns: int) -> Clip | str | None:
        last = watched.buffer.samples[-1]
        steps = watched.metronome.steps(now_ns, last.joints if last.stamp_ns == now_ns else None)
        proposal = next(filter(None, [watched.spotter.step(step) for step in steps]), None)
        if proposal is None:
            return None
        samples = watched.buffer.between(proposal.start_ns, now_ns)
        if proposal.start_ns < watched.since_ns - NS_PER_S // 10:
            return "the hand was still coming into view; hold it still first"
        if now_ns - last.stamp_ns > NS_PER_S // 4:
            return "the hand left the view; keep it in sight until it has stopped"
        clip = to_clip(samples)
        if len(samples) < 5 or np.diff(clip.time_s).max() > _MOST_UNSEEN_S:
            return "the tracker lost the hand; go slower, or add light"
        if self._previous and _is_way_back(self._previous, clip):
            self._previous = None
            return "that was the way back"
        self._previous = clip
        return clip

    def _hold(self, watched: _Watched, now_ns: int) -> Clip | None:
        samples = watched.buffer.between(now_ns - _HOLD_NS, now_ns)
        if len(samples) < 4 or now_ns - watched.since_ns < _HOLD_NS:
            return None
        clip = to_clip(samples)
        strayed = wander(clip.joints)
        if watched.has_posed or strayed > _STILL_PALMS:
            watched.has_posed &= strayed < _MOVED_ON_PALMS
            return None
        watched.has_posed = True
        return clip

    def _piece(self, watched: _Watched, now_ns: int) -> Clip | None:
        if now_ns - watched.since_ns < _IDLE_PIECE_NS:
            return None
        samples, watched.since_ns = watched.buffer.between(watched.since_ns, now_ns), now_ns
        return to_clip(samples) if len(samples) >= 5 else None


def whole_take(frames: Iterable[Frame], rotation_deg: int) -> Clip | str:
    """The hand that is seen most, in a recording that is already cut."""
    hands: dict[int, list[Sample]] = {}
    for frame in frames:
        for hand in frame.hands or ():
            samples = hands.setdefault(hand.id, [])
            samples.append(_sample(frame, hand, rotation_deg))
            if frame.stamp_ns - samples[0].stamp_ns > WINDOW_S * NS_PER_S:
                return f"a take lasts at most {WINDOW_S:.0f} s; leave out --whole to have it cut"
    samples = max(hands.values(), key=len, default=[])
    enough = len(samples) >= 4 and samples[-1].stamp_ns - samples[0].stamp_ns > NS_PER_S // 8
    return to_clip(samples) if enough else "no hand was seen for long enough"
