"""A user's own gestures and poses, kept as examples to match against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from ..core.errors import ModelError
from ..core.frames import JOINTS, Array
from .description import Taught
from .folder import ModelFiles

EXAMPLES = "taught.safetensors"


@dataclass(frozen=True)
class Example:
    label: str
    tolerance: float
    joints: Array
    """(T, 21, 3) in the mirrored view: a gesture at the spotters' rate, or frames of a pose."""


def pack(examples: Sequence[Example]) -> bytes:
    """Joints, not features, are stored, so a later release can match them in a better way."""
    arrays = {str(n): np.ascontiguousarray(e.joints, np.float32) for n, e in enumerate(examples)}
    return safetensors.numpy.save(arrays)


def unpack(files: ModelFiles, kind: str) -> list[Example]:
    entries: tuple[Taught, ...] = files.description.taught
    if not entries:
        return []
    try:
        arrays = safetensors.numpy.load(files.file(EXAMPLES))
        return [
            Example(entry.label, entry.tolerance, arrays[str(number)].reshape(-1, JOINTS, 3))
            for number, entry in enumerate(entries)
            if entry.kind == kind
        ]
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{files.name}/{EXAMPLES} does not fit its description. Train again.") from error
