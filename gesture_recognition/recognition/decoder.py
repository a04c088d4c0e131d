"""From the networks' scores to events: one confidence, one threshold and one refractory time."""

import math

import numpy as np

from ..core.frames import NS_PER_S, Array, Event
from ..models.description import Decision

_SENSITIVITY_LOGITS = 6.0
_SUREST = 1e-4
_MOST_OVERLAP = 0.35
"""A slow sweep may convince the spotter twice. A true repeat shares only its wind-up with the gesture before."""


def logit(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def threshold_for(model_threshold: float, sensitivity: float) -> float:
    return sigmoid(logit(model_threshold) + (0.5 - sensitivity) * _SENSITIVITY_LOGITS)


def fuse(decision: Decision, classified: Array, spotted: Array | None) -> tuple[int, float]:
    """The best label's number and its confidence, from each network's probability of each label."""
    evidence = np.array([decision.classifier_weight * logit(p) for p in classified])
    if spotted is not None:
        evidence += [decision.spotter_weight * logit(p) for p in spotted]
    best = int(evidence.argmax())
    return best, sigmoid(float(evidence[best]) + decision.bias)


class Decoder:
    """One hand's. Returns, wind-ups and exits need no rule here, because the spotter has learnt them."""

    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        self._last: Event | None = None

    def refusal(self, candidate: Event, sensitivity: float) -> str:
        """Why this is no event. Without a reason it is one, and the refractory time begins."""
        threshold = threshold_for(self._decision.threshold, sensitivity)
        if candidate.confidence < threshold:
            return f"{math.floor(candidate.confidence * 100) / 100:.2f}, needs {threshold:.2f}"
        if last := self._last:
            if candidate.end_ns < last.end_ns + self._decision.refractory_s * NS_PER_S:
                return "too soon after the last gesture"
            overlap_ns = last.end_ns - candidate.start_ns
            if candidate.label == last.label and overlap_ns > _MOST_OVERLAP * (candidate.end_ns - candidate.start_ns):
                return "the same movement as the last gesture"
        self._last = candidate
        return ""
