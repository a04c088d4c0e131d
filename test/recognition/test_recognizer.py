from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import changed, events_of, held, labels_of, performed

from gesture_recognition.core.errors import SettingsError
from gesture_recognition.core.frames import Event
from gesture_recognition.core.labels import GESTURES
from gesture_recognition.models.model import load_model
from gesture_recognition.recognition.decoder import Decoder
from gesture_recognition.recognition.history import MAX_HISTORIES
from gesture_recognition.recognition.recognizer import Recognizer
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.simulation.hand import X, Y, Z
from gesture_recognition.simulation.motion import Motion, pose

SOME = ["swipe_right", "swipe_up", "grab", "rotate_cw"]


def then(label, *strokes):
    """One gesture, followed at once by these (change, seconds) strokes."""
    motion = choreograph([label])
    motion.wait(-0.5)
    for change, seconds in strokes:
        motion.move(change, seconds)
    motion.wait(1)
    return list(SyntheticCamera(motion).frames(images=False, hands=True))


@pytest.mark.parametrize("label", GESTURES)
def test_each_gesture_fires_once_and_none_of_its_parts(model, label):
    camera = SyntheticCamera(choreograph([label]))
    (event,) = events_of(model, camera.frames(images=False, hands=True))
    (span,) = camera.motion.spans
    assert (event.label, event.handedness) == (label, "right")
    assert event.start_ns / 1e9 - 1 <= span.start_s + 0.1
    assert abs(event.stamp_ns / 1e9 - 1 - span.end_s) < 0.45
    assert event.position_m[2] == pytest.approx(0.72, abs=0.15)


@pytest.mark.parametrize("rate_hz", [10, 15, 60, 90])
def test_any_frame_rate_gives_the_same_gestures(model, rate_hz):
    assert labels_of(model, performed(*SOME, rate_hz=rate_hz)) == SOME


def test_a_mirrored_camera_and_a_left_hand_name_directions_as_the_person_sees_them(model):
    mirrored = changed([replace(f, mirrored=True) for f in performed(*SOME)], lambda p: (640, 0, 0) + p * (-1, 1, 1))
    assert labels_of(model, mirrored) == SOME
    assert labels_of(model, performed(*SOME, left_hand=True)) == ["swipe_left", "swipe_up", "grab", "rotate_ccw"]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_is_one_setting(model, turns):
    frames = performed(*SOME)
    for _ in range(turns):  # Each turns the image a quarter counter-clockwise.
        frames = changed(frames, lambda p: p[:, [1, 0, 2]] * (1, -1, 1) + (0, 640, 0))
    assert labels_of(model, frames, camera_rotation_deg=90 * turns) == SOME


def test_the_return_stroke_is_silent_and_a_second_swipe_is_not(model):
    back = (pose(None, {X: -0.29}), 0.55)
    again = (pose(None, {X: 0.29}), 0.45)
    assert labels_of(model, then("swipe_right", (pose(), 2.5), back)) == ["swipe_right", "swipe_left"], "it is a swipe"
    assert labels_of(model, then("swipe_right", back)) == ["swipe_right"]
    assert labels_of(model, then("swipe_right", (pose(), 0.7), back)) == ["swipe_right"]
    assert labels_of(model, then("swipe_right", back, (pose(), 0.15), again)) == ["swipe_right"] * 2


def test_an_unwanted_gesture_is_silent_and_so_is_its_return(model):
    assert labels_of(model, performed(*SOME), gestures=["grab"]) == ["grab"]
    assert labels_of(model, then("swipe_right", (pose(None, {X: -0.29}), 0.5)), gestures=["swipe_left"]) == []
    with pytest.raises(SettingsError, match="Did you mean 'swipe_left'"):
        Recognizer(model, RecognizerSettings(gestures=["swipe_lft"]))


@pytest.mark.parametrize(("way", "label"), [({X: 0.5}, "swipe_right"), ({Y: 0.36}, "swipe_down")])
def test_a_stroke_is_a_swipe_in_view_and_nothing_if_the_hand_only_enters_or_leaves(model, way, label):
    def seen(start):
        motion = Motion(pose("open", {Y: 0.08, Z: 0.7}) + start)
        motion.wait(1)
        motion.move(pose(None, way), 0.7)
        motion.wait(1)
        frames = SyntheticCamera(motion).frames(images=False, hands=True)
        return [
            f if f.hands[0].pixels[9, 0] > 0 and f.hands[0].pixels[9, 1] < 480 else replace(f, hands=()) for f in frames
        ]

    leaving = seen(0.2 * pose(None, way))
    entering = [replace(f, hands=other.hands) for f, other in zip(leaving, reversed(leaving), strict=True)]
    assert (len(leaving[0].hands), len(leaving[-1].hands)) == (1, 0)
    assert labels_of(model, leaving) == labels_of(model, entering) == []
    assert labels_of(model, seen(-0.55 * pose(None, way))) == [label]


@pytest.mark.parametrize("name", ["gvar-fusion-28", "benchmark-28"])
def test_models_of_28_classes_drop_return_strokes_too(name):
    frames = then("swipe_right", (pose(None, {X: -0.29}), 0.55))
    assert len(labels_of(load_model(name), frames)) == 1


def test_a_fist_that_opens_and_then_grabs_gives_the_grab(model):
    motion = Motion(pose("fist", {Y: 0.08, Z: 0.7}))
    for shape, wait_s in (("open", 1), ("fist", 0.6)):
        motion.wait(wait_s)
        motion.move(pose(shape) - pose("fist" if shape == "open" else "open"), 0.3)
    motion.wait(1)
    assert labels_of(model, SyntheticCamera(motion).frames(images=False, hands=True))[-1:] == ["grab"]


def test_a_circle_is_no_swipe(model):
    assert labels_of(model, performed("circle")) == []


def test_a_still_second_hand_changes_nothing_and_crossing_hands_are_silent(model):
    swipe = performed("swipe_right")
    bystander = replace(held("open")[0].hands[0], id=7)
    events = events_of(model, [replace(frame, hands=(bystander, *frame.hands)) for frame in swipe])
    assert [(event.label, event.hand_id) for event in events] == [("swipe_right", 0)]
    pairs = zip(swipe, performed("swipe_right", left_hand=True), strict=True)
    assert labels_of(model, [replace(a, hands=(*a.hands, replace(b.hands[0], id=1))) for a, b in pairs]) == []


@pytest.mark.parametrize("with_depth", [True, False])
def test_only_hands_in_the_zone_count(model, with_depth):
    frames = performed("grab")
    if not with_depth:
        frames = [replace(f, hands=(replace(f.hands[0], points_m=np.full((21, 3), np.nan)),)) for f in frames]
    assert labels_of(model, frames, min_range_m=0.5, max_range_m=1, region=(0.3, 0, 0.7, 1)) == ["grab"]
    for zone in ({"max_range_m": 0.5}, {"min_range_m": 1}, {"region": (0, 0, 0.3, 1)}):
        assert labels_of(model, frames, **zone) == []


def test_sensitivity_trades_detections_for_silence(model, data):
    from gesture_recognition.sources.landmarks import read_recording

    frames = list(read_recording(data / "mediapipe/cued/person_c_1.npz").frames())[:2000]
    low, high = (len(events_of(model, frames, sensitivity=value)) for value in (0, 1))
    assert low < high


def test_a_looping_bag_gives_the_same_events_every_time(model):
    frames = performed(*SOME)
    assert events_of(model, frames * 2) == events_of(model, frames) * 2


@pytest.mark.parametrize("fault", [{"size": (1280, 960)}, {"stamp_ns": 0}, {"stamp_ns": 10**18}])
def test_a_jump_of_the_camera_is_not_a_movement_of_the_hand(model, fault):
    frames = held("open", seconds=3)
    after = changed(frames[40:], lambda pixels: pixels + np.array([250, 0, 0]))
    after = [replace(f, **fault) for f in after] if "size" in fault else [replace(after[0], **fault), *after[1:]]
    assert labels_of(model, frames[:40] + after) == []


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(-(10**8), 2 * 10**8), st.integers(0, 40), st.floats(0, 50)), max_size=120))
def test_any_stream_of_hands_keeps_memory_bounded_and_a_later_gesture_sane(model, steps):
    recognizer = Recognizer(model)
    frame = held("open")[0]
    events = []
    for jump_ns, hand_id, scale in steps:
        hand = replace(frame.hands[0], id=hand_id)
        frame = replace(frame, stamp_ns=frame.stamp_ns + jump_ns)
        events += recognizer.process(replace(frame, hands=(replace(hand, pixels=hand.pixels * scale),)))
        assert len(list(recognizer.histories)) <= MAX_HISTORIES
    for later in performed("grab"):
        hands = (replace(later.hands[0], id=41),)
        events += recognizer.process(replace(later, stamp_ns=frame.stamp_ns + later.stamp_ns, hands=hands))
    assert (events[-1].label, events[-1].hand_id) == ("grab", 41)
    assert all(0 <= e.confidence <= 1 and e.start_ns <= e.end_ns <= e.stamp_ns for e in events)


def test_a_false_detection_with_ever_new_ids_does_not_evict_the_real_hand(model):
    ghost = changed(held("fist")[:1], lambda pixels: pixels + np.array([250, -150, 0]))[0].hands[0]
    frames = [replace(f, hands=(*f.hands, replace(ghost, id=100 + n))) for n, f in enumerate(performed("swipe_x"))]
    assert [(event.label, event.hand_id) for event in events_of(model, frames)] == [("swipe_x", 0)]


@pytest.mark.parametrize(("slip_s", "frames"), [(-0.04, 1), (-1, 1), (-1, 12), (-1, 500)])
def test_stamps_that_slip_in_the_middle_of_a_gesture_do_not_cost_it(model, slip_s, frames):
    clean = performed("grab", "swipe_x")
    first = len(clean) - 55
    slipped = [
        replace(f, stamp_ns=f.stamp_ns + int(slip_s * 1e9) * (first <= n < first + frames)) for n, f in enumerate(clean)
    ]
    events = events_of(model, slipped)
    assert [event.label for event in events] == ["grab", "swipe_x"]
    assert events[-1].stamp_ns in {frame.stamp_ns for frame in slipped}


def test_a_hand_that_moved_while_the_camera_stalled_made_no_swipe(model):
    frames = held("open", seconds=4)
    assert labels_of(model, frames[:40] + changed(frames[58:], lambda pixels: pixels + np.array([200, 0, 0]))) == []


def test_a_gesture_is_found_one_second_after_swaying(model):
    frames = held("open", seconds=3.5)
    sway = np.sin(np.arange(len(frames)) / 6) * np.interp(np.arange(len(frames)), [100, 120], [45, 0])
    swaying = [changed([f], lambda p, x=x: p + np.array([x, 0, 0]))[0] for f, x in zip(frames, sway, strict=True)]
    grab = [replace(frame, stamp_ns=frame.stamp_ns + len(frames) * 33_333_333) for frame in performed("grab")]
    assert labels_of(model, swaying + grab) == ["grab"]


def test_one_slow_sweep_counts_once_and_a_repeat_counts_again(model):
    decoder = Decoder(model.description.decision)
    spans_s = [(0, 1.5), (0.2, 2.5), (2.4, 3.2), (3.1, 3.9)]
    sweeps = [Event("swipe_left", 0.9, int(end * 1e9), int(start * 1e9), int(end * 1e9)) for start, end in spans_s]
    assert [not decoder.refusal(sweep, 0.5) for sweep in sweeps] == [True, False, True, True]
