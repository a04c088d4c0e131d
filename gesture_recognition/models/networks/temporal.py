"""Dilated convolutions over a clip's frames."""

import torch
from torch import Tensor, nn


class TemporalBlock(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, steps: Tensor) -> Tensor:
        gap = self.dilation
        padded = nn.functional.pad(self.norm(steps), (0, 0, gap, gap))
        taps = [padded[:, : -2 * gap], padded[:, gap:-gap], padded[:, 2 * gap :]]
        mixed: Tensor = steps + self.mix(torch.cat(taps, dim=2))
        return mixed


class Branch(nn.Module):
    """From each frame's features to logits."""

    def __init__(self, features: int, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(features, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.blocks = nn.Sequential(*(TemporalBlock(width, d) for d in (1, 2, 4, 8)))
        self.head = nn.Sequential(nn.LayerNorm(2 * width), nn.Dropout(dropout), nn.Linear(2 * width, classes))

    def forward(self, *features: Tensor) -> Tensor:
        steps = self.blocks(self.stem(torch.cat(features, dim=2)))
        logits: Tensor = self.head(torch.cat([steps.mean(1), steps.amax(1)], dim=1))
        return logits.float()
