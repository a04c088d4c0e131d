"""Frames with hands in, one event for each gesture out. Only stamps tell the time."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.errors import SettingsError, suggest
from ..core.frames import NS_PER_S, Array, Event, Frame, Hand
from ..core.labels import GESTURES
from ..models.model import Model
from ..preprocessing import inputs, skeleton
from .buffer import Sample, WindowedBuffer, to_clip
from .context import crossed, is_leaving, restlessness
from .gate import Gate, logit, sigmoid, threshold_for
from .settings import RecognizerSettings
from .spotters import LearnedSpotter, Metronome, MotionSpotter, Proposal, Spotter, Step
from .templates import Match, Templates, TemplateSpotter
from .view import View, in_zone

FORGET_S = 1.5
"""A hand unseen for this long is a new hand when it returns."""
MAX_HANDS = 8
_STRAIN_LOGITS = 6.0
_SETTLING_NS = NS_PER_S * 3 // 2
_EXIT_NS = NS_PER_S * 7 // 10
_MOST_WAIT_NS = 2 * NS_PER_S


@dataclass
class Track:
    metronome: Metronome
    spotter: Spotter
    taught: TemplateSpotter | None
    waiting: list[Event] = field(default_factory=list)
    """Built-in gestures held back while a taught one may be under way, or the hand may be leaving."""
    buffer: WindowedBuffer = field(default_factory=WindowedBuffer)
    gate: Gate = field(default_factory=Gate)
    settled_ns: int = 0
    """Movement before this was a gesture or its return, and so not restlessness."""


def check_vocabulary(model: Model, settings: RecognizerSettings) -> None:
    known = model.description.gestures
    for label in settings.gestures:
        if label not in (*known, "all"):
            raise SettingsError(f"gestures: the model has no '{label}'. {suggest(label, known)}")


class Recognizer:
    def __init__(self, model: Model, settings: RecognizerSettings | None = None) -> None:
        self.model = model
        self.settings = settings or RecognizerSettings()
        check_vocabulary(model, self.settings)
        self.tracks: dict[int, Track] = {}
        self.candidates: list[Event] = []
        """What the last frame considered, before the threshold and the vocabulary."""
        self.stamp_ns = 0
        self._templates = Templates(model.taught_gestures) if model.taught_gestures else None
        self._size = (0, 0)
        self._geometry: object = None
        self._view = View(0, mirrored=False)
        self._camera_shift = np.zeros(3, np.float32)

    @property
    def labels(self) -> tuple[str, ...]:
        """What can be published."""
        wanted = self.settings.gestures
        return self.model.description.gestures if "all" in wanted else wanted

    def process(self, frame: Frame) -> list[Event]:
        self.candidates = []
        if frame.stamp_ns == self.stamp_ns and self.tracks:
            return []
        self._forget(frame)
        hands = {hand.id: hand for hand in (frame.hands or ())[:MAX_HANDS]}
        for hand in hands.values():
            self._remember(frame, hand)
        threshold = threshold_for(self.model.description.decision.threshold, self.settings.sensitivity)
        events = []
        for hand_id, track in self.tracks.items():
            joints = track.buffer.samples[-1].joints if hand_id in hands else None
            for step in track.metronome.steps(frame.stamp_ns, joints):
                for candidate in self._consider(track, step):
                    self.candidates.append(candidate)
                    if track.gate.admit(candidate, threshold):
                        events.append(candidate)
        # Unwanted gestures pass the gate too, so that their return strokes stay silent.
        return [event for event in events if event.label in self.labels]

    def _forget(self, frame: Frame) -> None:
        """A looping bag or another camera mode must not look like a hand that jumped."""
        geometry = (frame.size, frame.mirrored, self.settings.camera_rotation_deg)
        if frame.stamp_ns < self.stamp_ns or geometry != self._geometry:
            self.tracks = {}
            self._view = View(self.settings.camera_rotation_deg, mirrored=frame.mirrored)
        self.stamp_ns, self._size, self._geometry = frame.stamp_ns, frame.size, geometry
        oldest_ns = frame.stamp_ns - FORGET_S * NS_PER_S
        self.tracks = {
            hand_id: track
            for hand_id, track in list(self.tracks.items())[-2 * MAX_HANDS :]
            if track.buffer.samples[-1].stamp_ns > oldest_ns
        }
        if self.tracks:
            self._camera_shift[:2] += frame.camera_shift
        else:
            self._camera_shift[:] = 0

    def _remember(self, frame: Frame, hand: Hand) -> None:
        images = inputs.buffered_images(frame, hand, self.model.images, self.model.description.preprocessing)
        joints = self._view.joints(hand.pixels - self._camera_shift)
        if hand.id not in self.tracks:
            taught = TemplateSpotter(self._templates) if self._templates else None
            self.tracks[hand.id] = Track(Metronome(frame.stamp_ns, joints), self._new_spotter(), taught)
        images = {name: self._view.image(image) for name, image in images.items()}
        sample = Sample(frame.stamp_ns, hand, joints, images, in_zone(frame, hand, self.settings))
        self.tracks[hand.id].buffer.append(sample)

    def _new_spotter(self) -> Spotter:
        if self.model.spotter is None:
            return MotionSpotter()
        return LearnedSpotter(self.model.spotter, self.model.description.decision.proposal_floor)

    def _consider(self, track: Track, step: Step) -> list[Event]:
        """The candidates that are due at this step."""
        proposal = track.spotter.step(step) if self.model.description.built_in else None
        if proposal and (samples := self._window(track, proposal.start_ns)):
            classified = self.model.classify(to_clip(samples), _handedness(samples))
            track.waiting.append(self._candidate(track, *self._fuse(classified, proposal), samples, proposal.end_ns))
        taught = self._taught_candidates(track, track.taught.step(step)) if track.taught else []
        if not track.waiting:
            return taught
        oldest = track.waiting[0]
        if track.taught and track.taught.is_under_way and not taught and step.stamp_ns - oldest.end_ns < _MOST_WAIT_NS:
            return []
        if is_leaving(oldest, track.buffer, self._size, self.settings.camera_rotation_deg):
            # It was a gesture if the hand stops in view, and none if it goes.
            track.waiting = [event for event in track.waiting if step.stamp_ns - event.end_ns < _EXIT_NS]
            return taught
        due, track.waiting = [replace(event, stamp_ns=self.stamp_ns) for event in track.waiting], []
        return due + taught

    def _taught_candidates(self, track: Track, match: Match | None) -> list[Event]:
        if match is None or not (samples := self._window(track, match.start_ns)):
            return []
        # Built-in gestures seen along the way were strokes of the taught one.
        track.waiting = [event for event in track.waiting if match.strain > 1 or event.end_ns < match.start_ns]
        evidence = logit(self.model.description.decision.threshold) + _STRAIN_LOGITS * (1 - match.strain)
        event = self._candidate(track, match.label, evidence, samples, match.end_ns)
        return [] if match.is_repeat else [event]

    def _candidate(self, track: Track, label: str, evidence: float, samples: list[Sample], end_ns: int) -> Event:
        decision, start_ns = self.model.description.decision, samples[0].stamp_ns
        doubt = decision.restlessness_weight * restlessness(track.buffer, track.settled_ns, start_ns)
        if (confidence := sigmoid(evidence - doubt)) >= decision.threshold:
            track.settled_ns = end_ns + _SETTLING_NS
        return describe_event(label, confidence, samples, (start_ns, max(start_ns, end_ns)), self.stamp_ns)

    def _window(self, track: Track, start_ns: int) -> list[Sample]:
        """The hand since `start_ns`; nothing if it does not count."""
        samples = track.buffer.between(start_ns, self.stamp_ns)
        if len(samples) < 3 or 2 * sum(sample.in_zone for sample in samples) < len(samples):
            return []
        others = (other.buffer for other in self.tracks.values() if other is not track)
        return [] if any(crossed(samples, other) for other in others) else samples

    def _fuse(self, classified: Array, proposal: Proposal) -> tuple[str, float]:
        """The best label, and its logit."""
        decision, labels = self.model.description.decision, self.model.labels
        evidence = np.array([decision.classifier_weight * logit(p) for p in classified])
        if proposal.scores is not None and self.model.description.spotter == "own":
            spotted = [logit(proposal.scores[GESTURES.index(label)]) for label in labels]
            evidence += decision.spotter_weight * np.array(spotted)
        best = int(evidence.argmax())
        return labels[best], float(evidence[best]) + decision.bias


def describe_event(
    label: str, confidence: float, samples: list[Sample], span_ns: tuple[int, int], stamp_ns: int
) -> Event:
    hand = samples[-1].hand
    measured = next((s.hand for s in reversed(samples) if not np.isnan(s.hand.points_m[0, 0])), hand)
    x, y, z = skeleton.palm_centre(measured.points_m).tolist()
    return Event(label, confidence, stamp_ns, *span_ns, hand.id, _handedness(samples), (x, y, z))


def _handedness(samples: list[Sample]) -> str:
    """The tracker's word or, failing that, what the joints show."""
    if stated := samples[-1].hand.handedness:
        return stated
    side = skeleton.rightness(np.stack([sample.joints for sample in samples])).mean()
    return "right" if side > 0 else "left" if side < 0 else ""
