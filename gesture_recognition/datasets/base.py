"""A labelled set of clips, split by person."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError


@dataclass(frozen=True)
class ClipSet:
    """Splits load on demand, so that scoring never reads the training images."""

    credit: str
    labels: tuple[str, ...]
    train: Callable[[], list[Clip]]
    test: Callable[[], list[Clip]]
    is_built_in: bool = True
    """Whether it shows the built-in gestures, made with the right hand."""

    def of_people(self, people: Collection[str]) -> list[Clip]:
        return [clip for clip in self.train() + self.test() if clip.person in people]


def split_people(clips: list[Clip], held_out: set[str]) -> tuple[list[Clip], list[Clip]]:
    """Everyone else's clips, then those of the people held out."""
    people = {clip.person for clip in clips}
    if not held_out < people:
        raise SourceError(f"Cannot hold out {sorted(held_out)}: choose some, not all, of {sorted(people)}.")
    return (
        [clip for clip in clips if clip.person not in held_out],
        [clip for clip in clips if clip.person in held_out],
    )


def validation_people(clips: list[Clip], share: float) -> set[str]:
    """The same people for every seed and recipe, so that runs can be compared."""
    people = sorted({clip.person for clip in clips})
    count = max(1, round(share * len(people)))
    return {people[i] for i in np.random.default_rng(0).permutation(len(people))[:count]}
