"""Giving the palm detector another input size, however OpenVINO has laid out its graph."""

import numpy as np
import pytest

from gesture_recognition.models.runtime import openvino
from gesture_recognition.tracking.networks import _resize_input


# Up to 2026.4, the last for Humble's Python, OpenVINO upsamples with the channels last.
@pytest.mark.parametrize(("order", "axes"), [([0, 1, 2, 3], [1, 2]), ([0, 3, 1, 2], [2, 3])])
def test_upsampling_follows_the_inputs_size_with_channels_first_or_last(order, axes):
    ops = openvino().opset13
    image = ops.parameter([1, 192, 192, 3], np.float32)
    doubled = ops.interpolate(ops.transpose(image, order), [384, 384], "linear_onnx", "sizes", axes=axes)
    graph = openvino().Model([doubled], [image])
    _resize_input(graph, 128)
    assert list(graph.output().shape) == [(1, 256, 256, 3)[axis] for axis in order]
