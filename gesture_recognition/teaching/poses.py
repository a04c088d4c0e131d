"""From takes to a pose's examples."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.labels import NAMED_POSES
from ..models.model import Model
from ..models.taught import Example
from ..recognition.poses import BELIEVED, TaughtPoses, built_in_shape
from .gestures import Report

FRAMES = 5
"""Kept of each take."""
_TOLERANCE = 0.2
_LONE_TOLERANCE = 0.4
"""Where there are no built-in poses to stay clear of."""


def learn_poses(takes: Sequence[Example], built_in: Model | None) -> tuple[list[Example], list[Report]]:
    examples = [replace(take, tolerance=_TOLERANCE if built_in else _LONE_TOLERANCE) for take in takes]
    poses = TaughtPoses(examples)
    reports = {example.label: Report(example.label, 0) for example in examples}
    for example in examples:
        report = reports[example.label]
        report.takes += 1
        middle = example.joints[len(example.joints) // 2]
        distances = zip(examples, poses.distances(middle), strict=True)
        rivals = {other.label for other, distance in distances if distance < 0.6 * _TOLERANCE}
        shape = built_in_shape(built_in, middle) if built_in else None
        if shape and shape.confidence > BELIEVED and shape.label in NAMED_POSES:
            rivals.add(shape.label)
        report.rivals = sorted({*report.rivals, *rivals} - {example.label})
    return examples, list(reports.values())
