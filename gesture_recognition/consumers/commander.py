"""What a robot is told: actions, driving with a dead man's switch, and the stop that anyone can give."""

import functools
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..core.frames import NOWHERE, Array, Event
from .aiming import Aim
from .arming import Arming, HandKey, Hold, hand_of
from .base import Consumer, Status
from .following import Follower
from .places import PlaceError, moved
from .robot import Action, RobotSettings, Velocity
from .values import PLACED, event_values
from .waiting import Job, TransformQueue

HEARTBEAT_S = 0.15
"""With the node's 20 ms timer, this stops the robot within 200 ms."""
STOP_POSE = "open_palm"
_COASTING_S = 0.5
"""A robot is still under way for this long after it was last driven."""
_ZEROS = 3
"""Then we fall silent, so that other controllers can use the topic."""
_READY_POSES = ("pointing", "open_palm", "fist")
"""Gestures start and end in these, so they are no command until the hand has clearly stayed."""
_READY_WAIT_S = 1.5
_THUMBS = ("thumb_up", "thumb_down")
_PLAIN_THUMB = 0.9
"""A hand around a bottle looks somewhat like either, so only a plain one starts to drive."""
_AIM_SHOWN_S = 0.5


class Robot(Protocol):
    """What the commander acts through."""

    def act(self, action: Action) -> None:
        """Carry out an action whose values are filled in."""

    def is_busy(self) -> bool:
        """Whether a call is unanswered or a goal unfinished."""

    def cancel(self) -> None:
        """Every goal, and stop waiting for answers."""

    def transform(self, frame: str, event: Event) -> Array:
        """(4, 4) from the event's frame at its stamp, or `NoTransformError`."""


@dataclass
class _Drive:
    hand: HandKey
    label: str
    hold: Hold
    since_s: float
    heard_s: float
    follower: Follower | None


@dataclass
class _LastGesture:
    hand: HandKey
    until_s: float
    """Until then the hand's ready poses are only what is left of it."""
    is_used: bool
    """Whether the file gives it an action."""


class Commander(Consumer):
    name = "robot"

    def __init__(self, settings: RobotSettings, arming: Arming, robot: Robot) -> None:
        super().__init__(arming)
        self._settings = settings
        self._robot = robot
        self._mounting = settings.camera_mounting.transform() if settings.camera_mounting else None
        self._velocities = {name: settings.teleop.limited(each) for name, each in settings.teleop.poses.items()}
        self._drive: _Drive | None = None
        self._zeros_left = 0
        self._under_way_until_s = -math.inf
        self._undoings: dict[str, Action] = {}
        """For each topic on which an action has set a velocity, the zero."""
        self._last_gesture: _LastGesture | None = None
        self._palm_has_commanded = False
        self._waiting = TransformQueue(functools.partial(self._transform, settings.target_frame), self._may_command)
        self.aim: Aim | None = None

    def is_under_way(self, now_s: float) -> bool:
        return bool(self._drive or self._undoings or self._robot.is_busy() or now_s < self._under_way_until_s)

    def gesture(self, event: Event, now_s: float, age_s: float = 0.0) -> None:
        actions = [action for action in self._for(event) if action.gesture == event.label]
        if self._may_command(event):
            self._last_gesture = _LastGesture(hand_of(event), now_s + _READY_WAIT_S, bool(actions))
        self._run(actions, event, now_s, age_s)

    def pose(self, event: Event, now_s: float, age_s: float = 0.0, *, began: bool) -> None:
        """A report that the pose has begun or goes on."""
        hold = self.arming.see_pose(event, now_s, age_s, began=began)
        if event.label == STOP_POSE:
            self.palm(event, now_s)
        if hold is None:
            return
        actions = [action for action in self._for(event) if action.pose == event.label]
        if aimed := [action for action in actions if "spot" in action.needs]:
            self._aim(aimed, event, hold, now_s, age_s)
            actions = [action for action in actions if action not in aimed]
        if began and not hold.is_spent:
            self._palm_has_commanded |= event.label == STOP_POSE and bool(actions) and self.arming.is_operator(event)
            self._run(actions, event, now_s, age_s)
        elif any(action.stop for action in actions) and self.is_under_way(now_s):
            self._run(actions, event, now_s, age_s)
        if event.label in self._settings.teleop.driving_poses:
            self._steer(event, hold, now_s, age_s)

    def end_pose(self, event: Event) -> None:
        self.arming.end_pose(event)
        self._palm_has_commanded &= event.label != STOP_POSE
        if self._drive and (self._drive.hand, self._drive.label) == (hand_of(event), event.label):
            self._release("the pose ended")

    def palm(self, event: Event, now_s: float) -> None:
        """Any hand's, however old or doubtful the news: stopping is always safe."""
        is_operator = self.arming.is_operator(event)
        # A file may have given the operator's own palm another meaning.
        meanings = (self._settings.arming.wake_pose, *self._settings.teleop.driving_poses)
        is_command = self._palm_has_commanded or STOP_POSE in meanings
        if not self.is_under_way(now_s) or (is_operator and is_command):
            return
        own = [a for a in self._for(event) if is_operator and a.pose == STOP_POSE and not (a.stop or a.send_goal)]
        values = event_values(event, event.frame_id, np.eye(4), self._settings.places, set())
        also = [action.with_values(values) for action in own if not action.needs & set(PLACED)]
        self.stop(f"hand {event.hand_id} showed an open palm", also)

    def stop(self, reason: str, also: Iterable[Action] = ()) -> None:
        """Zero every velocity, cancel every goal, run every action that is marked as a stop, and disarm."""
        self._release(reason)
        self._robot.cancel()
        for action in (*self._undoings.values(), *(each for each in self._settings.actions if each.stop), *also):
            self._robot.act(action)
        self._undoings.clear()
        self._palm_has_commanded = False
        self._under_way_until_s = -math.inf
        self._waiting.clear()
        self.aim = None
        self.arming.say(f"Stop: {reason}.")
        self.arming.disarm(reason)

    def velocity(self, now_s: float) -> Velocity | None:
        """What to send now, if anything."""
        if self._drive and now_s - self._drive.heard_s >= HEARTBEAT_S:
            self._release("the hand is no longer reported")
        if self._drive and self._drive.follower:
            return self._drive.follower.velocity(now_s)
        if self._drive:
            return self._velocities[self._drive.label]
        if not self._zeros_left:
            return None
        self._zeros_left -= 1
        return Velocity()

    def tick(self, now_s: float) -> None:
        super().tick(now_s)
        self._waiting.work(now_s)

    def close(self) -> None:
        if self.is_under_way(time.monotonic()):
            self.stop("the node is exiting")

    def status(self, now_s: float) -> Status:
        status = super().status(now_s)
        if not self.aim or now_s - self.aim.hold.heard_s > _AIM_SHOWN_S:
            return status
        return replace(
            status, aim=f"sent {self.aim.text}" if self.aim.is_sent else self.aim.text, spot_m=self.aim.spot_m
        )

    def _may_command(self, event: Event) -> bool:
        return self.arming.is_operator(event) or self._settings.arming.wake_pose is None

    def _for(self, event: Event) -> list[Action]:
        return [action for action in self._settings.actions if action.handedness in (None, event.handedness)]

    def _transform(self, frame: str | None, event: Event) -> Array:
        if self._mounting is not None:
            return self._mounting
        return self._robot.transform(frame, event) if frame else np.eye(4)

    def _ignore(self, event: Event, reason: str) -> None:
        self.arming.say(f"Ignored {event.label} from hand {event.hand_id}: {reason}.")

    def _run(self, actions: list[Action], event: Event, now_s: float, age_s: float) -> None:
        if any(action.stop for action in actions):
            self.stop(f"hand {event.hand_id} made {event.label}")
        elif actions and self.arming.allow(event, now_s, age_s):
            for action in actions:
                send = functools.partial(self._send, action, event)
                if action.needs & set(PLACED):
                    self._waiting.add(Job(event, now_s, send, functools.partial(self._ignore, event)))
                else:
                    send(np.eye(4), now_s)
            self.tick(now_s)

    def _send(self, action: Action, event: Event, transform: Array, now_s: float) -> None:
        frame = self._settings.target_frame or event.frame_id
        action = action.with_values(event_values(event, frame, transform, self._settings.places, action.needs))
        self._robot.act(action)
        self._under_way_until_s = max(self._under_way_until_s, now_s + action.under_way_s)
        if action.publish and action.undoing:
            self._undoings[action.publish.topic] = action.undoing
        elif action.publish:
            self._undoings.pop(action.publish.topic, None)

    def _aim(self, actions: list[Action], event: Event, hold: Hold, now_s: float, age_s: float) -> None:
        # Lowering a finger to its spot can look like a swipe, which matters only if that swipe is a command.
        follows_a_command = self._last_gesture and self._last_gesture.is_used
        if hold.is_spent or (follows_a_command and self._is_left_over(event, now_s)):
            return
        if refusal := self.arming.refusal(event, now_s, age_s):
            hold.is_spent = True
            self._ignore(event, refusal)
            return
        aim = self.aim = self.aim if self.aim and self.aim.hold is hold else Aim(hold, self._settings.places, event)

        def see(transform: Array, now_s: float) -> None:
            if not hold.is_spent and (steadied := aim.see(event, transform)):
                hold.is_spent = True
                aim.is_sent = True
                self.arming.say(f"Command: the spot {aim.text} from hand {event.hand_id}.")
                self.arming.keep(event, now_s)
                for action in actions:
                    self._send(action, steadied, transform, now_s)

        def give_up(reason: str) -> None:
            aim.text = reason
            aim.spot_m = NOWHERE
            # tf2 quotes times, which differ in every frame.
            if (kind := reason.partition("(")[0]) not in aim.objections:
                aim.objections.add(kind)
                self._ignore(event, reason)

        self._waiting.add(Job(event, now_s, see, give_up))
        self.tick(now_s)

    def _is_left_over(self, event: Event, now_s: float) -> bool:
        """Whether this is only the shape in which a gesture has just ended."""
        last = self._last_gesture
        if not last or last.hand != hand_of(event):
            return False
        is_left_over = event.label in _READY_POSES and now_s < last.until_s
        self._last_gesture = replace(last, until_s=now_s + _READY_WAIT_S) if is_left_over else None
        return is_left_over

    def _may_be_gesturing(self, event: Event, hold: Hold, now_s: float) -> bool:
        if self._is_left_over(event, now_s):
            return True
        uses_gestures = any(action.gesture for action in self._settings.actions)
        if event.label not in _READY_POSES or not uses_gestures or (self._drive and self._drive.hold is hold):
            return False
        if now_s - hold.since_s < _READY_WAIT_S:
            return True
        # Someone whose swipe was missed keeps the hand up and waits, and no gesture has told us so.
        if event.has_moved:
            hold.is_spent = True
            self._ignore(event, "it may be the end of a gesture; keep the hand in place and make the pose anew")
        return event.has_moved

    def _steer(self, event: Event, hold: Hold, now_s: float, age_s: float) -> None:
        if hold.is_spent or self._may_be_gesturing(event, hold, now_s):
            return
        teleop = self._settings.teleop
        if not self._drive or self._drive.hold is not hold:
            if event.label in _THUMBS and event.confidence < _PLAIN_THUMB:
                if hold.since_s == now_s:
                    self._ignore(event, "it may be a grip; close the fingers and stretch the thumb out")
                return
            if self.arming.allow(event, now_s, age_s):
                self._release("another pose began")
                follows = teleop.follow and event.label == teleop.follow.pose
                follower = Follower(teleop.follow, teleop, now_s) if teleop.follow and follows else None
                self._drive = _Drive(hand_of(event), event.label, hold, now_s, now_s, follower)
            else:
                hold.is_spent = True
                return
        longest_s = teleop.max_hold_s
        if refusal := self.arming.refusal(event, now_s, age_s):
            self._release(refusal)
        elif now_s - self._drive.since_s >= longest_s:
            self._release(f"a pose drives for {longest_s:g} s at most, so make it anew")
        else:
            try:
                if self._drive.follower:
                    self._drive.follower.see(moved(self._transform(teleop.frame_id, event), event.position_m))
            except PlaceError as error:
                self._release(str(error))
                return
            self.arming.keep(event, now_s)
            self._drive.heard_s = now_s
            self._under_way_until_s = max(self._under_way_until_s, now_s + _COASTING_S)

    def _release(self, reason: str) -> None:
        """The pose is spent, so a robot that has stopped never starts again by itself."""
        if self._drive:
            self._drive.hold.is_spent = True
            self._drive = None
            self._zeros_left = _ZEROS
            self.arming.say(f"Driving ended: {reason}.")
