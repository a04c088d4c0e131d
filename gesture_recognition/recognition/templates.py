"""Spotting taught gestures, by dynamic time warping against their examples as the steps arrive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.frames import Array
from ..models.taught import Example
from ..preprocessing.skeleton import TIPS, palm_centre, palm_size
from .spotters import STEP_NS, Step

_HALF_SATURATION = 0.07
"""Palms a step. Well above it only direction counts, so size and pace hardly matter."""
_SMOOTHING, _SHAPE_WEIGHT = 0.5, 0.3
_MOTION_VALUES = 13
_LINGER_COST = 0.6
_UNDER_WAY_SHARE = 0.3
_CONFIRM_STEPS = 2
REACH = 1.25
"""Matches are reported up to this multiple of the tolerance, for users who raise sensitivity."""


class _Describer:
    """Each step as the direction of the palm and fingertips, their growth, and the hand's shape."""

    def __init__(self) -> None:
        self._velocity: Array = np.zeros((6, 2), np.float32)
        self._growth = 0.0

    def __call__(self, joints: Array) -> Array:
        before, now = palm_size(joints).tolist()
        points = np.concatenate([palm_centre(joints)[:, None], joints[:, TIPS]], axis=1)
        self._velocity += ((points[1] - points[0])[:, :2] / now - self._velocity) * _SMOOTHING
        self._growth += (np.log(now / before) - self._growth) * _SMOOTHING
        speeds = np.linalg.norm(self._velocity, axis=1, keepdims=True)
        headings = self._velocity / np.hypot(speeds, _HALF_SATURATION)
        reaches = np.linalg.norm(joints[1, TIPS] - joints[1, 0], axis=1) / now
        return np.concatenate([headings.ravel(), [np.tanh(8 * self._growth)], reaches * _SHAPE_WEIGHT * 2])


class Templates:
    """The examples, prepared once for all hands."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.last = np.array([len(example.joints) - 2 for example in examples])
        self.tolerances = np.array([example.tolerance for example in examples])
        self.steps = np.full((len(examples), self.last.max() + 1, _MOTION_VALUES + len(TIPS)), 1e3)
        for row, example in zip(self.steps, examples, strict=True):
            describe = _Describer()
            for index in range(len(example.joints) - 1):
                row[index] = describe(example.joints[index : index + 2])
        # The cost of a still hand, so that a mismatch of 1 means 'no better than doing nothing'.
        energy = np.square(self.steps[..., :_MOTION_VALUES]).sum(axis=2) + 0.2
        self.energy = energy.cumsum(axis=1)
        total = self.energy[np.arange(len(examples)), self.last][:, None]
        self.under_way = (self.energy >= _UNDER_WAY_SHARE * total) & (self.energy <= total)


@dataclass(frozen=True)
class Match:
    label: str
    start_ns: int
    end_ns: int
    strain: float
    """The mismatch as a share of the tolerance."""


class TemplateSpotter:
    """One hand's."""

    def __init__(self, templates: Templates) -> None:
        self._templates, self._describe = templates, _Describer()
        shape = (len(templates.examples), templates.steps.shape[1] + 2)
        self._costs, self._starts = np.full(shape, np.inf), np.zeros(shape, np.int64)
        self._best: Match | None = None
        self.is_under_way = False
        """Whether the hand may be partway through a taught gesture."""

    def mismatches(self, step: Step) -> Array:
        """Advance by one step; how badly each example fits if it ends here."""
        templates, costs, starts = self._templates, self._costs, self._starts
        here = np.square(templates.steps - self._describe(step.joints)).sum(axis=2)
        costs[:, 1], starts[:, 1] = 0, step.stamp_ns - STEP_NS
        # An example may stay, advance one step or advance two for each step of the hand.
        ways = np.stack([costs[:, 2:] + _LINGER_COST * here, costs[:, 1:-1] + here, costs[:, :-2] + here])
        ways[2, :, 1:] += here[:, :-1]
        starts[:, 2:] = np.choose(ways.argmin(axis=0), [starts[:, 2:], starts[:, 1:-1], starts[:, :-2]])
        costs[:, 2:] = ways.min(axis=0)
        mismatch = costs[:, 2:] / templates.energy
        self.is_under_way = bool((mismatch < templates.tolerances[:, None])[templates.under_way].any())
        complete: Array = mismatch[np.arange(len(costs)), templates.last]
        return complete

    def step(self, step: Step) -> Match | None:
        """The best match, once it has stopped improving."""
        templates, best = self._templates, self._best
        strains = self.mismatches(step) / templates.tolerances
        index = int(strains.argmin())
        if strains[index] < (best.strain if best else REACH):
            start_ns = int(self._starts[index, templates.last[index] + 2])
            self._best = Match(templates.examples[index].label, start_ns, step.stamp_ns, float(strains[index]))
        elif best and step.stamp_ns - best.end_ns >= _CONFIRM_STEPS * STEP_NS:
            self._best = None
            if best.strain <= 1:
                self._costs[:] = np.inf
            return best
        self.is_under_way |= self._best is not None
        return None
