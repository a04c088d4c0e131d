"""A small perceptron that names a held pose, or says that none is meant."""

from torch import nn

from ...core.labels import POSE_CLASSES
from ...preprocessing.pose import POSE_FEATURES

FINGERS = 5


def pose_network(width: int) -> nn.Module:
    """Gives a logit for each of `POSE_CLASSES`, then one for each finger's being raised."""
    return nn.Sequential(
        nn.Linear(POSE_FEATURES, width),
        nn.ReLU(),
        nn.Linear(width, width // 2),
        nn.ReLU(),
        nn.Linear(width // 2, len(POSE_CLASSES) + FINGERS),
    )
