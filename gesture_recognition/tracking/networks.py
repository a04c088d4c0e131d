"""Google's palm detector and landmark network, run directly."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..core.frames import Array
from ..models.runtime import Network, openvino, read_graph
from ..preprocessing.skeleton import rightness
from .regions import Region, around_palm
from .weights import LANDMARKS, PALM, network_file

_PALM_SIDE, _LANDMARK_SIDE = 192, 224
_DEPTH_SCALE = 0.4
"""The landmark network's unit of relative depth, in crop pixels."""
_BEND_WEIGHT = 20
_SAME_PALM_OVERLAP = 0.3


def _load(name: str, folder: Path) -> tuple[Network, Array]:
    """The network, made to take bytes, and its input image."""
    ov = openvino()
    steps = ov.preprocess.PrePostProcessor(read_graph(network_file(name, folder), name))
    steps.input().tensor().set_element_type(ov.Type.u8)
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0)
    network = Network(steps.build(), exact=False)
    return network, next(iter(network.inputs.values()))[0]


def _anchors() -> Array:
    """Each output's centre: two for every cell of a 24x24 grid, then six for every one of 12x12."""
    grids = []
    for cells, repeats in ((24, 2), (12, 6)):
        centres = (np.arange(cells) + 0.5) * _PALM_SIDE / cells
        grids.append(np.stack(np.meshgrid(centres, centres), -1).reshape(-1, 2).repeat(repeats, 0))
    return np.concatenate(grids)


class PalmDetector:
    def __init__(self, folder: Path) -> None:
        self._network, self._image = _load(PALM, folder)
        self._anchors = _anchors()

    def find(self, colour: Array, limit: int) -> list[Region]:
        """Where to look for up to `limit` hands, the likeliest first."""
        height, width = colour.shape[:2]
        scale = max(width, height) / _PALM_SIDE
        columns, rows = max(round(width / scale), 1), max(round(height / scale), 1)
        left, top = (_PALM_SIDE - columns) // 2, (_PALM_SIDE - rows) // 2
        self._image[:] = 0
        self._image[top : top + rows, left : left + columns] = cv2.resize(colour, (columns, rows))
        outputs = self._network.run()
        logits = outputs["Identity_1"][0, :, 0]
        found = np.flatnonzero(logits > 0)
        found = found[np.argsort(-logits[found])][:64]
        # Each is a centre, an extent, then seven key points of which 0 is the wrist and 2 a knuckle.
        boxes = outputs["Identity"][0, found].reshape(-1, 9, 2).astype(np.float64)
        boxes[:, [0, 2, 4]] += self._anchors[found, None] - (left, top)
        boxes *= scale
        weights = 1 / (1 + np.exp(-logits[found]))
        regions: list[Region] = []
        while len(boxes) and len(regions) < limit:
            squares = [Region(box[0], box[1].max()) for box in boxes]
            same = np.array([squares[0].overlap(square) > _SAME_PALM_OVERLAP for square in squares])
            same[0] = True
            box = np.average(boxes[same], axis=0, weights=weights[same])
            regions.append(around_palm(box[0], box[1], box[2], box[4]))
            boxes, weights = boxes[~same], weights[~same]
        return regions


@dataclass(frozen=True)
class Sighting:
    pixels: Array
    score: float
    rightness: float
    """From -1 for a left hand to 1 for a right one, in an unmirrored image."""


class Landmarker:
    def __init__(self, folder: Path) -> None:
        self._network, self._image = _load(LANDMARKS, folder)

    def look(self, colour: Array, region: Region) -> Sighting:
        region.cut(colour, self._image)
        outputs = self._network.run()
        joints, to_image = outputs["Identity"].reshape(-1, 3), region.to_image(_LANDMARK_SIDE)
        pixels = np.empty_like(joints)
        pixels[:, :2] = joints[:, :2] @ to_image[:, :2].T + to_image[:, 2]
        pixels[:, 2] = joints[:, 2] * (region.side / _LANDMARK_SIDE / _DEPTH_SCALE)
        # The network's own guess wavers on small hands, where the way that the fingers bend does not.
        side = 2 * outputs["Identity_2"].item() - 1 - math.tanh(_BEND_WEIGHT * rightness(pixels))
        return Sighting(pixels, outputs["Identity_1"].item(), side / 2)
