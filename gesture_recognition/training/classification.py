"""Teaching a classifier to name cut clips."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.clips import Clip
from ..core.frames import Array
from ..models.networks.base import Classifier
from ..preprocessing.inputs import build_inputs
from .augmentation import AUGMENTATIONS
from .clip_store import ClipStore
from .loop import Task, best_device
from .recipe import Recipe

Inputs = dict[str, Array]


def collate(samples: Sequence[Inputs]) -> list[Array]:
    return [np.stack([s[name] for s in samples], dtype=np.float32) for name in samples[0]]


def mixup_share(recipe: Recipe, rng: np.random.Generator) -> Array:
    """How much of each clip in a batch is its own, and not its neighbour's."""
    return np.array(rng.beta(recipe.mixup, recipe.mixup) if recipe.mixup else 1, np.float32)


def classification_loss(network: nn.Module, batch: list[Tensor], recipe: Recipe) -> Tensor:
    """`batch` is the network's inputs, the labels' numbers, and a `mixup_share`."""
    *inputs, targets, share = batch
    if recipe.mixup:
        inputs = [torch.lerp(values.roll(1, 0), values, share) for values in inputs]
    votes, own_loss = cast(Classifier, network).lesson(*inputs)
    theirs, ours = (
        torch.stack(
            [
                functional.cross_entropy(v.float(), wanted[: len(v)], label_smoothing=recipe.label_smoothing)
                for v in votes
            ]
        ).mean()
        for wanted in (targets.roll(1, 0), targets)
    )
    return torch.lerp(theirs, ours, share) + own_loss


def clip_task(
    recipe: Recipe, names: Sequence[str], labels: Sequence[str], train: list[Clip], validation: list[Clip]
) -> Task:
    """`names` are the network's inputs."""
    store = ClipStore(train, names, recipe.preprocessing, best_device())
    held_out = [build_inputs(clip, names, recipe.preprocessing) for clip in validation]
    targets = np.array([labels.index(clip.label) for clip in train])
    steps = max(1, len(train) // recipe.schedule.batch_size)

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        order = rng.permutation(len(train))[: steps * recipe.schedule.batch_size]
        changes = AUGMENTATIONS[recipe.augmentation](rng, len(order), recipe.preprocessing.frames)
        columns: list[Array] = [order, *(part.astype(np.float32) for part in changes), targets[order]]
        for parts in zip(*(np.split(column, steps) for column in columns), strict=True):
            yield [*parts, mixup_share(recipe, rng)]

    def loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
        rows, *changes, wanted, share = batch
        return classification_loss(network, [*store.batch(rows, changes), wanted, share], recipe)

    def validate(network: nn.Module) -> dict[str, float]:
        if not held_out:
            return {}
        guesses: list[int] = []
        for first in range(0, len(held_out), 32):
            parts = collate(held_out[first : first + 32])
            logits = network(*(torch.from_numpy(part).to(best_device()) for part in parts))
            guesses += logits.argmax(1).tolist()
        right = [labels[g] == clip.label for g, clip in zip(guesses, validation, strict=True)]
        return {"validation_accuracy": float(np.mean(right))}

    return Task(steps, batches, loss, validate)
