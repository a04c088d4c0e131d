"""Following joints without the network, for as long as the hand's picture has hardly changed."""

from typing import Any

import cv2
import numpy as np

from ..core.frames import Array
from .regions import Region

_SIDE = 96
_STILL_SIDE, _STILL_LEVELS = 32, 10
_FLOW: dict[str, Any] = {"winSize": (9, 9), "maxLevel": 1, "criteria": (cv2.TERM_CRITERIA_COUNT, 5, 0.0)}
_MOST_FLOW_PIXELS, _MOST_MISMATCH_LEVELS = 6.0, 12.0


class Patch:
    """A region of one frame, small and grey."""

    def __init__(self, colour: Array, region: Region) -> None:
        cut = np.empty((_SIDE, _SIDE, 3), np.uint8)
        region.cut(colour, cut)
        self.region, self._grey = region, cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY)
        self._coarse = cv2.resize(self._grey, (_STILL_SIDE, _STILL_SIDE), interpolation=cv2.INTER_AREA)

    def looks_like(self, earlier: "Patch") -> bool:
        return cv2.norm(self._coarse, earlier._coarse, cv2.NORM_INF) < _STILL_LEVELS

    def carry(self, pixels: Array, earlier: "Patch") -> Array | None:
        """The earlier patch's joints moved by optical flow; None if they moved too much to trust it."""
        to_image = self.region.to_image(_SIDE)
        before = ((pixels[:, :2] - to_image[:, 2]) @ np.linalg.inv(to_image[:, :2]).T).astype(np.float32)
        after, found, mismatch = cv2.calcOpticalFlowPyrLK(earlier._grey, self._grey, before, None, **_FLOW)
        flow = (after - before) * found
        if (
            found.sum() < 17
            or np.abs(flow).max() > _MOST_FLOW_PIXELS
            or mismatch[found > 0].mean() > _MOST_MISMATCH_LEVELS
        ):
            return None
        carried = pixels.copy()
        carried[:, :2] += flow @ to_image[:, :2].T
        return carried
