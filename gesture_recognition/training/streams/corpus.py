"""All the recorded episodes that the default model learns from, and its two validation folds."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.clips import Clip
from ...core.errors import SettingsError, suggest
from ...core.labels import GESTURES
from ...preprocessing.inputs import Preprocessing
from ..datasets import sfinge, shrec, webcams
from .episodes import Episode, cut_clip_episode

Corpus = dict[str, list[Episode]]
FOLDS = ("a", "b")
_IDLE_PIECE_S = 4.0


def _idle_pieces(clips: Iterable[Clip]) -> list[Episode]:
    pieces = []
    for clip in clips:
        for start_s in np.arange(0, clip.time_s[-1] - 1, _IDLE_PIECE_S / 4):
            part = (clip.time_s >= start_s) & (clip.time_s < start_s + _IDLE_PIECE_S)
            if np.isfinite(clip.joints[part, 0, 0]).sum() >= 10:
                pieces.append(Episode(replace(clip, time_s=clip.time_s[part], joints=clip.joints[part])))
    return pieces


def read_corpus(root: Path, settings: Preprocessing) -> Corpus:
    """Neither SHREC'17's test split, SFINGE3D's streams nor any circle is read."""
    clips = root / "mediapipe" / "clips"
    cued = [webcams.cued_episodes(path) for path in sorted((root / "mediapipe" / "cued").glob("*.npz"))]
    takes = shrec.open_shrec(root / "shrec17", len(GESTURES), settings).train()
    return {
        "shrec": list(map(cut_clip_episode, takes)),
        "sfinge": list(map(cut_clip_episode, sfinge.read_dictionary(root / "sfinge3d", sfinge.SHARED))),
        "sfinge_held": list(map(Episode, sfinge.read_dictionary(root / "sfinge3d", sfinge.HELD))),
        "cued": [episode for episodes in cued for episode in episodes],
        "cued_pairs": [pair for episodes in cued for pair in webcams.in_pairs(episodes)],
        "swipes": webcams.swipe_episodes(clips),
        "signs": list(map(Episode, webcams.clips_of_kind(clips, "other motion"))),
        "held": [Episode(c) for c in webcams.clips_of_kind(clips, "held poses") if len(c.time_s) > 20],
        "idle": _idle_pieces(webcams.idle_clips(root / "mediapipe" / "idle")),
    }


def credit_lines(root: Path) -> list[str]:
    sources = webcams.describe_sources(root / "mediapipe" / "clips")
    clips = [f"Clips: {about['repository']}. Licence: {about['licence']}." for about in sources.values()]
    return [shrec.SHREC_CREDIT, sfinge.CREDIT, webcams.CUED_CREDIT, webcams.IDLE_CREDIT, *clips]


def is_held_out(kind: str, person: str, fold: str) -> bool:
    """Each fold leaves out one of the two cued people, and a share of everyone else."""
    first = fold == FOLDS[0]
    if kind.startswith("cued"):
        return person == ("person_a" if first else "person_c")
    if kind == "swipes":
        return person.startswith("source_01" if first else "source_08")
    if kind == "idle":
        # Only leaving out all of it is sure to leave out a person; the second fold halves it.
        return first or int(person[-2:]) % 2 == 0
    if kind.startswith("sfinge"):
        return int(person) <= 12 if first else int(person) > 24
    number = int(person.removeprefix("source_").split("/")[0])
    return number % (4 if kind == "shrec" else 2) == first


def split_fold(corpus: Corpus, fold: str) -> tuple[Corpus, Corpus]:
    """What is trained on, then what is left out."""
    if fold not in FOLDS:
        raise SettingsError(f"There is no fold '{fold}'. {suggest(fold, FOLDS)}")
    training, validation = (
        {
            kind: [e for e in episodes if is_held_out(kind, e.clip.person, fold) == wanted]
            for kind, episodes in corpus.items()
        }
        for wanted in (False, True)
    )
    return training, validation
