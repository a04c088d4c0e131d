"""The pipeline's first stage: frames get their hands, from the tracker unless they bring their own."""

from collections.abc import Iterable, Iterator

from ..core.frames import Frame
from ..tracking.metric import with_metric_joints
from ..tracking.tracker import HandTracker, TrackerSettings


class HandFinder:
    """The tracker is loaded, and its networks fetched, only if a frame needs it."""

    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self._settings = settings
        self._tracker: HandTracker | None = None

    def find(self, frame: Frame) -> Frame:
        if frame.hands is not None:
            return with_metric_joints(frame)
        self._tracker = self._tracker or HandTracker(self._settings)
        return self._tracker.process(frame)

    def reset(self) -> None:
        if self._tracker:
            self._tracker.reset()


def with_hands(frames: Iterable[Frame]) -> Iterator[Frame]:
    return map(HandFinder().find, frames)
