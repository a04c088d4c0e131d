"""The built-in poses, on people left out when the rules were set."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from common import data_root, header, row, share
from streams import join

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.frames import Frame
from gesture_recognition.models.model import load_model
from gesture_recognition.recognition.holds import Phase, PoseWatcher
from gesture_recognition.recognition.recognizer import Recognizer
from gesture_recognition.tracking.tracker import HandTracker
from gesture_recognition.training.datasets import sfinge, webcams

# The photos' poses are model-labelled. G10's thumb points sideways, so it is a count of one.
PHOTOS = ["open_palm", "victory", "fingers_3", "open_palm", "fist", "fingers_2", "pointing", "fingers_4", "ok"]
PHOTOS += ["fingers_1", "fingers_1"]
LEAP = {"one": "thumb_up", "two": "victory", "three": "fingers_3", "four": "fingers_4", "ok": "ok"}
WEBCAM = {
    "source_17": {"fist": "fist", "hand": "open_palm", "thumbs_up": "thumb_up"},  # The rules were set on this one too.
    "source_14": {"thumbs_up": "thumb_up", "super": "ok"},
}
FIRST_UNSEEN_LEAP_TAKE = 25


def photos(folder: Path) -> Iterator[tuple[Clip, str]]:
    tracker = HandTracker()
    for path in sorted(folder.glob("*.jpg")):
        colour = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        tracker.reset()
        frames = [tracker.process(Frame(n * 33_000_000, colour.shape[1::-1], colour)) for n in range(3)]
        joints = np.array([(frame.hands or ())[0].pixels * (-1, 1, 1) for frame in frames[1:]])
        yield Clip(np.array([0, 0.03]), joints), PHOTOS[int(path.stem[1:].split("_")[0]) - 1]


def main(root: Path) -> None:
    sets = {"Photos, from pixels": list(photos(root / "poses"))}
    for source, names in WEBCAM.items():
        clips = webcams.read_clips(root / "mediapipe/clips", source)
        sets[source] = [(clip, names[clip.label]) for clip in clips if clip.label in names]
    leap = sfinge.read_dictionary(root / "sfinge3d", sfinge.HELD)
    sets["SFINGE3D"] = [(clip, LEAP[clip.label]) for clip in leap if int(clip.person) >= FIRST_UNSEEN_LEAP_TAKE]
    model, rng = load_model(), np.random.default_rng(0)
    header(["Data", "Poses", "Right", "Mistakes"])
    for name, cases in sets.items():
        said = []
        for clip, _ in cases:
            # The pose is the one held longest from the middle of the clip on, with the hand then left still.
            recognizer, watcher, held = Recognizer(model), PoseWatcher(model), Counter({"nothing": 0})
            part = slice(len(clip.time_s) * 2 // 5, len(clip.time_s) * 2 // 3 + 1)
            middle = Clip(clip.time_s[part] - clip.time_s[part][0], clip.joints[part])
            for frame in join("", [middle], rng).frames() if np.isfinite(middle.joints).any() else ():
                recognizer.process(frame)
                held.update(pose.event.label for pose in watcher.update(recognizer) if pose.phase != Phase.ENDED)
            said.append(held.most_common(1)[0][0])
        pairs = list(zip((label for _, label in cases), said, strict=True))
        mistakes = Counter(f"{true} as {given}" for true, given in pairs if true != given).most_common(3)
        row(name, len(cases), share([a == b for a, b in pairs]), ", ".join(f"{n} {what}" for what, n in mistakes))


if __name__ == "__main__":
    main(data_root())
