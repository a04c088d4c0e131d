"""The gVar paper's fusion network. Its ablations and Lai's baselines are settings of it."""

from typing import Literal

import torch
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.inputs import InputName, Preprocessing
from .base import Classifier, per_frame


class GvarFusionOptions(Settings):
    activation: Literal["silu", "relu"] = "silu"
    batch_norm: bool = True
    dropout: float = 0.5
    gvar: bool = True
    channels: tuple[int, ...] = (8, 16, 32)
    bidirectional: bool = True
    hidden_layers: tuple[int, ...] = (128,)
    all_steps: bool = True
    """Whether the head reads every time step, or only the last."""
    fusion: Literal["features", "scores"] = "features"


_LSTM_OUTPUTS = 256
_SKELETON_VALUES = 22 * 2


class GvarFusion(Classifier):
    def __init__(self, classes: int, preprocessing: Preprocessing, options: GvarFusionOptions):
        super().__init__()
        self.options = options
        self.inputs: tuple[InputName, ...] = ("skeleton_2d", "gvar" if options.gvar else "hand_depth")
        widths = (1, *options.channels)
        self.cnn = nn.Sequential(*map(self._conv_block, widths[:-1], widths[1:]))
        side = preprocessing.crop_side >> len(options.channels)
        self.depth_lstm = self._lstm(widths[-1] * side * side)
        self.joint_lstm = self._lstm(_SKELETON_VALUES)
        branch = _LSTM_OUTPUTS * (preprocessing.frames if options.all_steps else 1)
        sizes = [2 * branch] if options.fusion == "features" else [branch, branch]
        self.heads = nn.ModuleList(self._mlp(size, classes) for size in sizes)

    def _activation(self) -> nn.Module:
        return nn.SiLU() if self.options.activation == "silu" else nn.ReLU()

    def _conv_block(self, inputs: int, outputs: int) -> nn.Module:
        norm = nn.BatchNorm2d if self.options.batch_norm else nn.Identity
        return nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, padding=1),
            self._activation(),
            norm(outputs),
            nn.Conv2d(outputs, outputs, 3, padding=1),
            self._activation(),
            nn.MaxPool2d(2),
            norm(outputs),
        )

    def _lstm(self, inputs: int) -> nn.Module:
        both_ways = self.options.bidirectional
        return nn.LSTM(
            inputs,
            _LSTM_OUTPUTS // (1 + both_ways),
            num_layers=2,
            batch_first=True,
            dropout=self.options.dropout,
            bidirectional=both_ways,
        )

    def _mlp(self, inputs: int, classes: int) -> nn.Module:
        layers: list[nn.Module] = []
        for width in self.options.hidden_layers:
            layers += [nn.Linear(inputs, width), self._activation(), nn.Dropout(self.options.dropout)]
            inputs = width
        return nn.Sequential(*layers, nn.Linear(inputs, classes))

    def forward(self, skeleton: Tensor, crops: Tensor) -> Tensor:
        features = per_frame(self.cnn, crops.unsqueeze(-1) / (255 if self.options.gvar else 1000))
        steps = [self.joint_lstm(skeleton.flatten(2))[0], self.depth_lstm(features)[0]]
        branches = [s.flatten(1) if self.options.all_steps else s[:, -1] for s in steps]
        if self.options.fusion == "features":
            logits: Tensor = self.heads[0](torch.cat(branches, dim=1))
            return logits
        scores = [head(b).float().softmax(1) for head, b in zip(self.heads, branches, strict=True)]
        return torch.stack(scores).mean(0).clamp_min(1e-9).log()
