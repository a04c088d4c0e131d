"""A user's own gestures and poses, kept as examples to match against."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from ..core.errors import ModelError
from ..core.frames import JOINTS, Array
from .description import Taught
from .folder import ModelFiles

LOGITS_PER_LIKENESS = 24.0
"""The embedder is trained so that this times a likeness above its bar is the log odds."""


@dataclass(frozen=True)
class Example:
    label: str
    joints: Array
    """(T, 21, 3) in the mirrored view: a gesture's steps, or frames of a pose."""
    tolerance: float = 0.0
    handicap: float = 0.0
    turns: bool = False
    circles: int = 0
    """These four as in `Taught`."""


def pack(examples: Sequence[tuple[str, Example]]) -> tuple[tuple[Taught, ...], dict[str, bytes]]:
    """The description's entries and the file, for examples with their kinds.

    Joints, not embeddings, are stored, so a later release can match them in a better way. The file is named after its
    content, so that a model can be changed in place by replacing its description alone.
    """
    entries = tuple(
        Taught.model_validate(
            {"kind": kind, **{name: value for name, value in vars(example).items() if name != "joints"}}
        )
        for kind, example in examples
    )
    arrays = {str(n): np.ascontiguousarray(e.joints, np.float32) for n, (_, e) in enumerate(examples)}
    content = safetensors.numpy.save(arrays)
    return entries, {f"taught-{hashlib.sha256(content).hexdigest()[:8]}.safetensors": content} if examples else {}


def is_examples(name: str) -> bool:
    return name.startswith("taught") and name.endswith(".safetensors")


def unpack(files: ModelFiles, kind: str) -> list[Example]:
    entries: tuple[Taught, ...] = files.description.taught
    if not entries:
        return []
    try:
        arrays = safetensors.numpy.load(files.file(next(filter(is_examples, files.contents), "taught examples")))
        return [
            Example(joints=arrays[str(number)].reshape(-1, JOINTS, 3), **entry.model_dump(exclude={"kind"}))
            for number, entry in enumerate(entries)
            if entry.kind == kind
        ]
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{files.name}: its taught examples do not fit its description. Train again.") from error
