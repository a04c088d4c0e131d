"""Google's palm detector and landmark networks, run directly."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..core.frames import Array
from ..models.runtime import Network, Preparation, openvino
from ..preprocessing.skeleton import rightness
from .picture import Picture
from .regions import Region, around_palm
from .weights import LANDMARKS, LITE_LANDMARKS, LITE_PALM, PALM, network_file

_PALM_SIDE = 192
_WINDOW_SIDE = 128
_LANDMARK_SIDE = 224
_DEPTH_SCALE = 0.4
"""The landmark network's unit of relative depth, in crop pixels."""
_BEND_WEIGHT = 20
_POOR_LOGIT = -2.0
"""The detector is less sure of a palm in a dark or grey picture. The landmark network still has the last word.

It is less sure of a far palm too, but with this bar in small windows an eye passes for a hand.
"""
_SAME_PALM_OVERLAP = 0.3


def _compile(path: Path, prepare: Preparation) -> tuple[Network, Array]:
    """The network and its input image."""
    network = Network(path, path.name, prepare, exact=False)
    return network, next(iter(network.inputs.values()))[0]


def _taking_bytes(graph: Any) -> Any:
    ov = openvino()
    steps = ov.preprocess.PrePostProcessor(graph)
    steps.input().tensor().set_element_type(ov.Type.u8)
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0)
    return steps.build()


def _resize_input(graph: Any, side: int) -> None:
    """The detector is all convolutions, so it takes any multiple of 32 once its few fixed shapes are rewritten."""
    shapes = []
    for node in graph.get_ordered_ops():
        if node.get_type_name() == "Interpolate":
            # Not from the output's shape: whether its channels come first or last depends on OpenVINO's version.
            sizes = node.input_value(1).get_node().get_vector()
            shapes.append((node, [pixels * side // _PALM_SIDE for pixels in sizes]))
        elif node.get_type_name() == "Reshape" and len(shape := node.get_output_shape(0)) == 3:
            shapes.append((node, [1, -1, shape[2]]))
    for node, shape in shapes:
        node.input(1).replace_source_output(openvino().opset13.constant(np.array(shape, np.int32)).output(0))
    graph.get_parameters()[0].set_partial_shape(openvino().PartialShape([1, side, side, 3]))
    graph.validate_nodes_and_infer_types()


def _palm_graph(graph: Any, side: int) -> Any:
    _resize_input(graph, side)
    return _taking_bytes(graph)


def _landmark_graph(graph: Any) -> Any:
    # The joints in metres are never used: depth gives truer ones.
    graph.remove_result(next(result for result in graph.get_results() if "Identity_3" in result.output(0).names))
    return _taking_bytes(graph)


def _anchors(side: int) -> Array:
    """Each output's centre: two for every 8 pixels square, then six for every 16."""
    grids = []
    for stride, repeats in ((8, 2), (16, 6)):
        centres = np.arange(stride / 2, side, stride)
        grids.append(np.stack(np.meshgrid(centres, centres), -1).reshape(-1, 2).repeat(repeats, 0))
    return np.concatenate(grids)


class PalmDetector:
    def __init__(self, path: Path, side: int) -> None:
        self._network, self._image = _compile(path, partial(_palm_graph, side=side))
        self._anchors = _anchors(side)

    def find(self, picture: Picture, window: Region | None, limit: int) -> list[Region]:
        """Where to look for up to `limit` hands, the likeliest first."""
        side = len(self._image)
        if window:
            is_poor = picture.cut(window, self._image)
            scale = window.side / side
            corner = window.centre - window.side / 2
        else:
            height, width = picture.colour.shape[:2]
            scale = max(width, height) / side
            columns, rows = (max(round(pixels / scale), 1) for pixels in (width, height))
            left = (side - columns) // 2
            top = (side - rows) // 2
            # Averaging takes out most of a dark picture's noise.
            whole = cv2.resize(picture.colour, (2 * columns, 2 * rows))
            whole = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
            is_poor = picture.light(whole, whole[::4, ::4])
            self._image[:] = 0
            self._image[top : top + rows, left : left + columns] = whole
            corner = -scale * np.array([left, top])
        outputs = self._network.run()
        logits = outputs["Identity_1"][0, :, 0]
        found = np.flatnonzero(logits > (_POOR_LOGIT if is_poor else 0))
        found = found[np.argsort(-logits[found])][:64]
        # Each is a centre, an extent, then seven key points of which 0 is the wrist and 2 a knuckle.
        boxes = outputs["Identity"][0, found].reshape(-1, 9, 2) * float(scale)
        boxes[:, [0, 2, 4]] += self._anchors[found, None] * scale + corner
        weights = 1 / (1 + np.exp(-logits[found]))
        regions: list[Region] = []
        while len(boxes) and len(regions) < limit:
            squares = [Region(box[0], box[1].max()) for box in boxes]
            same = np.array([squares[0].overlap(square) > _SAME_PALM_OVERLAP for square in squares])
            same[0] = True
            box = np.average(boxes[same], axis=0, weights=weights[same])
            regions.append(around_palm(box[0], box[1], box[2], box[4]))
            boxes = boxes[~same]
            weights = weights[~same]
        return regions


@dataclass(frozen=True)
class Sighting:
    pixels: Array
    score: float
    rightness: float
    """From -1 for a left hand to 1 for a right one, in an unmirrored image."""
    is_close: bool = False
    """Whether the full network looked."""


class Landmarker:
    def __init__(self, path: Path) -> None:
        self._network, self._image = _compile(path, partial(_landmark_graph))

    def look(self, picture: Picture, region: Region) -> Sighting:
        picture.cut(region, self._image)
        outputs = self._network.run()
        joints = outputs["Identity"].reshape(-1, 3)
        to_image = region.to_image(_LANDMARK_SIDE)
        pixels = np.empty_like(joints)
        pixels[:, :2] = joints[:, :2] @ to_image[:, :2].T + to_image[:, 2]
        pixels[:, 2] = joints[:, 2] * (region.side / _LANDMARK_SIDE / _DEPTH_SCALE)
        # The network's own guess wavers on small hands, where the way that the fingers bend does not.
        side = 2 * outputs["Identity_2"].item() - 1 - math.tanh(_BEND_WEIGHT * rightness(pixels))
        return Sighting(pixels, outputs["Identity_1"].item(), side / 2)


class Networks:
    """`spent_ms` adds up nominal costs and not measured ones, so that every machine finds the same hands."""

    def __init__(self, folder: Path) -> None:
        self._whole_view = PalmDetector(network_file(PALM, folder), _PALM_SIDE)
        self._window = PalmDetector(network_file(LITE_PALM, folder), _WINDOW_SIDE)
        self._full = Landmarker(network_file(LANDMARKS, folder))
        self._lite = Landmarker(network_file(LITE_LANDMARKS, folder))
        self.spent_ms = 0.0

    def find_palms(self, picture: Picture, window: Region | None, limit: int) -> list[Region]:
        """In a window, or with None in the whole view."""
        self.spent_ms += 1.8 if window else 4.6
        return (self._window if window else self._whole_view).find(picture, window, limit)

    def look(self, picture: Picture, region: Region, *, closely: bool) -> Sighting:
        self.spent_ms += 4.2 if closely else 2.1
        return replace((self._full if closely else self._lite).look(picture, region), is_close=closely)
