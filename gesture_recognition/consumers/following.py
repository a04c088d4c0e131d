"""Follow my hand: the robot moves so as to keep the hand where it was when the pose began."""

import cmath
import math

from ..core.frames import Array
from .robot import Follow, TeleopSettings, Velocity


def _beyond(offset_m: float, dead_zone_m: float) -> float:
    return math.copysign(max(abs(offset_m) - dead_zone_m, 0), offset_m)


def _towards(value: float, wanted: float, most_change: float) -> float:
    return value + min(max(wanted - value, -most_change), most_change)


class Follower:
    """For one holding of the pose."""

    def __init__(self, follow: Follow, teleop: TeleopSettings, now_s: float) -> None:
        self._follow = follow
        self._teleop = teleop
        self._anchor: complex | None = None
        self._wanted = self._velocity = Velocity()
        self._sent_s = now_s

    def see(self, hand_m: Array) -> None:
        """In the robot's own frame: x is forwards and y to its left."""
        hand = complex(*hand_m[:2])
        anchor = self._anchor = self._anchor or hand
        forward_m = _beyond(hand.real - anchor.real, self._follow.dead_zone_m)
        # Along the circle around the robot, so that a camera which looks aside or back also turns it the right way.
        around_m = _beyond(cmath.phase(hand * anchor.conjugate()) * abs(hand), self._follow.dead_zone_m)
        wanted = Velocity(
            forward_m_s=forward_m * self._follow.speed_per_m, turn_left_rad_s=around_m * self._follow.turn_per_m
        )
        self._wanted = self._teleop.limited(wanted)

    def velocity(self, now_s: float) -> Velocity:
        elapsed_s = now_s - self._sent_s
        self._sent_s = now_s
        most_m_s = self._follow.max_acceleration_m_s2 * elapsed_s
        most_rad_s = self._follow.max_turn_acceleration_rad_s2 * elapsed_s
        self._velocity = Velocity(
            forward_m_s=_towards(self._velocity.forward_m_s, self._wanted.forward_m_s, most_m_s),
            turn_left_rad_s=_towards(self._velocity.turn_left_rad_s, self._wanted.turn_left_rad_s, most_rad_s),
        )
        return self._velocity
