"""Following joints without the network, for as long as the hand's picture has hardly changed."""

from typing import Any

import cv2
import numpy as np

from ..core.frames import Array
from .picture import Picture
from .regions import Region
from .scene import largest_difference

_SIDE = 96
_STILL_SIDE = 32
_STILL_LEVELS = 10
_DIM_LEVEL = 70.0
_FLOW: dict[str, Any] = {"winSize": (9, 9), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT, 5, 0.0)}
_MOST_FLOW_PIXELS = 6.0
_MOST_MISMATCH_LEVELS = 12.0
_BOLDNESS = 1.8


class Patch:
    """A region of one frame, small and grey. One that is to be compared with an `earlier` one is lit like it."""

    def __init__(self, picture: Picture, region: Region, earlier: "Patch | None" = None) -> None:
        cut = np.empty((_SIDE, _SIDE, 3), np.uint8)
        region.cut(picture.colour, cut)
        grey = cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY)
        self._gain: float = earlier._gain if earlier else _DIM_LEVEL / max(cv2.mean(grey)[0], 15)
        self.region = region
        self._grey = cv2.convertScaleAbs(grey, alpha=self._gain) if self._gain > 1 else grey
        self._coarse = cv2.resize(self._grey, (_STILL_SIDE, _STILL_SIDE), interpolation=cv2.INTER_AREA)

    def looks_like(self, earlier: "Patch") -> bool:
        return largest_difference(self._coarse, earlier._coarse) < _STILL_LEVELS

    def carry(self, pixels: Array, earlier: "Patch", *, boldly: bool) -> Array | None:
        """The earlier patch's joints moved by optical flow; None if they moved too much to trust it."""
        to_image = self.region.to_image(_SIDE)
        before = cv2.transform(pixels[None, :, :2], cv2.invertAffineTransform(to_image))[0]
        after, found, mismatch = cv2.calcOpticalFlowPyrLK(earlier._grey, self._grey, before, None, **_FLOW)
        flow = (after - before) * found
        slack = _BOLDNESS if boldly else 1
        if (
            found.sum() < 17
            or np.abs(flow).max() > _MOST_FLOW_PIXELS * slack
            or mismatch[found > 0].mean() > _MOST_MISMATCH_LEVELS * slack
        ):
            return None
        carried = pixels.copy()
        carried[:, :2] += flow @ to_image[:, :2].T
        return carried
