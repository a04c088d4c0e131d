"""Messages in, frames out: the one path from topics to the pipeline, live or from a bag."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from ..core.errors import SourceError
from ..core.frames import Array, Box, Frame, Intrinsics
from ..core.problems import Problems
from .images import ToArray, decode_colour, decode_depth, to_array
from .messages import read_hands, read_intrinsics, stamp_ns
from .pairing import Matcher, Pairing, StampMatcher
from .registration import Registration, StaticFrames, transform_matrix
from .topics import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, HAND_JOINTS, POSES

_SAME_CAMERA_PIXELS = 1.0
_FRAMES_BETWEEN_CHECKS = 30
"""Depth that is unusable is named even while there is no hand to use it on."""
_FRAMES_BEFORE_CALIBRATION = 30
"""Live, camera_info may be discovered a little after the images."""


def _is_same(first: Intrinsics, second: Intrinsics) -> bool:
    return all(abs(value - getattr(second, name)) <= _SAME_CAMERA_PIXELS for name, value in vars(first).items())


class FrameAssembler:
    """Never raises for a bad message: it reports the problem and goes on with what is usable."""

    def __init__(
        self,
        roles: Collection[str],
        problems: Problems,
        *,
        matcher: Callable[[int], Matcher] = StampMatcher,
        convert: ToArray = to_array,
        lazy: bool = False,
    ) -> None:
        """If `lazy`, frames get `depth_in` for `depth_mm`: depth is decoded and registered only where it is wanted."""
        self._lazy = lazy
        self._depth_frames = 0
        self._paired = [role for role in (HAND_JOINTS, COLOUR, DEPTH) if role in roles]
        self._pairing = Pairing(self._paired, problems, matcher)
        self._problems = problems
        self._convert = convert
        self._patience = _FRAMES_BEFORE_CALIBRATION if DEPTH_INFO in roles else 0
        self._infos: dict[str, Any] = {}
        self.static_frames = StaticFrames()
        self.depth_unit_mm = 1.0

    def add(self, role: str, message: Any) -> list[Frame]:
        if role in self._paired:
            return self._frames(self._pairing.add(role, message))
        if role == POSES:
            for link in message.transforms:
                self.static_frames.add(link.header.frame_id, link.child_frame_id, transform_matrix(link.transform))
        else:
            self._infos[role] = message
        return []

    def flush(self) -> list[Frame]:
        return self._frames(self._pairing.flush())

    def _frames(self, sets: list[dict[str, Any]]) -> list[Frame]:
        return [frame for messages in sets if (frame := self._frame(messages))]

    def _frame(self, messages: dict[str, Any]) -> Frame | None:
        """None if the leading message is unusable; a bad partner is only left out."""
        frame = None
        for role, message in messages.items():
            try:
                frame = self._merge(frame, role, message)
            except SourceError as error:
                self._problems.complain(error)
            if frame is None:
                break
        return frame

    def _merge(self, frame: Frame | None, role: str, message: Any) -> Frame | None:
        if role == DEPTH:
            return frame and self._with_depth(frame, message)
        if role == HAND_JOINTS:
            frame = read_hands(message, self._problems.complain)
        else:
            colour = decode_colour(message, self._convert)
            size = (colour.shape[1], colour.shape[0])
            frame = frame or Frame(stamp_ns(message), size, frame_id=message.header.frame_id)
            frame = replace(frame, colour=colour if size == frame.size else cv2.resize(colour, frame.size))
        info = self._infos.get(COLOUR_INFO)
        return replace(frame, intrinsics=read_intrinsics(info, frame.size)) if info else frame

    def _with_depth(self, frame: Frame, message: Any) -> Frame:
        def depth_in(boxes: Sequence[Box] | None) -> Array | None:
            try:
                return self._aligned_depth(frame, message, boxes)
            except SourceError as error:
                self._problems.complain(error)
                return None

        self._depth_frames += 1
        if self._patience >= self._depth_frames and DEPTH_INFO not in self._infos:
            return frame
        if not self._lazy:
            return replace(frame, depth_mm=depth_in(None))
        if self._depth_frames % _FRAMES_BETWEEN_CHECKS == 1:
            depth_in(())
        return replace(frame, depth_in=depth_in)

    def _aligned_depth(self, frame: Frame, message: Any, boxes: Sequence[Box] | None) -> Array:
        depth_mm = decode_depth(message, self._convert)
        if self.depth_unit_mm != 1:
            depth_mm = np.rint(depth_mm * self.depth_unit_mm).clip(max=65535).astype(np.uint16)
        (height, width) = depth_mm.shape
        depth_frame = message.header.frame_id
        info = self._infos.get(DEPTH_INFO)
        camera = frame.intrinsics
        own = read_intrinsics(info, (width, height)) if info else None
        scaled = read_intrinsics(info, frame.size) if info else None
        if own and camera:
            aligned = scaled and _is_same(scaled, camera)
        else:
            same_frame = depth_frame == frame.frame_id or not (depth_frame and frame.frame_id)
            aligned = same_frame and abs(height * frame.size[0] / width - frame.size[1]) <= 2
        if aligned and (width, height) == frame.size:
            return depth_mm
        if aligned:
            return cv2.resize(depth_mm, frame.size, interpolation=cv2.INTER_NEAREST_EXACT)
        to_colour = self.static_frames.between(depth_frame, frame.frame_id)
        if own and camera and to_colour is not None:
            return Registration(own, to_colour, camera, frame.size).register(depth_mm, boxes)
        raise SourceError(
            f"Not using depth: it is {width}x{height} in frame '{depth_frame}', and colour is "
            f"{frame.size[0]}x{frame.size[1]} in '{frame.frame_id}'. Start the camera with "
            "align_depth.enable:=true, or provide both camera_info topics and /tf_static."
        )
