"""Telling by its files which data set of clips a folder holds."""

from pathlib import Path

from ..preprocessing.inputs import Preprocessing
from .base import ClipSet
from .chalearn import open_chalearn
from .recorded import open_recorded, take_files
from .shrec import DHG_INDEX, SHREC_INDEX, SHREC_TEST_INDEX, open_shrec


def open_clip_set(folder: Path, classes: int, settings: Preprocessing) -> ClipSet | None:
    """`classes` chooses between SHREC'17's and DHG's 14 and 28 labels."""
    if any((folder / index).exists() for index in (SHREC_INDEX, SHREC_TEST_INDEX, DHG_INDEX)):
        return open_shrec(folder, classes, settings)
    if any(folder.glob("*_train.csv")) and any(folder.glob("K_1.*")):
        return open_chalearn(folder, settings)
    return open_recorded(folder) if take_files(folder) else None
