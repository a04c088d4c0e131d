"""A recording's frames, through the tracker where it has no hands."""

from collections.abc import Iterable, Iterator

from ..core.frames import Frame
from ..models.model import Model
from ..preprocessing.inputs import SCENE_COLOUR
from ..sources.topics import COLOUR, DEPTH
from ..tracking.metric import with_metric_joints
from ..tracking.tracker import HandTracker


def images_needed(model: Model) -> set[str]:
    """Which of the camera's images the model looks at, beyond the hands."""
    if SCENE_COLOUR in model.images:
        return {COLOUR, DEPTH}
    return {DEPTH} if model.images else set()


def with_hands(frames: Iterable[Frame]) -> Iterator[Frame]:
    """The tracker is loaded, and its networks fetched, only if a frame needs it."""
    tracker = None
    for frame in frames:
        if frame.hands is None:
            tracker = tracker or HandTracker()
            yield tracker.process(frame)
        else:
            yield with_metric_joints(frame)
