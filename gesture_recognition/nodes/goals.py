"""One action server's goals: sent, followed to their result, replaced and cancelled."""

import functools
import time
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

_PATIENCE_S = 2.0
"""For a server to accept a goal, or to end one that was cancelled."""
_OUTCOMES = {GoalStatus.STATUS_SUCCEEDED: "succeeded", GoalStatus.STATUS_CANCELED: "was cancelled"}


@dataclass(eq=False)
class _Goal:
    asked_s: float
    """When it was sent, or last cancelled."""
    handle: Any = None
    is_unwanted: bool = False
    is_cancel_answered: bool = False


class Goals:
    def __init__(self, node: Node, kind: Any, name: str) -> None:
        self._client = ActionClient(node, kind, name)
        self._name = node.resolve_topic_name(name)
        self._log = node.get_logger()
        self._goals: list[_Goal] = []
        self._next: Any = None
        """Some servers would cancel a new goal along with the old one, so it waits for that to end."""

    def is_busy(self) -> bool:
        """A goal that outlives its cancelling counts again, so that the next palm tries anew."""
        return self._next is not None or any(not goal.is_unwanted or self._is_overdue(goal) for goal in self._goals)

    def is_settled(self) -> bool:
        return all(goal.is_cancel_answered for goal in self._goals)

    def send(self, message: Any) -> None:
        """A goal is never kept for a server that comes later: by then it would be stale."""
        self.cancel()
        if not self._client.server_is_ready():
            self._log.warning(f"Nobody serves {self._name}; the goal was dropped.")
            return
        self._next = message
        self.tick()

    def cancel(self) -> None:
        self._next = None
        for goal in self._goals:
            goal.is_unwanted = True
            goal.asked_s = time.monotonic()
            self._ask_to_cancel(goal)

    def tick(self) -> None:
        if self._goals and not self._client.server_is_ready():
            self._log.warning(f"{self._name} has gone, and its goal with it.")
            self._goals = []
            self._next = None
        if self._next is not None and all(map(self._is_overdue, self._goals)):
            self._goals.append(goal := _Goal(time.monotonic()))
            self._client.send_goal_async(self._next).add_done_callback(functools.partial(self._on_answer, goal))
            self._next = None

    def _is_overdue(self, goal: _Goal) -> bool:
        return time.monotonic() - goal.asked_s > _PATIENCE_S

    def _ask_to_cancel(self, goal: _Goal) -> None:
        def on_answer(future: Any) -> None:
            goal.is_cancel_answered = True
            answer = future.result()
            # A Python server refuses by naming no goal, without an error code.
            if not answer.goals_canceling and answer.return_code in (answer.ERROR_NONE, answer.ERROR_REJECTED):
                self._log.error(f"{self._name} refused to cancel its goal. The robot may still be moving.")

        if goal.handle:
            goal.handle.cancel_goal_async().add_done_callback(on_answer)

    def _on_answer(self, goal: _Goal, future: Any) -> None:
        if not future.result().accepted:
            self._log.warning(f"{self._name} rejected the goal.")
            self._end(goal)
            return
        self._log.info(f"{self._name} accepted the goal.")
        goal.handle = future.result()
        goal.handle.get_result_async().add_done_callback(functools.partial(self._on_result, goal))
        if goal.is_unwanted:
            self._ask_to_cancel(goal)

    def _on_result(self, goal: _Goal, future: Any) -> None:
        if outcome := _OUTCOMES.get(future.result().status):
            self._log.info(f"The goal on {self._name} {outcome}.")
        else:
            self._log.warning(f"The goal on {self._name} was aborted: {future.result().result}")
        self._end(goal)

    def _end(self, goal: _Goal) -> None:
        self._goals = [each for each in self._goals if each is not goal]
        self.tick()
