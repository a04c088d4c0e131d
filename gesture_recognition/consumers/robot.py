"""A robot's YAML file."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from ..core.errors import SettingsError
from ..core.settings import Settings
from .arming import ConsumerSettings
from .places import CameraMounting, Places
from .values import ON_THE_FLOOR, POINTED, example_values, references, resolve

VELOCITY_TYPES = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
POINTING = "pointing"
EFFECTS = ("publish", "call", "send_goal")


class Effect(Settings):
    type: str
    CONTENT: ClassVar[str]
    """The key of what is sent."""

    @property
    def content(self) -> Any:
        return getattr(self, self.CONTENT)


class Publish(Effect):
    CONTENT = "message"
    topic: str
    message: dict[str, Any] = Field(default_factory=dict)


class Call(Effect):
    CONTENT = "request"
    service: str
    request: dict[str, Any] = Field(default_factory=dict)


class SendGoal(Effect):
    CONTENT = "goal"
    action: str
    goal: dict[str, Any] = Field(default_factory=dict)


AnyEffect = Publish | Call | SendGoal


def _moves(values: Any) -> bool:
    if isinstance(values, dict):
        return any(_moves(value) for key, value in values.items() if key != "header")
    return bool(values)


class Action(Settings):
    gesture: str | None = None
    pose: str | None = None
    handedness: Literal["left", "right"] | None = Field(None, description="only this hand")
    publish: Publish | None = None
    call: Call | None = None
    send_goal: SendGoal | None = None
    stop: bool = Field(False, description="needs no arming, stops everything and disarms; every stop runs it")
    under_way_s: float = Field(0.0, ge=0, le=3600, description="how long the robot takes; an open palm stops it")

    @model_validator(mode="after")
    def _has_one_cause_and_one_effect(self) -> "Action":
        causes = sum(cause is not None for cause in (self.gesture, self.pose))
        counts = [causes, sum(getattr(self, name) is not None for name in EFFECTS)]
        # A stop needs no cause beside the palm, or no effect beside stopping.
        if counts != [1, 1] and not (self.stop and sorted(counts) == [0, 1]):
            raise ValueError("give either gesture or pose, and one of publish, call and send_goal")
        if self.stop and (self.needs or self.handedness or self.send_goal):
            raise ValueError("a stop must always work, so it takes no handedness, no send_goal and no {from: ...}")
        if self.needs & set(POINTED) and self.pose != POINTING:
            raise ValueError(f"only `pose: {POINTING}` has a ray and a spot")
        try:
            self.with_values(example_values() if self.needs else {})
        except SettingsError as error:
            raise ValueError(str(error)) from error
        return self

    @property
    def effect(self) -> AnyEffect | None:
        return self.publish or self.call or self.send_goal

    @property
    def needs(self) -> set[str]:
        """The event's values that it sends."""
        return set(references(self.effect.content)) if self.effect else set()

    def with_values(self, values: dict[str, Any]) -> "Action":
        effects = {name: effect for name in EFFECTS if (effect := getattr(self, name))}
        filled = {
            name: effect.model_copy(update={effect.CONTENT: resolve(effect.content, values)})
            for name, effect in effects.items()
        }
        return self.model_copy(update=filled)

    @property
    def undoing(self) -> "Action | None":
        """The zero for an action that sets a velocity, which a base may keep until it is sent another."""
        if not (self.publish and self.publish.type in VELOCITY_TYPES and _moves(self.publish.message)):
            return None
        header = {key: value for key, value in self.publish.message.items() if key == "header"}
        return Action(stop=True, publish=self.publish.model_copy(update={"message": header}))


class Velocity(Settings):
    forward_m_s: float = 0.0
    left_m_s: float = 0.0
    turn_left_rad_s: float = 0.0


class Follow(Settings):
    """Speed in proportion to how far the hand is from where the pose began."""

    pose: str
    speed_per_m: float = Field(1.0, ge=0, le=10, description="m/s for each metre forwards or back")
    turn_per_m: float = Field(2.0, ge=0, le=20, description="rad/s for each metre sideways")
    dead_zone_m: float = Field(0.05, ge=0, le=1)
    max_acceleration_m_s2: float = Field(0.5, gt=0)
    max_turn_acceleration_rad_s2: float = Field(1.5, gt=0)


class TeleopSettings(Settings):
    topic: str = "cmd_vel"
    stamped: bool = False
    frame_id: str = "base_link"
    max_speed_m_s: float = Field(0.25, ge=0)
    max_turn_rad_s: float = Field(0.6, ge=0)
    max_hold_s: float = Field(5.0, gt=0, le=600, description="then the pose must be made anew")
    poses: dict[str, Velocity] = Field(default_factory=dict)
    follow: Follow | None = None

    @property
    def driving_poses(self) -> list[str]:
        return [*self.poses, *([self.follow.pose] if self.follow else [])]

    def limited(self, velocity: Velocity) -> Velocity:
        scale = min(1.0, self.max_speed_m_s / max(math.hypot(velocity.forward_m_s, velocity.left_m_s), 1e-9))
        turn = min(max(velocity.turn_left_rad_s, -self.max_turn_rad_s), self.max_turn_rad_s)
        return Velocity(
            forward_m_s=velocity.forward_m_s * scale, left_m_s=velocity.left_m_s * scale, turn_left_rad_s=turn
        )


class RobotSettings(ConsumerSettings):
    actions: tuple[Action, ...] = ()
    teleop: TeleopSettings = TeleopSettings()
    target_frame: str | None = Field(None, min_length=1, description="of every position and ray that is sent")
    camera_mounting: CameraMounting | None = Field(None, description="instead of tf2")
    places: Places = Places()

    @model_validator(mode="after")
    def _has_its_frames(self) -> "RobotSettings":
        on_the_floor = any(action.needs & set(ON_THE_FLOOR) for action in self.actions)
        if (on_the_floor or self.camera_mounting) and not self.target_frame:
            raise ValueError("spot, in_front and camera_mounting need a target_frame whose z is up, such as map")
        if (follow := self.teleop.follow) and follow.pose in self.teleop.poses:
            raise ValueError(f"teleop: '{follow.pose}' is both in poses and in follow. Choose another for one of them")
        if follow and self.camera_mounting and self.target_frame != self.teleop.frame_id:
            raise ValueError(
                f"teleop.follow needs the camera's place on the robot: give camera_mounting in {self.teleop.frame_id}"
            )
        return self

    @property
    def needs_tf2(self) -> bool:
        return bool(self.target_frame or self.teleop.follow) and not self.camera_mounting

    def gestures_used(self) -> Iterable[tuple[str, str]]:
        return [(f"actions.{n}.gesture", a.gesture) for n, a in enumerate(self.actions) if a.gesture is not None]

    def poses_used(self) -> Iterable[tuple[str, str]]:
        used = [(f"actions.{n}.pose", a.pose) for n, a in enumerate(self.actions) if a.pose is not None]
        following = [("teleop.follow.pose", self.teleop.follow.pose)] if self.teleop.follow else []
        return used + [("teleop.poses", name) for name in self.teleop.poses] + following
