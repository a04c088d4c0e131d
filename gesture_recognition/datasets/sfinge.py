"""SFINGE3D: Leap Motion skeletons, filmed here by a virtual camera that faces the person."""

from pathlib import Path

import numpy as np

from ..core.clips import Clip
from ..core.frames import Array
from ..core.truth import Truth
from ..simulation.hand import film
from ..sources.landmarks import Recording

CREDIT = (
    "SFINGE3D: Caputo, Giachetti, Giannini, Lupinetti, Monti, Pegoraro and Ranieri, "
    "Computers & Graphics 2020. Citation requested."
)
RATE_HZ = 20
HELD = ("one", "two", "three", "four", "ok")
SHARED = ("pinch", "grab", "expand", "tap", "swipe_left", "swipe_right", "swipe_v")
LABELS = (*HELD, *SHARED, "circle")
_CAMERA_DISTANCE_M = 0.7
_TRUTH = "Sequences/sequencesGT.csv"


def _read_joints(path: Path) -> Array:
    rows = np.loadtxt(path, delimiter=";", usecols=range(140))
    points = rows.reshape(-1, 20, 7)[..., :3] * (1, -1, -1)
    # The first joint lies at the wrist, and the thumb's base is missing.
    thumb_base = 0.55 * points[:, :1] + 0.45 * points[:, 1:2]
    points = np.concatenate([points[:, :1], thumb_base, points[:, 1:]], axis=1)
    return film(points - np.median(points, axis=(0, 1)) + (0, 0, _CAMERA_DISTANCE_M))


def _clip(path: Path, label: str = "") -> Clip:
    joints = _read_joints(path)
    return Clip(np.arange(len(joints)) / RATE_HZ, joints, label=label, person=path.stem)


def read_dictionary(folder: Path, labels: tuple[str, ...]) -> list[Clip]:
    """There are no person ids, so `person` is the take's number."""
    return [
        _clip(path, label)
        for label in labels
        for path in sorted((folder / "Dictionary" / str(LABELS.index(label) + 1)).glob("*.txt"))
    ]


def is_sfinge(folder: Path) -> bool:
    return (folder / _TRUTH).exists()


def read_streams(folder: Path) -> list[tuple[str, Recording, list[Truth]]]:
    """Each stream's name, joints and gestures."""
    streams = []
    for line in (folder / _TRUTH).read_text().split():
        number, _, *values = (int(value) for value in line.split(",") if value)
        truths = [
            Truth(LABELS[label - 1], first / RATE_HZ, last / RATE_HZ)
            for label, first, last in np.reshape(values, (-1, 3)).tolist()
        ]
        clip = _clip(folder / "Sequences" / f"{number}.txt")
        streams.append((str(number), Recording(clip.time_s, clip.joints), truths))
    return streams
