"""Running networks on one CPU thread with OpenVINO, with its telemetry off."""

import functools
import hashlib
import inspect
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import ModelError
from ..core.frames import Array
from .compiled import keep, recall

PRECISION_VARIABLE = "GESTURE_PRECISION"
"""Set to f32 to keep the tracker from using bfloat16 on a CPU that has it."""
Preparation = functools.partial[Any]
"""Alters a graph before it is compiled. Its keywords and its source file tell the results apart."""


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


def _read_graph(source: Path | bytes, name: str) -> Any:
    try:
        return core().read_model(source)
    except RuntimeError as error:
        raise ModelError(f"{name} is not a network that OpenVINO can read. Restore it.") from error


def _key(source: Path | bytes, options: dict[str, object], prepare: Preparation | None) -> str:
    """Covers all that the compiled network depends on, since a home folder may move to another machine."""
    processor = [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    circumstances = [openvino().get_version(), processor, os.environ.get("OV_CPU_MAX_ISA"), options]
    if prepare:
        circumstances += [prepare.func.__name__, prepare.keywords, Path(inspect.getfile(prepare.func)).read_bytes()]
    digest = hashlib.sha256(source.read_bytes() if isinstance(source, Path) else source)
    digest.update(repr(circumstances).encode())
    return digest.hexdigest()


def _compile(source: Path | bytes, name: str, options: dict[str, object], prepare: Preparation | None) -> Any:
    key = _key(source, options, prepare)
    # A user's own network may hold an operation that OpenVINO can run but not store.
    if blob := recall(key):
        with suppress(RuntimeError):
            return core().import_model(blob, "CPU", options)
    graph = _read_graph(source, name)
    compiled = core().compile_model(prepare(graph) if prepare else graph, "CPU", options)
    with suppress(RuntimeError):
        exported = io.BytesIO()
        compiled.export_model(exported)
        keep(key, exported.getvalue())
    return compiled


class Network:
    """Fill the arrays in `inputs`, call `run`, and read `outputs`: nothing is copied."""

    def __init__(
        self, source: Path | bytes, name: str, prepare: Preparation | None = None, *, exact: bool = True
    ) -> None:
        options: dict[str, object] = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        if exact or os.environ.get(PRECISION_VARIABLE) == "f32":
            options["INFERENCE_PRECISION_HINT"] = "f32"
        compiled = _compile(source, name, options, prepare)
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
