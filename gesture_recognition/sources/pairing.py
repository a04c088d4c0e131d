"""Pairing streams by stamp, through lost frames, stalled streams and looping bags."""

import statistics
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..core.frames import NS_PER_S
from ..core.problems import Problems
from .messages import stamp_ns

QUEUE = 20
_PATIENCE_NS = NS_PER_S * 3 // 10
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
        own, now_ns = self._queues[stream], stamp_ns(message)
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
        self._roles, self._problems, self._new_matcher = list(roles), problems, matcher
        self._waiting: deque[Any] = deque()
        self._periods_ns: deque[int] = deque(maxlen=9)
        self._slop_ns = _FIRST_SLOP_NS
        self._restart()

    def _restart(self) -> None:
        self._matcher = self._new_matcher(len(self._roles))
        self._latest_ns: dict[str, int] = {}
        self._alone = False

    def flush(self, before_ns: float = float("inf")) -> list[dict[str, Any]]:
        """Give up on partners for what is waiting."""
        sets = []
        while self._waiting and stamp_ns(self._waiting[0]) < before_ns:
            sets.append({self._roles[0]: self._waiting.popleft()})
        return sets

    def add(self, role: str, message: Any) -> list[dict[str, Any]]:
        now_ns, last_ns, sets = stamp_ns(message), self._latest_ns.get(role), []
        if now_ns == last_ns or now_ns < 0:
            self._problems.report(
                f"{role} stamps",
                f"Dropping '{role}' messages: their stamp is stuck at {now_ns / NS_PER_S:.3f} s. "
                "Their publisher must stamp each with the time of capture.",
            )
            return []
        if last_ns is not None and now_ns < last_ns:
            self._problems.report(
                "time went back",
                f"Stamps went back from {last_ns / NS_PER_S:.3f} to {now_ns / NS_PER_S:.3f} s; "
                "starting afresh. Unless a bag is looping, check the camera's clock.",
            )
            sets, last_ns = self.flush(), None
            self._restart()
        self._latest_ns[role] = now_ns
        if len(self._roles) == 1:
            return [{role: message}]
        if role == self._roles[0]:
            self._waiting.append(message)
            if last_ns is not None:
                self._periods_ns.append(now_ns - last_ns)
                self._slop_ns = int(_SLOP_PERIODS * min(statistics.median_low(self._periods_ns), NS_PER_S)) + 1
        return sets + self._release(self._matcher.add(self._roles.index(role), message, self._slop_ns))

    def _release(self, matched: Sequence[Any] | None) -> list[dict[str, Any]]:
        if matched:
            self._alone = False
            sets = self.flush(stamp_ns(matched[0]))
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
        self._problems.report(
            "unpaired",
            f"Streams do not pair ({stamps}); going on with '{self._roles[0]}' alone. "
            "If both are running, start the camera with enable_sync:=true.",
        )
        return self.flush()
