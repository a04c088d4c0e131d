"""Scoring events against the truth, by the rules of SHREC'22."""

import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.frames import NS_PER_S, Event
from ..core.labels import NO_GESTURE
from ..core.truth import Truth
from .statistics import edit_distance, proportion_interval, rate_interval

CUE_PATIENCE_S = 3.0


@dataclass(frozen=True)
class Outcome:
    """A true gesture, an event, or one of each that coincide."""

    truth: Truth | None
    event: Event | None

    @property
    def is_correct(self) -> bool:
        return bool(self.truth and self.event and self.truth.label == self.event.label)


@dataclass(frozen=True)
class Replay:
    """One stream's result. Its events' stamps count from the first frame."""

    name: str
    truths: Sequence[Truth]
    events: Sequence[Event]
    seconds: float
    candidates: Sequence[Event] = ()


def _coincide(truth: Truth, event: Event) -> bool:
    if truth.end_s is None:
        return 0 <= event.stamp_ns / NS_PER_S - truth.start_s <= CUE_PATIENCE_S
    start_s = event.start_ns / NS_PER_S
    end_s = event.end_ns / NS_PER_S
    length_s = truth.end_s - truth.start_s
    covered_s = min(end_s, truth.end_s) - max(start_s, truth.start_s)
    return covered_s >= length_s / 2 and end_s - start_s <= 2 * length_s


def match(replay: Replay) -> list[Outcome]:
    """Each truth and each event appears once. Right labels pair up first, then confusions."""
    events = sorted(replay.events, key=lambda event: event.stamp_ns)
    stamps_s = [event.stamp_ns / NS_PER_S for event in events]
    paired: dict[int, int] = {}
    taken: set[int] = set()
    for same_label in (True, False):
        for number, truth in enumerate(replay.truths):
            latest_s = (truth.end_s or truth.start_s) + 4 * CUE_PATIENCE_S
            for index in range(bisect.bisect_left(stamps_s, truth.start_s), bisect.bisect(stamps_s, latest_s)):
                free = number not in paired and index not in taken
                if free and (events[index].label == truth.label) == same_label and _coincide(truth, events[index]):
                    paired[number] = index
                    taken.add(index)
    outcomes = [Outcome(t, events[paired[n]] if n in paired else None) for n, t in enumerate(replay.truths)]
    return outcomes + [Outcome(None, event) for index, event in enumerate(events) if index not in taken]


def _figures(outcomes: list[Outcome], seconds: float, label: str | None = None) -> dict[str, Any]:
    """A figure that the data cannot give is None."""
    expected = [o for o in outcomes if o.truth and label in (None, o.truth.label)]
    correct = sum(o.is_correct for o in expected)
    false = sum(1 for o in outcomes if o.event and not o.is_correct and label in (None, o.event.label))
    delays_s = [
        o.event.stamp_ns / NS_PER_S - o.truth.end_s
        for o in expected
        if o.is_correct and o.event and o.truth and o.truth.end_s is not None
    ]
    count = len(expected)
    hours = max(seconds, 1e-3) / 3600
    return {
        "gestures": count,
        "correct": correct,
        "false_events": false,
        "detection_rate": correct / count if count else None,
        "detection_rate_interval": proportion_interval(correct, count) if count else None,
        "false_positive_score": false / count if count else None,
        "false_positive_score_interval": rate_interval(false, count) if count else None,
        "jaccard": correct / (count + false) if count + false else None,
        "false_events_per_hour": false / hours,
        "false_events_per_hour_interval": rate_interval(false, hours),
        "median_delay_s": float(np.median(delays_s)) if delays_s else None,
    }


def score_streams(replays: Sequence[Replay]) -> dict[str, Any]:
    outcomes = [outcome for replay in replays for outcome in match(replay)]
    seconds = sum(replay.seconds for replay in replays)
    figures = _figures(outcomes, seconds)
    edits = sum(edit_distance([t.label for t in r.truths], [e.label for e in r.events]) for r in replays)
    pairs = Counter(
        (o.truth.label if o.truth else NO_GESTURE, o.event.label if o.event else NO_GESTURE) for o in outcomes
    )
    labels = sorted({label for pair in pairs for label in pair} - {NO_GESTURE})
    return figures | {
        "seconds": seconds,
        "levenshtein_accuracy": 1 - edits / figures["gestures"] if figures["gestures"] else None,
        "per_class": {label: _figures(outcomes, seconds, label) for label in labels},
        "confusion": confusion_table(pairs),
    }


def confusion_table(pairs: Counter[tuple[str, str]]) -> dict[str, dict[str, int]]:
    """Counts by true label, then by the label given."""
    table: dict[str, dict[str, int]] = {}
    for (true, given), count in sorted(pairs.items()):
        table.setdefault(true, {})[given] = count
    return table
