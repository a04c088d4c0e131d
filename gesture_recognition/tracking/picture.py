"""One frame's pixels, cut and lit as the networks were trained to see them."""

import math

import cv2
import numpy as np

from ..core.frames import Array
from .regions import Region
from .scene import Scene

_DIM_LEVEL = 100.0
_WANTED_LEVEL = 160.0
"""Both are of the highlights, so that a lit hand before a dark wall is left alone."""
_MOST_GAIN = 10.0
_SHADE_LEVEL = 80.0
"""A hand before a window is dark although the highlights are not, so the median is lifted towards this."""
_LEAST_POWER = 0.5
_SHARES = np.arange(256) / 255
_NOISY_GAIN = 2.5
_BLUR = 1.1
_SKIN_TONES = (255 * (np.arange(256)[:, None, None] / 255) ** np.array([0.8, 1.1, 1.3])).astype(np.uint8)
"""The networks know hands partly by their colour, and do far better on grey that is toned like skin."""


class Picture:
    def __init__(self, colour: Array) -> None:
        self.colour = colour
        self.scene = Scene(colour)

    def cut(self, region: Region, into: Array) -> bool:
        """Fill `into`, which is square, brightening it if that part of the view is dim."""
        region.cut(self.colour, into)
        return self.light(into, into[len(into) // 4 : -len(into) // 4 : 4, len(into) // 4 : -len(into) // 4 : 4])

    def light(self, image: Array, middle: Array) -> bool:
        """In place, by the brightness of `middle`. Gives whether the picture is a poor one: dark or grey."""
        levels = np.sort(middle[..., 0], axis=None)
        level = float(levels[len(levels) * 19 // 20])
        gain = min(_WANTED_LEVEL / max(level, 1), _MOST_GAIN) if level < _DIM_LEVEL else 1.0
        if gain > 1:
            cv2.convertScaleAbs(image, image, gain)
        if gain > _NOISY_GAIN:
            cv2.GaussianBlur(image, (0, 0), _BLUR, image)
        elif (median := float(levels[len(levels) // 2]) * gain) < _SHADE_LEVEL:
            power = max(math.log(_SHADE_LEVEL / 255) / math.log(max(median, 1) / 255), _LEAST_POWER)
            cv2.LUT(image, (255 * _SHARES**power).astype(np.uint8), image)
        if self.scene.is_grey:
            cv2.LUT(image, _SKIN_TONES, image)
        return gain > _NOISY_GAIN or self.scene.is_grey
