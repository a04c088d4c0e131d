"""Teaching the classifier on windows like those that the spotter proposes, wrong ones too."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from ...core.clips import Clip
from ...core.frames import Array
from ...core.labels import GESTURES, NO_GESTURE
from ...models.networks.spotter import Spotter
from ...preprocessing import skeleton
from ...preprocessing.inputs import HAND_CROP, Preprocessing, build_inputs
from ...preprocessing.motion import RATE_HZ
from ...simulation.render import sketch_depth
from ..augmentation import another_person, spoil_depth
from ..classification import classification_loss, mixup_share
from ..loop import Task
from ..recipe import Recipe, StreamRecipe
from .episodes import ANYTHING
from .filming import Visit, film_visit
from .variation import Repertoire

LABELS = (*GESTURES, NO_GESTURE)
_LEAST_HARDNESS = -3.0
"""The spotter's logit from which a moment without a gesture is a hard negative."""
_POOL = 2000
_USES = 3
"""Making a window costs more than learning from it, so each is used about this often."""
_RECORDED_DEPTH = 0.6
"""Of the windows with depth; for the others it is drawn, so that having depth says nothing of the label."""


def _windows(visit: Visit, spotter: Spotter, rng: np.random.Generator) -> Iterator[Clip]:
    """Each gesture as the spotter would cut it, then its hard negatives."""
    with torch.no_grad():
        scores = spotter(torch.from_numpy(visit.steps.features())[None], spotter.blank_state())[0][0].numpy()
    hardness = scores[:, : len(GESTURES)].max(axis=1) - scores[:, len(GESTURES)] + rng.gumbel(size=len(scores)) / 2
    lengths = np.exp(scores[:, -1].clip(max=1.7)) * RATE_HZ
    ends = []
    for mark in visit.marks:
        earliest, latest = (max(round(time_s * RATE_HZ), 0) for time_s in (mark.earliest_s, mark.latest_s))
        if mark.label != ANYTHING and earliest < len(scores):
            # The recognizer does not wait once the spotter is sure.
            ends.append((earliest + int(hardness[earliest : latest + 1].clip(max=2.2).argmax()), mark.label))
        hardness[max(earliest - 4, 0) : latest + 6] = -np.inf
    while hardness[last := int(hardness.argmax())] > _LEAST_HARDNESS:
        ends.append((last, NO_GESTURE))
        hardness[max(last - 15, 0) : last + 15] = -np.inf
    for last, label in ends:
        first = last - max(int(lengths[last] * rng.uniform(0.8, 1.25)), 4)
        if clip := visit.steps.clip(first, last + int(rng.integers(2))):
            yield replace(clip, label=label)


def _with_depth(clip: Clip, settings: Preprocessing) -> Clip:
    """Only as many crops as the network looks at."""
    if HAND_CROP in clip.images:
        return replace(clip, images={HAND_CROP: skeleton.sample_evenly(clip.images[HAND_CROP], settings.frames // 2)})
    joints = skeleton.resample(clip.time_s, clip.joints, skeleton.sample_evenly(clip.time_s, settings.frames // 2))
    return replace(clip, images={HAND_CROP: np.stack([sketch_depth(each, settings.crop_side) for each in joints])})


def window_task(
    recipe: Recipe, names: tuple[str, ...], repertoire: Repertoire, spotter: Spotter, streams: StreamRecipe
) -> Task:
    size = recipe.schedule.batch_size
    with_depth = max(round(size * streams.depth_share), 2) if "gvar" in names else 0
    recorded = round(with_depth * _RECORDED_DEPTH)

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        everything, filmed, drawn = (deque[Clip](maxlen=_POOL) for _ in range(3))
        made = 0
        for step in range(streams.steps_per_epoch):
            while made < (step + 2 * _USES) * size / _USES:
                for clip in _windows(film_visit(repertoire, rng), spotter, rng):
                    made += 1
                    everything.append(replace(clip, images={}))
                    if clip.images:
                        filmed.append(_with_depth(clip, recipe.preprocessing))
                    elif rng.random() < (with_depth - recorded) / size:
                        drawn.append(_with_depth(clip, recipe.preprocessing))
            pools = [filmed] * recorded + [drawn] * (with_depth - recorded) + [everything] * (size - with_depth)
            clips = [pool[rng.integers(len(pool))] for pool in (each or everything for each in pools)]
            clips = [clip.flipped() if rng.random() < 0.5 else clip for clip in clips]
            clips = [spoil_depth(replace(c, joints=another_person(c.joints, rng, 0.4)), rng) for c in clips]
            inputs = [
                [
                    build_inputs(c, [name], recipe.preprocessing)[name]
                    for c in clips[: with_depth if name == "gvar" else size]
                ]
                for name in names
            ]
            targets = np.array([LABELS.index(clip.label) for clip in clips])
            yield [*(np.stack(each, dtype=np.float32) for each in inputs), targets, mixup_share(recipe, rng)]

    return Task(streams.steps_per_epoch, batches, lambda network, batch: classification_loss(network, batch, recipe))
