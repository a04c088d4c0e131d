"""Plain-word findings about who publishes and subscribes to what."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

from ..sources.messages import GESTURE
from ..sources.topics import COLOUR, HAND_JOINTS, Contents, choose_topics, common_namespace

_OUR_NODES = ("hand_tracker", "gesture_recognizer")
_LAUNCH = "ros2 launch gesture_recognition fusion.launch.py"


@dataclass(frozen=True)
class Endpoint:
    node: str
    reliable: bool
    latched: bool


@dataclass(frozen=True)
class Topic:
    type: str
    publishers: tuple[Endpoint, ...]
    subscribers: tuple[Endpoint, ...]


def published(graph: Mapping[str, Topic]) -> dict[str, str]:
    """The type of each topic that has a publisher."""
    return {name: topic.type for name, topic in graph.items() if topic.publishers}


def _mismatches(name: str, topic: Topic) -> list[str]:
    problems = []
    for subscriber in topic.subscribers:
        if subscriber.reliable and not any(publisher.reliable for publisher in topic.publishers):
            problems.append(
                f"QoS: {subscriber.node} asks for reliable {name}, which is best-effort. Ask for best_effort."
            )
        if subscriber.latched and not any(publisher.latched for publisher in topic.publishers):
            problems.append(
                f"QoS: {subscriber.node} asks for transient-local {name}, which is volatile. Ask for volatile."
            )
    return problems


def graph_problems(graph: Mapping[str, Topic], camera: str, contents: Contents | None = None) -> list[str]:
    problems = []
    live = published(graph)
    roles = choose_topics(live, contents, camera)
    for name, topic in graph.items():
        if not topic.type.startswith(("sensor_msgs/msg/Image", "gesture_recognition/")):
            continue
        if topic.publishers:
            problems += _mismatches(name, topic)
        elif topic.subscribers:
            alike = [other for other, kind in published(graph).items() if kind == topic.type]
            near = difflib.get_close_matches(name, alike, cutoff=0.3)
            cure = f"Did you mean {' or '.join(near)}?" if near else "Start its publisher."
            problems.append(f"{topic.subscribers[0].node} listens to {name}, which nobody publishes. {cure}")
    source = roles.get(COLOUR) or roles.get(HAND_JOINTS)
    if source is None:
        problems.append(
            f"No camera is publishing{f' under {camera}' if camera else ''}. Plug it in and run `{_LAUNCH}`; "
            "check that ROS_DOMAIN_ID is the same in both terminals."
        )
        return problems
    prefix = common_namespace(roles)
    if GESTURE not in live.values():
        problems.append(f"The recognizer is not running. Run `{_LAUNCH} camera:={prefix}`.")
    elif not any(subscriber.node in _OUR_NODES for subscriber in graph[source].subscribers):
        problems.append(f"Our nodes are not listening to {source}. Run `{_LAUNCH} camera:={prefix}`.")
    return problems
