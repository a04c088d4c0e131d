"""All the recorded episodes that the default model learns from, and its two validation folds."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.clips import Clip
from ...core.errors import SettingsError, suggest
from ...core.frames import Array
from ...core.labels import GESTURES
from ...datasets import people, sfinge, shrec, webcams
from ...preprocessing import skeleton
from ...preprocessing.inputs import Preprocessing
from . import strokes
from .episodes import Episode

Corpus = dict[str, list[Episode]]
FOLDS = ("a", "b")
_LEFT_OUT = {
    "shrec": {"a": "1|5|9|13|17|21|25", "b": "4|8|12|16|20|24|28"},
    "cued": {"a": "person_a", "b": "person_c"},
    "sweeps": {"a": "source_01/.*", "b": "source_08/.*"},
    # The idle recordings do not say which of their two people they show, so they go out together.
    "idle": {"a": ".*"},
    "talks": {"b": ".*"},
    "washing": {"b": ".*"},
}
"""For each source, the people whom each fold leaves out, as a regular expression."""
_PIECE_S = 5.0
_LEAST_SEEN = 10
_NEIGHBOURS = 4


def _pieces(clips: Iterable[Clip]) -> list[Episode]:
    """Overlapping parts of long recordings."""
    pieces = []
    for clip in clips:
        for start_s in np.arange(0, clip.time_s[-1] - 1, _PIECE_S / 2):
            part = (clip.time_s >= start_s) & (clip.time_s < start_s + _PIECE_S)
            pieces.append(replace(clip, time_s=clip.time_s[part], joints=clip.joints[part]))
    return _unmarked(pieces)


def _unmarked(clips: Iterable[Clip]) -> list[Episode]:
    return [
        Episode(replace(clip, label=""))
        for clip in clips
        if skeleton.is_seen(clip.joints).sum() >= _LEAST_SEEN and clip.label.lower() not in webcams.WAVES
    ]


def _flat_shapes(joints: Array) -> tuple[Array, Array]:
    """Each frame's outline at one size, and that size."""
    outline = (joints - skeleton.palm_centre(joints)[:, None])[..., :2].reshape(len(joints), -1)
    size = np.linalg.norm(outline, axis=1, keepdims=True) + 1e-6
    return (outline / size).astype(np.float32), size


def with_depth(flat: list[Clip], solid: list[Clip]) -> list[Clip]:
    """Flat joints take their depth from the most alike of other frames, or flatness would mark them as no gesture."""
    known = np.concatenate([clip.joints[skeleton.is_seen(clip.joints)][::12] for clip in solid])
    known = np.concatenate([known, known * (-1, 1, 1)])
    outlines, sizes = _flat_shapes(known)
    depths = known[..., 2] / sizes
    lifted = []
    for clip in flat:
        joints = clip.joints.copy()
        seen = skeleton.is_seen(joints)
        outline, size = _flat_shapes(joints[seen])
        likeness = outline @ outlines.T
        nearest = likeness[:, : len(known) // _NEIGHBOURS * _NEIGHBOURS].reshape(len(outline), -1, _NEIGHBOURS)
        depth = depths[nearest.argmax(axis=1) * _NEIGHBOURS + np.arange(_NEIGHBOURS)].mean(axis=1) * size
        padded = np.pad(depth, ((1, 1), (0, 0)), mode="edge")
        joints[seen, :, 2] = (padded[:-2] + depth + padded[2:]) / 3
        lifted.append(replace(clip, joints=joints))
    return lifted


def read_corpus(root: Path, settings: Preprocessing) -> Corpus:
    """Each kind's name starts with its source's. No test split, stream of SFINGE3D or circle is read."""
    clips = root / "mediapipe" / "clips"
    recordings = sorted((root / "mediapipe" / "cued").glob("*.npz"))
    cued = [list(map(strokes.cued_episode, webcams.cued_clips(path))) for path in recordings]
    takes = shrec.open_shrec(root / "shrec17", len(GESTURES), settings).train()
    signs = webcams.clips_of_kind(clips, "other motion")
    german = people.read_clips(root, "german_signs")
    flat = [episode.clip for episode in _unmarked(people.read_clips(root, "german_signs_2d"))]
    return {
        "shrec": list(map(strokes.cut_clip_episode, takes)),
        "shrec_strokes": strokes.stroke_episodes(takes),
        "sfinge": list(map(strokes.cut_clip_episode, sfinge.read_dictionary(root / "sfinge3d", sfinge.SHARED))),
        "sfinge_held": _unmarked(sfinge.read_dictionary(root / "sfinge3d", sfinge.HELD)),
        "cued": [episode for episodes in cued for episode in episodes],
        "cued_pairs": [pair for episodes in cued for pair in strokes.in_pairs(episodes)],
        "cued_strokes": strokes.stroke_episodes(cues := [episode.clip for episodes in cued for episode in episodes]),
        "cued_opening_strokes": strokes.openings(cues),
        "sweeps": (sweeps := strokes.stroke_episodes(webcams.arm_sweeps(clips))),
        "sweeps_strokes": sweeps,
        "signs": _unmarked(signs),
        "german": _unmarked(german),
        "german_dictionary": _unmarked(with_depth(flat, german + signs)),
        "held": _unmarked(clip for clip in webcams.clips_of_kind(clips, "held poses") if 20 < len(clip.time_s) < 99),
        "idle": _pieces(replace(clip, person="") for clip in webcams.idle_clips(root / "mediapipe" / "idle")),
        "talks": _pieces(replace(clip, person="") for clip in people.read_clips(root, "talks")),
        "washing": _pieces(people.read_clips(root, "hand_washing")),
    }


def credit_lines(root: Path) -> list[str]:
    folder = root / "mediapipe" / "clips"
    named = [shrec.SHREC_CREDIT, sfinge.CREDIT, webcams.CUED_CREDIT, webcams.IDLE_CREDIT, *people.CREDITS.values()]
    return named + webcams.clip_credits(folder, webcams.describe_sources(folder))


def is_held_out(kind: str, person: str, fold: str) -> bool:
    pattern = _LEFT_OUT.get(kind.partition("_")[0], {}).get(fold)
    return pattern is not None and re.fullmatch(pattern, person) is not None


def without_fold(corpus: Corpus, fold: str) -> Corpus:
    if fold not in FOLDS:
        raise SettingsError(f"There is no fold '{fold}'. {suggest(fold, FOLDS)}")
    return {
        kind: [episode for episode in episodes if not is_held_out(kind, episode.clip.person, fold)]
        for kind, episodes in corpus.items()
    }
