"""Guards on `default`, on real people whom it was not trained on. docs/accuracy.md has the figures themselves."""

import accuracy
import numpy as np
import poses
import pytest
import silence
import trials

from gesture_recognition.pipeline import Pipeline


def figures(model, data, name, every=1):
    (trial,) = (trial for trial in trials.unseen(data) if trial.name == name)
    return accuracy.figures_of(trial, accuracy.play(Pipeline(model), trial, trial.streams()[::every]))


@pytest.mark.parametrize(
    ("name", "every", "detection", "false"),
    [
        ("Palm sweeps, person a", 2, 0.9, 0.08),
        ("Palm sweeps, person a, from pixels", 3, 0.83, 0.17),
        ("Finger paths, four swipes", 1, 0.75, 0.1),
        ("SHREC'17 test streams", 8, 0.9, 0.08),
    ],
)
def test_strangers_gestures_are_found(model, data, name, every, detection, false):
    found = figures(model, data, name, every)
    assert found["detection_rate"] >= detection
    assert found["false_positive_score"] <= false


@pytest.mark.parametrize(
    ("name", "every", "most"),
    [
        ("Daily actions, even-numbered people", 2, 32),
        pytest.param("Daily actions, even-numbered people", 1, 30, marks=pytest.mark.slow),
        pytest.param("American signs, even-numbered people", 1, 55, marks=pytest.mark.slow),
        ("American signs, even-numbered people", 4, 60),
        ("Circles", 1, 45),
    ],
)
def test_other_movements_are_seldom_taken_for_gestures(model, data, name, every, most):
    found = figures(model, data, name, every)
    assert found["seconds"] > 60
    assert found["false_events_per_hour"] <= most


def test_a_hand_may_close_or_open_as_soon_as_it_is_up(model, data):
    pipeline = Pipeline(model)
    photos = [(path, label) for path, label in poses.senz3d(data) if label in ("open_palm", "fist")]
    right = silence.right_in_passing(pipeline, silence.real_hands(pipeline, photos[::2]), np.random.default_rng(0))
    assert {meant: np.mean(each) >= 0.8 for meant, each in right.items()} == {"grab": True, "expand": True, "": True}
