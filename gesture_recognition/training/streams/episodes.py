"""A few seconds of one hand, with the moments at which a gesture may be announced."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.clips import Clip
from ...core.labels import mirror_label
from ...preprocessing import skeleton

ANYTHING = ""
"""The label of a stretch that can be taken either way, so that nothing is learnt from it."""


@dataclass(frozen=True)
class Mark:
    """A gesture that began at `start_s` is due once, between `earliest_s` and `latest_s`.

    From then until `undone_s` the hand is held, or is on its way back.
    """

    label: str
    start_s: float
    earliest_s: float
    latest_s: float
    undone_s: float

    @property
    def times_s(self) -> tuple[float, float, float, float]:
        return self.start_s, self.earliest_s, self.latest_s, self.undone_s

    def delayed(self, seconds: float) -> "Mark":
        return Mark(self.label, *(time_s + seconds for time_s in self.times_s))

    def flipped(self) -> "Mark":
        return replace(self, label=mirror_label(self.label))


@dataclass(frozen=True)
class Episode:
    clip: Clip
    marks: tuple[Mark, ...] = ()
    is_path: bool = False
    """Whether the marks stay true with any other hand carried along the palm's path."""

    def flipped(self) -> "Episode":
        return replace(self, clip=self.clip.flipped(), marks=tuple(mark.flipped() for mark in self.marks))

    def standardised(self) -> "Episode":
        """A right hand in palm sizes, which is seen at both ends and starts at the origin and at time zero."""
        seen = skeleton.is_seen(self.clip.joints)
        joints = np.full(self.clip.joints.shape, np.nan, np.float32)
        joints[seen] = skeleton.normalise(self.clip.joints[seen])
        first, last = np.flatnonzero(seen)[[0, -1]]
        start_s = self.clip.time_s[first]
        clip = replace(self.clip, time_s=self.clip.time_s[first : last + 1] - start_s, joints=joints[first : last + 1])
        episode = replace(self, clip=clip, marks=tuple(mark.delayed(-start_s) for mark in self.marks))
        return episode if skeleton.rightness(joints[seen]).mean() >= 0 else episode.flipped()
