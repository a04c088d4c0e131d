"""The running system, as `gesture doctor` and `gesture record` see it."""

import itertools
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from ..core.errors import SourceError
from ..core.frames import Frame
from ..diagnosis.checks import Findings, examine_frames, examine_topics
from ..diagnosis.graph import Endpoint, Topic, graph_problems, published
from ..sources.topics import COLOUR, DEPTH, HAND_JOINTS, choose_topics
from .feed import Feed
from .runner import start_ros

_DISCOVERY_S = 7.0
_PATIENCE_S = 10.0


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
        self._node = node
        self._camera = camera
        self._arrived: deque[Frame] = deque(maxlen=30)

    def _discover(self, is_enough: Callable[[dict[str, Topic]], bool]) -> dict[str, Topic]:
        """A node that misses our first announcement hears the next one seconds later."""
        node = self._node
        until_s = time.monotonic() + _DISCOVERY_S
        while True:
            time.sleep(1)
            topics = {
                name: Topic(
                    types[0],
                    _endpoints(node.get_publishers_info_by_topic(name)),
                    _endpoints(node.get_subscriptions_info_by_topic(name)),
                )
                for name, types in node.get_topic_names_and_types()
            }
            if is_enough(topics) or time.monotonic() > until_s:
                return topics

    def _lead(self, topics: dict[str, Topic]) -> str | None:
        chosen = choose_topics(published(topics), camera=self._camera)
        return next((role for role in (COLOUR, HAND_JOINTS) if role in chosen), None)

    def _subscribe(self, lead: str) -> Feed:
        return Feed(self._node, self._camera or "/", (lead, DEPTH), self._arrived.append, lambda _: None)

    def _listen(self, seconds: float) -> Iterator[Frame]:
        until_s = time.monotonic() + seconds
        while time.monotonic() < until_s:
            if self._arrived:
                yield self._arrived.popleft()
            else:
                rclpy.spin_once(self._node, timeout_sec=0.1)

    def frames(self) -> Iterator[Frame]:
        """Until the camera stops."""
        if lead := self._lead(self._discover(lambda topics: bool(self._lead(topics)))):
            self._subscribe(lead)
            while frame := next(self._listen(_PATIENCE_S), None):
                yield frame
        raise SourceError("No camera frames arrive. `gesture doctor` says why.")

    def examine(self, seconds: float) -> Findings:
        topics = self._discover(lambda seen: not graph_problems(seen, self._camera))
        findings = Findings()
        contents = None
        if lead := self._lead(topics):
            feed = self._subscribe(lead)
            first = itertools.islice(self._listen(_DISCOVERY_S), 1)
            examine_frames(itertools.chain(first, self._listen(seconds)), findings)
            contents = feed.contents
            examine_topics(published(topics), choose_topics(published(topics), contents, self._camera), findings)
            findings.problems += [
                f"{name} has a publisher, but is silent. Replug the camera, or read its node's log."
                for name, count in feed.received.items()
                if not count and name != "/tf_static"
            ]
            findings.problems += [message for _, message in feed.problems.seen.values()]
        findings.problems[:0] = graph_problems(topics, self._camera, contents)
        return findings


@contextmanager
def connect(camera: str) -> Iterator[LiveGraph]:
    start_ros(["--ros-args", "--log-level", "warn"])
    try:
        yield LiveGraph(Node(f"gesture_cli_{os.getpid()}"), camera)
    finally:
        rclpy.shutdown()
