"""An executor that stays cheap at a camera's rate."""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation

from ..core.frames import NS_PER_S

_FRAME_TYPES = ("Image", "CompressedImage", "Hands")
_ROUND_S = 0.125
"""Beside a camera, timers and services are attended to this often."""
_MOST_CALLBACKS_A_ROUND = 20


class FrameExecutor(SingleThreadedExecutor):
    """rclpy gathers every service and timer anew for each message, which costs as much as following a hand.

    So frames are waited for by themselves, the way that `rclpy.wait_for_message` does.
    """

    def __init__(self) -> None:
        super().__init__()
        self._streams: list[Any] = []
        self._round_due_s = 0.0

    def can_execute(self, entity: Any) -> bool:
        return entity not in self._streams and bool(super().can_execute(entity))

    def step(self) -> None:
        """Returns within a fraction of a second, so that the caller can stop."""
        if not self._streams:
            self.spin_once(_ROUND_S)
        elif (wait_s := self._round_due_s - time.monotonic()) > 0:
            self._take_frames(wait_s)
            return
        else:
            self._attend_to_the_rest()
        # Only those callbacks subscribe and unsubscribe.
        subscriptions = (each for node in self.get_nodes() for each in node.subscriptions)
        self._streams = [each for each in subscriptions if each.msg_type.__name__ in _FRAME_TYPES]
        self._round_due_s = time.monotonic() + _ROUND_S

    def _take_frames(self, wait_s: float) -> None:
        waiting = rclpy_implementation.WaitSet(len(self._streams), 0, 0, 0, 0, 0, self.context.handle)
        with waiting:
            for stream in self._streams:
                waiting.add_subscription(stream.handle)
            waiting.wait(round(wait_s * NS_PER_S))
            ready = waiting.get_ready_entities("subscription")
        for stream in self._streams:
            if stream.handle.pointer in ready and (taken := stream.handle.take_message(stream.msg_type, stream.raw)):
                stream.callback(taken[0])

    def _attend_to_the_rest(self) -> None:
        for _ in range(_MOST_CALLBACKS_A_ROUND):
            try:
                task, _, _ = self.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                return
            task()
            task.result()
