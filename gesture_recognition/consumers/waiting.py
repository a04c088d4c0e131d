"""Work that must wait for a transform, since an image's may arrive after the image."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from ..core.frames import Array, Event
from .places import NoTransformError, PlaceError

_TRANSFORM_WAIT_S = 0.3


@dataclass(frozen=True)
class Job:
    event: Event
    since_s: float
    work: Callable[[Array, float], None]
    """Takes the event's transform, and the time."""
    give_up: Callable[[str], None]
    """Takes the reason."""


class TransformQueue:
    """Jobs are done in order, and are dropped if `may_command` no longer holds for their event."""

    def __init__(self, transform: Callable[[Event], Array], may_command: Callable[[Event], bool]) -> None:
        self._transform = transform
        self._may_command = may_command
        self._jobs: deque[Job] = deque()

    def add(self, job: Job) -> None:
        self._jobs.append(job)

    def clear(self) -> None:
        self._jobs.clear()

    def work(self, now_s: float) -> None:
        while self._jobs:
            job = self._jobs.popleft()
            try:
                if self._may_command(job.event):
                    job.work(self._transform(job.event), now_s)
            except PlaceError as error:
                if isinstance(error, NoTransformError) and now_s - job.since_s < _TRANSFORM_WAIT_S:
                    self._jobs.appendleft(job)
                    return
                job.give_up(str(error))
