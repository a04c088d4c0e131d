"""The network that teaching rests on: windows that show the same gesture get the same direction."""

import torch
from torch import Tensor, nn

from ...preprocessing.windows import POINTS, WINDOW_FEATURES
from .temporal import TemporalBlock

_SEGMENTS = 6


class Embedder(nn.Module):
    """Gives a unit vector, and the likeness to a taught gesture at which the window is as likely that as not.

    The second is high for what hands do anyway, so it stands in for a collection of negatives.
    """

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(WINDOW_FEATURES, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.blocks = nn.Sequential(*(TemporalBlock(width, dilation) for dilation in (1, 2, 4)), nn.LayerNorm(width))
        self.head = nn.Sequential(nn.Linear(_SEGMENTS * width, 3 * width), nn.ReLU(), nn.Linear(3 * width, size + 1))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        points = self.blocks(self.stem(features))
        output = self.head(points.unflatten(1, (_SEGMENTS, POINTS // _SEGMENTS)).mean(2).flatten(1)).float()
        return nn.functional.normalize(output[:, 1:], dim=1), torch.sigmoid(output[:, 0] / 4)
