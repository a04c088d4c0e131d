"""MediaPipe landmarks from other people's webcams: cued gestures, idle talk and short clips."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.clips import Clip
from ...preprocessing import skeleton
from ...sources.landmarks import mirror_pixels, read_arrays, read_recording, to_pixels
from ..streams.episodes import Episode, Mark

CUED_CREDIT = "Cued gestures: github.com/Jxshyz/Gesture_Recognition. Apache-2.0."
IDLE_CREDIT = "BalanceCorpus: github.com/WimPouw/TilburgMultiscaleSummerschool2026. No licence found."
CLIP_RATE_HZ = 15
"""A guess: the clips' recorders stored no times."""
CUE_LEAD_S = 0.4
"""People anticipate a regular cue by up to this much."""

SWIPES = {
    ("source_01", "wischen_links"): "swipe_left",
    ("source_01", "wischen_rechts"): "swipe_right",
    ("source_08", "swipe_left"): "swipe_left",
    ("source_08", "swipe_right"): "swipe_right",
}
_WAVES = {"hello", "hey", "hallo"}
# Unbroken recordings of beckoning, spinning and casting spells, which may well be our gestures.
_AMBIGUOUS_SOURCES = {"source_20", "source_21", "source_22"}


def describe_sources(folder: Path) -> dict[str, dict[str, str]]:
    sources: dict[str, dict[str, str]] = json.loads((folder / "sources.json").read_bytes())
    return sources


def read_clips(folder: Path, source: str) -> list[Clip]:
    """One source's clips that show a hand, under their authors' labels."""
    arrays = read_arrays(folder / f"{source}.npz", ("landmarks", "length", "label", "person"))
    pixels = to_pixels(arrays["landmarks"], (640, 480))
    if not describe_sources(folder)[source]["mirrored"]:
        pixels = mirror_pixels(pixels, 640)
    return [
        Clip(np.arange(len(joints)) / CLIP_RATE_HZ, joints, {}, str(label), f"{source}/{person}")
        for joints, label, person in zip(
            np.split(pixels, np.cumsum(arrays["length"])[:-1]), arrays["label"], arrays["person"], strict=True
        )
        if np.isfinite(joints[:, 0, 0]).sum() >= 4
    ]


def clips_of_kind(folder: Path, kind: str) -> list[Clip]:
    """'other motion' is signs and 'held poses' is still hands; neither holds our gestures."""
    return [
        clip
        for source, about in describe_sources(folder).items()
        if about["kind"] == kind and source not in _AMBIGUOUS_SOURCES
        for clip in read_clips(folder, source)
        if clip.label.lower() not in _WAVES
    ]


def swipe_episodes(folder: Path) -> list[Episode]:
    """Swipes whose palm was seen to go the way that the label says."""
    episodes = []
    for source in sorted({source for source, _ in SWIPES}):
        for clip in read_clips(folder, source):
            if (label := SWIPES.get((source, clip.label))) is None:
                continue
            seen = np.isfinite(clip.joints[:, 0, 0])
            time_s, path = clip.time_s[seen], skeleton.normalise(clip.joints[seen])[:, 9, 0]
            path = path if label == "swipe_right" else -path
            progress = path - np.minimum.accumulate(path)
            if progress.max() > 1.5 and np.diff(time_s).max() < 0.6:
                start_s, done_s = (time_s[(progress > s * progress.max()).argmax()] for s in (0.05, 0.8))
                mark = Mark(label, start_s - 0.3, done_s, done_s + 0.5)
                episodes.append(Episode(replace(clip, label=label), (mark,)))
    return episodes


def _infer_mark(clip: Clip) -> Mark:
    """The stroke is where the hand first gets most of the way from its resting pose."""
    at_s = np.arange(0, min(clip.time_s[-1], 2.2), 0.04)
    joints = skeleton.normalise(skeleton.resample(clip.time_s, clip.joints, at_s))[..., :2]
    distance = np.linalg.norm(joints - np.median(joints[:8], axis=0), axis=-1).mean(axis=1)
    distance = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(distance, 1), 3), axis=1)
    done = int((distance > 0.7 * distance.max()).argmax())
    onset = np.flatnonzero(np.append(True, distance[1:done] < 0.25 * distance.max()))[-1]
    # A stroke that ended out of sight cannot be known before the hand is back.
    seen_s = clip.time_s[np.isfinite(clip.joints[:, 0, 0])]
    done_s = float(seen_s[min(np.searchsorted(seen_s, at_s[done]), len(seen_s) - 1)])
    return Mark(clip.label, at_s[onset] - 0.3, done_s, done_s + 0.55)


def cued_episodes(path: Path) -> list[Episode]:
    """One episode a cue, so that nothing can be learnt from the order of the cues."""
    recording = read_recording(path)
    whole, person = recording.clip(), path.stem.rsplit("_", 1)[0]
    edges = np.searchsorted(whole.time_s, [when - CUE_LEAD_S for when, _ in recording.cues])
    episodes = []
    for (_, label), first, last in zip(recording.cues, edges, [*edges[1:], None], strict=True):
        time_s, joints = whole.time_s[first:last], whole.joints[first:last]
        if np.isfinite(joints[:, 0, 0]).sum() >= 10:
            clip = Clip(time_s - time_s[0], joints, {}, label, person)
            episodes.append(Episode(clip, (_infer_mark(clip),)))
    return episodes


def in_pairs(episodes: list[Episode]) -> list[Episode]:
    """Each cue with the next, as recorded, so that a gesture is also seen after a true rest."""
    pairs = []
    for first, second in itertools.pairwise(episodes):
        offset_s = float(first.clip.time_s[-1] + np.median(np.diff(first.clip.time_s)))
        time_s = np.concatenate([first.clip.time_s, second.clip.time_s + offset_s])
        clip = replace(first.clip, time_s=time_s, joints=np.concatenate([first.clip.joints, second.clip.joints]))
        pairs.append(Episode(clip, (*first.marks, second.marks[0].retimed(offset_s))))
    return pairs


def idle_clips(folder: Path) -> list[Clip]:
    """The files do not say which of the two people they show; `person` is the file's name."""
    paths = sorted(folder.glob("*.npz"))
    return [replace(read_recording(path).clip(), person=path.stem) for path in paths]
