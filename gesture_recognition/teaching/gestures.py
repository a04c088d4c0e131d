"""From takes to a gesture's examples, with an estimate of how well it will work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.frames import Array
from ..core.labels import GESTURES
from ..models.model import EmbeddingNetwork, SpottingNetwork
from ..models.taught import Example
from ..preprocessing.motion import RATE_HZ
from ..preprocessing.skeleton import INDEX_TIP, normalise
from ..preprocessing.windows import POINTS, REST_STEPS, advances, at_progress, unrest, whole_window
from ..recognition.decoder import sigmoid
from ..recognition.likeness import NEVER, RESTLESS_LOGITS, Embedded, Prototypes, embed
from ..recognition.style import beliefs_over
from ..recognition.taught import PLAIN_MATCH
from ..simulation.camera import choreograph
from ..simulation.hand import film, joints_of
from ..simulation.styles import STYLES, Chooser

IDLE = "idle motion"
_STYLES_TRIED = 3
_TURNING_GAIN = 4.0
"""Logits by which takes must agree better when turned, to count at every angle."""
_CIRCLING_GAIN = 0.4
"""The same for arcs. Those that begin at different places are parts of a circle, and the whole of it counts too."""
_SHARPEST_RADIANS = 1.7
_LEAST_LAPS = 0.28
_STRAY = -8.0
"""A take that its fellows give no more than this is another gesture."""
_PLAINLY = 0.9
_SAME_MOVEMENT = 3.5
_CLEARANCE = 1.0
_HEADROOM = 3.0
"""A handicap leaves the usual take this far above the threshold."""
_TRAVEL_PALMS = (0.5, 2.0)
_HANDICAPS = (0.5, -2.0)
"""A resting hand may have any shape, but seldom draws a large figure from rest to rest."""
_MOST_RIVAL_UNREST = 1.5
_RIVAL_STRIDE = 0.25
_RIVAL_LENGTH_RATIO = 1.3
_MOST_RIVAL_WINDOWS = 6000


@dataclass
class Report:
    label: str
    takes: int
    strays: list[int] = field(default_factory=list)
    """The numbers of those that were left out."""
    reliability: float | None = None
    """The share of later attempts that it should find, from each take against the others; None for under three."""
    rivals: list[str] = field(default_factory=list)
    """What it is easily confused with."""


def _built_in_gestures() -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)
    for label in STYLES:
        for attempt in range(_STYLES_TRIED):
            motion = choreograph([label], Chooser(rng if attempt else None))
            yield label, film(joints_of(motion.at(np.arange(0.7, motion.now_s - 0.4, 1 / RATE_HZ))))


def _embedded(embedder: EmbeddingNetwork, takes: Sequence[Example]) -> Embedded:
    windows, lengths = zip(*(whole_window(take.joints) for take in takes), strict=True)
    return embed(embedder, np.array(windows), np.array(lengths), np.zeros(len(takes)))


def _against_the_others(embedder: EmbeddingNetwork, takes: Sequence[Example]) -> Array:
    """Each take's logit, had it been left out."""
    prototypes = Prototypes(embedder, [takes])
    embedded = _embedded(embedder, takes)
    return np.array([prototypes.logits(embedded, without=number)[number, 0] for number in range(len(takes))])


def _stretches(joints: Array, shortest: float, longest: float) -> Iterator[tuple[Array, float, int, float]]:
    """Each one's window, progress, steps, and unrest at its two ends."""
    progress = advances(joints).cumsum()
    if shortest < (whole := whole_window(joints))[1] < longest:
        yield *whole, 0, 0.0
    restless = np.pad(unrest(joints), (0, REST_STEPS + 1), mode="edge")
    for length in np.exp(np.arange(np.log(shortest) + 0.1, np.log(longest), np.log(_RIVAL_LENGTH_RATIO))):
        for start in np.arange(progress[0], progress[-1] - length, _RIVAL_STRIDE * length):
            first, last = np.searchsorted(progress, [start, start + length]).tolist()
            if (at_the_ends := restless[first] + restless[last + REST_STEPS]) < _MOST_RIVAL_UNREST:
                yield (
                    at_progress(joints, progress, start + np.linspace(0, length, POINTS)),
                    length,
                    last - first,
                    at_the_ends,
                )


def _rival_logits(
    embedder: EmbeddingNetwork, prototypes: Prototypes, rivals: Sequence[tuple[str, Array]]
) -> dict[str, Array]:
    """By each kind of rival, the most that any stretch of it gives each gesture."""
    span = (prototypes.lengths.min(), prototypes.lengths.max())
    found = [(name, *stretch) for name, joints in rivals for stretch in _stretches(joints, *span)]
    if not found:
        return {}
    thinned = found[:: 1 + len(found) // _MOST_RIVAL_WINDOWS]
    names, windows, lengths, steps, restless = map(np.array, zip(*thinned, strict=True))
    embedded = embed(embedder, windows, lengths, steps)
    logits = prototypes.logits(embedded) + prototypes.circling(embedded) - RESTLESS_LOGITS * restless[:, None]
    return {name: logits[names == name].max(axis=0) for name in dict.fromkeys(names.tolist())}


def _usual_handicap(takes: Sequence[Example]) -> float:
    if takes[0].circles:
        # Its round path earns the discount instead.
        return 0.0
    travels = [np.ptp(normalise(take.joints)[:, INDEX_TIP, :2], axis=0).max() for take in takes]
    return float(np.interp(np.median(travels), _TRAVEL_PALMS, _HANDICAPS))


def _laps(take: Example) -> float:
    """How far round the fingertip goes, in turns and with a sign; 0 unless it curves evenly one way."""
    path = whole_window(take.joints)[0][1::3, INDEX_TIP, :2] @ np.array([1, 1j])
    bends = np.angle(np.diff(path)[1:] * np.diff(path)[:-1].conj())
    is_round = np.abs(bends).max() < _SHARPEST_RADIANS and abs(bends.sum()) > 0.8 * np.abs(bends).sum()
    return float(bends.sum() / (2 * np.pi) * (len(bends) + 1) / len(bends) * is_round)


def _sifted(embedder: EmbeddingNetwork, takes: list[Example]) -> tuple[list[Example], Array, Report]:
    """One gesture's takes without strays, and each one's logit against the others."""
    report = Report(takes[0].label, len(takes))
    if len(takes) < 3:
        return takes, np.array([]), report
    logits = _against_the_others(embedder, takes)
    turned = [replace(take, turns=True) for take in takes]
    gain = (better := _against_the_others(embedder, turned)).mean() - logits.mean()
    # A tracker's stutter hides the curve of some takes.
    laps = np.median([laps for take in takes if (laps := _laps(take))] or 0)
    if abs(laps) > _LEAST_LAPS and gain > _CIRCLING_GAIN:
        takes = [replace(take, circles=int(np.sign(laps))) for take in turned]
        logits = _against_the_others(embedder, takes)
    elif gain > _TURNING_GAIN:
        takes = turned
        logits = better
    # If most are unlike each other, none is the stray.
    if np.median(logits) > 0:
        report.strays = np.flatnonzero(logits < _STRAY).tolist()
    report.takes -= len(report.strays)
    return [take for number, take in enumerate(takes) if number not in report.strays], logits, report


def learn_gestures(
    embedder: EmbeddingNetwork, takes: Sequence[Example], idle: Sequence[Array], *, beside_built_in: bool
) -> tuple[list[Example], list[Report]]:
    """Each is handicapped until idle motion and the built-in gestures do not set it off, if it can bear that."""
    labels = dict.fromkeys(take.label for take in takes)
    groups, own_logits, reports = zip(
        *(_sifted(embedder, [t for t in takes if t.label == n]) for n in labels), strict=True
    )
    prototypes = Prototypes(embedder, groups)
    others = [(IDLE, joints) for joints in idle] + list(_built_in_gestures() if beside_built_in else ())
    rival_logits = _rival_logits(embedder, prototypes, others)
    as_each = [prototypes.logits(_embedded(embedder, group)) for group in groups]
    examples = []
    for number, (group, own, report) in enumerate(zip(groups, own_logits, reports, strict=True)):
        rivals = {name: logits[number] for name, logits in rival_logits.items() if name != report.label}
        # With too few takes to leave one out, each is tried against itself.
        usual = float(np.median(own if len(own) else as_each[number][:, number]))
        wanted = _usual_handicap(group)
        # A built-in gesture wins against a weak match by itself, and one that is the same movement is being renamed.
        built_in = (logit - PLAIN_MATCH for name, logit in rivals.items() if name != IDLE and logit < _SAME_MOVEMENT)
        clear = max([rivals.get(IDLE, NEVER), *built_in])
        handicap = max(wanted, min(clear + _CLEARANCE, max(usual - _HEADROOM, 0)))
        examples += [replace(example, handicap=round(float(handicap), 2)) for example in group]
        report.rivals = [name for name, logit in rivals.items() if logit > (handicap if name == IDLE else usual - 2)]
        as_others = np.median(as_each[number], axis=0)
        report.rivals += [
            n for n, logit in zip(labels, as_others, strict=True) if n != report.label and logit > usual - 2
        ]
        if len(own):
            report.reliability = float(np.mean([sigmoid(logit - handicap) for logit in own]))
    return examples, list(reports)


def learn_style(spotter: SpottingNetwork, takes: Sequence[Example]) -> tuple[list[Example], Report]:
    """Takes of one built-in gesture, without those that show no movement or plainly another gesture."""
    report = Report(takes[0].label, len(takes))
    own = GESTURES.index(report.label)
    for number, take in enumerate(takes):
        peaks = np.max([belief.probabilities[: len(GESTURES)] for belief in beliefs_over(spotter, take.joints)], axis=0)
        is_another = peaks[own] < 0.5 and peaks.max() > _PLAINLY
        if is_another or unrest(take.joints).max() < 0.5:
            report.strays.append(number)
        if is_another:
            report.rivals = sorted({*report.rivals, GESTURES[peaks.argmax()]})
    report.takes -= len(report.strays)
    return [take for number, take in enumerate(takes) if number not in report.strays], report
