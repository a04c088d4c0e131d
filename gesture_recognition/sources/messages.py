"""Between our data types and ROS messages, whether rclpy's or a bag reader's."""

import array
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.errors import SourceError
from ..core.frames import JOINTS, MAX_IMAGE_SIDE, NOWHERE, NS_PER_S, Array, Event, Frame, Hand, Intrinsics, Point
from ..core.labels import DIAL_LABEL

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
HANDS = "gesture_recognition/msg/Hands"
GESTURE = "gesture_recognition/msg/Gesture"
HELD_POSE = "gesture_recognition/msg/HeldPose"
VOCABULARY = "gesture_recognition/msg/Vocabulary"
DIAL = "gesture_recognition/msg/Dial"
CONSUMER_STATUS = "gesture_recognition/msg/ConsumerStatus"
_SMALLEST_HAND_PIXELS = 2


def to_ns(time: Any) -> int:
    return int(time.sec) * NS_PER_S + int(time.nanosec)


def stamp_ns(message: Any) -> int:
    return to_ns(message.header.stamp)


def read_intrinsics(info: Any, size: tuple[int, int]) -> Intrinsics | None:
    """Scaled to `size`; None for a camera that is not calibrated, or was for another shape."""
    fx, _, cx, _, fy, cy, *_ = map(float, info.k if hasattr(info, "k") else info.K)
    if not fx > 0:
        fx, _, cx, _, _, fy, cy, *_ = map(float, info.p if hasattr(info, "p") else info.P)
    scale = size[0] / info.width if info.width else 1.0
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy)):
        return None
    if info.height and abs(info.height * scale - size[1]) > 2:
        return None
    return Intrinsics(fx * scale, fy * scale, (cx + 0.5) * scale - 0.5, (cy + 0.5) * scale - 0.5)


def _read_points(points: Any) -> Array:
    return np.array([(point.x, point.y, point.z) for point in points], np.float32)


def _read_hand(message: Any) -> Hand:
    pixels = _read_points(message.pixels)
    points_m = _read_points(message.joints)
    if len(pixels) != JOINTS or len(points_m) != JOINTS:
        raise SourceError(f"A hand has {len(pixels)} joints. Publish MediaPipe's {JOINTS}.")
    if not (np.abs(pixels) < 4 * MAX_IMAGE_SIDE).all():
        pixels[:, 2] = 0
        if not (np.abs(pixels) < 4 * MAX_IMAGE_SIDE).all():
            raise SourceError("A hand's pixel joints are NaN or far off. Leave such a hand out.")
    if np.ptp(pixels[:, :2], axis=0).max() < _SMALLEST_HAND_PIXELS:
        raise SourceError("A hand is under 2 pixels wide. Publish pixels, not shares of the image.")
    if not (points_m[:, 2].min() > 0 and np.abs(points_m).max() < 100):
        points_m[:] = np.nan
    elif not pixels[:, 2].any():
        # A tracker that gives flat pixels may still know each joint's depth.
        pixels_per_m = np.ptp(pixels[:, :2], axis=0).sum() / max(np.ptp(points_m[:, :2], axis=0).sum(), 0.01)
        pixels[:, 2] = (points_m[:, 2] - points_m[0, 2]) * pixels_per_m
    side = message.handedness.lower()
    return Hand(int(message.id), pixels, side if side in ("left", "right") else "", message.score, points_m)


def read_hands(message: Any, on_error: Callable[[SourceError], None]) -> Frame:
    """A hand that makes no sense is left out, and the others are kept."""
    size = int(message.width), int(message.height)
    if not (min(size) > 0 and max(size) <= MAX_IMAGE_SIDE):
        raise SourceError(f"Hands come from an image of {size[0]}x{size[1]}. Set its true size.")
    hands = []
    for hand in message.hands:
        try:
            hands.append(_read_hand(hand))
        except SourceError as error:
            on_error(error)
    x, y = (float(shift) if abs(shift) < MAX_IMAGE_SIDE else 0.0 for shift in message.camera_shift)
    return Frame(
        stamp_ns(message),
        size,
        hands=tuple(hands),
        camera_shift=(x, y),
        mirrored=bool(message.mirrored),
        frame_id=message.header.frame_id,
    )


class Builder:
    """Makes messages from the classes that `lookup` gives for names like 'std_msgs/msg/Header'."""

    def __init__(self, lookup: Callable[[str], Any], *, for_rclpy: bool) -> None:
        self._lookup = lookup
        self._for_rclpy = for_rclpy

    def time(self, ns: int) -> Any:
        return self._lookup("builtin_interfaces/msg/Time")(sec=ns // NS_PER_S, nanosec=ns % NS_PER_S)

    def header(self, ns: int, frame_id: str) -> Any:
        return self._lookup("std_msgs/msg/Header")(stamp=self.time(ns), frame_id=frame_id)

    def point(self, position: Sequence[float]) -> Any:
        return self._lookup("geometry_msgs/msg/Point")(**dict(zip("xyz", position, strict=True)))

    def image(self, frame: Frame, pixels: Array) -> Any:
        """From RGB bytes or uint16 depth."""
        data = np.ascontiguousarray(pixels).view(np.uint8).ravel()
        return self._lookup(IMAGE)(
            header=self.header(frame.stamp_ns, frame.frame_id),
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="rgb8" if pixels.ndim == 3 else "16UC1",
            is_bigendian=0,
            step=len(data) // len(pixels),
            # rclpy checks every element of anything but an array.array.
            data=array.array("B", data.tobytes()) if self._for_rclpy else data,
        )

    def camera_info(self, frame: Frame, camera: Intrinsics) -> Any:
        matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
        return self._lookup(CAMERA_INFO)(
            header=self.header(frame.stamp_ns, frame.frame_id),
            width=frame.size[0],
            height=frame.size[1],
            distortion_model="plumb_bob",
            d=[0.0] * 5 if self._for_rclpy else np.zeros(5),
            k=matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.pad(matrix, ((0, 0), (0, 1))).ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._lookup("sensor_msgs/msg/RegionOfInterest")(**whole),
        )

    def hands(self, frame: Frame) -> Any:
        point = self._lookup("geometry_msgs/msg/Point32")
        hands = [
            self._lookup("gesture_recognition/msg/Hand")(
                id=hand.id,
                handedness=hand.handedness,
                score=float(hand.score),
                pixels=[point(x=x, y=y, z=z) for x, y, z in hand.pixels.tolist()],
                joints=[point(x=x, y=y, z=z) for x, y, z in hand.points_m.tolist()],
            )
            for hand in frame.hands or ()
        ]
        return self._lookup(HANDS)(
            header=self.header(frame.stamp_ns, frame.frame_id),
            width=frame.size[0],
            height=frame.size[1],
            hands=hands,
            mirrored=frame.mirrored,
            camera_shift=np.array(frame.camera_shift, np.float32),
        )

    def gesture(self, event: Event, frame_id: str) -> Any:
        return self._event(GESTURE, event, frame_id, end=self.time(event.end_ns))

    def held_pose(self, event: Event, phase: int, fingers: int, frame_id: str) -> Any:
        direction = self._lookup("geometry_msgs/msg/Vector3")(**dict(zip("xyz", event.direction, strict=True)))
        ray = {"fingertip": self.point(event.fingertip_m), "direction": direction}
        return self._event(
            HELD_POSE, event, frame_id, phase=int(phase), fingers=fingers, has_moved=event.has_moved, **ray
        )

    def dial(self, event: Event, phase: int, value: float, frame_id: str) -> Any:
        return self._lookup(DIAL)(phase=int(phase), value=value, **self._of_hand(event, frame_id))

    def _event(self, kind: str, event: Event, frame_id: str, **own: Any) -> Any:
        return self._lookup(kind)(
            label=event.label, confidence=event.confidence, **self._of_hand(event, frame_id), **own
        )

    def _of_hand(self, event: Event, frame_id: str) -> dict[str, Any]:
        return {
            "header": self.header(event.stamp_ns, frame_id),
            "hand_id": event.hand_id,
            "presence": event.presence,
            "doubt": event.doubt,
            "handedness": event.handedness,
            "start": self.time(event.start_ns),
            "position": self.point(event.position_m),
        }

    def camera_messages(self, frame: Frame) -> dict[str, Any]:
        """A message for each thing that the frame holds, by the topic that a RealSense would use."""
        messages = {}
        if frame.intrinsics is not None:
            messages["camera/color/camera_info"] = self.camera_info(frame, frame.intrinsics)
        if frame.depth_mm is not None:
            messages["camera/aligned_depth_to_color/image_raw"] = self.image(frame, frame.depth_mm)
        if frame.colour is not None:
            messages["camera/color/image_raw"] = self.image(frame, frame.colour)
        if frame.hands is not None:
            messages["hands"] = self.hands(frame)
        return messages


def read_point(point: Any) -> Point:
    return NOWHERE if point is None else (point.x, point.y, point.z)


def read_event(message: Any) -> Event:
    """From a `Gesture`, a `HeldPose` or a `Dial`."""
    return Event(
        getattr(message, "label", DIAL_LABEL),
        getattr(message, "confidence", 1.0),
        stamp_ns(message),
        to_ns(message.start),
        to_ns(getattr(message, "end", message.header.stamp)),
        message.hand_id,
        message.handedness,
        read_point(message.position),
        message.presence,
        message.doubt,
        read_point(getattr(message, "fingertip", None)),
        read_point(getattr(message, "direction", None)),
        message.header.frame_id,
        getattr(message, "has_moved", False),
    )
