"""What our two classifiers share: a hand's features in each frame, and temporal convolutions over them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

SHAPE_FEATURES, PATH_FEATURES = 2 * (63 + 10) + 60, 2 * 3


class HandMotion(NamedTuple):
    pose: Tensor
    """The 63 coordinates of the joints around the palm."""
    shape: Tensor
    """The pose, fingertip gaps, how both change, and the bones' directions."""
    path: Tensor
    """The palm's place and nearness, from the first frame's."""


def speeds(values: Tensor) -> Tensor:
    return (4 * (values - torch.cat([values[:, :1], values[:, :-1]], dim=1))).clamp(-3, 3)


def hand_motion(joints: Tensor) -> HandMotion:
    # Slices throughout: indexing with a list copies it to the GPU, which a recorded step cannot do.
    wrist, knuckles = joints[:, :, :1], joints[:, :, 5::4]
    palm = (2 * wrist + knuckles.sum(2, keepdim=True)) / 6
    size = (knuckles - wrist).square().sum(3).mean(2, True).sqrt() + 1e-3
    local = (joints - palm) / size[..., None]
    fingers = local[:, :, 1:].reshape(*local.shape[:2], 5, 4, 3)
    bones = torch.cat([fingers[:, :, :, :1] - local[:, :, None, :1], fingers[:, :, :, 1:] - fingers[:, :, :, :-1]], 3)
    bones = bones / (bones.square().sum(4, keepdim=True) + 1e-3).sqrt()
    ends = local[:, :, ::4]
    gaps = ((ends[:, :, 1:, None] - ends[:, :, None, :2]).square().sum(4) + 1e-4).sqrt().flatten(2)
    moving = torch.cat([local.flatten(2), gaps], dim=2)
    path = torch.cat([palm[:, :, 0, :2], 4 * size.log()], dim=2)
    shape = torch.cat([moving, speeds(moving), bones.flatten(2)], dim=2)
    return HandMotion(local.flatten(2), shape, path - path[:, :1])


def every_other_crop(crops: Tensor) -> Tensor:
    """The hand's greys are 155 to 255: stretch them, and keep the background below them all."""
    return (crops[:, ::2, :, :, None] / 100 - 1.25).clamp_min(0)


def shows_depth(crops: Tensor) -> Tensor:
    return crops[:, ::4].flatten(1).amax(1, keepdim=True) > 0


def convolution(inputs: int, outputs: int, side: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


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
