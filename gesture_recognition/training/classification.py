"""Teaching a classifier to name cut clips."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.clips import Clip
from ..core.frames import Array
from ..preprocessing.inputs import build_inputs
from .augmentation import AUGMENTATIONS, Inputs
from .loop import Task, best_device
from .recipe import Recipe


def collate(samples: Sequence[Inputs]) -> list[Array]:
    return [np.stack([s[name] for s in samples], dtype=np.float32) for name in samples[0]]


def classification_loss(network: nn.Module, batch: list[Tensor], recipe: Recipe) -> Tensor:
    *inputs, targets = batch
    if recipe.mixup:
        share = float(torch.distributions.Beta(recipe.mixup, recipe.mixup).sample())
        inputs = [torch.lerp(values.roll(1, 0), values, share) for values in inputs]
    logits = network(*inputs).float()
    if recipe.mixup:
        targets = functional.one_hot(targets, logits.shape[1]).float()
        targets = torch.lerp(targets.roll(1, 0), targets, share)
    return functional.cross_entropy(logits, targets, label_smoothing=recipe.label_smoothing)


def clip_task(
    recipe: Recipe, names: Sequence[str], labels: Sequence[str], train: list[Clip], validation: list[Clip]
) -> Task:
    """`names` are the network's inputs."""
    samples, held_out = (
        [build_inputs(clip, names, recipe.preprocessing) for clip in clips] for clips in (train, validation)
    )
    targets = np.array([labels.index(clip.label) for clip in train])
    steps = max(1, len(train) // recipe.schedule.batch_size)
    augment = AUGMENTATIONS[recipe.augmentation]

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        # One batch shape all epoch long: each new shape costs a round of kernel set-up.
        order = rng.permutation(len(samples))[: steps * recipe.schedule.batch_size]
        for chosen in np.split(order, steps):
            yield [*collate([augment(samples[i], rng) for i in chosen]), targets[chosen]]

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

    return Task(steps, batches, lambda net, batch: classification_loss(net, batch, recipe), validate)
