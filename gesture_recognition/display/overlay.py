"""The debug picture: skeletons, trails, the gVar crop, scores and the last event."""

import cv2
import numpy as np

from ..core.frames import NS_PER_S, Array, Event, Frame
from ..core.labels import GESTURES
from ..pipeline import Pipeline, Result
from ..preprocessing import depth, inputs
from ..preprocessing.skeleton import BONES, WRIST, palm_centre
from ..recognition.history import HandHistory
from ..recognition.holds import Phase

_WHITE = (255, 255, 255)
_GREEN = (80, 230, 120)
_AMBER = (255, 200, 60)
_GREY = (150, 150, 150)
_HEIGHT = 480
_CROP_SIDE = 100
_EVENT_SHOWN_NS = 2 * NS_PER_S
_SCORE_FADE = 0.93
"""A score peaks for a frame or two, too briefly to read."""


def _write(canvas: Array, text: str, at: tuple[int, int], scale: float, colour: tuple[int, int, int]) -> None:
    for shade, offset in (((0, 0, 0), 1), (colour, 0)):
        origin = (at[0] + offset, at[1] + offset)
        cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, shade, 1 + (scale > 0.7), cv2.LINE_AA)


def backdrop_of(frame: Frame, scale: float) -> Array:
    """RGB: the colour image, or else the depth, or else nothing."""
    size = (max(round(frame.size[0] * scale / 2), 1) * 2, max(round(frame.size[1] * scale / 2), 1) * 2)
    if frame.colour is not None:
        return cv2.resize(frame.colour, size)
    if (depth_mm := frame.whole_depth_mm()) is not None:
        nearness = np.where(depth_mm > 0, 200 - depth_mm.clip(max=3000) // 16, 0).astype(np.uint8)
        return cv2.cvtColor(cv2.resize(nearness, size), cv2.COLOR_GRAY2RGB)
    return np.full((size[1], size[0], 3), 30, np.uint8)


def _draw_hand(canvas: Array, history: HandHistory, scale: float, caption: str) -> None:
    last = history.last
    recent = history.between(last.stamp_ns - NS_PER_S, last.stamp_ns)
    trail = palm_centre(np.stack([sample.hand.pixels for sample in recent]))[:, :2] * scale
    cv2.polylines(canvas, [trail.astype(np.int32)], False, _AMBER, 2, cv2.LINE_AA)
    points = (last.hand.pixels[:, :2] * scale).astype(np.int32)
    cv2.polylines(canvas, list(points[BONES]), False, _GREY if last.outside else _GREEN, 2, cv2.LINE_AA)
    _write(canvas, caption, (int(points[WRIST, 0]) - 30, int(points[WRIST, 1]) + 22), 0.55, _WHITE)


class Overlay:
    def __init__(self, *, shows_time: bool = False) -> None:
        self._shows_time = shows_time
        self._event: Event | None = None
        self._scores: Array = np.zeros(len(GESTURES))

    def draw(self, result: Result, pipeline: Pipeline) -> Array:
        """RGB, about 480 pixels high whatever the camera."""
        frame = result.frame
        scale = min(_HEIGHT / frame.size[1], 2 * _HEIGHT / frame.size[0])
        canvas = backdrop_of(frame, scale)
        held = {pose.event.hand_id: pose.event.label for pose in result.poses if pose.phase != Phase.ENDED}
        self._scores = np.maximum(self._scores * _SCORE_FADE, pipeline.scores())
        for history in result.histories:
            hand = history.last.hand
            _draw_hand(canvas, history, scale, f"{hand.handedness} {held.get(hand.id, '')}")
        if frame.hands and frame.depth_mm is not None and min(canvas.shape[:2]) > _CROP_SIDE:
            crop = depth.gvar(inputs.hand_crop(frame, frame.hands[0], _CROP_SIDE // 2))
            canvas[:_CROP_SIDE, -_CROP_SIDE:] = depth.resize_nearest(crop, _CROP_SIDE)[..., None]
        for row, (label, score) in enumerate(
            zip(GESTURES, self._scores, strict=True) if pipeline.model.spotter else ()
        ):
            cv2.rectangle(canvas, (4, 6 + 17 * row), (4 + int(100 * score), 20 + 17 * row), (40, 130, 220), cv2.FILLED)
            _write(canvas, label, (8, 18 + 17 * row), 0.42, _WHITE)
        self._event = result.gestures[-1] if result.gestures else self._event
        if self._event and 0 <= frame.stamp_ns - self._event.stamp_ns < _EVENT_SHOWN_NS:
            _write(canvas, f"{self._event.label}  {self._event.confidence:.2f}", (12, len(canvas) - 18), 1.1, _AMBER)
        if self._shows_time:
            _write(canvas, f"{frame.stamp_ns / NS_PER_S:.2f} s", (canvas.shape[1] - 120, len(canvas) - 18), 0.7, _WHITE)
        return canvas
