"""The `people` folder: one file of landmark clips for each source."""

from pathlib import Path

import numpy as np

from ..core.clips import Clip
from ..core.frames import Array
from ..sources.landmarks import Recording, read_arrays, to_pixels

CREDITS = {
    "german_signs": "German signs: github.com/Tachionstrahl/SignLanguageRecognition. Apache-2.0.",
    "german_signs_2d": "German signs from SignDict's videos, from the same repository. Apache-2.0.",
    "hand_washing": "Hand washing: github.com/hello-liang/process_skeleton_1. No licence found.",
    "talks": "Talks: github.com/WimPouw/TowardsMultimodalOpenScience and "
    "github.com/Multimodal-Language-Department-MPI-NL/MediaPipe_keypoints_extraction. No licence found.",
}
"""Of those that shipped models learn from."""
HAGRID_CREDIT = "HaGRID: Kapitanov et al., via github.com/Shadowfax221/HandGesture2Emoji. A variant of CC BY-SA 4.0."
_DEPTH_SCALES = {"german_signs": 0.5}
_ARRAYS = ("landmarks", "length", "label", "person", "fps", "image_size", "mirrored")


def read_recordings(root: Path, source: str) -> list[tuple[str, str, Recording]]:
    """Each clip's label, person and joints."""
    arrays = read_arrays(root / "people" / f"{source}.npz", _ARRAYS)
    landmarks = arrays["landmarks"] * np.array([1, 1, _DEPTH_SCALES.get(source, 1)], np.float32)
    recordings = []
    for number, part in enumerate(np.split(landmarks, np.cumsum(arrays["length"])[:-1])):
        width, height = arrays["image_size"][number].tolist()
        time_s = np.arange(len(part)) / float(arrays["fps"][number])
        recording = Recording(time_s, to_pixels(part, (width, height)), (width, height), bool(arrays["mirrored"]))
        recordings.append((str(arrays["label"][number]), str(arrays["person"][number]), recording))
    return recordings


def read_clips(root: Path, source: str) -> list[Clip]:
    return [
        Clip(recording.time_s, recording.clip().joints, {}, label, person)
        for label, person, recording in read_recordings(root, source)
    ]


def read_hagrid(root: Path) -> tuple[Array, Array]:
    """(N, 21, 3) landmarks as shares of photos whose shape is unknown, and their labels."""
    arrays = read_arrays(root / "people" / "hagrid_poses.npz", ("landmarks", "label"))
    return arrays["landmarks"].astype(np.float32), arrays["label"]
