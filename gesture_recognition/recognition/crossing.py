"""What one hand's own history cannot tell: that the other hand moved with it."""

import numpy as np

from ..preprocessing import skeleton
from .history import HandHistory, Sample

_CROSSING_PALMS = 2.0


def crossed(samples: list[Sample], other: HandHistory) -> bool:
    """Whether another hand moved past or with this one: clapping and crossing are not commands."""
    theirs = {s.stamp_ns: s.joints for s in other.between(samples[0].stamp_ns, samples[-1].stamp_ns)}
    together = np.array([(s.joints, theirs[s.stamp_ns]) for s in samples if s.stamp_ns in theirs])
    if len(together) < 2:
        return False
    paths = skeleton.palm_centre(together)[..., :2] / skeleton.usual_size(together)
    own_travel, their_travel = np.linalg.norm(np.ptp(paths, axis=0), axis=1)
    nearest = np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).min()
    return bool(nearest < _CROSSING_PALMS and their_travel > max(own_travel / 2, 0.7))
