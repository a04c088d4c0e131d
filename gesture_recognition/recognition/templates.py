"""Spotting taught gestures, by dynamic time warping against their examples as the steps arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.frames import Array
from ..models.taught import Example
from ..preprocessing.skeleton import TIPS, palm_centre, palm_size
from .spotters import STEP_NS, Step

_SMOOTHING = 0.35
_SATURATION, _LEAST_SATURATION = 0.3, 0.05
"""Of an example's usual speed, and in palms a step. Well above it only direction counts, not pace."""
_REACH_WEIGHT = 1.2
_REST_STEPS = 3
"""A deliberate gesture starts from rest, which sets it apart from the flow of talking hands."""
_MOTION_VALUES = 13
_UNDER_WAY_SHARE = 0.3
_CONFIRM_STEPS = 2
REACH = 1.25
"""Matches are reported up to this multiple of the tolerance, for users who raise sensitivity."""


class _Describer:
    """Each step as the velocities of the palm and fingertips, then the hand's growth, shape and tilt."""

    def __init__(self) -> None:
        self._velocity: Array = np.zeros((6, 2), np.float32)
        self._growth = 0.0

    def __call__(self, joints: Array) -> tuple[Array, Array]:
        before, now = palm_size(joints).tolist()
        points = np.concatenate([palm_centre(joints)[:, None], joints[:, TIPS]], axis=1)
        self._velocity = self._velocity + ((points[1] - points[0])[:, :2] / now - self._velocity) * _SMOOTHING
        self._growth += (np.log(now / before) - self._growth) * _SMOOTHING
        local = (joints[1] - joints[1, 0]) / now
        # Heights tell the tilt, and are the same for a left and a right hand.
        reaches, heights = np.linalg.norm(local[TIPS], axis=1) * _REACH_WEIGHT, local[[5, 8, 17], 1]
        return self._velocity, np.concatenate([[np.tanh(8 * self._growth)], reaches, heights])


def _features(velocities: Array, postures: Array, saturation: Array) -> Array:
    """A row for each of several steps, or for one step under each of several saturations."""
    headings = velocities / np.hypot(np.linalg.norm(velocities, axis=-1, keepdims=True), saturation[:, None, None])
    postures = np.broadcast_to(postures, (len(headings), postures.shape[-1]))
    return np.concatenate([headings.reshape(len(headings), -1), postures], axis=1)


class Templates:
    """The examples, prepared once for all hands."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.tolerances = np.array([example.tolerance for example in examples])
        self.saturations = np.zeros(len(examples))
        rows = []
        for index, example in enumerate(examples):
            describe, joints = _Describer(), np.concatenate([example.joints[[0] * _REST_STEPS], example.joints])
            steps = [describe(joints[step : step + 2]) for step in range(len(joints) - 1)]
            velocities, postures = map(np.array, zip(*steps, strict=True))
            usual = np.percentile(np.linalg.norm(velocities, axis=2).max(axis=1), 80)
            self.saturations[index] = max(_SATURATION * usual, _LEAST_SATURATION)
            rows.append(_features(velocities, postures, self.saturations[index : index + 1]))
        self.last = np.array([len(row) - 1 for row in rows])
        padding = [((0, self.last.max() - last), (0, 0)) for last in self.last]
        self.steps = np.array([np.pad(row, pad, constant_values=1e3) for row, pad in zip(rows, padding, strict=True)])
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
    is_repeat: bool = False


class TemplateSpotter:
    """One hand's."""

    def __init__(self, templates: Templates) -> None:
        self._templates, self._describe = templates, _Describer()
        shape = (len(templates.examples), templates.steps.shape[1] + 2)
        self._costs, self._starts = np.full(shape, np.inf), np.zeros(shape, np.int64)
        self._best: Match | None = None
        self._last: Match | None = None
        self.is_under_way = False
        """Whether the hand may be partway through a taught gesture."""

    def mismatches(self, step: Step) -> Array:
        """Advance by one step; how badly each example fits if it ends here."""
        templates, costs, starts = self._templates, self._costs, self._starts
        seen = _features(*self._describe(step.joints), templates.saturations)
        here = np.square(templates.steps - seen[:, None]).sum(axis=2)
        costs[:, 1], starts[:, 1] = 0, step.stamp_ns - STEP_NS
        # An example may stay, advance one step or advance two for each step of the hand.
        ways = np.stack([costs[:, 2:] + here, costs[:, 1:-1] + here, costs[:, :-2] + here])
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
            self._best, last = None, self._last
            if best.strain <= 1:
                self._costs[:], self._last = np.inf, best
            # A gesture that runs on without a rest, like a second lap of a circle, is still one gesture.
            runs_on = last and last.label == best.label and best.start_ns - last.end_ns < _REST_STEPS * STEP_NS
            return replace(best, is_repeat=True) if runs_on else best
        self.is_under_way |= self._best is not None
        return None
