"""The recognizer's debug image and RViz markers, made only while someone subscribes."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ..consumers.aiming import Aim
from ..core.frames import NS_PER_S, Array, Event, Frame
from ..display.overlay import Overlay
from ..pipeline import Pipeline, Result
from ..preprocessing.skeleton import BONES
from .interfaces import advertise, build

_RAY_LENGTH_M = 2.0
_GREEN = ColorRGBA(r=0.3, g=0.9, b=0.5, a=1.0)
_AMBER = ColorRGBA(r=1.0, g=0.8, b=0.2, a=1.0)


def _marker(frame: Frame, namespace: str, number: int, kind: int) -> Marker:
    marker = Marker(header=build.header(frame.stamp_ns, frame.frame_id), ns=namespace, id=number % (1 << 31), type=kind)
    marker.color = _GREEN if namespace == "hands" else _AMBER
    return marker


def _lines(frame: Frame, namespace: str, number: int, ends_m: Array) -> Marker:
    marker = _marker(frame, namespace, number, Marker.LINE_LIST)
    marker.points = [build.point(end) for end in ends_m.reshape(-1, 3).tolist()]
    marker.scale.x = 0.006
    marker.lifetime.nanosec = NS_PER_S // 4
    return marker


def _caption(frame: Frame, event: Event) -> Marker:
    marker = _marker(frame, "gestures", event.hand_id, Marker.TEXT_VIEW_FACING)
    x, y, z = event.position_m
    marker.pose.position = build.point((x, y - 0.15, z))
    marker.text = event.label
    marker.scale.z = 0.05
    marker.lifetime.sec = 2
    return marker


def spot_markers(aim: Aim) -> MarkerArray:
    """The line from a finger to its spot, and a ball there that turns green once it is sent."""
    frame = Frame(aim.event.stamp_ns, (0, 0), frame_id=aim.event.frame_id)
    line = _lines(frame, "spot", 0, np.array([aim.event.fingertip_m, aim.spot_m]))
    ball = _marker(frame, "spot", 1, Marker.SPHERE)
    ball.pose.position = build.point(aim.spot_m)
    ball.scale.x = 0.2
    ball.scale.y = 0.2
    ball.scale.z = 0.2
    ball.color = _GREEN if aim.is_sent else _AMBER
    ball.lifetime.sec = 5 if aim.is_sent else 1
    return MarkerArray(markers=[line, ball])


class DebugViews:
    def __init__(self, node: Node) -> None:
        self._images = advertise(node, Image, "~/debug_image", 1)
        self._markers = advertise(node, MarkerArray, "~/markers", 10)
        self._overlay = Overlay()

    def is_watched(self) -> bool:
        return bool(self._images.get_subscription_count() or self._markers.get_subscription_count())

    def show(self, result: Result, pipeline: Pipeline) -> None:
        frame = result.frame
        if self._images.get_subscription_count():
            self._images.publish(build.image(frame, self._overlay.draw(result, pipeline)))
        if self._markers.get_subscription_count():
            hands = [hand for hand in frame.hands or () if np.isfinite(hand.points_m).all()]
            markers = [_lines(frame, "hands", hand.id, hand.points_m[BONES]) for hand in hands]
            markers += [_caption(frame, event) for event in result.gestures if np.isfinite(event.position_m).all()]
            if (ray := result.ray) and ray.is_placed:
                markers.append(_lines(frame, "pointing", 0, ray.origin_m + np.outer([0, _RAY_LENGTH_M], ray.direction)))
            self._markers.publish(MarkerArray(markers=markers))
