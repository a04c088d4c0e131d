"""One service's calls, followed to their answers."""

import time
from typing import Any

from rclpy.node import Node

_PATIENCE_S = 600.0
"""A server that died will never answer."""


class Calls:
    def __init__(self, node: Node, kind: Any, name: str) -> None:
        self._client = node.create_client(kind, name)
        self._log = node.get_logger()
        self._sent_s: dict[Any, float] = {}
        """By each call's future."""
        self._stopped: set[Any] = set()

    def is_busy(self) -> bool:
        return bool(self._sent_s.keys() - self._stopped)

    def send(self, request: Any) -> None:
        """A call is never kept for a server that comes later: by then it would be stale."""
        if not self._client.service_is_ready():
            self._log.warning(f"Nobody serves {self._client.srv_name}; the call was dropped.")
            return
        future = self._client.call_async(request)
        self._sent_s[future] = time.monotonic()
        future.add_done_callback(self._on_answer)

    def cancel(self) -> None:
        """A call cannot be taken back, but it no longer counts as under way."""
        self._stopped = set(self._sent_s)

    def tick(self) -> None:
        for future, sent_s in list(self._sent_s.items()):
            if not self._client.service_is_ready() or time.monotonic() - sent_s > _PATIENCE_S:
                self._log.warning(f"{self._client.srv_name} never answered.")
                self._client.remove_pending_request(future)
                del self._sent_s[future]

    def _on_answer(self, future: Any) -> None:
        if self._sent_s.pop(future, None) and getattr(future.result(), "success", True) is False:
            reason = getattr(future.result(), "message", "") or "it gave no reason"
            self._log.warning(f"{self._client.srv_name} refused: {reason}")
