"""Subscribing to a camera: finding its topics, matching their QoS, and turning them into frames."""

import functools
import time
from collections.abc import Callable, Collection
from importlib.util import find_spec
from typing import Any, NamedTuple

from pydantic import Field
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from ..core.errors import GestureError
from ..core.frames import Frame
from ..core.problems import Problems
from ..core.settings import Settings
from ..sources.assembler import FrameAssembler
from ..sources.messages import CAMERA_INFO, COMPRESSED_IMAGE, HANDS, IMAGE, TRANSFORMS
from ..sources.topics import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, HAND_JOINTS, POSES, choose_topics
from .interfaces import interface
from .upstream import best_converter, best_matcher

_BACKLOG = 5
"""Older messages are dropped, so a slow frame never adds more than these few frames of delay."""
_LOOK_S, _SILENCE_S = 0.25, 5.0
_TYPES = {
    COLOUR: (IMAGE, COMPRESSED_IMAGE),
    DEPTH: (IMAGE, COMPRESSED_IMAGE),
    HAND_JOINTS: (HANDS,),
    COLOUR_INFO: (CAMERA_INFO,),
    DEPTH_INFO: (CAMERA_INFO,),
}


class FeedSettings(Settings):
    camera: str = Field("camera", description="The namespace in which to find the camera's topics.")


class _Link(NamedTuple):
    topic: str
    type: str
    reliable: bool


def _is_reliable(publisher: Any) -> bool:
    return bool(publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE)


class Feed:
    """Calls `on_frame` for every message of the first of `roles`, with the others paired to it."""

    def __init__(
        self,
        node: Node,
        camera: str,
        roles: Collection[str],
        on_frame: Callable[[Frame], None],
        say: Callable[[str], object] | None = None,
    ) -> None:
        self._node, self._on_frame, self._roles = node, on_frame, roles
        self._prefix = node.resolve_topic_name(camera.rstrip("/"), only_expand=True) + "/" if camera.strip("/") else "/"
        self.problems = Problems(say or node.get_logger().warning)
        self.received: dict[str, int] = {}
        """Messages so far, for each topic subscribed to."""
        self._links: dict[str, _Link] = {}
        self._subscriptions: list[Any] = []
        self._heard_s = time.monotonic()
        self._tools: dict[str, Any] = {"matcher": best_matcher(), "convert": best_converter()}
        node.create_timer(_LOOK_S, self._look)

    def _find(self) -> dict[str, _Link]:
        """A name that is remapped or published wins."""
        node = self._node
        publishers = {
            name: node.get_publishers_info_by_topic(name)
            for name, types in node.get_topic_names_and_types()
            if types[0] in (IMAGE, COMPRESSED_IMAGE, CAMERA_INFO, HANDS)
        }
        types = {name: found[0].topic_type for name, found in publishers.items() if found}
        chosen = choose_topics({n: kind for n, kind in types.items() if n.startswith(self._prefix) and kind != HANDS})
        for role in _TYPES:
            name = node.resolve_topic_name(role)
            if name in types or name != node.resolve_topic_name(role, only_expand=True):
                chosen[role] = name
        wanted = {*self._roles, COLOUR_INFO, *([DEPTH_INFO] if DEPTH in self._roles else [])}
        return {
            role: _Link(name, types[name], all(map(_is_reliable, publishers[name])))
            for role, name in chosen.items()
            if role in wanted and types.get(name) in _TYPES[role]
        }

    def _look(self) -> None:
        lead, links = next(iter(self._roles)), self._find()
        links = links if lead in links else {}
        if links != self._links:
            self._subscribe(links)
        if time.monotonic() - self._heard_s > _SILENCE_S:
            where = links[lead].topic if links else f"{self._node.resolve_topic_name(lead)} or under {self._prefix}"
            self.problems.report("silence", f"Nothing arrives on {where}. `gesture doctor` says why.")

    def _subscribe(self, links: dict[str, _Link]) -> None:
        node, self._links = self._node, links
        for subscription in self._subscriptions:
            node.destroy_subscription(subscription)
        self._assembler = FrameAssembler(links, self.problems, **self._tools)
        self._subscriptions, self.received = [], {name: 0 for name, _, _ in links.values()}
        for role, (name, kind, reliable) in links.items():
            # Best-effort loses large images, but a reliable subscriber gets nothing from such a publisher.
            policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            self._listen(role, name, kind, QoSProfile(depth=_BACKLOG, reliability=policy))
            node.get_logger().info(
                f"Taking {role} from {name}, {'reliably' if reliable else 'best-effort'} as it is published."
            )
        if DEPTH_INFO in links and find_spec("tf2_msgs"):
            self._listen(
                POSES, "/tf_static", TRANSFORMS, QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            )

    def _listen(self, role: str, name: str, kind: str, qos: QoSProfile) -> None:
        callback = functools.partial(self._receive, role, name)
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscriptions.append(
            self._node.create_subscription(interface(kind), name, callback, qos, event_callbacks=events)
        )

    def _receive(self, role: str, name: str, message: Any) -> None:
        self.received[name] = self.received.get(name, 0) + 1
        if role == next(iter(self._roles)):
            self._heard_s = time.monotonic()
        try:
            for frame in self._assembler.add(role, message):
                self._on_frame(frame)
        except GestureError as error:
            self.problems.report("refused", str(error))
        except Exception as error:  # noqa: BLE001 - a robot's node must outlive any one message
            self.problems.report("unexpected", f"Dropped a frame after an unexpected {error!r}. Please report this.")
