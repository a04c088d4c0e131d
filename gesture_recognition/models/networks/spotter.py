"""A causal temporal convolution that says, at each step, which gesture has just been made."""

import torch
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.motion import FEATURES


class SpotterOptions(Settings):
    width: int = 96
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 3)
    dropout: float = 0.1


class CausalBlock(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, 128), nn.ReLU(), nn.Linear(128, width))

    def forward(self, steps: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        history = torch.cat([past.to(steps.dtype), self.norm(steps)], dim=1)
        gap = self.dilation
        taps = [history[:, : -2 * gap], history[:, gap:-gap], history[:, 2 * gap :]]
        return steps + self.mix(torch.cat(taps, dim=2)), history[:, -2 * gap :]


class Spotter(nn.Module):
    """Its memory is a fixed window, so it cannot drift however long the stream runs.

    Outputs are a logit for each label, one for no gesture, and the log of the gesture's seconds.
    """

    def __init__(self, classes: int, options: SpotterOptions) -> None:
        super().__init__()
        self.options = options
        self.stem = nn.Sequential(nn.Linear(FEATURES, 160), nn.ReLU(), nn.Linear(160, options.width))
        self.blocks = nn.ModuleList(CausalBlock(options.width, d) for d in options.dilations)
        self.norm = nn.LayerNorm(options.width)
        self.head = nn.Linear(options.width, classes + 2)
        nn.init.constant_(self.head.bias[classes], 5.0)

    def blank_state(self, batch: int) -> Tensor:
        return self.head.bias.new_zeros(batch, 2 * sum(self.options.dilations), self.options.width)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, time, FEATURES) and the state left by the steps before."""
        pasts = torch.split(state, [2 * dilation for dilation in self.options.dilations], dim=1)
        # Whole features are dropped for a whole sequence: cheap, and no one cue can be relied on.
        kept = nn.functional.dropout(torch.ones_like(features[:, :1]), self.options.dropout, self.training)
        steps, states = self.stem(features * kept), []
        for block, past in zip(self.blocks, pasts, strict=True):
            steps, remembered = block(steps, past)
            states.append(remembered)
        return self.head(self.norm(steps)), torch.cat(states, dim=1)
