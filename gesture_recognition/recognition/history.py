"""The last few seconds of each hand. Recognition, poses, pointing and takes all read them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.clips import Clip
from ..core.frames import NS_PER_S, Array, Event, Frame, Hand, unknown_joints
from ..preprocessing import skeleton
from ..preprocessing.inputs import Preprocessing, buffered_images
from ..preprocessing.motion import RATE_HZ, Steps, at_steps
from .presence import Fixtures, Presence
from .settings import RecognizerSettings
from .view import View, why_outside

STEP_NS = NS_PER_S // RATE_HZ
WINDOW_S = 6.0
"""The longest gesture."""
FORGET_S = 1.5
"""A hand unseen for this long is a new hand when it returns."""
MAX_HANDS = 8
MAX_HISTORIES = 2 * MAX_HANDS
_MAX_SAMPLES = 2048
"""The window at over 300 Hz; it bounds memory when stamps crawl."""
_LOST = unknown_joints()


@dataclass(frozen=True)
class Sample:
    """A hand in one frame."""

    stamp_ns: int
    hand: Hand
    joints: Array
    """Upright, mirrored, and with the camera's own movement taken out."""
    view: Array
    """The image's corners in those coordinates, as in `Steps`."""
    outside: str
    """Why it is not in the zone, if it is not."""
    presence: int
    doubt: str
    """These two as in `Event`."""


@dataclass(frozen=True)
class Step:
    stamp_ns: int
    joints: Array
    """(2, 21, 3): the step before, and this one. A lost hand holds its last joints."""
    seen: bool
    view: Array
    images: dict[str, Array]


class HandHistory:
    """One hand's frames, and the steps made of them."""

    def __init__(self, first: Sample, presence: Presence) -> None:
        self.presence = presence
        self.since_ns = first.stamp_ns
        self.samples: deque[Sample] = deque(maxlen=_MAX_SAMPLES)
        self.new_steps: list[Step] = []
        """Those that the last frame completed."""
        self._steps: deque[Step] = deque(maxlen=round((WINDOW_S + FORGET_S) * RATE_HZ) + 1)
        self._next_ns = first.stamp_ns
        self._frame = (first.stamp_ns, first.joints)

    @property
    def last(self) -> Sample:
        return self.samples[-1]

    def advance(self, stamp_ns: int, sample: Sample | None, images: Callable[[], dict[str, Array]] = dict) -> None:
        """Take one frame, in which the hand may be lost. `images` is called only if a step needs them."""
        if sample:
            self.samples.append(sample)
            while stamp_ns - self.samples[0].stamp_ns > WINDOW_S * NS_PER_S:
                self.samples.popleft()
        before_ns, before = self._frame
        now = sample.joints if sample else _LOST
        self._frame = (stamp_ns, now)
        self.new_steps = []
        if not (due_ns := range(self._next_ns, stamp_ns + 1, STEP_NS)):
            return
        self._next_ns = due_ns[-1] + STEP_NS
        time_s = np.array([before_ns - stamp_ns, 0, *(ns - stamp_ns for ns in due_ns)]) / NS_PER_S
        steps = at_steps(time_s[:2], np.array([before, now]), time_s[2:])
        kept = images()
        for step_ns, joints, seen in zip(due_ns, steps, skeleton.is_seen(steps).tolist(), strict=True):
            held = self._steps[-1].joints[1] if self._steps else joints
            view = self.last.view if seen else self._steps[-1].view
            self._steps.append(Step(step_ns, np.array([held, joints if seen else held]), seen, view, kept))
            self.new_steps.append(self._steps[-1])

    def between(self, start_ns: int, end_ns: int) -> list[Sample]:
        return [sample for sample in self.samples if start_ns <= sample.stamp_ns <= end_ns]

    def clip(self, start_ns: int, end_ns: int) -> Clip | None:
        """None if the hand was hardly seen then."""
        if not (steps := [step for step in self._steps if start_ns <= step.stamp_ns <= end_ns]):
            return None
        joints = np.array([step.joints[1] if step.seen else _LOST for step in steps])
        return Steps(joints, np.array([step.view for step in steps]), [step.images for step in steps]).clip(
            0, len(steps)
        )


class Histories:
    """Every hand's history, by id. `images` names what to keep of each frame."""

    def __init__(self, images: frozenset[str], preprocessing: Preprocessing) -> None:
        self._images = images
        self._preprocessing = preprocessing
        self._hands: dict[int, HandHistory] = {}
        self._fixtures = Fixtures()
        self._geometry: object = None
        self._view = View(0, mirrored=False)
        self._camera_shift = np.zeros(3, np.float32)
        self.stamp_ns = 0

    def __iter__(self) -> Iterator[HandHistory]:
        return iter(self._hands.values())

    def in_view(self) -> list[HandHistory]:
        """Of the hands in the last frame."""
        return [history for history in self if history.last.stamp_ns == self.stamp_ns]

    def clear(self) -> None:
        self._hands = {}

    def lose_all(self) -> None:
        """Give each hand the steps that it would still have had, unseen, before being forgotten."""
        for history in self:
            history.advance(history.last.stamp_ns + round(FORGET_S * NS_PER_S), None)

    def add(self, frame: Frame, settings: RecognizerSettings) -> bool:
        """False for a frame that repeats the last stamp, and so changes nothing."""
        if frame.stamp_ns == self.stamp_ns and self._hands:
            return False
        hands = {hand.id: hand for hand in (frame.hands or ())[:MAX_HANDS]}
        self._forget(frame, hands, settings.camera_rotation_deg)
        palms = {hand_id: history.presence.palm for hand_id, history in self._hands.items() if hand_id in hands}
        for hand_id in self._hands.keys() - hands:
            self._hands[hand_id].presence.miss()
            self._hands[hand_id].advance(frame.stamp_ns, None)
        for hand in hands.values():
            history = self._hands.get(hand.id)
            presence = history.presence if history else Presence(frame, hand, self._fixtures)
            presence.see(frame, hand, (palm for hand_id, palm in palms.items() if hand_id != hand.id))
            joints = self._view.joints(hand.pixels - self._camera_shift)
            corners = self._view.joints(np.array([(0, 0, 0), (*frame.size, 0)], np.float32) - self._camera_shift)
            corners.sort(axis=0)
            outside = why_outside(frame, hand, settings)
            sample = Sample(frame.stamp_ns, hand, joints, corners, outside, presence.token, presence.doubt)
            history = self._hands[hand.id] = history or HandHistory(sample, presence)
            history.advance(frame.stamp_ns, sample, partial(self._keep, frame, hand))
        return True

    def _keep(self, frame: Frame, hand: Hand) -> dict[str, Array]:
        images = buffered_images(frame, hand, self._images, self._preprocessing)
        return {name: self._view.image(image) for name, image in images.items()}

    def _forget(self, frame: Frame, hands: dict[int, Hand], rotation_deg: int) -> None:
        """A looping bag or another camera mode must not look like a hand that jumped."""
        geometry = (frame.size, frame.mirrored, rotation_deg)
        if frame.stamp_ns < self.stamp_ns or geometry != self._geometry:
            self.clear()
            self._view = View(rotation_deg, mirrored=frame.mirrored)
        self.stamp_ns = frame.stamp_ns
        self._geometry = geometry
        oldest_ns = frame.stamp_ns - FORGET_S * NS_PER_S
        self._hands = {hand_id: each for hand_id, each in self._hands.items() if each.last.stamp_ns > oldest_ns}
        while len(self._hands.keys() | hands) > MAX_HISTORIES:
            # A false detection with a new id in every frame must push out its own kind, not a real hand.
            del self._hands[min(self._hands.keys() - hands, key=lambda lost: (len(self._hands[lost].samples), lost))]
        if self._hands:
            self._camera_shift[:2] += frame.camera_shift
        else:
            self._camera_shift[:] = 0


def describe_event(
    label: str, confidence: float, samples: list[Sample], span_ns: tuple[int, int], stamp_ns: int
) -> Event:
    hand = samples[-1].hand
    measured = next((s.hand for s in reversed(samples) if not np.isnan(s.hand.points_m[0, 0])), hand)
    x, y, z = skeleton.palm_centre(measured.points_m).tolist()
    last = samples[-1]
    return Event(
        label, confidence, stamp_ns, *span_ns, hand.id, handedness(samples), (x, y, z), last.presence, last.doubt
    )


def handedness(samples: list[Sample]) -> str:
    """The tracker's word or, failing that, what the joints show."""
    if stated := samples[-1].hand.handedness:
        return stated
    side = skeleton.rightness(np.stack([sample.joints for sample in samples])).mean()
    return "right" if side > 0 else "left" if side < 0 else ""
