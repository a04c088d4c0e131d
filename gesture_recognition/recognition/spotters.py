"""Cheap causal spotters, which see every step of one hand and propose where a gesture lies."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..core.frames import NS_PER_S, Array
from ..core.labels import GESTURES
from ..models.model import Belief, SpottingNetwork
from ..preprocessing.motion import RATE_HZ, motion_features
from ..preprocessing.skeleton import palm_size
from .history import STEP_NS, WINDOW_S, Step


@dataclass(frozen=True)
class Proposal:
    start_ns: int
    end_ns: int
    scores: Array | None = None
    """The probability of each built-in gesture, from a spotter that can tell."""


class Spotter(Protocol):
    def step(self, step: Step) -> Proposal | None: ...


class LearnedSpotter:
    """Proposes at each peak of the network's belief, or at once when it is sure."""

    _SURE = 0.9
    belief: Belief

    def __init__(self, network: SpottingNetwork, floor: float) -> None:
        self._network = network
        self._floor = floor
        self._state = network.blank_state()
        self._rising: Proposal | None = None
        self._last_belief = 0.0
        self.scores: Array = np.zeros(len(GESTURES))

    def step(self, step: Step) -> Proposal | None:
        features = motion_features(step.joints, step.view[None], np.array([step.seen]))
        self.belief = self._network.step(features, self._state)
        self.scores = self.belief.probabilities[: len(GESTURES)]
        belief = float(self.scores.sum())
        before = self._last_belief
        self._last_belief = belief
        peak = self._rising
        self._rising = None
        if belief <= max(before, self._floor) or before >= self._SURE:
            return peak
        start_ns = step.stamp_ns - int(min(self.belief.seconds, WINDOW_S) * NS_PER_S)
        proposal = Proposal(start_ns, step.stamp_ns, self.scores)
        if belief >= self._SURE:
            return proposal
        self._rising = proposal
        return None


class MotionSpotter:
    """Proposes whatever lies between two rests, so it suits any vocabulary."""

    _MOVING_PALMS_PER_S = 1.0
    _LEAST_TRAVEL_PALMS = 0.45
    _REST_NS = NS_PER_S * 4 // 10
    _MARGIN_NS = NS_PER_S // 5

    def __init__(self) -> None:
        self._velocity: Array = np.zeros((21, 2), np.float32)
        self._start: Step | None = None
        self._moved_ns = 0
        self._travel = 0.0

    def step(self, step: Step) -> Proposal | None:
        before, now = step.joints[..., :2] / palm_size(step.joints[1])
        # Smoothing the velocity, not the speed, lets a tracker's jitter cancel itself.
        self._velocity += ((now - before) * RATE_HZ - self._velocity) * 0.4
        if np.linalg.norm(self._velocity, axis=1).mean() > self._MOVING_PALMS_PER_S:
            if self._start is None:
                self._start = step
                self._travel = 0.0
            self._moved_ns = step.stamp_ns
            away = (step.joints[1] - self._start.joints[0])[:, :2] / palm_size(step.joints[1])
            self._travel = max(self._travel, float(np.linalg.norm(away, axis=1).max()))
        if self._start is None or step.stamp_ns - self._moved_ns < self._REST_NS:
            return None
        start_ns = self._start.stamp_ns - self._MARGIN_NS
        self._start = None
        too_long = step.stamp_ns - start_ns > WINDOW_S * NS_PER_S
        if too_long or self._travel < self._LEAST_TRAVEL_PALMS:
            return None
        return Proposal(start_ns, self._moved_ns + STEP_NS)
