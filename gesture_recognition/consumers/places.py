"""From the camera's frame to the robot's: the spot that a finger points at, and the place before an operator."""

import math
from collections import deque
from typing import Any

import numpy as np
from pydantic import Field

from ..core.errors import GestureError
from ..core.frames import NS_PER_S, Array, Event
from ..core.settings import Settings
from ..recognition.pointing import quaternion_along
from ..simulation.hand import X, Y, Z, rotation

_OPTICAL_AXES = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
"""An optical frame's axes as columns, in a frame with x forwards and z up."""
_STEADY_RADIANS = math.radians(6)
_STEADY_SHARE = 0.85
_LONGEST_LAPSE_NS = NS_PER_S * 3 // 10


class PlaceError(GestureError):
    """Why an event gives no place, and so sends nothing."""


class NoTransformError(PlaceError):
    """It may still arrive."""


class CameraMounting(Settings):
    """A fixed camera's place in `target_frame`. With no angles it is upright and looks along x."""

    x_m: float = 0.0
    y_m: float = 0.0
    z_m: float = Field(description="its height")
    yaw_deg: float = Field(0.0, description="turned to the left")
    pitch_deg: float = Field(0.0, description="tipped down")
    roll_deg: float = Field(0.0, description="clockwise, as seen from behind")

    def transform(self) -> Array:
        """(4, 4), from its optical frame."""
        yaw, pitch, roll = np.array([self.yaw_deg, -self.pitch_deg, self.roll_deg])
        matrix = np.eye(4)
        matrix[:3, :3] = rotation(Z, yaw) @ rotation(Y, pitch) @ rotation(X, roll) @ _OPTICAL_AXES
        matrix[:3, 3] = (self.x_m, self.y_m, self.z_m)
        return matrix


class Places(Settings):
    floor_z_m: float = Field(0.0, description="the floor's height in target_frame")
    dwell_s: float = Field(1.0, ge=0.2, le=5, description="how long a finger must rest on its spot")
    min_range_m: float = Field(0.5, ge=0, description="along the floor; a hanging hand points at its owner's feet")
    max_range_m: float = Field(6.0, gt=0, le=30, description="from the finger to its spot")
    in_front_m: float = Field(1.0, ge=0.3, le=5, description="how far from the hand `in_front` is")


def moved(transform: Array, point_m: Any) -> Array:
    point: Array = transform[:3, :3] @ np.asarray(point_m) + transform[:3, 3]
    if not np.isfinite(point).all():
        raise PlaceError("the camera has no depth on the hand")
    return point


def ray_of(event: Event, transform: Array) -> tuple[Array, Array]:
    direction = transform[:3, :3] @ np.array(event.direction)
    if not np.linalg.norm(direction) > 0.5:
        raise PlaceError("the hand has no ray")
    return moved(transform, event.fingertip_m), direction / np.linalg.norm(direction)


def floor_spot(origin_m: Array, direction: Array, places: Places) -> Array:
    height_m = origin_m[Z] - places.floor_z_m
    if height_m <= 0:
        raise PlaceError("the hand is below the floor; check target_frame and the camera's mounting")
    if direction[Z] >= 0:
        raise PlaceError("the finger points above the horizon")
    way = direction * height_m / -direction[Z]
    if math.hypot(way[X], way[Y]) > places.max_range_m:
        raise PlaceError(f"the spot is farther than {places.max_range_m:g} m")
    if math.hypot(way[X], way[Y]) < places.min_range_m:
        raise PlaceError(f"the spot is within {places.min_range_m:g} m of the operator")
    spot: Array = origin_m + way
    return spot


def pose_on_floor(point_m: Array, heading: Array, places: Places) -> dict[str, Any]:
    length = math.hypot(heading[X], heading[Y])
    level = np.array([heading[X] / length, heading[Y] / length, 0] if length else [1.0, 0, 0])
    return pose_along(np.array([point_m[X], point_m[Y], places.floor_z_m]), level)


def pose_along(point_m: Array, direction: Array) -> dict[str, Any]:
    return {"position": dict(zip("xyz", point_m.tolist(), strict=True)), "orientation": quaternion_along(direction)}


def in_front(hand_m: Array, camera_m: Array, places: Places) -> dict[str, Any]:
    """An operator faces the camera, so this lies on the way to it, and is turned to the hand."""
    to_hand = (hand_m - camera_m) * (1, 1, 0)
    share = min(places.in_front_m / max(float(np.linalg.norm(to_hand)), 1e-6), 1)
    return pose_on_floor(hand_m - share * to_hand, to_hand, places)


class Dwell:
    """One pointing finger's recent rays. They are in `target_frame`, so a robot's own movement does not count."""

    def __init__(self, places: Places) -> None:
        self._dwell_ns = places.dwell_s * NS_PER_S
        self._stamps_ns: deque[int] = deque()
        self._rays: deque[Array] = deque()

    def add(self, stamp_ns: int, origin_m: Array, direction: Array) -> tuple[Array, Array, bool]:
        """The middle ray of late, and whether the finger has dwelt on it."""
        if self._stamps_ns and not 0 < stamp_ns - self._stamps_ns[-1] < _LONGEST_LAPSE_NS:
            self._stamps_ns.clear()
            self._rays.clear()
        self._stamps_ns.append(stamp_ns)
        self._rays.append(np.array([origin_m, direction]))
        while len(self._rays) > 1 and stamp_ns - self._stamps_ns[1] >= self._dwell_ns:
            self._stamps_ns.popleft()
            self._rays.popleft()
        rays = np.array(self._rays)
        # The earlier rays still lag behind the finger's arrival.
        origin_m, direction = np.median(rays[len(rays) // 2 :], axis=0)
        direction /= max(np.linalg.norm(direction), 1e-9)
        is_near = rays[:, 1] @ direction > math.cos(_STEADY_RADIANS)
        is_steady = is_near.mean() >= _STEADY_SHARE and is_near[-1]
        return origin_m, direction, bool(is_steady and stamp_ns - self._stamps_ns[0] >= self._dwell_ns)
