"""Who may command, and when: the wake pose, one hand at a time, and nothing stale."""

import math
from collections.abc import Collection, Iterable

from pydantic import Field

from ..core.errors import SettingsError, suggest
from ..core.settings import Settings

_HANDOVER_S = 1.0
"""Another hand can take over once the one in control has done nothing for this long."""


class ArmingSettings(Settings):
    wake_pose: str | None = Field("victory", description="null acts always")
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


class Arming:
    """Times are a steady clock's."""

    def __init__(self, settings: ArmingSettings) -> None:
        self._settings = settings
        self._hand: int | None = None
        self._active_s = self._until_s = -math.inf

    def is_armed(self, now_s: float) -> bool:
        return self._settings.wake_pose is None or now_s < self._until_s

    def is_stale(self, age_s: float) -> bool:
        return abs(age_s) > self._settings.max_age_s

    def _is_free_for(self, hand_id: int, now_s: float) -> bool:
        return hand_id == self._hand or now_s - self._active_s > _HANDOVER_S

    def _take(self, hand_id: int, now_s: float) -> None:
        self._hand, self._active_s, self._until_s = hand_id, now_s, now_s + self._settings.armed_s

    def see_pose(self, label: str, hand_id: int, now_s: float) -> None:
        if label == self._settings.wake_pose and self._is_free_for(hand_id, now_s):
            self._take(hand_id, now_s)

    def allow(self, hand_id: int, now_s: float) -> bool:
        """Whether this hand may command now. A command keeps it armed."""
        if self._settings.wake_pose is None:
            allowed = self._is_free_for(hand_id, now_s)
        else:
            allowed = self.is_armed(now_s) and hand_id == self._hand
        if allowed:
            self._take(hand_id, now_s)
        return allowed
