"""Whether a camera's frames all arrive and are dealt with in time, and if not, why."""

import itertools
import math
from collections import deque

from ..core.frames import NS_PER_S
from ..core.problems import Problems

_STAMPS = 45
_LOST_SHARE = 0.3
_BUSY_SHARE = 0.7
_LATE_S = 0.25
_BACK_TO_BACK_S = 0.005
_CLOCK_DRIFT = 0.001


class Delivery:
    """Times are a steady clock's."""

    def __init__(self) -> None:
        self._stamps_ns: dict[str, deque[int]] = {}
        self._least_delay_s = math.inf
        self._frame_ns = 0
        self._done_s = -math.inf
        self._busy_share = 0.0
        self._skipped_s = -math.inf

    def received(self, topic: str, stamp_ns: int) -> None:
        self._stamps_ns.setdefault(topic, deque(maxlen=_STAMPS)).append(stamp_ns)

    def is_overdue(self, stamp_ns: int, now_s: float) -> bool:
        """Whether to skip this frame: it is late, and we have had no rest since the one before."""
        elapsed_s = (stamp_ns - self._frame_ns) / NS_PER_S
        self._frame_ns = stamp_ns
        delay_s = now_s - stamp_ns / NS_PER_S
        self._least_delay_s = (
            min(self._least_delay_s + _CLOCK_DRIFT * elapsed_s, delay_s) if 0 < elapsed_s < 1 else delay_s
        )
        if delay_s - self._least_delay_s < _LATE_S or now_s - self._done_s > _BACK_TO_BACK_S:
            return False
        self._done_s = now_s
        self._skipped_s = now_s
        return True

    def worked(self, start_s: float, end_s: float) -> None:
        self._busy_share += ((end_s - start_s) / max(end_s - self._done_s, 1e-6) - self._busy_share) / 8
        self._done_s = end_s

    def lost_share(self, topic: str) -> float:
        """Judged by the gaps between its stamps. One pause is no loss."""
        gaps_ns = sorted(b - a for a, b in itertools.pairwise(self._stamps_ns.get(topic, ())) if 0 < b - a < NS_PER_S)
        if len(gaps_ns) < _STAMPS // 3:
            return 0.0
        del gaps_ns[-1]
        period_ns = gaps_ns[len(gaps_ns) // 5]
        return 1 - len(gaps_ns) / sum(max(round(gap_ns / period_ns), 1) for gap_ns in gaps_ns)

    def report(self, problems: Problems, topic: str, now_s: float, *, reliable: bool) -> bool:
        """Whether anything is wrong. The two causes are separate problems, so that one never hides the other's cure."""
        share = self.lost_share(topic)
        if now_s - self._skipped_s < 1 or (share > _LOST_SHARE and self._busy_share > _BUSY_SHARE):
            problems.report(
                "too slow",
                f"This node cannot keep up with {topic}, and skips frames to stay prompt. "
                "Free some CPU, or lower the camera's resolution or rate.",
            )
            return True
        if share <= _LOST_SHARE:
            return False
        cause = "" if reliable else " It is best-effort, and Fast DDS's shared memory is smaller than one image."
        problems.report(
            "lost frames",
            f"{share:.0%} of the frames on {topic} are lost on the way.{cause} Start the camera with this package's "
            "config/fastdds.xml, as docs/cameras.md shows, and check the network and the CPU.",
        )
        return True
