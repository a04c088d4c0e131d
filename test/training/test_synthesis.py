"""Changing an episode must leave its labels true."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gesture_recognition.core.clips import Clip
from gesture_recognition.preprocessing import skeleton
from gesture_recognition.preprocessing.motion import RATE_HZ
from gesture_recognition.simulation.hand import PITCH, Z, film, joints_of
from gesture_recognition.simulation.motion import Motion, pose
from gesture_recognition.training.streams import corpus, entrances, filming, strokes
from gesture_recognition.training.streams.episodes import Mark
from gesture_recognition.training.streams.variation import Piece


@given(seed=st.integers(0, 1 << 31), start_s=st.floats(0, 2), pause_s=st.floats(0.1, 2))
def test_a_gesture_in_passing_keeps_its_marks_and_depth_and_loses_the_next_gesture(seed, start_s, pause_s):
    # Every joint and image tells the time at which it was recorded.
    recorded_s = np.arange(8 * RATE_HZ, dtype=np.float32) / RATE_HZ
    joints = np.broadcast_to(recorded_s[:, None, None], (len(recorded_s), 21, 3))
    grab = Mark("grab", 0, 0.7, 1.1, 1.1).delayed(start_s)
    repeat = grab.delayed(0.7 + pause_s)
    piece = Piece(joints, [grab, repeat], [{"recorded_s": time_s} for time_s in recorded_s])

    hasty = entrances.in_passing(piece, np.random.default_rng(seed))

    (mark,) = hasty.marks
    shown_s = hasty.joints[:, 0, 0]
    shown_at = np.poly1d(np.polyfit(np.arange(len(shown_s)) / RATE_HZ, shown_s, 1))
    assert shown_at(mark.earliest_s) == pytest.approx(grab.earliest_s, abs=1e-3)
    assert shown_at(mark.start_s + strokes.LEAD_S) == pytest.approx(grab.start_s + strokes.LEAD_S, abs=1e-3)
    assert grab.start_s - 1e-3 <= shown_s[0] <= grab.start_s + strokes.LEAD_S + 1e-3
    assert shown_s[-1] <= repeat.start_s + strokes.LEAD_S + 1e-3
    np.testing.assert_allclose([each["recorded_s"] for each in hasty.images], shown_s, atol=0.51 / RATE_HZ)


def test_a_recorded_grab_and_its_return_give_two_openings():
    motion = Motion(pose("open", {Z: 0.6}))
    for shape, seconds in (("fist", 0.3), ("open", 0.9)):
        motion.wait(0.5)
        motion.move(pose(shape, {Z: 0.6}) - motion.pose, seconds)
    time_s = np.arange(0, 3, 1 / 30)
    joints = film(joints_of(motion.at(time_s)))

    openings = strokes.openings([Clip(time_s, joints, label=label) for label in ("grab", "pinch")])

    assert [episode.marks[0].label for episode in openings] == ["expand", "expand"]
    lengths_s = []
    for episode in openings:
        (mark,) = episode.marks
        stroke_s = np.array([mark.start_s + strokes.LEAD_S, mark.earliest_s])
        ends = skeleton.resample(episode.clip.time_s, episode.clip.joints, stroke_s)
        shut, opened = skeleton.describe(ends).gaps[:, skeleton.GAPS.index((skeleton.WRIST, skeleton.MIDDLE_TIP))]
        assert opened > 1.5 * shut
        lengths_s.append(np.ptp(stroke_s))
    assert lengths_s[0] > 2 * lengths_s[1], "first the slow return, then the brisk grab played backwards"


@pytest.mark.parametrize(
    ("label", "shape", "pitch", "may_be_hasty"),
    [
        ("swipe_down", "open", 0, True),
        ("swipe_up", "flat", 20, True),
        ("grab", "open", 120, True),
        ("swipe_down", "one", 0, False),
        ("swipe_down", "open", 120, False),
        ("swipe_left", "open", 0, False),
    ],
)
def test_only_an_open_upright_hand_swipes_in_passing_and_only_up_or_down(label, shape, pitch, may_be_hasty):
    joints = film(joints_of(np.tile(pose(shape, {Z: 0.6, PITCH: pitch}), (30, 1))))
    piece = Piece(joints, [Mark(label, 0, 0.7, 1.1, 1.1)], [{}] * len(joints))
    assert (entrances.hasty_share(piece) > 0) == may_be_hasty


def test_a_swipe_down_is_due_only_once_the_hand_is_seen_at_its_end():
    down, left = (Mark(label, 0, 1, 1.3, 1.3) for label in ("swipe_down", "swipe_left"))
    seen = np.ones(2 * RATE_HZ, bool)
    assert list(filming.seen_to_stop([down], seen)) == [down]
    seen[RATE_HZ - 2 : RATE_HZ + 5] = False
    (later,) = filming.seen_to_stop([down], seen)
    assert later.times_s == pytest.approx((0, 1.2, 1.5, 1.3))
    seen[RATE_HZ:] = False
    assert list(filming.seen_to_stop([down, left], seen)) == [left]


def test_flat_joints_take_their_depth_from_hands_of_the_same_outline_at_any_size():
    def held_still(shape, pitch):
        poses = np.tile(pose(shape, {Z: 0.7, PITCH: pitch}), (96, 1))
        return Clip(np.arange(len(poses)) / RATE_HZ, film(joints_of(poses)))

    solid = [held_still("open", 40), held_still("fist", 0)]
    flat = [Clip(clip.time_s, clip.joints * (2, 2, 0)) for clip in solid]
    for lifted, clip in zip(corpus.with_depth(flat, solid), solid, strict=True):
        np.testing.assert_allclose(lifted.joints, 2 * clip.joints, atol=0.01)
