import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gesture_recognition.core.frames import Event
from gesture_recognition.core.truth import Truth
from gesture_recognition.evaluation.replay import at_sensitivity, restricted
from gesture_recognition.evaluation.statistics import edit_distance, proportion_interval, rate_interval
from gesture_recognition.evaluation.streams import Replay, score_streams
from gesture_recognition.models.description import Decision


def event(label, start_s, end_s, confidence=1.0):
    return Event(label, confidence, round(end_s * 1e9), round(start_s * 1e9), round(end_s * 1e9))


def test_the_figures_of_a_worked_example():
    truths = [Truth("grab", 0, 2), Truth("tap", 10, 12), Truth("grab", 20, 22), Truth("shake", 30, 32)]
    events = [event("grab", 0, 2.1), event("grab", 0.5, 2.5), event("pinch", 10, 12), event("grab", 20, 22.3)]
    figures = score_streams([Replay("", truths, events, 1800)])
    expected = {"detection_rate": 0.5, "false_positive_score": 0.5, "jaccard": 2 / 6, "false_events_per_hour": 4}
    expected |= {"median_delay_s": 0.2, "levenshtein_accuracy": 0.25}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["confusion"] == {"grab": {"grab": 2}, "none": {"grab": 1}, "shake": {"none": 1}, "tap": {"pinch": 1}}
    assert (figures["per_class"]["grab"]["detection_rate"], figures["per_class"]["grab"]["false_events"]) == (1, 1)


@pytest.mark.parametrize(
    ("truth", "start_s", "end_s", "correct"),
    [
        (Truth("tap", 4, 6), 5, 7, 1),
        (Truth("tap", 4, 6), 5.1, 7, 0),
        (Truth("tap", 4, 6), 3, 7, 1),
        (Truth("tap", 4, 6), 2.9, 7, 0),
        (Truth("tap", 4), 3, 7, 1),
        (Truth("tap", 4), 3, 7.1, 0),
        (Truth("tap", 4), 3, 3.9, 0),
    ],
)
def test_an_event_must_cover_half_and_be_at_most_double_or_follow_its_cue(truth, start_s, end_s, correct):
    assert score_streams([Replay("", [truth], [event("tap", start_s, end_s)], 9)])["correct"] == correct


def test_another_sensitivity_is_applied_with_the_refractory_time():
    candidates = [event("swipe_left", 0, 1, 0.4), event("swipe_right", 0.7, 1.2, 0.8)]
    result = Replay("", [], [], 2, candidates)
    at = [at_sensitivity(result, Decision(threshold=0.5), value, ["swipe_left", "swipe_right"]) for value in (0.7, 0.5)]
    assert [each.events for each in at] == [[candidate] for candidate in candidates]


def test_events_during_gestures_that_we_lack_are_left_out():
    result = Replay("", [Truth("circle", 0, 2), Truth("tap", 5, 6)], [event("shake", 0, 1), event("grab", 2, 3)], 9)
    kept = restricted(result, ["tap"])
    assert ([truth.label for truth in kept.truths], [e.label for e in kept.events]) == (["tap"], ["grab"])


@given(st.text("abc", max_size=9), st.text("abc", max_size=9))
def test_edit_distance_matches_its_definition(first, second):
    @functools.cache
    def distance(a, b):
        if not a or not b:
            return len(a + b)
        return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))

    assert edit_distance(first, second) == distance(first, second)


def test_intervals_match_the_tables():
    assert proportion_interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)
    assert rate_interval(10, 2) == pytest.approx((4.795 / 2, 18.39 / 2), abs=0.01)
    assert rate_interval(0, 1) == pytest.approx((0, 3.69), abs=0.03)
