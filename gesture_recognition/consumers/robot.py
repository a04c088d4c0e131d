"""A robot's configuration, and the dead man's switch of its teleoperation."""

import math
from collections.abc import Iterable
from typing import Any

from pydantic import Field, model_validator

from ..core.settings import Settings
from .arming import ConsumerSettings

HEARTBEAT_S = 0.15
"""With the node's 20 ms timer, this stops the robot within 200 ms."""


class Publish(Settings):
    topic: str
    type: str
    message: dict[str, Any] = Field(default_factory=dict)


class Call(Settings):
    service: str
    type: str
    request: dict[str, Any] = Field(default_factory=dict)


class Action(Settings):
    gesture: str | None = None
    pose: str | None = None
    publish: Publish | None = None
    call: Call | None = None

    @model_validator(mode="after")
    def _has_one_cause_and_one_effect(self) -> "Action":
        if (self.gesture is None) == (self.pose is None) or (self.publish is None) == (self.call is None):
            raise ValueError("give either gesture or pose, and either publish or call")
        return self


class Velocity(Settings):
    forward_m_s: float = 0.0
    left_m_s: float = 0.0
    turn_left_rad_s: float = 0.0


class TeleopSettings(Settings):
    topic: str = "cmd_vel"
    stamped: bool = False
    frame_id: str = "base_link"
    max_speed_m_s: float = Field(0.25, ge=0)
    max_turn_rad_s: float = Field(0.6, ge=0)
    poses: dict[str, Velocity] = Field(default_factory=dict)

    def limited(self, velocity: Velocity) -> Velocity:
        scale = min(1.0, self.max_speed_m_s / max(math.hypot(velocity.forward_m_s, velocity.left_m_s), 1e-9))
        turn = min(max(velocity.turn_left_rad_s, -self.max_turn_rad_s), self.max_turn_rad_s)
        return Velocity(
            forward_m_s=velocity.forward_m_s * scale, left_m_s=velocity.left_m_s * scale, turn_left_rad_s=turn
        )


class RobotSettings(ConsumerSettings):
    actions: tuple[Action, ...] = ()
    teleop: TeleopSettings = TeleopSettings()

    def gestures_used(self) -> Iterable[tuple[str, str]]:
        return [(f"actions.{n}.gesture", a.gesture) for n, a in enumerate(self.actions) if a.gesture is not None]

    def poses_used(self) -> Iterable[tuple[str, str]]:
        used = [(f"actions.{n}.pose", a.pose) for n, a in enumerate(self.actions) if a.pose is not None]
        return used + [("teleop.poses", name) for name in self.teleop.poses]


class Teleop:
    """Moves only while reports of the pose keep coming. Times are a steady clock's."""

    _STOPS = 3
    """Then it falls silent, so that other controllers can use the topic."""

    def __init__(self, settings: TeleopSettings) -> None:
        self._velocities = {name: settings.limited(velocity) for name, velocity in settings.poses.items()}
        self._held: tuple[str, int] | None = None
        self._heard_s = -math.inf
        self._stops_left = 0

    def hold(self, label: str, hand_id: int, now_s: float) -> None:
        self._held, self._heard_s, self._stops_left = (label, hand_id), now_s, self._STOPS

    def release(self, label: str, hand_id: int) -> None:
        if self._held == (label, hand_id):
            self._held = None

    def command(self, now_s: float) -> Velocity | None:
        """What to send now, if anything."""
        if self._held and now_s - self._heard_s < HEARTBEAT_S:
            return self._velocities[self._held[0]]
        if not self._stops_left:
            return None
        self._stops_left -= 1
        return Velocity()
