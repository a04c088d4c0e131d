"""Who is in command: one state machine for the robot, the home and the keyboard."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from ..core.errors import SettingsError, suggest
from ..core.frames import Event
from ..core.settings import Settings, load_settings
from ..models.description import Description

_HANDOVER_S = 1.0
"""Another hand can take over once the one in command has done nothing for this long."""
_FORGET_S = 1.5
"""A pose that has not been reported for this long is over, even if its end was lost."""

HandKey = tuple[int, int]
"""A hand's id and its presence. The id alone may pass to another hand."""


class ArmingSettings(Settings):
    wake_pose: str | None = Field("victory", min_length=1, description="null acts always")
    armed_s: float = Field(8.0, gt=0, le=3600, description="after the wake pose or the last command")
    max_age_s: float = Field(0.5, gt=0, le=10, description="older events are ignored")


class ConsumerSettings(Settings):
    arming: ArmingSettings = ArmingSettings()

    def gestures_used(self) -> Iterable[tuple[str, str]]:
        """Each gesture's key in the file, and its name."""
        return ()

    def poses_used(self) -> Iterable[tuple[str, str]]:
        return ()

    def check_names(self, gestures: Collection[str], poses: Collection[str], origin: str) -> None:
        wake = [("arming.wake_pose", self.arming.wake_pose)] if self.arming.wake_pose else []
        for used, known in ((self.gestures_used(), gestures), ([*self.poses_used(), *wake], poses)):
            for key, name in used:
                if name not in known:
                    raise SettingsError(f"{origin}: {key}: the model has no '{name}'. {suggest(name, known)}")
        for key, name in self.poses_used():
            if name == self.arming.wake_pose:
                raise SettingsError(f"{origin}: {key}: '{name}' is the wake pose. Choose another for one of them.")


C = TypeVar("C", bound=ConsumerSettings)


def read_consumer_file(kind: type[C], path: Path, model: Description) -> C:
    settings = load_settings(kind, path.expanduser())
    settings.check_names(model.gestures, model.poses, str(path))
    return settings


def hand_of(event: Event) -> HandKey:
    return event.hand_id, event.presence


@dataclass
class Hold:
    """One making of one pose."""

    since_s: float
    heard_s: float
    stamp_ns: int
    is_spent: bool = False
    """It has done all that it may, and must be made anew."""


class Arming:
    """Times are a steady clock's, and `age_s` is how long ago an event was stamped. `say` gets each change."""

    def __init__(self, settings: ArmingSettings, say: Callable[[str], object]) -> None:
        self.settings = settings
        self._log = say
        self.said = ""
        self.operator: Event | None = None
        """The last that the hand in command did."""
        self._active_s = -math.inf
        self._holds: dict[tuple[HandKey, str], Hold] = {}

    def say(self, line: str) -> None:
        self.said = line
        self._log(line)

    def remaining_s(self, now_s: float) -> float:
        return max(self._active_s + self.settings.armed_s - now_s, 0.0) if self.operator else 0.0

    def is_armed(self, now_s: float) -> bool:
        if self.operator and now_s - self._active_s >= self.settings.armed_s:
            self.disarm(f"no command came for {self.settings.armed_s:g} s")
        return self.settings.wake_pose is None or self.operator is not None

    def is_operator(self, event: Event) -> bool:
        return self.operator is not None and hand_of(event) == hand_of(self.operator)

    def disarm(self, reason: str) -> None:
        """Every pose that is being held is spent, so that nothing starts again by itself."""
        if self.operator and self.settings.wake_pose:
            self.say(f"Disarmed: {reason}.")
        self.operator = None
        for hold in self._holds.values():
            hold.is_spent = True

    def see_pose(self, pose: Event, now_s: float, age_s: float = 0.0, *, began: bool) -> Hold | None:
        """The hold that this report belongs to; None if it is no news, as from a paused clock."""
        self._holds = {key: hold for key, hold in self._holds.items() if now_s - hold.heard_s < _FORGET_S}
        key = (hand_of(pose), pose.label)
        if key in self._holds and pose.stamp_ns == self._holds[key].stamp_ns:
            self._holds[key].heard_s = now_s
            return None
        if began or key not in self._holds:
            self._holds[key] = Hold(now_s, now_s, pose.stamp_ns)
        hold = self._holds[key]
        hold.heard_s = now_s
        hold.stamp_ns = pose.stamp_ns
        if pose.label == self.settings.wake_pose and not hold.is_spent:
            self._wake(pose, hold, now_s, age_s)
        return hold

    def end_pose(self, pose: Event) -> None:
        self._holds.pop((hand_of(pose), pose.label), None)

    def _wake(self, pose: Event, hold: Hold, now_s: float, age_s: float) -> None:
        """Each making of the wake pose arms once, so one that is never lowered keeps nobody out."""
        if flaw := self._flaw(pose, age_s):
            if hold.since_s == now_s:
                self.say(f"Ignored {pose.label} from hand {pose.hand_id}: {flaw}.")
        elif self._is_free_for(pose, now_s):
            hold.is_spent = True
            self.operator = pose
            self._active_s = now_s
            self.say(f"Armed by {pose.label} from hand {pose.hand_id}.")

    def _is_free_for(self, event: Event, now_s: float) -> bool:
        return self.operator is None or self.is_operator(event) or now_s - self._active_s > _HANDOVER_S

    def _flaw(self, event: Event, age_s: float) -> str:
        if abs(age_s) > self.settings.max_age_s:
            return (
                f"it was stamped {age_s:.2f} s ago, and arming.max_age_s is {self.settings.max_age_s}; "
                "synchronise the machines' clocks, or set use_sim_time with a bag"
            )
        return event.doubt

    def refusal(self, event: Event, now_s: float, age_s: float = 0.0) -> str:
        """Why this event may not command, or nothing if it may."""
        if flaw := self._flaw(event, age_s):
            return flaw
        if not self.is_armed(now_s):
            return f"not armed; show {self.settings.wake_pose} first"
        if self.is_operator(event) or (self.settings.wake_pose is None and self._is_free_for(event, now_s)):
            return ""
        if self.operator and self.operator.hand_id == event.hand_id:
            return "the hand that was in command was lost or replaced"
        return "another hand is in command"

    def keep(self, event: Event, now_s: float) -> None:
        """A command keeps its hand in command."""
        self.operator = event
        self._active_s = now_s

    def allow(self, event: Event, now_s: float, age_s: float = 0.0) -> bool:
        """Whether to carry out this event's command. Either answer is said."""
        if refusal := self.refusal(event, now_s, age_s):
            self.say(f"Ignored {event.label} from hand {event.hand_id}: {refusal}.")
            return False
        self.say(f"Command: {event.label} from hand {event.hand_id}.")
        self.keep(event, now_s)
        return True
