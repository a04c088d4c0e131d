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
from ..diagnosis.delivery import Delivery
from ..sources.assembler import FrameAssembler
from ..sources.messages import CAMERA_INFO, COMPRESSED_IMAGE, HANDS, IMAGE, TRANSFORMS, stamp_ns
from ..sources.topics import (
    COLOUR,
    COLOUR_INFO,
    DEPTH,
    DEPTH_INFO,
    HAND_JOINTS,
    POSES,
    Content,
    choose_topics,
    unexplored,
)
from .interfaces import STEADY, interface
from .upstream import best_converter, best_matcher

_BACKLOG = 5
"""Older messages are dropped, so a slow frame never adds more than these few frames of delay."""
_LOOK_S = 0.25
_SETTLED_LOOK_S = 2.0
"""Reading the graph is slow, so it is seldom done while everything that is wanted arrives."""
_SILENT_LOOKS = 20
"""Silence is counted in looks: while this process was held up, it could not have heard anything."""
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


def _reliability(reliable: bool) -> Any:
    """Best-effort loses large images, but a reliable subscriber gets nothing from such a publisher."""
    return ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT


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
        self._node = node
        self._on_frame = on_frame
        self._roles = roles
        self._prefix = node.resolve_topic_name(camera.rstrip("/"), only_expand=True) + "/" if camera.strip("/") else "/"
        self.problems = Problems(say or node.get_logger().warning)
        self.received: dict[str, int] = {}
        """Messages so far, for each topic subscribed to."""
        self._delivery = Delivery()
        self._links: dict[str, _Link] = {}
        self._subscriptions: list[Any] = []
        self._heard_s = time.monotonic()
        self._silent_looks = 0
        self._found_s = 0.0
        self._tools: dict[str, Any] = {"matcher": best_matcher(), "convert": best_converter()}
        self.contents: dict[str, Content] = {}
        """What each of the camera's image topics has been seen to carry."""
        self._probes: dict[str, Any] = {}
        node.create_timer(_LOOK_S, self._look, clock=STEADY)

    def _probe(self, names: Collection[str], publishers: dict[str, list[Any]]) -> None:
        """Listen to these until each has shown what it carries."""
        for name in self._probes.keys() - names:
            self._node.destroy_subscription(self._probes.pop(name))
        for name in names - self._probes.keys():
            qos = QoSProfile(depth=1, reliability=_reliability(all(map(_is_reliable, publishers[name]))))
            note = functools.partial(self._note_content, name)
            self._probes[name] = self._node.create_subscription(interface(IMAGE), name, note, qos)

    def _note_content(self, name: str, message: Any) -> None:
        self.contents[name] = Content.of(message)

    def _find(self) -> dict[str, _Link]:
        """A name that is remapped or published wins."""
        node = self._node
        publishers = {
            name: node.get_publishers_info_by_topic(name)
            for name, types in node.get_topic_names_and_types()
            if types[0] in (IMAGE, COMPRESSED_IMAGE, CAMERA_INFO, HANDS)
        }
        types = {name: found[0].topic_type for name, found in publishers.items() if found}
        # A stream's own folder may be named, such as infra1; its depth then lies beside that.
        parent = self._prefix.rstrip("/").rpartition("/")[0] + "/"
        near = {
            name: kind
            for name, kind in types.items()
            if kind != HANDS and name.startswith(self._prefix if self._prefix in name else parent)
        }
        self.contents = {name: content for name, content in self.contents.items() if name in types}
        # Names give the first guess, and what arrives corrects it. Depth may have any name, so it is looked for.
        chosen = choose_topics(near, self.contents, self._prefix)
        lacks_depth = DEPTH in self._roles and DEPTH not in chosen
        others = set(unexplored(near, self.contents, self._prefix)) - set(chosen.values())
        self._probe(others if lacks_depth else set(), publishers)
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

    def _is_settled(self) -> bool:
        is_complete = self._links.keys() >= {*self._roles, COLOUR_INFO}
        is_flowing = is_complete and all(self.received[link.topic] for link in self._links.values())
        return is_flowing and time.monotonic() - self._heard_s < _LOOK_S

    def _look(self) -> None:
        lead = next(iter(self._roles))
        if not self._is_settled() or time.monotonic() - self._found_s > _SETTLED_LOOK_S:
            self._found_s = time.monotonic()
            found = self._find()
            found = found if lead in found else {}
            if found != self._links:
                self._subscribe(found)
        links = self._links
        for link in links.values() if time.monotonic() - self._heard_s < 1 else ():
            if self._delivery.report(self.problems, link.topic, time.monotonic(), reliable=link.reliable):
                break
        self._silent_looks += 1
        if self._silent_looks > _SILENT_LOOKS:
            where = links[lead].topic if links else f"{self._node.resolve_topic_name(lead)} or under {self._prefix}"
            self.problems.report("silence", f"Nothing arrives on {where}. `gesture doctor` says why.")

    def _subscribe(self, links: dict[str, _Link]) -> None:
        node = self._node
        self._links = links
        for subscription in self._subscriptions:
            node.destroy_subscription(subscription)
        self._assembler = FrameAssembler(links, self.problems, lazy=True, **self._tools)
        self._subscriptions = []
        self.received = {name: 0 for name, _, _ in links.values()}
        for role, (name, kind, reliable) in links.items():
            backlog = 1 if kind == CAMERA_INFO else _BACKLOG
            self._listen(role, name, kind, QoSProfile(depth=backlog, reliability=_reliability(reliable)))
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
        if role in (COLOUR, DEPTH):
            self._note_content(name, message)
        if role in (COLOUR, DEPTH, HAND_JOINTS):
            self._delivery.received(name, stamp_ns(message))
        if role == next(iter(self._roles)):
            self._heard_s = time.monotonic()
            self._silent_looks = 0
            if self._delivery.is_overdue(stamp_ns(message), self._heard_s):
                return
        try:
            for frame in self._assembler.add(role, message):
                started_s = time.monotonic()
                self._on_frame(frame)
                self._delivery.worked(started_s, time.monotonic())
        except GestureError as error:
            self.problems.complain(error)
        except Exception as error:  # noqa: BLE001 - a robot's node must outlive any one message
            self.problems.report("unexpected", f"Dropped a frame after an unexpected {error!r}. Please report this.")
