"""A node that receives frames as ours do and drops them: the share of a node's CPU that no tracker can save."""

from rclpy.node import Node

from gesture_recognition.nodes import runner
from gesture_recognition.nodes.feed import Feed
from gesture_recognition.sources.topics import COLOUR, DEPTH


def receiver() -> list[Node]:
    node = Node("receiver")
    Feed(node, "camera", [COLOUR, DEPTH], lambda _: None)
    return [node]


if __name__ == "__main__":
    runner.run(receiver)
