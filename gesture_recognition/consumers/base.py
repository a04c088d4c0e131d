"""What every consumer shares, whether a node or `gesture run` feeds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.frames import NOWHERE, Event, Point
from ..pipeline import Result
from ..recognition.holds import Phase, PoseEvent
from .arming import Arming


@dataclass(frozen=True)
class Status:
    """For the page."""

    name: str
    armed: bool
    wake_pose: str
    """Empty if it acts always."""
    hand_id: int
    handedness: str
    remaining_s: float
    said: str
    """Its last line in the log."""
    aim: str = ""
    spot_m: Point = NOWHERE
    """Where the operator points, in the camera's optical frame."""


class Consumer:
    """Times are a steady clock's, and `age_s` is how long ago an event was stamped. Ask `arming` before acting."""

    name = ""

    def __init__(self, arming: Arming) -> None:
        self.arming = arming

    def vocabulary(self, gestures: Sequence[str], poses: Sequence[str]) -> None:
        """What the recognizer can publish from now on."""

    def gesture(self, event: Event, now_s: float, age_s: float = 0.0) -> None:
        """Called once for each."""

    def pose(self, event: Event, now_s: float, age_s: float = 0.0, *, began: bool) -> None:
        """A report that the pose has begun or goes on."""
        self.arming.see_pose(event, now_s, age_s, began=began)

    def end_pose(self, event: Event) -> None:
        self.arming.end_pose(event)

    def palm(self, event: Event, now_s: float) -> None:
        """Any hand's open palm, as soon as it shows."""

    def dial(self, turn: PoseEvent, now_s: float, age_s: float = 0.0) -> None:
        """Called in every frame while a pinch is held, and when it ends."""

    def tick(self, now_s: float) -> None:
        """Called at least ten times a second."""
        self.arming.is_armed(now_s)

    def close(self) -> None:
        """Called before the process exits."""

    def status(self, now_s: float) -> Status:
        arming = self.arming
        armed = arming.is_armed(now_s)
        operator = arming.operator or Event("", 0, 0, 0, 0)
        wake_pose = arming.settings.wake_pose or ""
        remaining_s = arming.remaining_s(now_s)
        return Status(self.name, armed, wake_pose, operator.hand_id, operator.handedness, remaining_s, arming.said)

    def held(self, pose: PoseEvent, now_s: float, age_s: float = 0.0) -> None:
        if pose.phase == Phase.ENDED:
            self.end_pose(pose.event)
        else:
            self.pose(pose.event, now_s, age_s, began=pose.phase == Phase.BEGAN)

    def take(self, result: Result, now_s: float, age_s: float = 0.0) -> None:
        """All that one frame gave, in the order in which the recognizer's node publishes it."""
        for palm in result.raised_palms:
            self.palm(palm.event, now_s)
        for turn in result.dials:
            self.dial(turn, now_s, age_s)
        for gesture in result.gestures:
            self.gesture(gesture, now_s, age_s)
        for pose in result.poses:
            self.held(pose, now_s, age_s)
