"""Spotting taught gestures, by embedding the last stretches of a hand's movement as its steps arrive."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..models.model import EmbeddingNetwork
from ..models.taught import Example
from ..preprocessing.motion import RATE_HZ
from ..preprocessing.windows import POINTS, REST_STEPS, advances, at_progress, unrest
from .history import Step
from .likeness import RESTLESS_LOGITS, Prototypes, embed

LONGEST_GAP_STEPS = 9
"""No gesture is matched across a longer loss of the hand."""
PLAIN_MATCH = 3.5
"""Below this logit, a taught gesture yields to a built-in one of which the networks are surer."""
_MOST_UNSEEN_SHARE = 0.4
"""Of a window's progress: a hand that reappears elsewhere was not seen to go there."""
_KEPT_STEPS = 9 * RATE_HZ
_LENGTH_RATIO = 1.18
_STEPS_A_LOOK = 2
_BEGINNINGS = (0.4, 0.6, 0.8)
_FAINTEST = -3.0
"""The weakest match that is reported, for those who raise the sensitivity."""
_SURE = 4.0
_BEYOND_SURE = 0.5
_LEAST_GAIN = 0.2
_LONGER_IS_BETTER = 5.0
"""Logits for each factor of e in progress: of two sure matches, the shorter was a part of the longer."""
_LEAST_STEPS = 5
_CONFIRM_STEPS = 3
_MOST_WAIT_STEPS = 5 * RATE_HZ
_PAUSE_STEPS = 6
_BETWEEN_STROKES_STEPS = 16
"""At rest, a match waits this long if it may be the first strokes of another gesture."""
_LEAST_STROKE_PALMS = 1.2
_MOST_OVERLAP = 0.35
_UNDER_WAY = -2.0


class TaughtGestures:
    def __init__(self, embedder: EmbeddingNetwork, examples: Sequence[Example]) -> None:
        self.embedder = embedder
        self.labels = list(dict.fromkeys(example.label for example in examples))
        groups = [[example for example in examples if example.label == label] for label in self.labels]
        self.whole = Prototypes(embedder, groups)
        self.beginnings = [Prototypes(embedder, groups, share) for share in _BEGINNINGS]
        ranges = np.log([span for each in (self.whole, *self.beginnings) for span in each.lengths])
        self.lengths = np.exp(np.arange(ranges.min(), ranges.max(), math.log(_LENGTH_RATIO)) + 0.08)
        """The progress of the windows that are looked at."""
        self.most_steps = self.whole.most_steps.max()


@dataclass(frozen=True)
class Match:
    label: str
    start_ns: int
    end_ns: int
    logit: float
    first: float = 0.0
    last: float = 0.0
    """The hand's progress at its two ends."""

    @property
    def has_strokes(self) -> bool:
        """A shape that is only held has none that could pass for a built-in gesture."""
        return self.last - self.first >= _LEAST_STROKE_PALMS


class TaughtSpotter:
    """One hand's."""

    def __init__(self, gestures: TaughtGestures) -> None:
        self._gestures = gestures
        self._steps: deque[Step] = deque(maxlen=_KEPT_STEPS)
        self._measures: deque[tuple[float, float, float]] = deque(maxlen=_KEPT_STEPS)
        """Of each step: the progress so far, the part of that which was not seen, and its unrest."""
        self._count = 0
        self._unseen = 0
        self._rested = 0
        self._unimproved = 0
        self._unsettled: deque[tuple[int, Match]] = deque()
        """Matches, by the step at which it will be known whether the hand came to rest after them."""
        self._best: Match | None = None
        self._last: Match | None = None
        self._is_repeating = False
        self._has_moved = False
        """Both since the last match."""
        self._begun_at = np.full(len(gestures.labels), math.inf)
        """For each gesture that may be under way, the progress at which it began."""

    @property
    def is_under_way(self) -> bool:
        """Whether the hand may be partway through a taught gesture."""
        matches = [self._best, *(match for _, match in self._unsettled)]
        is_pending = any(m and m.has_strokes and m.logit > _UNDER_WAY for m in matches)
        patience = _BETWEEN_STROKES_STEPS + _CONFIRM_STEPS if is_pending else _PAUSE_STEPS
        return (is_pending or self._begun_at.min() < math.inf) and self._rested < patience

    def step(self, step: Step) -> Match | None:
        """The best match, once nothing better or longer can come of it."""
        was_unseen = self._unseen > 0
        self._unseen = 0 if step.seen else self._unseen + 1
        if self._unseen > LONGEST_GAP_STEPS:
            self._steps.clear()
            self._measures.clear()
            self._unsettled.clear()
            self._begun_at[:] = math.inf
            best = self._best
            self._best = None
            self._last = None
            return best
        self._measure(step, is_jump=was_unseen)
        if self._count % _STEPS_A_LOOK == 0 and len(self._steps) > _LEAST_STEPS:
            self._look()
        while self._unsettled and self._unsettled[0][0] <= self._count:
            _, match = self._unsettled.popleft()
            match = replace(match, logit=match.logit - RESTLESS_LOGITS * self._measures[-1][2])
            if match.logit > _FAINTEST and (self._best is None or _is_better(match, self._best)):
                self._best = match
                self._unimproved = 0
        return self._decided(self._best) if self._best and self._unimproved >= _CONFIRM_STEPS else None

    def _decided(self, best: Match) -> Match | None:
        is_longer = self._begun_at < best.first + _MOST_OVERLAP * (best.last - best.first)
        may_improve = is_longer.any() or any(_is_better(match, best) for _, match in self._unsettled)
        is_longer[self._gestures.labels.index(best.label)] = False
        patience = _BETWEEN_STROKES_STEPS if is_longer.any() else _PAUSE_STEPS * may_improve
        if self._rested < patience and self._unimproved < _MOST_WAIT_STEPS:
            return None
        self._best = None
        if best.logit > 0:
            self._last = best
            self._is_repeating = True
            self._has_moved = False
            self._unsettled.clear()
        return best

    def _measure(self, step: Step, *, is_jump: bool) -> None:
        self._steps.append(step)
        recent = np.array([self._steps[n].joints[1] for n in range(-min(len(self._steps), REST_STEPS + 1), 0)])
        advance = float(advances(recent)[-1])
        restless = float(unrest(recent)[-1])
        total, unseen, _ = self._measures[-1] if self._measures else (0.0, 0.0, 0.0)
        # An advance looks two steps back, so a jump shows in two of them.
        self._measures.append((total + advance, unseen + 2 * advance * is_jump, restless))
        self._rested = 0 if restless > 0.5 else self._rested + 1
        self._has_moved |= not self._rested
        self._count += 1
        self._unimproved += 1

    def _look(self) -> None:
        gestures = self._gestures
        progress, unseen, restless = np.array(self._measures).T
        now = progress[-1]
        lengths = np.unique(np.minimum(gestures.lengths, now - progress[0]))
        firsts = now - lengths
        first_steps = np.searchsorted(progress, firsts + 1e-6) - 1
        steps = len(progress) - first_steps
        usable = (steps > _LEAST_STEPS) & (steps <= gestures.most_steps)
        usable &= unseen[-1] - unseen[first_steps] < _MOST_UNSEEN_SHARE * lengths
        self._begun_at[:] = math.inf
        if not usable.any():
            return
        lengths, firsts, first_steps, steps = (each[usable] for each in (lengths, firsts, first_steps, steps))
        joints = np.array([step.joints[1] for step in self._steps])
        windows = at_progress(joints, progress, firsts[:, None] + lengths[:, None] * np.linspace(0, 1, POINTS))
        embedded = embed(gestures.embedder, windows, lengths, steps)
        numbers, logits = gestures.whole.best(embedded)
        doubts = RESTLESS_LOGITS * restless[first_steps]
        if self._last:
            # A second lap of a circle is the same gesture, and so is the shape in which one ends.
            is_same = numbers == gestures.labels.index(self._last.label)
            self._is_repeating &= bool((logits[is_same] > _FAINTEST).any())
            overlaps = self._last.last - firsts > _MOST_OVERLAP * lengths
            doubts[overlaps | (is_same & self._is_repeating) | (not self._has_moved)] = math.inf
        for beginnings in gestures.beginnings:
            begun = beginnings.logits(embedded) - doubts[:, None] > _UNDER_WAY
            self._begun_at = np.minimum(self._begun_at, np.where(begun, firsts[:, None], math.inf).min(axis=0))
        for window in np.flatnonzero(logits - doubts > _FAINTEST):
            span_ns = (self._steps[first_steps[window]].stamp_ns, self._steps[-1].stamp_ns)
            logit = float(logits[window] - doubts[window])
            match = Match(gestures.labels[numbers[window]], *span_ns, logit, firsts[window], now)
            self._unsettled.append((self._count + REST_STEPS, match))


def _is_better(match: Match, other: Match) -> bool:
    def sureness(logit: float) -> float:
        return min(logit, _SURE) + _BEYOND_SURE * max(logit - _SURE, 0)

    is_between_sure = match.logit > 0 and other.logit > 0
    longer = math.log((match.last - match.first) / (other.last - other.first)) * is_between_sure
    return sureness(match.logit) + _LONGER_IS_BETTER * longer > sureness(other.logit) + _LEAST_GAIN
