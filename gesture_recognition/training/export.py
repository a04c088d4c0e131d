"""From PyTorch to ONNX, with the weights stored in float16."""

import io
import warnings

import numpy as np
import onnx
import torch
from torch import nn

from ..core.frames import Array

_SMALLEST_WORTH_HALVING = 512


def to_onnx(network: nn.Module, example: dict[str, Array], outputs: list[str]) -> bytes:
    """`example` fixes each input's name and shape."""
    tensors = tuple(torch.from_numpy(values.astype(np.float32)) for values in example.values())
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # Tracing warns that shapes become constants, which is what we want.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tensors,
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.initializer:
        values = onnx.numpy_helper.to_array(weight)
        name = weight.name
        if values.dtype == np.float32 and values.size >= _SMALLEST_WORTH_HALVING:
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.f16"))
            widen = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    return bytes(model.SerializeToString())
