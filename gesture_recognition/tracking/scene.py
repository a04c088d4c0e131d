"""A thumbnail of the view, which says where something changed and whether the camera moved."""

from typing import Any

import cv2
import numpy as np

from ..core.frames import Array
from .regions import Region

_WIDTH = 96
_CHANGED_LEVELS = 14
_CHANGED_PIXELS = 4
"""A hand at two metres covers about twenty."""
_STIRRED_LEVELS, _STIRRED_PIXELS = 5, 25
_FLOW: dict[str, Any] = {"winSize": (11, 11), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT, 4, 0.0)}
_AGREEMENT_PIXELS = 0.5
_AGREEING_SHARE = 0.6


class Scene:
    def __init__(self, colour: Array) -> None:
        height, width = colour.shape[:2]
        self._scale = max(width, height) / _WIDTH
        size = (max(round(width / self._scale), 1), max(round(height / self._scale), 1))
        # Sampling, then averaging, is a tenth of the cost of averaging the whole image.
        sampled = cv2.resize(colour, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
        self._grey = cv2.resize(cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)

    def _difference(self, earlier: "Scene", ignored: list[Region]) -> Array:
        difference = cv2.absdiff(self._grey, earlier._grey)
        self._erase(difference, ignored)
        return difference

    def _erase(self, image: Array, regions: list[Region]) -> None:
        for region in regions:
            x, y = (region.centre / self._scale).astype(int).tolist()
            cv2.circle(image, (x, y), int(region.side / self._scale / 2) + 1, (0,), cv2.FILLED)

    def changed_since(self, earlier: "Scene", ignored: list[Region]) -> bool:
        return int(np.count_nonzero(self._difference(earlier, ignored) > _CHANGED_LEVELS)) >= _CHANGED_PIXELS

    def shift_since(self, earlier: "Scene", hands: list[Region]) -> tuple[float, float]:
        """How far the background moved, in image pixels; zero unless most of it agrees."""
        stirred, third = self._difference(earlier, hands) > _STIRRED_LEVELS, self._grey.shape[1] // 3 + 1
        # An arm stirs one side at most, so most frames end here.
        if min(np.count_nonzero(stirred[:, :third]), np.count_nonzero(stirred[:, -third:])) < _STIRRED_PIXELS:
            return 0.0, 0.0
        background = np.full_like(self._grey, 255)
        self._erase(background, hands)
        corners = cv2.goodFeaturesToTrack(earlier._grey, 24, 0.01, 10, mask=background)
        if corners is None or len(corners) < 8:
            return 0.0, 0.0
        moved, found, _ = cv2.calcOpticalFlowPyrLK(earlier._grey, self._grey, corners, None, **_FLOW)
        shifts = (moved - corners)[:, 0]
        shift = np.sort(shifts, axis=0)[len(shifts) // 2]
        tolerance = _AGREEMENT_PIXELS + 0.25 * np.abs(shift).max()
        agreeing = corners[(np.abs(shifts - shift).max(axis=1) < tolerance) & (found[:, 0] > 0), 0]
        # A person who sways fills the middle of the view; only a camera moves it from side to side.
        if len(agreeing) < _AGREEING_SHARE * len(corners) or np.ptp(agreeing[:, 0]) < 0.6 * self._grey.shape[1]:
            return 0.0, 0.0
        return float(shift[0] * self._scale), float(shift[1] * self._scale)
