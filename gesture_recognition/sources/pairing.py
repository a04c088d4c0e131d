"""Pairing streams by stamp, through lost frames, stalled streams and looping bags."""

import statistics
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..core.frames import NS_PER_S
from ..core.problems import Problems
from .messages import stamp_ns

QUEUE = 20
_PATIENCE_NS = NS_PER_S * 3 // 10
_JUMP_NS = NS_PER_S // 4
_FIRST_SLOP_NS = 5_000_000
_SLOP_PERIODS = 0.49
"""With half a period or more, one lost frame makes a greedy matcher mispair all that follow."""


class Matcher(Protocol):
    def add(self, stream: int, message: Any, slop_ns: int) -> Sequence[Any] | None:
        """One message from every stream, if this one completes such a set."""


class StampMatcher:
    """What message_filters' ApproximateTimeSynchronizer does, for where there is none."""

    def __init__(self, streams: int) -> None:
        self._queues: list[dict[int, Any]] = [{} for _ in range(streams)]

    def add(self, stream: int, message: Any, slop_ns: int) -> Sequence[Any] | None:
        own = self._queues[stream]
        now_ns = stamp_ns(message)
        own[now_ns] = message
        if len(own) > QUEUE:
            del own[min(own)]
        if not all(self._queues):
            return None
        stamps = [min(queue, key=lambda ns: abs(ns - now_ns)) for queue in self._queues]
        if max(stamps) - min(stamps) >= slop_ns:
            return None
        return [queue.pop(ns) for queue, ns in zip(self._queues, stamps, strict=True)]


class Pairing:
    """Every message of the first stream comes out once and in order, with partners if it has any."""

    def __init__(
        self, roles: Sequence[str], problems: Problems, matcher: Callable[[int], Matcher] = StampMatcher
    ) -> None:
        self._roles = list(roles)
        self._problems = problems
        self._new_matcher = matcher
        self._waiting: deque[Any] = deque()
        self._periods_ns: deque[int] = deque(maxlen=9)
        self._slop_ns = _FIRST_SLOP_NS
        self._has_paired = False
        self._received: Counter[str] = Counter()
        self._suspects: dict[str, Any] = {}
        """Messages whose stamp jumped, until the next one shows whether time did."""
        self._restart()

    def _restart(self) -> None:
        self._matcher = self._new_matcher(len(self._roles))
        self._latest_ns: dict[str, int] = {}
        self._alone = False

    def flush(self) -> list[dict[str, Any]]:
        """At the end of a recording."""
        suspects = self._suspects
        self._suspects = {}
        ahead = [(role, m) for role, m in suspects.items() if stamp_ns(m) > self._latest_ns.get(role, 0)]
        return [each for role, message in ahead for each in self._add(role, message)] + self._give_up()

    def _give_up(self, before_ns: float = float("inf")) -> list[dict[str, Any]]:
        """Give up on partners for what is waiting."""
        sets = []
        while self._waiting and stamp_ns(self._waiting[0]) < before_ns:
            sets.append({self._roles[0]: self._waiting.popleft()})
        return sets

    def add(self, role: str, message: Any) -> list[dict[str, Any]]:
        now_ns = stamp_ns(message)
        last_ns = self._latest_ns.get(role)
        suspect = self._suspects.get(role)
        if now_ns < 0 or now_ns in (last_ns, suspect and stamp_ns(suspect)):
            self._problems.report(
                f"{role} stamps",
                f"Dropping '{role}' messages: their stamp is stuck at {now_ns / NS_PER_S:.3f} s. "
                "Their publisher must stamp each with the time of capture.",
            )
            return []
        sets = []
        if suspect := self._suspects.pop(role, None):
            suspect_ns = stamp_ns(suspect)
            is_lone = last_ns is not None and now_ns > last_ns and not last_ns < suspect_ns < now_ns
            if is_lone or now_ns < suspect_ns:
                self._problems.report(
                    "stray stamp",
                    f"Dropped one '{role}' message: its stamp of {suspect_ns / NS_PER_S:.3f} s is out of line. "
                    "If this goes on, check the camera's clock.",
                )
            else:
                sets = self._confirm(role, suspect)
                last_ns = suspect_ns
        # A partner that lost frames of its own has not jumped, if it is where the first stream is.
        lead_ns = self._latest_ns.get(self._roles[0], 0)
        is_ahead = now_ns - max(last_ns or 0, lead_ns) >= max(_JUMP_NS, 6 * self._slop_ns)
        if last_ns is not None and (now_ns < last_ns or is_ahead):
            self._suspects[role] = message
            return sets
        return sets + self._add(role, message)

    def _confirm(self, role: str, message: Any) -> list[dict[str, Any]]:
        """Time did jump, and so it did for the partners that jumped with this message."""
        now_ns = stamp_ns(message)
        partners = [other for other, held in self._suspects.items() if abs(stamp_ns(held) - now_ns) < self._slop_ns]
        arrivals = [(other, self._suspects.pop(other)) for other in partners] + [(role, message)]
        # The first stream comes last, so that it finds its partners waiting.
        arrivals.sort(key=lambda arrival: arrival[0] == self._roles[0])
        return [each for arrival in arrivals for each in self._add(*arrival)]

    def _add(self, role: str, message: Any) -> list[dict[str, Any]]:
        now_ns = stamp_ns(message)
        last_ns = self._latest_ns.get(role)
        sets = []
        if last_ns is not None and now_ns < last_ns:
            self._problems.report(
                "time went back",
                f"Stamps went back from {last_ns / NS_PER_S:.3f} to {now_ns / NS_PER_S:.3f} s. "
                "Unless a bag is looping, check the camera's clock.",
            )
            sets = self._give_up()
            last_ns = None
            self._restart()
        self._latest_ns[role] = now_ns
        self._received[role] += 1
        if role == self._roles[0] and last_ns is not None:
            self._periods_ns.append(now_ns - last_ns)
            self._slop_ns = int(_SLOP_PERIODS * min(statistics.median_low(self._periods_ns), NS_PER_S)) + 1
        if len(self._roles) == 1:
            return [{role: message}]
        if role == self._roles[0]:
            self._waiting.append(message)
        return sets + self._release(self._matcher.add(self._roles.index(role), message, self._slop_ns))

    def _release(self, matched: Sequence[Any] | None) -> list[dict[str, Any]]:
        if matched:
            self._alone = False
            self._has_paired = True
            sets = self._give_up(stamp_ns(matched[0]))
            if self._waiting and self._waiting[0] is matched[0]:
                self._waiting.popleft()
                sets.append(dict(zip(self._roles, matched, strict=True)))
            return sets
        waited_ns = stamp_ns(self._waiting[-1]) - stamp_ns(self._waiting[0]) if self._waiting else 0
        self._alone |= waited_ns > _PATIENCE_NS or len(self._waiting) >= QUEUE
        if not self._alone:
            return []
        stamps = ", ".join(
            f"'{role}' at {self._latest_ns[role] / NS_PER_S:.3f} s" if role in self._latest_ns else f"no '{role}'"
            for role in self._roles
        )
        if self._has_paired or 2 * min(self._received[role] for role in self._roles) < self._received[self._roles[0]]:
            cure = "A stream has stalled, or its frames are being lost on the way; `gesture doctor` says which."
        else:
            cure = "Both are running, so start the camera with enable_sync:=true."
        self._problems.report(
            f"unpaired: {cure}",
            f"Streams do not pair ({stamps}); going on with '{self._roles[0]}' alone. {cure}",
        )
        return self._give_up()
