"""Labelled streams built from the public data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.frames import NS_PER_S, Array, Frame, Hand
from gesture_recognition.core.truth import Truth
from gesture_recognition.datasets.webcams import CUE_LEAD_S
from gesture_recognition.preprocessing import depth
from gesture_recognition.preprocessing.inputs import HAND_CROP
from gesture_recognition.sources.landmarks import read_recording
from gesture_recognition.sources.source import Source
from gesture_recognition.training.streams.variation import bridge

SIZE = (640, 480)


@dataclass(frozen=True)
class Stream:
    """Mirrored joints, and for each frame the nearest recorded depth crop or None."""

    name: str
    time_s: Array
    joints: Array
    truths: Sequence[Truth] = ()
    crops: Sequence[Array | None] | None = None
    size: tuple[int, int] = SIZE

    def frames(self) -> Iterator[Frame]:
        for index, (time_s, joints) in enumerate(zip(self.time_s, self.joints, strict=True)):
            seen = not np.isnan(joints[0, 0])
            depth_mm = None
            if self.crops is not None:
                depth_mm = np.zeros(self.size[::-1], np.uint16)
                if seen and (crop := self.crops[index]) is not None:
                    paste(depth_mm, crop, depth.hand_box(joints))
            hands = (Hand(0, joints.astype(np.float32)),) if seen else ()
            yield Frame(round(time_s * NS_PER_S), self.size, None, depth_mm, hands=hands, mirrored=True)


@dataclass(frozen=True)
class Video:
    """Pixels, which go through our tracker."""

    path: Path
    truths: Sequence[Truth] = ()
    mirrored: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    def frames(self) -> Iterator[Frame]:
        return Source(self.path, self.mirrored).frames()


def paste(image: Array, crop: Array, box: tuple[int, int, int, int]) -> None:
    left, top, right, bottom = box
    patch = cv2.resize(crop, (right - left, bottom - top), interpolation=cv2.INTER_NEAREST_EXACT)
    target = image[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    target[:] = patch[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]


def of_clip(clip: Clip, truths: Sequence[Truth] = ()) -> Stream:
    return Stream(clip.person, clip.time_s, clip.joints, truths)


def of_recording(path: Path) -> Stream:
    recording = read_recording(path)
    return of_clip(recording.clip(), [Truth(label, when_s) for when_s, label in recording.cues])


def join(name: str, clips: Sequence[Clip], rng: np.random.Generator, *, cued: bool = False) -> Stream:
    """Between clips the hand rests, glides to the next one's first pose, and rests again."""
    times: list[float] = []
    joints: list[Array] = []
    crops: list[Array | None] = []
    truths = []
    for clip in clips:
        seen = clip.joints[np.isfinite(clip.joints[:, 0, 0])]
        last = next((pose for pose in reversed(joints) if not np.isnan(pose[0, 0])), seen[0])
        rest, glide, ready = rng.integers((3, 15, 6), (30, 36, 24))
        progress = np.concatenate([np.zeros(rest), np.linspace(0, 1, glide), np.ones(ready)])
        now_s = times[-1] if times else -1 / 30
        times += list(now_s + np.arange(1, len(progress) + 1) / 30)
        start_s = times[-1] + 1 / 30
        times += list(start_s + clip.time_s)
        joints += [*bridge(last, seen[0], progress), *clip.joints]
        if (stack := clip.images.get(HAND_CROP)) is not None:
            nearest = np.rint(np.arange(len(clip.time_s)) * len(stack) / len(clip.time_s)).astype(int)
            crops += [stack[0]] * len(progress) + list(stack[nearest.clip(max=len(stack) - 1)])
        truth = Truth(clip.label, start_s + CUE_LEAD_S) if cued else Truth(clip.label, start_s, times[-1])
        truths.append(truth)
    times += list(times[-1] + np.arange(1, 31) / 30)
    joints += [joints[-1]] * 30
    crops += crops[-1:] * 30
    return Stream(name, np.array(times), np.array(joints), truths, crops or None)


def join_by_person(clips: Sequence[Clip], *, cued: bool = False) -> list[Stream]:
    """One stream a person, in a shuffled order."""
    rng = np.random.default_rng(0)
    shuffled = [clips[index] for index in rng.permutation(len(clips))]
    return [
        join(person, [clip for clip in shuffled if clip.person == person], rng, cued=cued)
        for person in sorted({clip.person for clip in clips})
    ]
