"""Teaching the classifier on windows like those that the spotter proposes, wrong ones too."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch

from ...core.clips import Clip
from ...core.frames import Array
from ...core.labels import GESTURES, NO_GESTURE
from ...models.networks.spotter import Spotter
from ...preprocessing.inputs import HAND_CROP, build_inputs
from ...preprocessing.motion import RATE_HZ, hold_lost, motion_features
from ..augmentation import spoil_depth
from ..classification import Inputs, classification_loss, collate, mixup_share
from ..loop import Task
from ..recipe import Recipe
from .spotting import STREAM_STEPS
from .stitching import Stitcher, Stream

LABELS = (*GESTURES, NO_GESTURE)
_FALSE_WINDOWS_PER_STREAM = 2


def _window(stream: Stream, first: int, last: int, label: str) -> Clip | None:
    steps = slice(max(0, min(first, last - 4)), last + 1)
    joints, crops = stream.joints[steps], stream.crops[steps]
    if np.isfinite(joints[:, 0, 0]).sum() < 2:
        return None
    filmed = [crop for crop in crops if crop is not None]
    images = {HAND_CROP: np.stack(filmed)} if len(filmed) > 0.7 * len(crops) else {}
    return Clip(np.arange(len(joints)) / RATE_HZ, joints, images, label)


def _windows(stream: Stream, spotter: Spotter, rng: np.random.Generator) -> Iterator[Clip | None]:
    """Each gesture as the spotter would cut it, then the moments that tempt it most otherwise."""
    features = torch.from_numpy(motion_features(*hold_lost(stream.joints)))[None]
    with torch.no_grad():
        outputs = spotter(features, spotter.blank_state(1))[0][0].numpy()
    temptation = outputs[:, : len(GESTURES)].max(axis=1) - outputs[:, len(GESTURES)]
    temptation += rng.gumbel(size=len(temptation))
    lengths = np.exp(outputs[:, -1].clip(max=1.6)) * RATE_HZ

    def cut(last: int, label: str) -> Clip | None:
        return _window(stream, last - int(lengths[last] * rng.uniform(0.8, 1.25)), last, label)

    for mark in stream.marks:
        earliest, latest = max(0, round(mark.earliest_s * RATE_HZ)), round(mark.latest_s * RATE_HZ)
        if latest + 1 < len(temptation):
            yield cut(earliest + int(temptation[earliest : latest + 1].argmax()) + 1, mark.label)
        temptation[max(0, earliest - 4) : latest + 6] = -np.inf
    for _ in range(_FALSE_WINDOWS_PER_STREAM):
        last = int(temptation.argmax())
        yield cut(last, NO_GESTURE)
        temptation[max(0, last - 10) : last + 10] = -np.inf


def window_task(recipe: Recipe, names: tuple[str, ...], stitcher: Stitcher, spotter: Spotter, steps: int) -> Task:
    def samples(rng: np.random.Generator) -> Iterator[tuple[Inputs, int]]:
        while True:
            for clip in _windows(stitcher.stream(STREAM_STEPS, rng), spotter, rng):
                if clip is not None:
                    inputs = build_inputs(spoil_depth(clip, rng), names, recipe.preprocessing)
                    yield inputs, LABELS.index(clip.label)

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        source = samples(rng)
        for _ in range(steps):
            inputs, targets = zip(*(next(source) for _ in range(recipe.schedule.batch_size)), strict=True)
            yield [*collate(cast(tuple[Inputs], inputs)), np.array(targets), mixup_share(recipe, rng)]

    return Task(steps, batches, lambda network, batch: classification_loss(network, batch, recipe))
