"""Whether a hand is still the one that it was, and a live one. A tracker's id promises neither."""

import math
import secrets
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..core.frames import NS_PER_S, Array, Frame, Hand
from ..preprocessing.skeleton import palm_centre, palm_size

_LONGEST_ABSENCE_S = 1.0
_SLIP_PALMS = 0.8
"""How far a hand may be from where it was heading, because of the tracker alone."""
_ACCELERATION_PALMS_S2 = 240.0
"""A hard flick's, about 20 m/s²."""
_MOST_SURPRISE_PALMS = 1.2
_MOST_GROWTH = 2.0
_SIZE_MEMORY_S = 5.0
"""Seen end on, a skeleton collapses and springs back, so growth is counted from the hand's recent full size."""
_SMALLEST_PALM_PIXELS = 3.0
_FROZEN_NS = NS_PER_S * 35 // 100
"""No live hand's joints stay exactly the same for this long."""
_STIRRED_PALMS = 0.3
_FIXTURE_NS = 5 * NS_PER_S
"""A hand that has never stirred in this long is a picture or a glove."""
_FIXTURES = 8


@dataclass
class _Place:
    pixels: Array
    still_ns: int = 0


class Fixtures:
    """Where hands were found that never stirred. It outlives their ids, so a poster is known again."""

    def __init__(self) -> None:
        self._places: deque[_Place] = deque(maxlen=_FIXTURES)

    def place_of(self, hand: Hand) -> _Place:
        known = next((place for place in self._places if not _has_stirred(place.pixels, hand.pixels)), None)
        if known is None:
            # Passers-by must not push a poster out.
            if len(self._places) == _FIXTURES:
                del self._places[int(np.argmin([place.still_ns for place in self._places]))]
            self._places.append(known := _Place(hand.pixels))
        return known


def _has_stirred(before: Array, pixels: Array) -> bool:
    return bool(np.sort(np.abs(pixels - before)[:, :2].max(axis=1))[-3] > _STIRRED_PALMS * palm_size(before))


class Presence:
    """`token` names one unbroken stay of one hand. It is random, so no other hand, run or node ever has it."""

    def __init__(self, frame: Frame, hand: Hand, fixtures: Fixtures) -> None:
        self._fixtures = fixtures
        self._hand = hand
        self._stamp_ns = self._changed_ns = frame.stamp_ns
        self._size = float(palm_size(hand.pixels))
        self._is_missing = False
        self.palm = complex(*palm_centre(hand.pixels)[:2])
        self.doubt = ""
        """Why this hand must command nothing, if it must not."""
        self._begin(hand)

    def _begin(self, hand: Hand) -> None:
        self.token = 1 + secrets.randbits(62)
        self._velocity = 0j
        self._full_size = float(palm_size(hand.pixels))
        self._unstirred: _Place | None = self._fixtures.place_of(hand)

    def miss(self) -> None:
        self._is_missing = True

    def see(self, frame: Frame, hand: Hand, others: Iterable[complex]) -> None:
        """`others` are the palms of the other hands, as they were in the frame before."""
        palm = complex(*palm_centre(hand.pixels)[:2])
        size = float(palm_size(hand.pixels))
        elapsed_ns = frame.stamp_ns - self._stamp_ns
        has_changed = not np.array_equal(hand.pixels, self._hand.pixels)
        has_thawed = has_changed and self._stamp_ns - self._changed_ns > _FROZEN_NS
        if has_thawed or not self._could_reach(palm, size, elapsed_ns / NS_PER_S, others) or self._changed_side(hand):
            self._begin(hand)
        elif elapsed_ns:
            self._velocity = (palm - self.palm) * NS_PER_S / elapsed_ns
        if has_changed:
            self._changed_ns = frame.stamp_ns
        if self._unstirred and _has_stirred(self._unstirred.pixels, hand.pixels):
            self._unstirred.still_ns = 0
            self._unstirred = None
        elif self._unstirred:
            self._unstirred.still_ns += elapsed_ns
        self._hand = hand
        self._stamp_ns = frame.stamp_ns
        self._size = size
        self._full_size = max(size, self._full_size * math.exp(-elapsed_ns / NS_PER_S / _SIZE_MEMORY_S))
        self._is_missing = False
        self.palm = palm
        self.doubt = self._doubt(frame, hand)

    def _could_reach(self, palm: complex, size: float, elapsed_s: float, others: Iterable[complex]) -> bool:
        if elapsed_s > _LONGEST_ABSENCE_S or max(size / self._full_size, self._size / size) > _MOST_GROWTH:
            return False
        way = palm - self.palm
        if self._is_missing or elapsed_s > 0.15:
            # Out of sight, a hand that went on cannot be told from another that lay in its path.
            return abs(way) < _MOST_SURPRISE_PALMS * self._size
        ahead = self._velocity * elapsed_s
        surprise = min(abs(way), abs(way - ahead / 2), abs(way - ahead))
        allowed = _SLIP_PALMS + min(_ACCELERATION_PALMS_S2 * elapsed_s**2 / 2, _MOST_SURPRISE_PALMS)
        return surprise < min([allowed * self._size, *(abs(palm - other) + 1e-6 for other in others)])

    def _changed_side(self, hand: Hand) -> bool:
        """Trackers waver about a hand that they follow, so this counts only after a gap."""
        return self._is_missing and {hand.handedness, self._hand.handedness} == {"left", "right"}

    def _doubt(self, frame: Frame, hand: Hand) -> str:
        margin = min(self._size, min(frame.size) / 2)
        if not (hand.score > 0 and math.isfinite(hand.score)):
            return f"the tracker gives the hand a score of {hand.score:g}"
        if self._size < _SMALLEST_PALM_PIXELS:
            return "the hand has no size"
        if not (
            -margin < self.palm.real < frame.size[0] + margin and -margin < self.palm.imag < frame.size[1] + margin
        ):
            return "the hand lies outside the image"
        if sum(other.id == hand.id for other in frame.hands or ()) > 1:
            return "two hands have the same id"
        if frame.stamp_ns - self._changed_ns > _FROZEN_NS:
            return "the picture is frozen"
        if self._unstirred and self._unstirred.still_ns > _FIXTURE_NS:
            return "the hand has never moved, like a picture of one"
        return ""
