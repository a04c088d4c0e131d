"""Our most accurate classifier of cut clips: branches that each learn alone, and then vote."""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from ...core.errors import SettingsError
from ...core.labels import GESTURES
from ...core.settings import Settings
from ...preprocessing.inputs import InputName, Preprocessing
from . import motion
from .base import Classifier, per_frame

_PATH_GAIN = 4
"""Six of some two hundred features hold the path, and it tells most gestures apart."""
_CROP_FEATURES = 128


class GuidedFusionOptions(Settings):
    skeleton: bool = True
    depth: bool = True
    width: int = Field(96, ge=1)
    depth_width: int = Field(64, ge=1)
    dropout: float = Field(0.2, ge=0, lt=1)
    guidance: float = Field(10, ge=0, description="the weight of finding the joints in each depth crop")
    finger_modes: bool = Field(False, description="score the 14 gestures and their two finger modes apart")


class GlancingBlock(nn.Module):
    """A residual convolution that takes a quarter of its channels from the frame before, and one from the next."""

    def __init__(self, width: int, frames: int) -> None:
        super().__init__()
        self.frames, self.quarter = frames, width // 4
        self.convolution = motion.convolution(width, width, 3, 1)

    def forward(self, maps: Tensor) -> Tensor:
        clips, cut = maps.permute(0, 2, 3, 1), self.quarter
        clips = clips.reshape(-1, self.frames, *clips.shape[1:])
        padded = functional.pad(clips[..., : 2 * cut], (0, 0, 0, 0, 0, 0, 1, 1))
        shifted = torch.cat([padded[:, :-2, ..., :cut], padded[:, 2:, ..., cut:], clips[..., 2 * cut :]], dim=4)
        mixed: Tensor = maps + self.convolution(shifted.flatten(0, 1).permute(0, 3, 1, 2))
        return mixed


def _crop_network(frames: int) -> nn.Module:
    """Gives 64 channels at a 24th of the crop's side."""
    return nn.Sequential(
        motion.convolution(1, 24, 5, 3),
        motion.convolution(24, 48, 3, 2),
        GlancingBlock(48, frames),
        motion.convolution(48, 64, 3, 2),
        GlancingBlock(64, frames),
        motion.convolution(64, 64, 3, 2),
    )


def _in_pairs(frames: Tensor) -> Tensor:
    return functional.avg_pool1d(frames.transpose(1, 2), 2, ceil_mode=True).transpose(1, 2)


class GuidedFusion(Classifier):
    """One branch reads the skeleton, one the crops and the palm's path, and one everything.

    A clip's label says little about each of its crops, so the CNN must also find the tracked joints in them.
    """

    def __init__(self, classes: int, preprocessing: Preprocessing, options: GuidedFusionOptions):
        super().__init__()
        self.options = options
        wanted: dict[InputName, bool] = {"skeleton_3d": options.skeleton, "gvar": options.depth}
        self.inputs = tuple(name for name in wanted if wanted[name])
        if not self.inputs:
            raise SettingsError("options: skeleton and depth are both off. Turn one on.")
        if options.finger_modes and classes != 2 * len(GESTURES):
            raise SettingsError("options.finger_modes needs the 28 classes of SHREC'17 or DHG. Turn it off.")
        outputs = len(GESTURES) + 2 if options.finger_modes else classes
        path, shape = motion.PATH_FEATURES * options.skeleton, motion.SHAPE_FEATURES
        if options.skeleton:
            self.skeleton = motion.Branch(shape + path, options.width, outputs, options.dropout)
        if options.depth:
            self.cnn, side = _crop_network(-(-preprocessing.frames // 2)), -(-preprocessing.crop_side // 24)
            self.embed = nn.Sequential(nn.Linear(64 * side * side, _CROP_FEATURES), nn.LayerNorm(_CROP_FEATURES))
            self.depth = motion.Branch(_CROP_FEATURES + path, options.depth_width, outputs, options.dropout)
        if options.skeleton and options.depth:
            self.both = motion.Branch(_CROP_FEATURES + shape + path, options.width, outputs, options.dropout)
            self.find_pose = nn.Linear(_CROP_FEATURES, 21 * 3)

    def _votes(self, *logits: Tensor) -> Tensor:
        votes = torch.stack(logits, dim=2)
        return (votes[:, :-2, None] + votes[:, None, -2:]).flatten(1, 2) if self.options.finger_modes else votes

    def lesson(self, *inputs: Tensor) -> tuple[Tensor, Tensor | float]:
        seen = self.embed(per_frame(self.cnn, motion.every_other_crop(inputs[-1]))) if self.options.depth else None
        if seen is not None and not self.options.skeleton:
            return self._votes(self.depth(seen)), 0.0
        hand = motion.hand_motion(inputs[0])
        centred = hand.path - hand.path.mean(1, keepdim=True)
        path = _PATH_GAIN * torch.cat([centred, motion.speeds(centred)], dim=2)
        by_skeleton = self.skeleton(hand.shape, path)
        if seen is None:
            return self._votes(by_skeleton), 0.0
        shape, path = _in_pairs(hand.shape), _in_pairs(path)
        if not self.training:
            return self._votes(by_skeleton, self.depth(seen, path), self.both(seen, shape, path)), 0.0
        # Half of the time the last branch loses one of its two views, so that it leans on neither.
        draw = torch.rand_like(path[:, :1, :1])
        by_both = self.both(seen * (draw > 0.25), shape * (draw < 0.75), path)
        error = functional.smooth_l1_loss(self.find_pose(seen), hand.pose[:, ::2], beta=0.1)
        return self._votes(by_skeleton, self.depth(seen, path), by_both), self.options.guidance * error

    def forward(self, *inputs: Tensor) -> Tensor:
        votes, _ = self.lesson(*inputs)
        if len(inputs) == 1:
            return votes[..., 0]
        return torch.where(motion.shows_depth(inputs[1]), votes.mean(2), votes[..., 0])
