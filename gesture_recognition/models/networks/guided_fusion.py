"""Our classifier, for `default` and the benchmarks alike: branches that each learn alone, and then vote."""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from ...core.errors import SettingsError
from ...core.frames import JOINTS
from ...core.labels import GESTURES
from ...core.settings import Settings
from ...preprocessing import skeleton
from ...preprocessing.inputs import InputName, Preprocessing
from .base import Classifier, per_frame
from .temporal import Branch

_POSE_FEATURES = 3 * JOINTS
_SHAPE_FEATURES = 2 * (_POSE_FEATURES + len(skeleton.GAPS)) + 3 * (JOINTS - 1)
_PATH_FEATURES = 2 * 3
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


def _convolution(inputs: int, outputs: int, side: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class TemporalShift(nn.Module):
    """A residual convolution that takes a quarter of its channels from the frame before, and one from the next."""

    def __init__(self, width: int, frames: int) -> None:
        super().__init__()
        self.frames = frames
        self.quarter = width // 4
        self.convolution = _convolution(width, width, 3, 1)

    def forward(self, maps: Tensor) -> Tensor:
        clips = maps.permute(0, 2, 3, 1)
        cut = self.quarter
        clips = clips.reshape(-1, self.frames, *clips.shape[1:])
        padded = functional.pad(clips[..., : 2 * cut], (0, 0, 0, 0, 0, 0, 1, 1))
        shifted = torch.cat([padded[:, :-2, ..., :cut], padded[:, 2:, ..., cut:], clips[..., 2 * cut :]], dim=4)
        mixed: Tensor = maps + self.convolution(shifted.flatten(0, 1).permute(0, 3, 1, 2))
        return mixed


def _crop_network(frames: int) -> nn.Module:
    """Gives 64 channels at a 24th of the crop's side."""
    return nn.Sequential(
        _convolution(1, 24, 5, 3),
        _convolution(24, 48, 3, 2),
        TemporalShift(48, frames),
        _convolution(48, 64, 3, 2),
        TemporalShift(64, frames),
        _convolution(64, 64, 3, 2),
    )


def _speeds(values: Tensor) -> Tensor:
    return (4 * (values - torch.cat([values[:, :1], values[:, :-1]], dim=1))).clamp(-3, 3)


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
        path = _PATH_FEATURES * options.skeleton
        self.measures = nn.Buffer(torch.tensor(skeleton.MEASURES), persistent=False)
        if options.skeleton:
            self.skeleton = Branch(_SHAPE_FEATURES + path, options.width, outputs, options.dropout)
        if options.depth:
            self.cnn = _crop_network(-(-preprocessing.frames // 2))
            side = -(-preprocessing.crop_side // 24)
            self.embed = nn.Sequential(nn.Linear(64 * side * side, _CROP_FEATURES), nn.LayerNorm(_CROP_FEATURES))
            self.depth = Branch(_CROP_FEATURES + path, options.depth_width, outputs, options.dropout)
        if options.skeleton and options.depth:
            self.both = Branch(_CROP_FEATURES + _SHAPE_FEATURES + path, options.width, outputs, options.dropout)
            self.find_pose = nn.Linear(_CROP_FEATURES, _POSE_FEATURES)

    def _motion(self, joints: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each frame's pose; its shape and how that changes; the palm's place, nearness and speed."""
        with torch.autocast(joints.device.type, enabled=False):
            hand = skeleton.describe(joints, self.measures)
        pose = hand.local.flatten(2)
        moving = torch.cat([pose, hand.gaps], dim=2)
        place = torch.cat([hand.palm[..., :2], 4 * hand.size.clamp_min(1e-3).log()[..., None]], dim=2)
        place = place - place.mean(1, keepdim=True)
        shape = torch.cat([moving, _speeds(moving), hand.bones.flatten(2)], dim=2)
        return pose, shape, _PATH_GAIN * torch.cat([place, _speeds(place)], dim=2)

    def _look(self, crops: Tensor) -> Tensor:
        # Every other crop is enough. The hand's greys are 155 to 255: stretch them, and keep the background below.
        seen: Tensor = self.embed(per_frame(self.cnn, (crops[:, ::2, :, :, None] / 100 - 1.25).clamp_min(0)))
        return seen

    def _votes(self, *logits: Tensor) -> list[Tensor]:
        if self.options.finger_modes:
            return [(vote[:, :-2, None] + vote[:, None, -2:]).flatten(1) for vote in logits]
        return list(logits)

    def lesson(self, *inputs: Tensor) -> tuple[list[Tensor], Tensor | float]:
        """Crops cost ten times as much as joints, so a batch may have them for its first clips alone."""
        if not self.options.skeleton:
            return self._votes(self.depth(self._look(inputs[0]))), 0.0
        pose, shape, path = self._motion(inputs[0])
        by_skeleton = self.skeleton(shape, path)
        if not self.options.depth:
            return self._votes(by_skeleton), 0.0
        seen = self._look(inputs[1])
        shape = _in_pairs(shape[: len(seen)])
        path = _in_pairs(path[: len(seen)])
        if not self.training:
            return self._votes(by_skeleton, self.depth(seen, path), self.both(seen, shape, path)), 0.0
        # Half of the time the last branch loses one of its two views, so that it leans on neither.
        draw = torch.rand_like(path[:, :1, :1])
        by_both = self.both(seen * (draw > 0.25), shape * (draw < 0.75), path)
        error = functional.smooth_l1_loss(self.find_pose(seen), pose[: len(seen), ::2], beta=0.1)
        return self._votes(by_skeleton, self.depth(seen, path), by_both), self.options.guidance * error

    def forward(self, *inputs: Tensor) -> Tensor:
        votes, _ = self.lesson(*inputs)
        if len(inputs) == 1:
            return votes[0]
        shows_depth = inputs[1][:, ::4].flatten(1).amax(1, keepdim=True) > 0
        return torch.where(shows_depth, torch.stack(votes).mean(0), votes[0])
