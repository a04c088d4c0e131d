"""message_filters and cv_bridge where ROS has them; the bag reader's equals where it has not."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from rclpy.duration import Duration

from ..core.frames import Array
from ..sources.images import ToArray, pixel_layout, to_array
from ..sources.pairing import QUEUE, Matcher, StampMatcher


class FilterMatcher:
    """Fed by hand, so that our code never runs under the synchroniser's lock."""

    def __init__(self, streams: int) -> None:
        import message_filters  # noqa: PLC0415

        self._inputs = [message_filters.SimpleFilter() for _ in range(streams)]
        self._synchroniser = message_filters.ApproximateTimeSynchronizer(self._inputs, QUEUE, 0.0)
        self._sets: list[Sequence[Any]] = []
        self._synchroniser.registerCallback(lambda *messages: self._sets.append(messages))

    def add(self, stream: int, message: Any, slop_ns: int) -> Sequence[Any] | None:
        self._synchroniser.slop = Duration(nanoseconds=slop_ns)
        self._inputs[stream].signalMessage(message)
        return self._sets.pop() if self._sets else None


class BridgeConverter:
    def __init__(self) -> None:
        from cv_bridge import CvBridge  # noqa: PLC0415

        self._bridge = CvBridge()

    def __call__(self, message: Any) -> Array:
        element, channels = pixel_layout(message)
        # cv_bridge shears rows that are padded by part of a pixel, and cannot swap bytes on NumPy 2.
        if message.is_bigendian or message.step % (element.itemsize * channels) or channels == 2:
            return to_array(message)
        pixels: Array = self._bridge.imgmsg_to_cv2(message)
        return pixels


def best_matcher() -> Callable[[int], Matcher]:
    return FilterMatcher if find_spec("message_filters") else StampMatcher


def best_converter() -> ToArray:
    return BridgeConverter() if find_spec("cv_bridge") else to_array
