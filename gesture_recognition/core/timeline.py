"""Time that runs on evenly through a driver's slips, yet starts afresh with a looping bag."""

from .frames import NS_PER_S

_LONGEST_SLIP_NS = NS_PER_S * 3 // 2
"""Some drivers are a second off for many frames."""
_LOOP_NS = NS_PER_S // 20
"""A stamp this near the very first one is a recording that begins again."""


class Timeline:
    def __init__(self) -> None:
        self.offset_ns = 0
        """What is being added to stamps."""
        self._first_ns: int | None = None
        self._last_ns = 0
        self._period_ns = NS_PER_S // 30
        self._slip_ns = 0

    def steady_ns(self, stamp_ns: int) -> int:
        """It goes back only for a fresh start."""
        step_ns = stamp_ns - self._last_ns
        if self._first_ns is None or step_ns < -_LONGEST_SLIP_NS or (step_ns < 0 and self._is_loop(stamp_ns)):
            self._first_ns = stamp_ns
            self.offset_ns = 0
            self._slip_ns = 0
        elif step_ns < 0:
            self._slip_ns = self._period_ns - step_ns
            self.offset_ns += self._slip_ns
        elif step_ns > self._slip_ns > 2 * self._period_ns:
            # The driver has caught up again.
            self.offset_ns -= self._slip_ns
            self._slip_ns = 0
        elif 0 < step_ns < NS_PER_S // 5:
            self._period_ns = step_ns
        self._last_ns = stamp_ns
        return stamp_ns + self.offset_ns

    def _is_loop(self, stamp_ns: int) -> bool:
        return self._first_ns is not None and abs(stamp_ns - self._first_ns) < _LOOP_NS
