"""Adding a user's gestures and poses to a model, from a few takes and without PyTorch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..core.clips import Clip
from ..core.errors import SourceError
from ..core.frames import Array
from ..models.description import Taught
from ..models.folder import check_free, write_model
from ..models.model import Model
from ..models.taught import EXAMPLES, Example, pack
from ..preprocessing import skeleton
from ..preprocessing.motion import RATE_HZ
from ..recognition.poses import TaughtPoses, built_in_shape
from ..recognition.spotters import STEP_NS, Step
from ..recognition.templates import Templates, TemplateSpotter
from ..sources.synthetic.camera import choreograph
from ..sources.synthetic.hand import Z, film, joints_of, rotation
from ..sources.synthetic.styles import STYLES, Chooser
from .datasets.recorded import Take

MOST_EXAMPLES = 20
"""Of each label; every example costs a little in every frame."""
TOLERANCE, LEAST_TOLERANCE = 0.55, 0.18
_USUAL_SLACK, _SLACK_PER_SPREAD = 0.25, 1.5
_TURNS_DEG, _TURNING_GAIN, _MOST_TURNED = range(0, 360, 45), 0.75, 6
_CLEARANCE = 0.9
"""The tolerance stays this share of the way to the nearest thing that must not match."""
_POSE_TOLERANCE, _LONE_POSE_TOLERANCE = 0.2, 0.4
_STYLES_TRIED = 4


@dataclass
class Lesson:
    examples: list[tuple[str, Example]] = field(default_factory=list)
    """Each with its kind."""
    takes: Counter[str] = field(default_factory=Counter)
    """How many were used for each label."""
    warnings: list[str] = field(default_factory=list)

    def confuse(self, pairs: set[tuple[str, str]]) -> None:
        self.warnings += [f"'{label}' is easily confused with '{rival}'." for label, rival in sorted(pairs)]


def _steps(clip: Clip) -> Array:
    return skeleton.resample(clip.time_s, clip.joints, np.arange(clip.time_s[0], clip.time_s[-1], 1 / RATE_HZ))


def _trimmed(joints: Array) -> Array:
    """Without the rests at either end, which would delay a match and dilute it."""
    speeds = np.linalg.norm(np.diff(joints[..., :2], axis=0), axis=2).mean(axis=1)
    moving = np.flatnonzero(speeds >= 0.25 * np.percentile(speeds, 85))
    return joints[moving[0] : moving[-1] + 2]


def _best_fits(templates: Templates, joints: Array) -> Array:
    """Each example's least mismatch anywhere in a sequence."""
    spotter, joints = TemplateSpotter(templates), np.concatenate([joints[[0, 0]], joints, joints[[-1, -1]]])
    steps = (Step(index * STEP_NS, joints[index : index + 2], True) for index in range(len(joints) - 1))
    best: Array = np.min([spotter.mismatches(step) for step in steps], axis=0)
    return best


def _built_in_gestures() -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)
    for label in STYLES:
        for attempt in range(_STYLES_TRIED):
            motion = choreograph([label], Chooser(rng if attempt else None))
            yield label, film(joints_of(motion.at(np.arange(0.7, motion.now_s, 1 / RATE_HZ))))


def _turned(joints: Array, degrees: float) -> Array:
    """The same hand, along a path turned in the image."""
    path = (skeleton.palm_centre(joints) - skeleton.palm_centre(joints[0]))[:, None]
    turned: Array = joints - path + path @ rotation(Z, np.array(degrees)).T
    return turned


def _examples_of(lesson: Lesson, takes: Sequence[Take]) -> list[Example]:
    """One label's takes, with as much tolerance as they need to find each other."""
    label, sequences = takes[0].clip.label, [_steps(take.clip) for take in takes]
    variants = [[Example(label, TOLERANCE, _turned(_trimmed(s), turn)) for turn in _TURNS_DEG] for s in sequences]
    lesson.takes[label] = len(takes)
    if len(takes) < 3:
        return [each[0] for each in variants]
    templates = Templates([example for each in variants for example in each])
    fits = np.array([_best_fits(templates, s) for s in sequences]).reshape(len(takes), len(takes), -1)
    others = ~np.eye(len(takes), dtype=bool)
    # Takes that agree far better when turned, like circles begun anywhere, count at every angle.
    turns = len(_TURNS_DEG) if fits.min(axis=2)[others].mean() < _TURNING_GAIN * fits[others, 0].mean() else 1
    between = np.where(others, fits[..., :turns].min(axis=2), np.inf)
    alike = np.minimum(between.min(axis=0), between.min(axis=1)) <= 1.3 * TOLERANCE
    if not alike.any():
        raise SourceError(f"No two takes of '{label}' are alike. Record them again, each in the same way.")
    lesson.takes[label] = int(alike.sum())
    lesson.warnings += [
        f"{takes[n].name} is unlike the other takes of '{label}'; left out." for n in np.flatnonzero(~alike).tolist()
    ]
    tolerance = min(_USUAL_SLACK + _SLACK_PER_SPREAD * float(np.median(between.min(axis=1)[alike])), TOLERANCE)
    kept = np.flatnonzero(alike)[-(MOST_EXAMPLES if turns == 1 else _MOST_TURNED) :]
    return [replace(example, tolerance=tolerance) for n in kept for example in variants[n][:turns]]


def _learn_gestures(lesson: Lesson, takes: Sequence[Take], rivals: list[tuple[str, Array]]) -> None:
    """Each example's tolerance stops short of the nearest of `rivals` and of other labels' takes."""
    labels = sorted({take.clip.label for take in takes})
    examples = [e for label in labels for e in _examples_of(lesson, [t for t in takes if t.clip.label == label])]
    templates, rivals = Templates(examples), rivals + [(take.clip.label, _steps(take.clip)) for take in takes]
    fits, names = np.array([_best_fits(templates, joints) for _, joints in rivals]), np.array([n for n, _ in rivals])
    confusions = set()
    for example, mismatches in zip(examples, fits.T, strict=True):
        mismatches[names == example.label] = np.inf
        clear = float(mismatches.min()) * _CLEARANCE
        if clear < LEAST_TOLERANCE:
            confusions.add((example.label, str(names[mismatches.argmin()])))
        lesson.examples.append(
            ("gesture", replace(example, tolerance=min(example.tolerance, max(clear, LEAST_TOLERANCE))))
        )
    lesson.confuse(confusions)


def _learn_poses(lesson: Lesson, takes: Sequence[Take], *, built_in: bool) -> None:
    tolerance = _POSE_TOLERANCE if built_in else _LONE_POSE_TOLERANCE
    examples = [Example(t.clip.label, tolerance, skeleton.sample_evenly(t.clip.joints, 5)) for t in takes]
    poses, confusions = TaughtPoses(examples), set()
    for example in examples:
        lesson.examples.append(("pose", example))
        lesson.takes[example.label] += 1
        middle = example.joints[len(example.joints) // 2]
        for other, distance in zip(examples, poses.distances(middle), strict=True):
            if other.label > example.label and distance < 0.6 * _POSE_TOLERANCE:
                confusions.add((example.label, other.label))
        if built_in and not (named := built_in_shape(middle).label).startswith("fingers_"):
            confusions.add((example.label, named))
    lesson.confuse(confusions)


def study(takes: Sequence[Take], *, built_in: bool) -> Lesson:
    """`built_in` says whether the built-in vocabulary stays beside the new one."""
    lesson, newest = Lesson(), []
    for kind, label in sorted({(take.kind, take.clip.label) for take in takes if take.kind != "idle"}):
        newest += [take for take in takes if (take.kind, take.clip.label) == (kind, label)][-MOST_EXAMPLES:]
    if gestures := [take for take in newest if take.kind == "gesture"]:
        others = [("idle motion", _steps(take.clip)) for take in takes if take.kind == "idle"]
        _learn_gestures(lesson, gestures, others + list(_built_in_gestures() if built_in else ()))
    if poses := [take for take in newest if take.kind == "pose"]:
        _learn_poses(lesson, poses, built_in=built_in)
    if not lesson.examples:
        raise SourceError("There is only idle motion to learn from. Record a gesture or a pose too.")
    return lesson


def teach(base: Model, takes: Sequence[Take], output: Path, *, replace_vocabulary: bool = False) -> Lesson:
    """Write a copy of `base` that knows the takes too, or only them. Its networks do not change."""
    check_free(output)
    built_in = base.description.built_in and not replace_vocabulary
    lesson = study(takes, built_in=built_in)
    new = {example.label for _, example in lesson.examples}
    known = [("gesture", e) for e in base.taught_gestures] + [("pose", e) for e in base.taught_poses]
    examples = [(k, e) for k, e in known if e.label not in new and not replace_vocabulary] + lesson.examples
    taught = tuple(Taught.model_validate({"kind": k, "label": e.label, "tolerance": e.tolerance}) for k, e in examples)
    description = base.description.model_copy(update={"taught": taught, "built_in": built_in})
    write_model(output, description, base.files.contents | {EXAMPLES: pack([e for _, e in examples])})
    return lesson
