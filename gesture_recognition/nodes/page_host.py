"""The page, served by the recognizer's node."""

import time
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter

from ..consumers.base import Status
from ..core.errors import SettingsError
from ..page.page import Page
from ..pipeline import Pipeline
from ..sources.messages import CONSUMER_STATUS, read_point
from .interfaces import EVENTS, interface

_FORGET_S = 1.0


class PageHost:
    def __init__(self, node: Node, address: str, pipeline: Pipeline, problems: Callable[[], list[str]]) -> None:
        self._node = node
        self.pipeline = pipeline
        self.problems = problems
        self._heard: dict[str, tuple[float, Status]] = {}
        self._subscription: Any = None
        wakeful = node.create_guard_condition(self._answer)
        self.page = Page(address, self, wakeful.trigger)
        # Not the log, which the whole network can read.
        print(f"The page is at {self.page.url}", flush=True)

    def _answer(self) -> None:
        self.page.answer()

    def change(self, values: dict[str, Any]) -> None:
        result = self._node.set_parameters_atomically([Parameter(name, value=v) for name, v in values.items()])
        if not result.successful:
            raise SettingsError(result.reason)

    def statuses(self) -> list[Status]:
        """Consumers report only while somebody listens."""
        if self._subscription is None:
            kind = interface(CONSUMER_STATUS)
            self._subscription = self._node.create_subscription(kind, "consumer_status", self._receive, EVENTS)
        self._heard = {name: heard for name, heard in self._heard.items() if time.monotonic() - heard[0] < _FORGET_S}
        return [status for _, (_, status) in sorted(self._heard.items())]

    def _receive(self, message: Any) -> None:
        values = {field.name: getattr(message, field.name) for field in fields(Status) if field.name != "spot_m"}
        self._heard[message.name] = (time.monotonic(), Status(spot_m=read_point(message.spot), **values))
        if self._subscription and not self.page.is_watched():
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
