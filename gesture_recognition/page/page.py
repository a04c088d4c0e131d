"""The page's side of a running recognizer. Requests are answered on the recognizer's own thread."""

import functools
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any, Protocol

from ..consumers.base import Status
from ..core.errors import GestureError, SettingsError
from ..core.frames import NS_PER_S
from ..core.labels import NAMED_POSES
from ..core.settings import parse_settings
from ..diagnosis.checks import Findings, Glimpse, examine_glimpses
from ..pipeline import Pipeline, Result
from ..preprocessing.skeleton import BONES
from ..recognition.parameter_files import parameter_text
from ..recognition.settings import RecognizerSettings
from . import drawing
from .coach import Coach
from .journal import Journal
from .server import Server

_CHANGEABLE = ("sensitivity", "gestures", "region", "min_range_m", "max_range_m")
_WATCHED_S = 3.0
"""After a request for the state."""
_GLIMPSES = 45
_STALE_S = 1.5


class Host(Protocol):
    """The node or the command that runs the recognizer."""

    @property
    def pipeline(self) -> Pipeline: ...

    def change(self, values: dict[str, Any]) -> None:
        """Some of the recognizer's settings."""

    def statuses(self) -> list[Status]: ...

    def problems(self) -> list[str]: ...


class Page:
    """Call `see` with each result, and `answer` after it and whenever `wake` is called or no frames come."""

    def __init__(self, address: str, host: Host, wake: Callable[[], object] = lambda: None) -> None:
        self._host = host
        self._wake = wake
        self._journal = Journal()
        self._coach = Coach()
        self._glimpses: deque[Glimpse] = deque(maxlen=_GLIMPSES)
        self._result: Result | None = None
        self._seen_s = self._asked_s = -_WATCHED_S
        self._requests: SimpleQueue[tuple[str, dict[str, Any], Future[Any]]] = SimpleQueue()
        self._answers: dict[str, Callable[[dict[str, Any]], Any]] = {
            "state": self._state,
            "settings": self._change,
            "animation": self._animation,
            "record": lambda values: self._coach.start(values, host.pipeline),
            "stop": lambda _: self._coach.stop(),
            "replay": lambda values: self._coach.replay(values.get("name")),
            "discard": lambda values: self._coach.discard(values.get("name")),
            "learn": lambda _: self._coach.learn(host.pipeline.model.files.name),
        }
        self._server = Server(address, self._ask)
        self.url = self._server.url

    def close(self) -> None:
        self._server.close()

    def is_watched(self) -> bool:
        return time.monotonic() - self._asked_s < _WATCHED_S

    def see(self, result: Result) -> Result:
        """The list is kept for whoever opens the page later; the rest is left until somebody asks.

        Gives what may be acted on.
        """
        self._journal.see(result)
        self._result = result
        self._seen_s = time.monotonic()
        if self.is_watched():
            self._glimpses.append(Glimpse.of(result.frame))
        else:
            self._glimpses.clear()
            self._coach.stop()
        return self._coach.see(result)

    def _ask(self, name: str, arguments: dict[str, Any]) -> "Future[Any]":
        if name not in self._answers:
            raise SettingsError("There is no such request.")
        self._requests.put((name, arguments, future := Future[Any]()))
        self._wake()
        return future

    def answer(self) -> None:
        while not self._requests.empty():
            name, arguments, future = self._requests.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._answers[name](arguments))
                except (GestureError, OSError) as error:
                    future.set_exception(error)

    def _change(self, values: dict[str, Any]) -> dict[str, Any]:
        if not values.keys() <= set(_CHANGEABLE):
            raise SettingsError(f"The page changes only {', '.join(_CHANGEABLE)}.")
        if values.get("gestures") == []:
            raise SettingsError("Keep at least one gesture in use.")
        settings = parse_settings(RecognizerSettings, self._host.pipeline.settings.model_dump() | values, "Not changed")
        self._host.change(settings.model_dump(mode="json", include=set(values)))
        return {}

    def _animation(self, arguments: dict[str, Any]) -> Callable[[], Any]:
        return functools.partial(drawing.demonstration, self._host.pipeline.model, str(arguments.get("label")))

    def _findings(self) -> Findings:
        findings = Findings(problems=self._host.problems())
        if time.monotonic() - self._seen_s > _STALE_S:
            findings.problems = findings.problems or ["No frames arrive. `gesture doctor` says why."]
        elif len(self._glimpses) > _GLIMPSES // 3:
            examine_glimpses(self._glimpses, findings)
        return findings

    def _rate_hz(self) -> float:
        span_ns = self._glimpses[-1].stamp_ns - self._glimpses[0].stamp_ns if self._glimpses else 0
        return (len(self._glimpses) - 1) * NS_PER_S / span_ns if span_ns > 0 else 0.0

    def _state(self, arguments: dict[str, Any]) -> Callable[[], dict[str, Any]]:
        self._asked_s = time.monotonic()
        if model := self._coach.learnt():
            self._host.change({"model": model})
        pipeline = self._host.pipeline
        description = pipeline.model.description
        result = self._result if self._asked_s - self._seen_s < _STALE_S else None
        frame = result.frame if result else None
        state = {
            "model": pipeline.model.files.name,
            "gestures": description.gestures,
            "poses": [pose for pose in description.poses if pose in NAMED_POSES or not pose.startswith("fingers_")],
            "settings": pipeline.settings.model_dump(mode="json"),
            "yaml": parameter_text(pipeline.settings),
            "journal": self._journal.entries(),
            "findings": asdict(self._findings()),
            "consumers": [asdict(s) | {"spot_m": drawing.place(frame, s.spot_m)} for s in self._host.statuses()],
            "lesson": self._coach.state(),
            "bones": BONES.tolist(),
        }
        if result and frame:
            view = {"stamp": str(frame.stamp_ns), "size": frame.size, "mirrored": frame.mirrored}
            state["view"] = view | {"hands": drawing.hands(result), "rate_hz": self._rate_hz()}
        is_new = frame and arguments.get("stamp") != str(frame.stamp_ns)
        return lambda: state | ({"picture": drawing.picture(frame)} if frame and is_new else {})
