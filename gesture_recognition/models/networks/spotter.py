"""A causal temporal convolution that says, at each step, which gesture has just been made."""

import torch
from pydantic import Field
from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.motion import FEATURES, TRAVELS

_SPANS = (1, 3, 6, 12, 24, 48)
"""Steps over which travel is added up. A slow sweep hardly moves in any one step."""
FORECAST_STEPS = (2, 5, 10)
_AGREEMENT_STEPS = 4
"""Members announce the same gesture a little apart, so each one's belief counts for this long."""


class SpotterOptions(Settings):
    members: int = Field(3, ge=1)
    width: int = 88
    hidden: int = 104
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 32, 3)
    dropout: float = 0.1


class Linears(nn.ModuleList):
    """A layer for each member, run as one product over (members, time, features)."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__(nn.Linear(inputs, outputs) for _ in range(members))

    def forward(self, steps: Tensor) -> Tensor:
        weights, biases = (torch.stack([getattr(each, name) for each in self]) for name in ("weight", "bias"))
        return torch.baddbmm(biases[:, None], steps, weights.transpose(1, 2))


def _delayed(history: Tensor, steps: int, lag: int, age: Tensor | None) -> Tensor:
    """The last `steps` of `history` as they were `lag` steps earlier; zero before the hand appeared."""
    earlier = history[:, history.shape[1] - steps - lag : history.shape[1] - lag]
    return earlier if age is None else earlier * (age >= lag).to(earlier.dtype)


class CausalBlock(nn.Module):
    def __init__(self, members: int, width: int, hidden: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.mix = nn.Sequential(Linears(members, 3 * width, hidden), nn.ReLU(), Linears(members, hidden, width))

    def forward(self, steps: Tensor, past: Tensor, age: Tensor | None) -> tuple[Tensor, Tensor]:
        now = self.norm(steps)
        history = torch.cat([past.to(now.dtype), now], dim=1)
        taps = [_delayed(history, now.shape[1], lag, age) for lag in (2 * self.dilation, self.dilation)]
        return steps + self.mix(torch.cat([*taps, now], dim=2)), history[:, now.shape[1] :]


class Spotter(nn.Module):
    """An ensemble of small members. Each errs in its own way on movement unlike any that it has learnt from.

    Its memory is a fixed window, so it cannot drift however long the stream runs. Its scores are a logit for each
    label, one for no gesture, and the log of the gesture's seconds.
    """

    def __init__(self, classes: int, options: SpotterOptions) -> None:
        super().__init__()
        self.options = options
        members = options.members
        width = options.width
        inputs = FEATURES + TRAVELS * (len(_SPANS) - 1)
        self.stem = nn.Sequential(Linears(members, inputs, 160), nn.ReLU(), Linears(members, 160, width))
        self.blocks = nn.ModuleList(CausalBlock(members, width, options.hidden, d) for d in options.dilations)
        self.norm = nn.LayerNorm(width)
        self.head = Linears(members, width, classes + 2)
        for member in self.head:
            nn.init.constant_(member.get_parameter("bias")[classes], 5.0)
        self.phase = Linears(members, width, 2 * classes + 1)
        """Only for training: which gesture is under way, or is being held or taken back."""
        self.forecast = Linears(members, width, 2 * len(FORECAST_STEPS))
        """Only for training: how far the palm goes, right and down, in each of the next `FORECAST_STEPS`."""
        self._memories = [(max(_SPANS), TRAVELS)] + [(2 * dilation, width) for dilation in options.dilations]
        self._memories.append((_AGREEMENT_STEPS - 1, classes))

    def blank_state(self) -> Tensor:
        return self.norm.bias.new_zeros(self.options.members, sum(steps * values for steps, values in self._memories))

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

    def _recalled(self, state: Tensor) -> list[Tensor]:
        parts = torch.split(state, [steps * values for steps, values in self._memories], dim=1)
        return [part.reshape(-1, *shape) for part, shape in zip(parts, self._memories, strict=True)]

    def _embed(self, features: Tensor, memories: list[Tensor], age: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        travelled, *pasts = memories
        features = features.expand(self.options.members, -1, -1)
        travelled = torch.cat([travelled, features[..., :TRAVELS]], dim=1)
        remembered = [travelled[:, -max(_SPANS) :]]
        # Whole features are dropped for a whole sequence: cheap, and no one cue can be relied on.
        rest = features[..., TRAVELS:]
        rest = rest * nn.functional.dropout(torch.ones_like(rest[:, :1]), self.options.dropout, self.training)
        steps = self.stem(torch.cat([self._travelled(travelled, features.shape[1], age), rest], dim=2))
        for block, past in zip(self.blocks, pasts, strict=True):
            steps, kept = block(steps, past, age)
            remembered.append(kept)
        return self.norm(steps), remembered

    def embed_packed(self, features: Tensor, age: Tensor) -> Tensor:
        """(members, time, width) for several hands end to end. `age` counts each step from its own hand's first."""
        return self._embed(features[None], self._recalled(self.blank_state())[:-1], age[None, :, None])[0]

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (1, time, FEATURES) and the state left by the steps before: scores, the next state and embeddings."""
        *memories, earlier_beliefs = self._recalled(state)
        embedding, remembered = self._embed(features, memories, None)
        scores = self.head(embedding)
        steps = features.shape[1]
        beliefs = torch.cat([earlier_beliefs, scores[..., :-1].softmax(-1)[..., :-1]], dim=1)
        recent = torch.stack([_delayed(beliefs, steps, lag, None) for lag in range(_AGREEMENT_STEPS)])
        agreed = recent.amax(0).mean(0, keepdim=True)
        silence = (1 - agreed.sum(-1, keepdim=True)).clamp_min(1e-4)
        logits = (torch.cat([agreed, silence], dim=2) + 1e-12).log()
        next_state = torch.cat([each.flatten(1) for each in (*remembered, beliefs[:, steps:])], dim=1)
        together = embedding.transpose(0, 1).flatten(1)[None]
        return torch.cat([logits, scores[..., -1:].mean(0, keepdim=True)], dim=2), next_state, together
