"""Scoring a model on a folder of takes, each played as a stream of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..core.clips import Clip
from ..core.frames import NS_PER_S, Frame, Hand
from ..core.labels import NO_GESTURE
from ..datasets.recorded import Take
from ..pipeline import Pipeline
from ..preprocessing import skeleton
from ..preprocessing.motion import RATE_HZ, at_rate
from .clips import accuracy_figures
from .replay import replay

_REST_STEPS = 3 * RATE_HZ // 2
_MARGIN_PALMS = 6


def frames_of(clip: Clip) -> Iterator[Frame]:
    """From rest to rest in the middle of a view, without depth."""
    joints = np.pad(at_rate(clip), ((_REST_STEPS // 3, _REST_STEPS), (0, 0), (0, 0)), mode="edge")
    margin = _MARGIN_PALMS * skeleton.usual_size(joints)
    joints[..., :2] += margin - joints[..., :2].min(axis=(0, 1))
    width, height = (joints[..., :2].max(axis=(0, 1)) + margin + 1).astype(int).tolist()
    for step, pixels in enumerate(joints.astype(np.float32)):
        yield Frame(step * NS_PER_S // RATE_HZ, (width, height), hands=(Hand(0, pixels),), mirrored=True)


def score_takes(pipeline: Pipeline, takes: Sequence[Take]) -> dict[str, Any]:
    """A take is right if it gives its own label and nothing else, and an idle one if it gives nothing."""
    pairs: Counter[tuple[str, str]] = Counter()
    for take in takes:
        label = NO_GESTURE if take.kind == "idle" else take.clip.label
        said = [e.label for e in replay("", frames_of(take.clip), (), pipeline, poses=take.kind == "pose").events]
        pairs[label, next((each for each in said if each != label), label if said else NO_GESTURE)] += 1
    return accuracy_figures(pairs)
