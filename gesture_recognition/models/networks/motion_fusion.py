"""The classifier for streams: a skeleton branch, and a small depth branch that often has nothing to see."""

import torch
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.inputs import Preprocessing
from . import motion
from .base import Classifier, per_frame


class MotionFusionOptions(Settings):
    width: int = 96
    depth_width: int = 64
    dropout: float = 0.2
    branch_dropout: float = 0.25
    """How often each branch must name the gesture without the other."""


class MotionFusion(Classifier):
    """The branches' logits add up, so a clip with no depth is judged by its skeleton alone."""

    inputs = ("skeleton_3d", "gvar")
    has_fixed_shapes = False

    def __init__(self, classes: int, preprocessing: Preprocessing, options: MotionFusionOptions):
        super().__init__()
        self.options = options
        features = motion.SHAPE_FEATURES + motion.PATH_FEATURES
        self.skeleton = motion.Branch(features, options.width, classes, options.dropout)
        self.cnn = nn.Sequential(
            motion.convolution(1, 16, 5, 3), motion.convolution(16, 32, 3, 2), motion.convolution(32, 32, 3, 2)
        )
        side = -(-preprocessing.crop_side // 12)
        self.depth = motion.Branch(32 * side * side, options.depth_width, classes, options.dropout)

    def _depth_logits(self, crops: Tensor) -> Tensor:
        logits: Tensor = self.depth(per_frame(self.cnn, motion.every_other_crop(crops)))
        return logits

    def forward(self, joints: Tensor, crops: Tensor) -> Tensor:
        hand, has_depth = motion.hand_motion(joints), motion.shows_depth(crops)
        logits: Tensor = self.skeleton(hand.shape, hand.path, motion.speeds(hand.path))
        if not self.training:
            return logits + self._depth_logits(crops) * has_depth
        draw = torch.rand_like(logits[:, :1])
        rows = (has_depth & (draw < 1 - self.options.branch_dropout))[:, 0].nonzero()[:, 0]
        if not len(rows):
            return logits
        logits = logits * ~(has_depth & (draw < self.options.branch_dropout))
        return logits.index_add(0, rows, self._depth_logits(crops[rows]))
