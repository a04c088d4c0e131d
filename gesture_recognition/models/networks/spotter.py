"""A causal temporal convolution that says, at each step, which gesture has just been made."""

import torch
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.motion import FEATURES, TRAVELS

_SPANS = (1, 3, 6, 12, 24, 48)
"""Steps over which travel is added up. A slow sweep hardly moves in any one step."""


class SpotterOptions(Settings):
    width: int = 128
    hidden: int = 160
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 32, 3)
    dropout: float = 0.1


def _delayed(history: Tensor, steps: int, lag: int, age: Tensor | None) -> Tensor:
    """The last `steps` of `history` as they were `lag` steps earlier; zero before the hand appeared."""
    earlier = history[:, history.shape[1] - steps - lag : history.shape[1] - lag]
    return earlier if age is None else earlier * (age >= lag).to(earlier.dtype)


class CausalBlock(nn.Module):
    def __init__(self, width: int, hidden: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, hidden), nn.ReLU(), nn.Linear(hidden, width))

    def forward(self, steps: Tensor, past: Tensor, age: Tensor | None) -> tuple[Tensor, Tensor]:
        now = self.norm(steps)
        history = torch.cat([past.to(now.dtype), now], dim=1)
        taps = [_delayed(history, now.shape[1], lag, age) for lag in (2 * self.dilation, self.dilation)]
        return steps + self.mix(torch.cat([*taps, now], dim=2)), history[:, now.shape[1] :]


class Spotter(nn.Module):
    """Its memory is a fixed window, so it cannot drift however long the stream runs.

    Its scores are a logit for each label, one for no gesture, and the log of the gesture's seconds.
    """

    def __init__(self, classes: int, options: SpotterOptions) -> None:
        super().__init__()
        self.options = options
        width = options.width
        inputs = FEATURES + TRAVELS * (len(_SPANS) - 1)
        self.stem = nn.Sequential(nn.Linear(inputs, 160), nn.ReLU(), nn.Linear(160, width))
        self.blocks = nn.ModuleList(CausalBlock(width, options.hidden, d) for d in options.dilations)
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, classes + 2)
        nn.init.constant_(self.head.bias[classes], 5.0)
        self.phase = nn.Linear(width, 2 * classes + 1)
        """Only for training: which gesture is under way, or is being held or taken back."""
        self._memories = [(max(_SPANS), TRAVELS)] + [(2 * dilation, width) for dilation in options.dilations]

    def blank_state(self, batch: int) -> Tensor:
        return self.head.bias.new_zeros(batch, sum(steps * values for steps, values in self._memories))

    def _travelled(self, history: Tensor, steps: int, age: Tensor | None) -> Tensor:
        totals = history.cumsum(dim=1)
        if age is None:
            starts = [_delayed(totals, steps, span, None) for span in _SPANS]
        else:
            now = torch.arange(max(_SPANS), totals.shape[1], device=age.device)[:, None]
            firsts = (now - (age + 1).clamp_max(span) for span in _SPANS)
            starts = [totals.gather(1, first.expand(-1, -1, TRAVELS)) for first in firsts]
        scaled = torch.cat([(totals[:, -steps:] - s) * 5 / n**0.7 for s, n in zip(starts, _SPANS, strict=True)], dim=2)
        return scaled.sign() * scaled.abs().log1p()

    def embed(self, features: Tensor, state: Tensor, age: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(batch, time, FEATURES) and the state left by the steps before.

        Training packs several hands into one row. `age` then counts each step from its own hand's first.
        """
        parts = torch.split(state, [steps * values for steps, values in self._memories], dim=1)
        travelled, *pasts = (part.reshape(-1, *shape) for part, shape in zip(parts, self._memories, strict=True))
        travelled = torch.cat([travelled, features[..., :TRAVELS]], dim=1)
        states = [travelled[:, -max(_SPANS) :]]
        # Whole features are dropped for a whole sequence: cheap, and no one cue can be relied on.
        rest = features[..., TRAVELS:]
        rest = rest * nn.functional.dropout(torch.ones_like(rest[:, :1]), self.options.dropout, self.training)
        steps = self.stem(torch.cat([self._travelled(travelled, features.shape[1], age), rest], dim=2))
        for block, past in zip(self.blocks, pasts, strict=True):
            steps, remembered = block(steps, past, age)
            states.append(remembered)
        return self.norm(steps), torch.cat([each.flatten(1).float() for each in states], dim=1)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        embedding, next_state = self.embed(features, state)
        return self.head(embedding), next_state, embedding
