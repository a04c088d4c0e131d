"""message_filters and cv_bridge where ROS has them; the bag reader's equals where it has not."""

from collections import deque
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from ..core.frames import NS_PER_S, Array
from ..sources.images import ToArray, pixel_layout, to_array
from ..sources.messages import stamp_ns
from ..sources.pairing import QUEUE, Matcher, StampMatcher

_BRIDGED = ("rgb8", "bgr8", "rgba8", "bgra8", "mono8", "mono16", "16UC1", "32FC1")
"""What cv_bridge reads in every release."""


class FilterMatcher:
    """Fed by hand, so that our code never runs under the synchroniser's lock."""

    def __init__(self, streams: int) -> None:
        self._streams = streams
        self._slop_ns = 0
        self._sets: list[Sequence[Any]] = []
        self._unmatched: deque[tuple[int, Any]] = deque(maxlen=QUEUE * streams)

    def _rebuild(self, slop_ns: int) -> None:
        """Only the constructor takes the tolerance in every release, so a new frame rate needs a new synchroniser."""
        import message_filters  # noqa: PLC0415

        self._slop_ns = slop_ns
        self._inputs = [message_filters.SimpleFilter() for _ in range(self._streams)]
        self._synchroniser = message_filters.ApproximateTimeSynchronizer(self._inputs, QUEUE, slop_ns / NS_PER_S)
        self._synchroniser.registerCallback(lambda *messages: self._sets.append(messages))
        for stream, message in self._unmatched:
            self._inputs[stream].signalMessage(message)
        self._sets.clear()

    def add(self, stream: int, message: Any, slop_ns: int) -> Sequence[Any] | None:
        if not 0.8 * slop_ns < self._slop_ns <= 1.01 * slop_ns:
            self._rebuild(slop_ns)
        self._unmatched.append((stream, message))
        self._inputs[stream].signalMessage(message)
        if not self._sets:
            return None
        newest_ns = max(map(stamp_ns, self._sets[-1]))
        self._unmatched = deque((u for u in self._unmatched if stamp_ns(u[1]) > newest_ns), self._unmatched.maxlen)
        return self._sets.pop()


class BridgeConverter:
    def __init__(self) -> None:
        from cv_bridge import CvBridge  # noqa: PLC0415

        self._bridge = CvBridge()

    def __call__(self, message: Any) -> Array:
        element, channels = pixel_layout(message)
        # cv_bridge shears rows that are padded by part of a pixel, and cannot swap bytes on NumPy 2.
        if message.is_bigendian or message.step % (element.itemsize * channels) or message.encoding not in _BRIDGED:
            return to_array(message)
        pixels: Array = self._bridge.imgmsg_to_cv2(message)
        return pixels


def best_matcher() -> Callable[[int], Matcher]:
    return FilterMatcher if find_spec("message_filters") else StampMatcher


def best_converter() -> ToArray:
    return BridgeConverter() if find_spec("cv_bridge") else to_array
