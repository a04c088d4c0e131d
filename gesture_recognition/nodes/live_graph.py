"""The running system, as `gesture doctor` and `gesture record` see it."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from ..core.errors import SourceError
from ..core.frames import Frame
from ..diagnosis.checks import Findings, examine_frames, examine_topics
from ..diagnosis.graph import Endpoint, Topic, examine_graph, published
from ..recognition.pipeline import with_hands
from ..sources.topics import COLOUR, DEPTH, HAND_JOINTS, choose_topics
from .feed import Feed

_DISCOVERY_S, _PATIENCE_S = 2.0, 10.0


def _endpoints(infos: list[Any]) -> tuple[Endpoint, ...]:
    return tuple(
        Endpoint(
            info.node_name,
            info.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
            info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        )
        for info in infos
    )


class LiveGraph:
    def __init__(self, node: Node, camera: str) -> None:
        self._node, self._camera = node, camera
        time.sleep(_DISCOVERY_S)
        self._topics = {
            name: Topic(
                types[0],
                _endpoints(node.get_publishers_info_by_topic(name)),
                _endpoints(node.get_subscriptions_info_by_topic(name)),
            )
            for name, types in node.get_topic_names_and_types()
        }
        chosen = choose_topics(published(self._topics, camera))
        self._has_source = COLOUR in chosen or HAND_JOINTS in chosen
        self._arrived: deque[Frame] = deque(maxlen=30)
        roles = (COLOUR, DEPTH) if COLOUR in chosen else (HAND_JOINTS, DEPTH)
        self._feed = Feed(node, camera or "/", roles, self._arrived.append, lambda _: None)

    def _listen(self, seconds: float) -> Iterator[Frame]:
        until_s = time.monotonic() + seconds
        while time.monotonic() < until_s:
            rclpy.spin_once(self._node, timeout_sec=0.1)
            while self._arrived:
                yield self._arrived.popleft()

    def _endless(self) -> Iterator[Frame]:
        while self._has_source:
            heard = False
            for frame in self._listen(_PATIENCE_S):
                heard = True
                yield frame
            if not heard:
                break
        raise SourceError("No camera frames arrive. `gesture doctor` says why.")

    def frames(self) -> Iterator[Frame]:
        """With hands, until the camera stops."""
        return with_hands(self._endless())

    def examine(self, seconds: float) -> Findings:
        findings = Findings()
        examine_graph(self._topics, self._camera, findings)
        if self._has_source:
            examine_topics(published(self._topics, self._camera), findings)
            examine_frames(self._listen(seconds), findings)
            findings.problems += [
                f"{name} has a publisher, but is silent. Replug the camera, or read its node's log."
                for name, count in self._feed.received.items()
                if not count and name != "/tf_static"
            ]
            findings.problems += [message for _, message in self._feed.problems.seen.values()]
        return findings


@contextmanager
def connect(camera: str) -> Iterator[LiveGraph]:
    rclpy.init(args=["--ros-args", "--log-level", "warn"], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield LiveGraph(Node(f"gesture_cli_{os.getpid()}"), camera)
    finally:
        rclpy.shutdown()
