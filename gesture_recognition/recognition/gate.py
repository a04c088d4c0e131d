"""Which candidates become events: one for each gesture, and none for its return stroke."""

import math

from ..core.frames import NS_PER_S, Event

_RETURNS = {
    "swipe_left": {"swipe_right"},
    "swipe_right": {"swipe_left"},
    "swipe_up": {"swipe_down", "tap"},
    "swipe_down": {"swipe_up"},
    "rotate_cw": {"rotate_ccw"},
    "rotate_ccw": {"rotate_cw"},
    "grab": {"expand"},
    "pinch": {"expand"},
    "expand": {"grab", "pinch"},
}
RETURN_S = 1.2
"""The opposite movement within this long of a gesture is taken for the way back."""
_REPEAT_S = 0.35
_MOST_OVERLAP = 0.5
_SENSITIVITY_LOGITS = 6.0


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def threshold_for(model_threshold: float, sensitivity: float) -> float:
    return sigmoid(logit(model_threshold) + (0.5 - sensitivity) * _SENSITIVITY_LOGITS)


class Gate:
    """One hand's."""

    def __init__(self) -> None:
        self._last: Event | None = None

    def admit(self, candidate: Event, threshold: float) -> bool:
        if candidate.confidence < threshold or (self._last and _is_echo(self._last, candidate)):
            return False
        self._last = candidate
        return True


def _is_echo(last: Event, candidate: Event) -> bool:
    since_s = (candidate.end_ns - last.end_ns) / NS_PER_S
    overlap = (last.end_ns - candidate.start_ns) / max(candidate.end_ns - candidate.start_ns, 1)
    is_return = since_s < RETURN_S and candidate.label in _RETURNS.get(last.label, ())
    return since_s < _REPEAT_S or overlap > _MOST_OVERLAP or is_return
