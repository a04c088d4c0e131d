"""Writing files so that a kill or a full disk never leaves half of one."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """For what can be fetched or made again."""
    return user_cache_path("gesture_recognition")


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to; it becomes `target` only when complete.

    A file replaces an older one. A folder never replaces one that holds anything.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        staged = Path(scratch) / target.name
        yield staged
        for path in (staged, *staged.rglob("*")):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        staged.replace(target)


@contextmanager
def free_name(candidates: Iterable[Path]) -> Iterator[Path]:
    """The first that does not exist, kept from every other process until the block ends."""
    for path in candidates:
        claim = path.with_name(f".{path.name}.claimed")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            claim.touch(exist_ok=False)
        except FileExistsError:
            continue
        try:
            if not path.exists():
                yield path
                return
        finally:
            claim.unlink()
