"""Accuracy on cut clips."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError
from ..models.model import Model
from .statistics import proportion_interval
from .streams import confusion_table

FINE_GESTURES = ("grab", "expand", "pinch", "rotate_cw", "rotate_ccw")
"""Told apart by the fingers; DHG calls the others coarse."""


def score_clips(model: Model, clips: Sequence[Clip]) -> dict[str, Any]:
    if not clips:
        raise SourceError("The data set has no test clips. Name test people with --people.")
    if unknown := sorted({clip.label for clip in clips} - set(model.labels)):
        raise SourceError(f"The model has no {', '.join(unknown)}. Choose one that has, with --model.")
    given = [model.labels[int(model.classify(clip).argmax())] for clip in clips]
    right = np.array([label == clip.label for label, clip in zip(given, clips, strict=True)])
    fine = np.array([clip.label.startswith(FINE_GESTURES) for clip in clips])
    return {
        "accuracy": float(right.mean()),
        "accuracy_interval": proportion_interval(int(right.sum()), len(clips)),
        "clips": len(clips),
        "fine_accuracy": float(right[fine].mean()) if fine.any() else None,
        "coarse_accuracy": float(right[~fine].mean()) if fine.any() and not fine.all() else None,
        "confusion": confusion_table(Counter(zip((c.label for c in clips), given, strict=True))),
    }


def summarise_folds(folds: Sequence[dict[str, Any]]) -> dict[str, dict[str, float]]:
    """Best, worst, mean and deviation over people, as in the gVar paper's table III."""
    summary = {}
    for name in ("fine_accuracy", "coarse_accuracy", "accuracy"):
        if values := [fold[name] for fold in folds if fold[name] is not None]:
            summary[name] = {
                "best": max(values),
                "worst": min(values),
                "mean": float(np.mean(values)),
                "deviation": float(np.std(values)),
            }
    return summary
