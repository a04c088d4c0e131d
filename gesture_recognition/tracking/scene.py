"""A thumbnail of the view, which says where something changed and whether the camera moved."""

import functools
from typing import Any

import cv2
import numpy as np

from ..core.frames import Array
from .regions import Region

_WIDEST = 213
_NARROWEST = 160
_FINEST_PIXELS = 4
"""The farthest palm is still three or four of the thumbnail's pixels wide."""
_CHANGE_SHARE = 0.11
"""Of the mean brightness, so that a hand is noticed in a dim room too."""
_SKIN_YCRCB = (np.array([0, 135, 80]), np.array([255, 180, 130]))
_FLOW_WIDTH = 96
_STIRRED_PIXELS = 25
_FLOW: dict[str, Any] = {"winSize": (11, 11), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT, 4, 0.0)}
_AGREEMENT_PIXELS = 0.5
_AGREEING_SHARE = 0.6


def _erase(image: Array, regions: list[Region], scale: float) -> None:
    for region in regions:
        x, y = (region.centre / scale).astype(int).tolist()
        cv2.circle(image, (x, y), int(region.side / scale / 2) + 1, (0,), cv2.FILLED)


def largest_difference(first: Array, second: Array) -> float:
    """Not by the `cv2.norm` that takes two images: Ctrl-C during that call crashes the process."""
    return cv2.norm(cv2.absdiff(first, second), cv2.NORM_INF)


class Scene:
    def __init__(self, colour: Array) -> None:
        height, width = colour.shape[:2]
        side = max(width, height)
        self.scale = max(side / _WIDEST, min(_FINEST_PIXELS, side / _NARROWEST))
        """Image pixels for each of the thumbnail's."""
        size = (max(round(width / self.scale), 1), max(round(height / self.scale), 1))
        # Sampling, then averaging, is a tenth of the cost of averaging the whole image.
        self._rows = colour[:: max(height // (2 * size[1]), 1)]
        grey_rows = cv2.cvtColor(self._rows, cv2.COLOR_RGB2GRAY)
        self._sampled_grey = cv2.resize(grey_rows, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
        self.grey = cv2.resize(self._sampled_grey, size, interpolation=cv2.INTER_AREA)
        self._changed_levels = min(max(_CHANGE_SHARE * cv2.mean(self.grey)[0], 5), 14)

    def is_repeat_of(self, earlier: "Scene") -> bool:
        """A live sensor's noise never gives the same picture twice."""
        return largest_difference(self._sampled_grey, earlier._sampled_grey) == 0

    @functools.cached_property
    def is_grey(self) -> bool:
        """As from an infrared or a monochrome camera."""
        few = self._rows[::16, ::32]
        return largest_difference(few[..., 0], few[..., 2]) <= 2

    @functools.cached_property
    def skin(self) -> Array:
        """255 where the hue is that of skin, light or dark. It only orders the search, and rules nothing out."""
        small = cv2.resize(self._rows, self.grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return cv2.inRange(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb), *_SKIN_YCRCB)

    def changes_since(self, earlier_grey: Array, ignored: list[Region]) -> Array:
        """255 where the thumbnail differs."""
        changed = cv2.threshold(cv2.absdiff(self.grey, earlier_grey), self._changed_levels, 255, cv2.THRESH_BINARY)[1]
        _erase(changed, ignored, self.scale)
        return changed

    @functools.cached_property
    def _coarse(self) -> Array:
        share = min(_FLOW_WIDTH / max(self.grey.shape), 1)
        size = [max(round(side * share), 1) for side in self.grey.shape[::-1]]
        return cv2.resize(self.grey, size, interpolation=cv2.INTER_LINEAR)

    def shift_since(self, earlier: "Scene", hands: list[Region]) -> tuple[float, float]:
        """How far the background moved, in image pixels; zero unless most of it agrees."""
        scale = self.scale * self.grey.shape[1] / self._coarse.shape[1]
        difference = cv2.absdiff(self._coarse, earlier._coarse)
        _erase(difference, hands, scale)
        stirred = difference > self._changed_levels * 0.4
        third = self._coarse.shape[1] // 3 + 1
        # An arm stirs one side at most, so most frames end here.
        if min(np.count_nonzero(stirred[:, :third]), np.count_nonzero(stirred[:, -third:])) < _STIRRED_PIXELS:
            return 0.0, 0.0
        background = np.full_like(self._coarse, 255)
        _erase(background, hands, scale)
        corners = cv2.goodFeaturesToTrack(earlier._coarse, 24, 0.01, 10, mask=background)
        if corners is None or len(corners) < 8:
            return 0.0, 0.0
        moved, found, _ = cv2.calcOpticalFlowPyrLK(earlier._coarse, self._coarse, corners, None, **_FLOW)
        shifts = (moved - corners)[:, 0]
        shift = np.sort(shifts, axis=0)[len(shifts) // 2]
        tolerance = _AGREEMENT_PIXELS + 0.25 * np.abs(shift).max()
        agreeing = corners[(np.abs(shifts - shift).max(axis=1) < tolerance) & (found[:, 0] > 0), 0]
        # A person who sways fills the middle of the view; only a camera moves it from side to side.
        if len(agreeing) < _AGREEING_SHARE * len(corners) or np.ptp(agreeing[:, 0]) < 0.6 * self._coarse.shape[1]:
            return 0.0, 0.0
        return float(shift[0] * scale), float(shift[1] * scale)
