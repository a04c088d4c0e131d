"""Rate, latency and drops."""

import statistics
import time
from collections import deque

_MOST_FRAMES = 1000


class Vitals:
    def __init__(self) -> None:
        self._gaps_ns: deque[int] = deque(maxlen=_MOST_FRAMES)
        self._latencies_ns: deque[int] = deque(maxlen=_MOST_FRAMES)
        self._last_ns: int | None = None
        self._since_s = time.monotonic()
        self._frames = 0
        self._dropped = 0

    def note(self, stamp_ns: int, now_ns: int) -> None:
        if self._last_ns is not None and 0 < stamp_ns - self._last_ns < 1e9:
            self._gaps_ns.append(stamp_ns - self._last_ns)
        self._latencies_ns.append(now_ns - stamp_ns)
        self._last_ns = stamp_ns
        self._frames = self._frames + 1

    def collect(self) -> dict[str, float]:
        """Rate and latency since the last call; frames, and those missing between stamps, in all."""
        now_s = time.monotonic()
        latencies_ns = self._latencies_ns or [0]
        if self._gaps_ns:
            period_ns = statistics.median_low(self._gaps_ns)
            self._dropped += sum(max(round(gap / period_ns) - 1, 0) for gap in self._gaps_ns)
        figures = {
            "rate_hz": round(len(self._latencies_ns) / (now_s - self._since_s), 1),
            "median_latency_ms": round(statistics.median(latencies_ns) / 1e6, 1),
            "worst_latency_ms": round(max(latencies_ns) / 1e6, 1),
            "frames": self._frames,
            "dropped_frames": self._dropped,
        }
        self._gaps_ns.clear()
        self._latencies_ns.clear()
        self._since_s = now_s
        return figures
