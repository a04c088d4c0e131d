"""Our classifier: temporal convolutions over joints, bones and motion, and over gVar crops."""

import torch
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.inputs import InputName, Preprocessing
from ...preprocessing.skeleton import KNUCKLES, PARENTS, TIPS, WRIST
from .base import Classifier, per_frame


class MotionFusionOptions(Settings):
    skeleton: bool = True
    depth: bool = True
    width: int = 96
    depth_width: int = 64
    attention: bool = False
    dropout: float = 0.2
    branch_dropout: float = 0.25
    """How often each branch must name the gesture without the other."""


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

    def __init__(self, features: int, width: int, classes: int, options: MotionFusionOptions):
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(features, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.blocks = nn.Sequential(*(TemporalBlock(width, d) for d in (1, 2, 4, 8)))
        self.attend: nn.Module = nn.Identity()
        if options.attention:
            self.attend = nn.TransformerEncoderLayer(width, 4, width, dropout=0, batch_first=True, norm_first=True)
        self.head = nn.Sequential(nn.LayerNorm(2 * width), nn.Dropout(options.dropout), nn.Linear(2 * width, classes))

    def forward(self, frames: Tensor) -> Tensor:
        steps = self.attend(self.blocks(self.stem(frames)))
        logits: Tensor = self.head(torch.cat([steps.mean(1), steps.amax(1)], dim=1))
        return logits.float()


def _change(values: Tensor) -> Tensor:
    return values - torch.cat([values[:, :1], values[:, :-1]], dim=1)


def skeleton_features(joints: Tensor) -> Tensor:
    """Shape, bone directions, fingertip gaps, the palm's path and growth, and how each changes."""
    palm = joints[:, :, [WRIST, WRIST, *KNUCKLES]].mean(2, keepdim=True)
    size = (joints[:, :, KNUCKLES] - joints[:, :, :1]).square().sum(3).mean(2, True).sqrt() + 1e-3
    local = (joints - palm) / size[..., None]
    bones = (local - local[:, :, PARENTS])[:, :, 1:]
    bones = bones / (bones.square().sum(3, keepdim=True) + 1e-3).sqrt()
    ends = local[:, :, [WRIST, *TIPS]]
    gaps = ((ends[:, :, 1:, None] - ends[:, :, None, :2]).square().sum(4) + 1e-4).sqrt().flatten(2)
    path = torch.cat([palm[:, :, 0, :2], 4 * size.log()], dim=2)
    path = path - path[:, :1]
    moving = torch.cat([path, local.flatten(2), gaps], dim=2)
    speeds = (4 * _change(moving)).clamp(-3, 3)
    return torch.cat([moving, bones.flatten(2), speeds], dim=2)


_SKELETON_FEATURES = 2 * (3 + 63 + 10) + 60


def _convolution(inputs: int, outputs: int, side: int, stride: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]


class MotionFusion(Classifier):
    """The branches' logits add up, so a clip with no depth is judged by its skeleton alone."""

    def __init__(self, classes: int, preprocessing: Preprocessing, options: MotionFusionOptions):
        super().__init__()
        self.options = options
        names: list[InputName] = []
        if options.skeleton:
            names.append("skeleton_3d")
            self.skeleton = Branch(_SKELETON_FEATURES, options.width, classes, options)
        if options.depth:
            names.append("gvar")
            self.cnn = nn.Sequential(
                *_convolution(1, 16, 5, 3), *_convolution(16, 32, 3, 2), *_convolution(32, 32, 3, 2)
            )
            side = -(-preprocessing.crop_side // 12)
            self.depth = Branch(32 * side * side, options.depth_width, classes, options)
        self.inputs = tuple(names)

    def _depth_logits(self, crops: Tensor) -> Tensor:
        # The hand's greys are 155 to 255: stretch them, and keep the background below them all.
        images = (crops[:, ::2, :, :, None] / 100 - 1.25).clamp_min(0)
        logits: Tensor = self.depth(per_frame(self.cnn, images))
        return logits

    def forward(self, *inputs: Tensor) -> Tensor:
        if not self.options.skeleton:
            return self._depth_logits(inputs[0])
        logits: Tensor = self.skeleton(skeleton_features(inputs[0]))
        if not self.options.depth:
            return logits
        has_depth = inputs[1][:, ::4].flatten(1).amax(1, keepdim=True) > 0
        if not self.training:
            return logits + self._depth_logits(inputs[1]) * has_depth
        draw = torch.rand_like(logits[:, :1])
        rows = (has_depth & (draw < 1 - self.options.branch_dropout))[:, 0].nonzero()[:, 0]
        if not len(rows):
            return logits
        logits = logits * ~(has_depth & (draw < self.options.branch_dropout))
        return logits.index_add(0, rows, self._depth_logits(inputs[1][rows]))
