"""How much windows of a hand's steps are like the takes of each taught gesture, as log odds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.frames import Array
from ..models.model import EmbeddingNetwork
from ..models.taught import LOGITS_PER_LIKENESS, Example
from ..preprocessing.skeleton import INDEX_TIP, palm_centre, usual_size
from ..preprocessing.windows import roundness, whole_window
from ..simulation.hand import Z, rotation

TURNS_DEG = np.arange(0, 360, 30)
_NEAREST = 3
"""A window is compared with the nearest take, and with the mean of this many."""
_SHORTEST_SHARE = 0.55
_LONGEST_SHARE = 1.8
"""Of the takes' own progress."""
_OTHER_HAND = 0.94
"""The likeness that is left to it, so that two gestures can be each other's mirror image."""
_SLOWEST_SHARE = 1.8
"""Of the longest take's time."""
RESTLESS_LOGITS = 4.0
"""Taken off at each end. A deliberate gesture starts from rest and ends in it, and talking hands seldom do."""
_WRONG_WAY = -0.1
_ROUND = (0.3, 0.7)
_ROUND_LOGITS = (0.0, 4.0)
"""Circles vary in size, laps and tilt more than five takes can show, so for them a round path is evidence too."""
NEVER = -99.0


class Embedded(NamedTuple):
    """One row for each window."""

    embeddings: Array
    bars: Array
    progress: Array
    steps: Array
    roundness: Array


def embed(embedder: EmbeddingNetwork, windows: Array, progress: Array, steps: Array) -> Embedded:
    return Embedded(*embedder.run(windows), progress, steps, roundness(windows))


def variants(window: Array, *, turns: bool) -> Array:
    """A window by either hand and, if it `turns`, along its path at every angle."""
    path = palm_centre(window)[:, None]
    paths = path @ rotation(Z, TURNS_DEG if turns else TURNS_DEG[:1]).transpose(0, 2, 1)[:, None]
    hands = np.array([window - path, (window - path) * (-1, 1, 1)])
    varied: Array = (hands[:, None] + paths).reshape(-1, *window.shape).astype(np.float32)
    return varied


def _with_laps(example: Example) -> list[Example]:
    """Itself and, if it is an arc that `circles`, its hand once round."""
    if not example.circles:
        return [example]
    palms = palm_centre(example.joints)
    radius = max(np.ptp(example.joints[:, INDEX_TIP, :2], axis=0).max() / 2, usual_size(example.joints))
    angles = np.linspace(0, 2 * np.pi * example.circles, len(palms))
    path = radius * np.stack([np.cos(angles), np.sin(angles), np.zeros(len(angles))], axis=1)
    return [example, replace(example, joints=(example.joints + (path - palms)[:, None]).astype(np.float32))]


class Prototypes:
    """Groups of examples, embedded once for all hands. `share` keeps only the beginning of each."""

    def __init__(self, embedder: EmbeddingNetwork, groups: Sequence[Sequence[Example]], share: float = 1.0) -> None:
        embedded = []
        owners = []
        lengths = []
        for examples in groups:
            sources = [(number, each) for number, example in enumerate(examples) for each in _with_laps(example)]
            windows, progress = zip(*(whole_window(each.joints, share) for _, each in sources), strict=True)
            varied = [variants(window, turns=each.turns) for window, (_, each) in zip(windows, sources, strict=True)]
            weights = np.concatenate([np.repeat([1, _OTHER_HAND], len(each) // 2) for each in varied], dtype=np.float32)
            embedded.append(embedder.run(np.concatenate(varied))[0] * weights[:, None])
            owners.append(np.repeat([number for number, _ in sources], list(map(len, varied))))
            lengths.append((_SHORTEST_SHARE * min(progress), _LONGEST_SHARE * max(progress)))
        most = max(_NEAREST, *map(len, embedded))
        self._embeddings = np.array([np.pad(each, ((0, most - len(each)), (0, 0))) for each in embedded])
        self._owners = np.array([np.pad(each, (0, most - len(each)), constant_values=-1) for each in owners])
        self._counts = np.array(list(map(len, groups)))
        self._handicaps = np.array([examples[-1].handicap for examples in groups])
        self._senses = np.array([examples[-1].circles for examples in groups])
        self.most_steps = np.array([_SLOWEST_SHARE * max(len(e.joints) for e in examples) for examples in groups])
        self.lengths = np.array(lengths)
        """The least and the most progress of a window that can be each."""

    def logits(self, windows: Embedded, without: int | None = None) -> Array:
        """(windows, groups), before the handicaps. `without` numbers an example to leave out of every group."""
        embeddings, bars, lengths, steps, _ = windows
        cosines = (self._embeddings @ embeddings.T).transpose(2, 0, 1)
        is_counted = np.arange(_NEAREST) < self._counts[:, None] - (without is not None)
        if without is not None:
            cosines[:, self._owners == without] = -1
        nearest = np.argsort(-cosines, axis=2)[..., :_NEAREST]
        chosen = self._embeddings[np.arange(len(self._embeddings))[:, None], nearest]
        means = (chosen * is_counted[..., None]).sum(axis=2)
        to_means = (means * embeddings[:, None]).sum(axis=2) / (np.linalg.norm(means, axis=2) + 1e-6)
        logits = LOGITS_PER_LIKENESS * ((cosines.max(axis=2) + to_means) / 2 - bars[:, None])
        fits = (self.lengths[:, 0] <= lengths[:, None]) & (lengths[:, None] <= self.lengths[:, 1])
        fits &= self._senses * windows.roundness[:, None] > _WRONG_WAY
        return np.where(fits & (steps[:, None] <= self.most_steps), logits, NEVER)

    def circling(self, windows: Embedded) -> Array:
        """(windows, groups): logits to add for a round path."""
        logits: Array = np.interp(self._senses * windows.roundness[:, None], _ROUND, _ROUND_LOGITS)
        return logits

    def best(self, windows: Embedded) -> tuple[Array, Array]:
        """Each window's likeliest group, and its logit. Handicaps and roundness say whether, and never which."""
        logits = self.logits(windows)
        numbers = logits.argmax(axis=1)
        logits += self.circling(windows) - self._handicaps
        return numbers, logits[np.arange(len(logits)), numbers]
