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
    return accuracy_figures(Counter(zip((clip.label for clip in clips), given, strict=True)))


def accuracy_figures(pairs: Counter[tuple[str, str]]) -> dict[str, Any]:
    """From how often each true label was given each label."""
    right = np.array([true == given for true, given in pairs.elements()])
    fine = np.array([true.startswith(FINE_GESTURES) for true, _ in pairs.elements()])
    return {
        "accuracy": float(right.mean()),
        "accuracy_interval": proportion_interval(int(right.sum()), len(right)),
        "clips": len(right),
        "fine_accuracy": float(right[fine].mean()) if fine.any() else None,
        "coarse_accuracy": float(right[~fine].mean()) if fine.any() and not fine.all() else None,
        "confusion": confusion_table(pairs),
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
