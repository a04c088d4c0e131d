"""A few seconds of one hand, with the moments at which a gesture may be announced."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.clips import Clip
from ...core.labels import mirror_label
from ...preprocessing import skeleton


@dataclass(frozen=True)
class Mark:
    """A gesture that began at `start_s` is due once, between `earliest_s` and `latest_s`."""

    label: str
    start_s: float
    earliest_s: float
    latest_s: float

    def retimed(self, offset_s: float, speed: float = 1.0) -> "Mark":
        times = (self.start_s, self.earliest_s, self.latest_s)
        return Mark(self.label, *(time / speed + offset_s for time in times))


@dataclass(frozen=True)
class Episode:
    clip: Clip
    marks: tuple[Mark, ...] = ()
    is_path: bool = False
    """Whether the marks stay true with any other hand carried along the palm's path."""

    def flipped(self) -> "Episode":
        marks = tuple(replace(mark, label=mirror_label(mark.label)) for mark in self.marks)
        return replace(self, clip=self.clip.flipped(), marks=marks)

    def standardised(self) -> "Episode":
        """A right hand in palm sizes, which starts at the origin and at time zero."""
        seen = np.isfinite(self.clip.joints[:, 0, 0])
        joints = np.full(self.clip.joints.shape, np.nan, np.float32)
        joints[seen] = skeleton.normalise(self.clip.joints[seen])
        first = int(seen.argmax())
        start_s = self.clip.time_s[first]
        clip = replace(self.clip, time_s=self.clip.time_s[first:] - start_s, joints=joints[first:])
        episode = replace(self, clip=clip, marks=tuple(m.retimed(-start_s) for m in self.marks))
        return episode if skeleton.rightness(joints[seen]).mean() >= 0 else episode.flipped()


def cut_clip_episode(clip: Clip) -> Episode:
    """A clip that holds one gesture, with its wind-up and perhaps its return stroke."""
    length_s = float(clip.time_s[-1])
    # Nothing tells how long a shake will go on, so it is announced when it stops.
    earliest, patience_s = (0.85, 0.4) if clip.label == "shake" else (0.58, 0.3)
    return Episode(clip, (Mark(clip.label, 0.0, earliest * length_s, length_s + patience_s),))
