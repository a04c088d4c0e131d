"""Compiled networks, kept on disk because compiling is most of the start-up.

OpenVINO's own cache still reads the graph each time, never shrinks, and is written in place while other nodes read it.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..core.files import atomic, cache_folder

_MOST_FILES = 32
"""A model and the tracker need eight."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _path(key: str) -> Path:
    return cache_folder() / "compiled" / f"{key}.blob"


def recall(key: str) -> bytes | None:
    """None unless it is there and undamaged."""
    try:
        content = _path(key).read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(_path(key))
    blob = content[_CHECKSUM_BYTES:]
    return blob if content.startswith(hashlib.sha256(blob).digest()) else None


def keep(key: str, blob: bytes) -> None:
    """The least recently used make room. On a full or read-only disk, every start just compiles."""
    with suppress(OSError):
        with atomic(_path(key)) as staged:
            staged.write_bytes(hashlib.sha256(blob).digest() + blob)
        for path in sorted(_path(key).parent.glob("*.blob"), key=os.path.getmtime)[:-_MOST_FILES]:
            path.unlink()
