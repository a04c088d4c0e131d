"""Running networks on one CPU thread with OpenVINO, with its telemetry off."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import ModelError
from ..core.frames import Array

PRECISION_VARIABLE = "GESTURE_PRECISION"
"""Set to f32 to keep the tracker from using bfloat16 on a CPU that has it."""


@functools.cache
def openvino() -> Any:
    """The only import of OpenVINO. Its converter reports every import, so it is kept out."""
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    # OpenVINO's own kernels ignore oneDNN's limit on instructions, and crash when mixed with ones that obey it.
    if limit := os.environ.get("ONEDNN_MAX_CPU_ISA"):
        os.environ.setdefault("OV_CPU_MAX_ISA", limit)
    import openvino  # noqa: PLC0415

    return openvino


@functools.cache
def core() -> Any:
    return openvino().Core()


def read_graph(source: Path | bytes, name: str) -> Any:
    try:
        return core().read_model(source)
    except RuntimeError as error:
        raise ModelError(f"{name} is not a network that OpenVINO can read. Restore it.") from error


class Network:
    """Fill the arrays in `inputs`, call `run`, and read `outputs`: nothing is copied."""

    def __init__(self, graph: Any, *, exact: bool = True) -> None:
        options: dict[str, object] = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        if exact or os.environ.get(PRECISION_VARIABLE) == "f32":
            options["INFERENCE_PRECISION_HINT"] = "f32"
        compiled = core().compile_model(graph, "CPU", options)
        self._request = compiled.create_infer_request()
        self.inputs, self.outputs = (
            {name: np.asarray(self._request.get_tensor(p).data) for p in ports for name in p.names}
            for ports in (compiled.inputs, compiled.outputs)
        )
        # The first run sets kernels up, which would make the first gesture late.
        for values in self.inputs.values():
            values.fill(0)
        self.run()

    def run(self) -> dict[str, Array]:
        """The outputs are overwritten by the next run."""
        self._request.infer(share_outputs=True)
        return self.outputs
