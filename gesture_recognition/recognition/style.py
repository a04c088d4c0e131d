"""A person's own way of making the built-in gestures, as the spotter's state at the end of each of their takes."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.frames import NS_PER_S, Array
from ..core.labels import GESTURES
from ..models.model import Belief, SpottingNetwork, softmax
from ..models.taught import Example
from ..preprocessing.motion import Steps
from ..preprocessing.skeleton import palm_centre, usual_size
from .decoder import logit
from .history import WINDOW_S, Step
from .taught import LONGEST_GAP_STEPS, Match

_REST_STEPS = 10
_VIEW_PALMS = 8
_LEAST_LIKENESS = 0.6
_MOST_BOOST = 5.0
"""Logits for a state that is just like a take's."""
_DOUBT = 0.85
"""Logits taken off again: what the spotter missed by itself is more often no gesture."""
_FAINTEST = 0.1
_PATIENCE_NS = NS_PER_S * 7 // 10
"""The spotter gets this long to find the gesture by itself; boosted, it would fire early and then again."""
_QUIET_NS = NS_PER_S * 3 // 2
"""After an event. What comes sooner is the way back."""
_AFTER_GAP_NS = NS_PER_S
_JUMP_PALMS = 1.5
"""A hand that reappears this far off was not seen to go there."""


def beliefs_over(network: SpottingNetwork, joints: Array) -> list[Belief]:
    """At each step of a take that is made from rest to rest, in the middle of the view."""
    joints = np.pad(joints, ((_REST_STEPS, _REST_STEPS), (0, 0), (0, 0)), mode="edge")
    view = palm_centre(joints).mean(axis=0) + np.array([[-1], [1]]) * _VIEW_PALMS * usual_size(joints)
    state = network.blank_state()
    features = Steps(joints, np.broadcast_to(view, (len(joints), *view.shape)), []).features()
    return [network.step(step[None], state) for step in features]


def _unit(embedding: Array) -> Array:
    unit: Array = embedding / np.linalg.norm(embedding)
    return unit


def _jumped(step: Step) -> bool:
    return math.dist(*palm_centre(step.joints)) > _JUMP_PALMS * usual_size(step.joints)


class Style:
    def __init__(self, network: SpottingNetwork, examples: Sequence[Example]) -> None:
        self._numbers = [GESTURES.index(example.label) for example in examples]
        ends = []
        for example, number in zip(examples, self._numbers, strict=True):
            beliefs = beliefs_over(network, example.joints)
            ends.append(beliefs[np.argmax([belief.probabilities[number] for belief in beliefs])])
        self._embeddings = np.array([_unit(end.embedding) for end in ends])

    def boosted(self, belief: Belief) -> Array:
        """The probability of each built-in gesture, for this person."""
        shares = (self._embeddings @ _unit(belief.embedding) - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS)
        boosts = np.zeros(len(belief.probabilities))
        np.maximum.at(boosts, self._numbers, _MOST_BOOST * shares)
        return softmax(np.log(belief.probabilities + 1e-30) + boosts)[: len(GESTURES)]


class StyleSpotter:
    """One hand's. It adds only what the spotter has missed, so it never changes or delays another event."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._best: Match | None = None
        self._unseen = 0
        self._quiet_until_ns = -math.inf

    def note_event(self, stamp_ns: int) -> None:
        self._best = None
        self._quiet_until_ns = stamp_ns + _QUIET_NS

    def step(self, step: Step, belief: Belief) -> Match | None:
        if step.seen and self._unseen and (self._unseen > LONGEST_GAP_STEPS or _jumped(step)):
            self._quiet_until_ns = max(self._quiet_until_ns, step.stamp_ns + _AFTER_GAP_NS)
        self._unseen = 0 if step.seen else self._unseen + 1
        boosted = self._style.boosted(belief)
        evidence = logit(float(boosted.max())) - _DOUBT
        best = self._best
        if step.stamp_ns > self._quiet_until_ns and evidence > (best.logit if best else logit(_FAINTEST)):
            start_ns = step.stamp_ns - int(min(belief.seconds, WINDOW_S) * NS_PER_S)
            self._best = Match(GESTURES[boosted.argmax()], start_ns, step.stamp_ns, evidence)
        elif best and step.stamp_ns - best.end_ns >= _PATIENCE_NS:
            self._best = None
            return best
        return None
