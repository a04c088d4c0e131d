"""Leading a person through takes with a countdown: of a new gesture, or of the built-in ones as practice."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from ..core.frames import NS_PER_S
from ..core.truth import Truth
from ..pipeline import Result
from ..recognition.history import HandHistory
from ..recognition.holds import wander
from .cutting import TakeCutter, take_histories, take_of
from .session import PROMPTS, Session

_COUNTDOWN_NS = 3 * NS_PER_S
"""Also the time in which to bring the hand back."""
_ATTEMPT_S = 3.0
_ANTICIPATION_S = 0.4
_AFTERMATH_S = 0.8
"""An event may come this long after its gesture's end."""
_NOTHING = "nothing"


@dataclass(frozen=True)
class Prompt:
    text: str
    label: str = ""
    countdown: int = 0
    """Seconds until it is to be made; 0 means now."""


class Drill(Protocol):
    def see(self, result: Result) -> Prompt | None:
        """What the person should do now; None once it is over."""


def _seconds_until(due_ns: int, now_ns: int) -> int:
    return max(math.ceil((due_ns - now_ns) / NS_PER_S), 0)


class Recording:
    """Takes of one new gesture or pose, then idle motion."""

    def __init__(
        self, session: Session, label: str, kind: Literal["gesture", "pose"], takes: int, idle_s: float
    ) -> None:
        self._session = session
        self._label = session.check_label(label)
        self._kind = kind
        self._takes = takes
        self._idle_ns = round(idle_s * NS_PER_S)
        self._due_ns: int | None = None
        self._cutter: TakeCutter | None = None

    def see(self, result: Result) -> Prompt | None:
        session = self._session
        now_ns = result.frame.stamp_ns
        is_idle = session.kept >= self._takes
        if self._due_ns is None or self._due_ns - now_ns > _COUNTDOWN_NS + self._idle_ns:
            self._due_ns = now_ns + (self._idle_ns if is_idle else _COUNTDOWN_NS)
            self._cutter = None
        countdown = _seconds_until(self._due_ns, now_ns)
        if is_idle:
            self._cutter = self._cutter or TakeCutter("idle", session.settings)
            session.keep("idle", "idle", self._cutter.add(result.frame))
            return Prompt(f"Talk with your hands for {countdown} s, without making it.") if countdown else None
        if not countdown:
            self._cutter = self._cutter or TakeCutter(self._kind, session.settings)
            if (take := self._cutter.add(result.frame)) is not None:
                session.keep(self._label, self._kind, take)
                self._due_ns = None
                return self.see(result)
        return Prompt(f"Take {session.kept + 1} of {self._takes}: {PROMPTS[self._kind]}.", self._label, countdown)


@dataclass
class _Attempt:
    label: str
    start_ns: int
    end_ns: int
    found: list[str] = field(default_factory=list)


class Practice:
    """Scores a person's attempts at known gestures, and keeps each as a take."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._histories = take_histories()
        self._open: list[_Attempt] = []
        self._scored: list[_Attempt] = []

    def expect(self, truth: Truth, origin_ns: int = 0) -> None:
        """A gesture's span, or its cue."""
        end_s = truth.start_s + _ATTEMPT_S - _ANTICIPATION_S if truth.end_s is None else truth.end_s + _AFTERMATH_S
        start_ns, end_ns = (origin_ns + round(s * NS_PER_S) for s in (truth.start_s - _ANTICIPATION_S, end_s))
        self._open.append(_Attempt(truth.label, start_ns, end_ns))

    @property
    def is_expecting(self) -> bool:
        return bool(self._open)

    def see(self, result: Result) -> None:
        now_ns = result.frame.stamp_ns
        self._histories.add(result.frame, self._session.settings)
        if begun := [attempt for attempt in self._open if attempt.start_ns <= now_ns]:
            begun[0].found += [event.label for event in result.gestures]
        for attempt in begun:
            # A hand that has left is forgotten soon, so its take must be cut first.
            has_left = any(now_ns - each.last.stamp_ns > NS_PER_S for each in self._histories)
            if now_ns >= attempt.end_ns or (has_left and not result.hands and self._mover(attempt)):
                self._close(attempt)

    def finish(self) -> None:
        """At the end of a recording."""
        for attempt in list(self._open):
            self._close(attempt)

    def _mover(self, attempt: _Attempt) -> HandHistory | None:
        def movement(history: HandHistory) -> float:
            samples = history.between(attempt.start_ns, attempt.end_ns)
            return wander(np.stack([sample.joints for sample in samples])) if len(samples) > 4 else 0.0

        return max(filter(movement, self._histories), key=movement, default=None)

    def _close(self, attempt: _Attempt) -> None:
        self._open.remove(attempt)
        self._scored.append(attempt)
        self._session.say(f"{attempt.label}: found {' and '.join(attempt.found) or _NOTHING}.")
        history = self._mover(attempt)
        take = history and take_of(history, attempt.start_ns, attempt.end_ns)
        self._session.keep(attempt.label, "gesture", take or "no hand was seen")

    def summary(self) -> list[str]:
        found = sum(attempt.label in attempt.found for attempt in self._scored)
        lines = [f"It found {found} of your {len(self._scored)} gestures ({found / max(len(self._scored), 1):.0%})."]
        mistakes = Counter(
            (attempt.label, label)
            for attempt in self._scored
            for label in attempt.found or [_NOTHING]
            if label != attempt.label
        )
        return lines + [f"{asked} gave {got} ({count}×)." for (asked, got), count in mistakes.most_common()]


class CuedPractice:
    """Each gesture once in each round, in a random order."""

    def __init__(self, session: Session, labels: Sequence[str], rounds: int) -> None:
        self.practice = Practice(session)
        self._cues = [label for _ in range(rounds) for label in random.sample(labels, len(labels))]
        self._asked = 0
        self._due_ns = 0

    def see(self, result: Result) -> Prompt | None:
        now_ns = result.frame.stamp_ns
        self.practice.see(result)
        if self._due_ns - now_ns > _COUNTDOWN_NS:
            # The recording has begun again.
            self.practice.finish()
        if not self.practice.is_expecting:
            if self._asked == len(self._cues):
                return None
            if not result.hands:
                return Prompt("Raise one hand.")
            self._due_ns = now_ns + _COUNTDOWN_NS
            self.practice.expect(Truth(self._cues[self._asked], 0), self._due_ns)
            self._asked += 1
        text = f"{self._asked} of {len(self._cues)}: hold your hand ready, then make it in your own way."
        return Prompt(text, self._cues[self._asked - 1], _seconds_until(self._due_ns, now_ns))
