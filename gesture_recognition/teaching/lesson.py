"""Adding a user's gestures and poses to a model and taking them out again, without PyTorch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..core.errors import SettingsError, SourceError, suggest
from ..datasets.recorded import Take
from ..models.description import Description
from ..models.folder import ModelFiles, changing, check_free, write_model
from ..models.model import Model
from ..models.taught import Example, is_examples, pack, unpack
from ..preprocessing import skeleton
from ..preprocessing.motion import at_rate
from . import poses
from .gestures import IDLE, Report, learn_gestures, learn_style

MOST_EXAMPLES = 20
"""Of each label; the newest are used."""
MOST_LABELS = 100
_LONGEST_TAKE_S = 30
_POOR = 0.8

Examples = list[tuple[str, Example]]
"""Each with its kind."""


@dataclass
class Lesson:
    examples: Examples = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """What was learnt, and how well."""
    warnings: list[str] = field(default_factory=list)
    """Each with what to do about it."""

    def add(self, report: Report, names: Sequence[str]) -> None:
        label = report.label
        estimate = "" if report.reliability is None else f"; it should find about {report.reliability:.0%} of attempts"
        self.lines.append(f"Learnt '{label}' from {report.takes} takes{estimate}.")
        self.warnings += [f"{names[n]} is unlike the other takes of '{label}'; left out." for n in report.strays]
        if report.reliability is not None and report.reliability < _POOR:
            self.warnings.append(
                f"'{label}' is poor, because its takes differ. Add five more, each begun at the same place and with "
                "the same hand shape, or choose a larger movement."
            )
        for rival in report.rivals:
            cure = "Make it larger, or give it a hand shape of its own." if rival == IDLE else "Change one of them."
            self.warnings.append(f"'{label}' is easily confused with '{rival}'. {cure}")


def stored(files: ModelFiles) -> Examples:
    return [(kind, example) for kind in ("gesture", "pose") for example in unpack(files, kind)]


def example_of(take: Take) -> Example:
    clip = take.clip
    if skeleton.is_seen(clip.joints).sum() < 2 or not 0 < clip.time_s[-1] - clip.time_s[0] < _LONGEST_TAKE_S:
        raise SourceError(f"{take.name} shows no hand, or is over {_LONGEST_TAKE_S} s long. Move it away.")
    steps = at_rate(clip)
    return Example(clip.label, skeleton.sample_evenly(steps, poses.FRAMES) if take.kind == "pose" else steps)


def is_among(example: Example, others: Sequence[Example]) -> bool:
    return any(example.label == other.label and np.array_equal(example.joints, other.joints) for other in others)


def study(model: Model, takes: Sequence[Take], known: Examples, *, built_in: bool) -> Lesson:
    """`takes` are added to what is `known`. `built_in` says whether the model's own vocabulary stays."""
    groups: dict[tuple[str, str], list[tuple[str, Example]]] = defaultdict(list)
    for kind, example in known:
        groups[kind, example.label].append(("An earlier take", example))
    given = {(take.kind, take.clip.label) for take in takes if take.kind != "idle"}
    if not given:
        raise SourceError("There is only idle motion to learn from. Record a gesture or a pose too.")
    if len(given | groups.keys()) > MOST_LABELS:
        raise SourceError(f"A model is taught {MOST_LABELS} labels at most. Forget some, or train a whole network.")
    for take in (take for take in takes if take.kind != "idle"):
        group = groups[take.kind, take.clip.label]
        if not is_among(example := example_of(take), [each for _, each in group]):
            group[:] = [*group, (take.name, example)][-MOST_EXAMPLES:]

    lesson = Lesson()

    def keep(kind: str, examples: list[Example], reports: list[Report]) -> None:
        for report in reports:
            names, before = zip(*groups[kind, report.label], strict=True)
            if (kind, report.label) in given:
                lesson.add(report, names)
                lesson.examples += [(kind, example) for example in examples if example.label == report.label]
            else:
                lesson.examples += [(kind, example) for example in before]

    new_gestures = []
    new_poses = []
    for (kind, label), group in groups.items():
        examples = [replace(example, turns=False, circles=0) for _, example in group]
        if kind == "pose":
            new_poses += examples
        elif built_in and model.spotter and model.has_built_in(label):
            examples, report = learn_style(model.spotter, examples)
            keep(kind, examples, [report])
        else:
            new_gestures += examples
    if new_gestures:
        idle = [example_of(take).joints for take in takes if take.kind == "idle"]
        keep("gesture", *learn_gestures(model.embedder, new_gestures, idle, beside_built_in=built_in))
    if new_poses:
        keep("pose", *poses.learn_poses(new_poses, model if built_in else None))
    return lesson


def _with_examples(files: ModelFiles, examples: Examples, *, built_in: bool) -> tuple[Description, dict[str, bytes]]:
    taught, file = pack(examples)
    contents = {name: content for name, content in files.contents.items() if not is_examples(name)}
    return files.description.model_copy(update={"taught": taught, "built_in": built_in}), contents | file


def teach(base: Model, takes: Sequence[Take], output: Path, *, replace_vocabulary: bool = False) -> Lesson:
    """Write a copy of `base` that knows the takes too, or only them. A label that it had is taught anew."""
    check_free(output)
    built_in = base.description.built_in and not replace_vocabulary
    labels = {take.clip.label for take in takes if take.kind != "idle"}
    known = [] if replace_vocabulary else [(kind, e) for kind, e in stored(base.files) if e.label not in labels]
    lesson = study(base, takes, known, built_in=built_in)
    write_model(output, *_with_examples(base.files, lesson.examples, built_in=built_in))
    return lesson


def update(name: str, takes: Sequence[Take]) -> Lesson:
    """Add takes to a model in place."""
    with changing(name) as (files, rewrite):
        built_in = files.description.built_in
        lesson = study(Model(files), takes, stored(files), built_in=built_in)
        rewrite(*_with_examples(files, lesson.examples, built_in=built_in))
    return lesson


def forget(name: str, labels: Sequence[str]) -> None:
    with changing(name) as (files, rewrite):
        known = dict.fromkeys(entry.label for entry in files.description.taught)
        for label in labels:
            if label not in known:
                raise SettingsError(
                    f"{name} was not taught '{label}'. {suggest(label, known) if known else ''}".strip()
                )
        kept = [(kind, example) for kind, example in stored(files) if example.label not in labels]
        if not (kept or files.description.built_in):
            raise SettingsError(f"{name} would recognise nothing. Delete its folder instead.")
        rewrite(*_with_examples(files, kept, built_in=files.description.built_in))
