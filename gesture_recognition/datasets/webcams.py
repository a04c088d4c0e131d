"""MediaPipe landmarks from other people's webcams: cued gestures, idle talk and short clips."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.clips import Clip
from ..preprocessing import skeleton
from ..sources.landmarks import mirror_pixels, read_arrays, read_recording, to_pixels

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
WAVES = {"hello", "hey", "hallo"}
SIGNS_FOR_TEACHING = ("source_02", "source_11", "source_15", "source_16", "source_24")
"""The sources with five signs or more. Teaching is measured on them, so no shipped model may learn from them."""
# Unbroken recordings of beckoning, spinning and casting spells, which may well be our gestures.
_AMBIGUOUS_SOURCES = {"source_20", "source_21", "source_22"}


def describe_sources(folder: Path) -> dict[str, dict[str, str]]:
    sources: dict[str, dict[str, str]] = json.loads((folder / "sources.json").read_bytes())
    return sources


def clip_credits(folder: Path, sources: Iterable[str]) -> list[str]:
    """Of those among `sources` that a model may learn from."""
    described = describe_sources(folder)
    abouts = (described[source] for source in sources if source not in SIGNS_FOR_TEACHING)
    return [f"Clips: {about['repository']}. Licence: {about['licence']}." for about in abouts]


def read_clips(folder: Path, source: str, least_seen: int = 4) -> list[Clip]:
    """One source's clips that show a hand in enough frames, under their authors' labels."""
    arrays = read_arrays(folder / f"{source}.npz", ("landmarks", "length", "label", "person"))
    pixels = to_pixels(arrays["landmarks"], (640, 480))
    if not describe_sources(folder)[source]["mirrored"]:
        pixels = mirror_pixels(pixels, 640)
    return [
        Clip(np.arange(len(joints)) / CLIP_RATE_HZ, joints, {}, str(label), f"{source}/{person}")
        for joints, label, person in zip(
            np.split(pixels, np.cumsum(arrays["length"])[:-1]), arrays["label"], arrays["person"], strict=True
        )
        if skeleton.is_seen(joints).sum() >= least_seen
    ]


def clips_of_kind(folder: Path, kind: str, *, waves: bool = False) -> list[Clip]:
    """'other motion' is signs and 'held poses' is still hands; neither holds our gestures."""
    return [
        clip
        for source, about in describe_sources(folder).items()
        if about["kind"] == kind and source not in (*_AMBIGUOUS_SOURCES, *SIGNS_FOR_TEACHING)
        for clip in read_clips(folder, source)
        if waves or clip.label.lower() not in WAVES
    ]


def arm_sweeps(folder: Path) -> list[Clip]:
    """Every clip that its author labelled as a swipe, whatever it shows."""
    return [
        replace(clip, label=SWIPES[source, clip.label])
        for source in sorted({source for source, _ in SWIPES})
        for clip in read_clips(folder, source, least_seen=0)
        if (source, clip.label) in SWIPES
    ]


def cued_clips(path: Path) -> list[Clip]:
    """One clip a cue, so that nothing can be learnt from the order of the cues."""
    recording = read_recording(path)
    whole = recording.clip()
    person = path.stem.rsplit("_", 1)[0]
    edges = np.searchsorted(whole.time_s, [when - CUE_LEAD_S for when, _ in recording.cues])
    clips = [
        Clip(whole.time_s[first:last] - whole.time_s[first], whole.joints[first:last], {}, label, person)
        for (_, label), first, last in zip(recording.cues, edges, [*edges[1:], None], strict=True)
    ]
    return [clip for clip in clips if skeleton.is_seen(clip.joints).sum() >= 10]


def idle_clips(folder: Path) -> list[Clip]:
    """The files do not say which of the two people they show; `person` is the file's name."""
    paths = sorted(folder.glob("*.npz"))
    return [replace(read_recording(path).clip(), person=path.stem) for path in paths]
