"""Frames with hands in, one event for each gesture out. Only stamps tell the time."""

import math
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..core.errors import SettingsError, suggest
from ..core.frames import NS_PER_S, Array, Event, Frame
from ..core.labels import GESTURES, gesture_of
from ..models.model import Model
from .crossing import crossed
from .decoder import Decoder, fuse, logit, sigmoid
from .history import HandHistory, Histories, Sample, Step, describe_event, handedness
from .settings import RecognizerSettings
from .spotters import LearnedSpotter, MotionSpotter, Proposal, Spotter
from .style import Style, StyleSpotter
from .taught import PLAIN_MATCH, Match, TaughtGestures, TaughtSpotter

_MOST_WAIT_NS = 5 * NS_PER_S
_SURE = 0.9
_STROKE_DELAY_NS = NS_PER_S * 3 // 10


@dataclass(frozen=True)
class Miss:
    event: Event
    reason: str


@dataclass
class _Listener:
    """What follows one hand's steps."""

    spotter: Spotter
    decoder: Decoder
    taught: TaughtSpotter | None
    style: StyleSpotter | None
    waiting: list[Event] = field(default_factory=list)
    """Built-in gestures held back while a taught one may be under way."""
    taught_until_ns: float = -math.inf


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
        self.histories = Histories(model.images, model.description.preprocessing)
        self.candidates: list[Event] = []
        """What the last frame considered, before the threshold and the vocabulary."""
        self.misses: list[Miss] = []
        """What the last frame saw and did not publish."""
        self._listeners: WeakKeyDictionary[HandHistory, _Listener] = WeakKeyDictionary()
        own_ways = [example for example in model.taught_gestures if model.has_built_in(example.label)]
        new = [example for example in model.taught_gestures if not model.has_built_in(example.label)]
        self._taught = TaughtGestures(model.embedder, new) if new else None
        self._style = Style(model.spotter, own_ways) if own_ways and model.spotter else None
        gestures = [gesture_of(label) for label in model.labels]
        self._spotted_as = [] if None in gestures else [GESTURES.index(gesture) for gesture in gestures]
        """Which of the spotter's scores stands for each of the classifier's labels."""

    @property
    def labels(self) -> tuple[str, ...]:
        """What can be published."""
        wanted = self.settings.gestures
        return self.model.description.gestures if "all" in wanted else wanted

    def scores(self) -> Array:
        """The spotter's present belief in each built-in gesture, for the likeliest hand."""
        spotters = (self._listeners[history].spotter for history in self.histories)
        beliefs = [spotter.scores for spotter in spotters if isinstance(spotter, LearnedSpotter)]
        highest: Array = np.max([np.zeros(len(GESTURES)), *beliefs], axis=0)
        return highest

    def process(self, frame: Frame) -> list[Event]:
        self.candidates = []
        self.misses = []
        return self._decide() if self.histories.add(frame, self.settings) else []

    def finish(self) -> list[Event]:
        """A recording may end on a gesture's last frame. Decide as if every hand had gone out of sight there."""
        self.candidates = []
        self.misses = []
        self.histories.lose_all()
        return self._decide()

    def _decide(self) -> list[Event]:
        events = []
        for history in self.histories:
            if history not in self._listeners:
                self._listeners[history] = self._new_listener()
            listener = self._listeners[history]
            for step in history.new_steps:
                for candidate in self._consider(history, listener, step):
                    if reason := self._objection(history, candidate) or self._refusal(listener, candidate):
                        self.misses.append(Miss(candidate, reason))
                    else:
                        events.append(candidate)
        return events

    def _objection(self, history: HandHistory, candidate: Event) -> str:
        """Why this hand did not count at the time, if it did not."""
        samples = history.between(candidate.start_ns, candidate.stamp_ns)
        outside = [sample.outside for sample in samples if sample.outside]
        if 2 * len(outside) > len(samples):
            return outside[len(outside) // 2]
        if samples and any(crossed(samples, other) for other in self.histories if other is not history):
            return "two hands crossed"
        return ""

    def _refusal(self, listener: _Listener, candidate: Event) -> str:
        self.candidates.append(candidate)
        refusal = listener.decoder.refusal(candidate, self.settings.sensitivity)
        if listener.style and not refusal:
            listener.style.note_event(candidate.end_ns)
        return refusal or ("" if candidate.label in self.labels else "not among the gestures in use")

    def _new_listener(self) -> _Listener:
        decision = self.model.description.decision
        network = self.model.spotter
        return _Listener(
            LearnedSpotter(network, decision.proposal_floor) if network else MotionSpotter(),
            Decoder(decision),
            TaughtSpotter(self._taught) if self._taught else None,
            StyleSpotter(self._style) if self._style else None,
        )

    def _consider(self, history: HandHistory, listener: _Listener, step: Step) -> list[Event]:
        """The candidates that are due at this step."""
        proposal = listener.spotter.step(step) if self.model.description.built_in else None
        # What mostly lies within a taught gesture was one of its strokes.
        if proposal and proposal.start_ns + proposal.end_ns > 2 * listener.taught_until_ns:
            listener.waiting += self._classified(history, proposal, step.stamp_ns)
        if listener.style and isinstance(listener.spotter, LearnedSpotter):
            rescued = self._matched(history, listener.style.step(step, listener.spotter.belief))
            listener.waiting += [event for event in rescued if event.start_ns > listener.taught_until_ns]
        match = listener.taught.step(step) if listener.taught else None
        if match and match.logit > 0 and not self._displaces(match, listener):
            match = None
        taught = self._matched(history, match)
        may_be_taught = listener.taught and listener.taught.is_under_way and not (match and match.logit > 0)
        if may_be_taught and listener.waiting and step.stamp_ns - listener.waiting[0].end_ns < _MOST_WAIT_NS:
            return taught
        due = [replace(event, stamp_ns=self.histories.stamp_ns) for event in listener.waiting]
        listener.waiting = []
        return sorted(due + taught, key=lambda event: event.end_ns)

    def _displaces(self, match: Match, listener: _Listener) -> bool:
        """Whether a taught gesture stands. If so, the built-in ones within it were only its strokes."""
        if not match.has_strokes:
            return True
        strokes_ns = range(match.start_ns, match.end_ns + _STROKE_DELAY_NS)
        strokes = [event for event in listener.waiting if event.end_ns in strokes_ns]
        if match.logit < PLAIN_MATCH and any(e.confidence > min(_SURE, sigmoid(match.logit)) for e in strokes):
            return False
        listener.waiting = [event for event in listener.waiting if event not in strokes]
        listener.taught_until_ns = match.end_ns
        return True

    def _classified(self, history: HandHistory, proposal: Proposal, now_ns: int) -> list[Event]:
        samples = self._window(history, proposal.start_ns)
        if not samples or (clip := history.clip(proposal.start_ns, now_ns)) is None:
            return []
        classified = self.model.classify(clip, handedness(samples))
        spotted = proposal.scores[self._spotted_as] if proposal.scores is not None and self._spotted_as else None
        best, confidence = fuse(self.model.description.decision, classified, spotted)
        return [self._event(self.model.labels[best], confidence, samples, proposal.end_ns)]

    def _matched(self, history: HandHistory, match: Match | None) -> list[Event]:
        if match is None or not (samples := self._window(history, match.start_ns)):
            return []
        confidence = sigmoid(logit(self.model.description.decision.threshold) + match.logit)
        return [self._event(match.label, confidence, samples, match.end_ns)]

    def _event(self, label: str, confidence: float, samples: list[Sample], end_ns: int) -> Event:
        start_ns = samples[0].stamp_ns
        now_ns = self.histories.stamp_ns
        return describe_event(label, confidence, samples, (start_ns, min(max(start_ns, end_ns), now_ns)), now_ns)

    def _window(self, history: HandHistory, start_ns: int) -> list[Sample]:
        """The hand since `start_ns`; nothing if it was hardly seen."""
        samples = history.between(start_ns, self.histories.stamp_ns)
        return samples if len(samples) >= 3 else []
