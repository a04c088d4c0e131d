from dataclasses import replace

import numpy as np
import pytest
from support import SMALL, filmed

from gesture_recognition.core.frames import unknown_joints
from gesture_recognition.preprocessing.inputs import HAND_CROP, Preprocessing, build_inputs, hand_crop
from gesture_recognition.preprocessing.motion import RATE_HZ, Steps, at_steps, motion_features
from gesture_recognition.recognition.history import Histories
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.teaching.cutting import whole_take

INPUTS = ("skeleton_3d", "gvar")


def live(frames):
    histories = Histories(frozenset({HAND_CROP}), Preprocessing())
    steps = []
    for frame in frames:
        histories.add(frame, RecognizerSettings())
        (history,) = histories
        steps += history.new_steps
    return history, steps


@pytest.mark.parametrize("rate_hz", [13, 30, 60])
def test_live_frames_takes_and_training_give_the_networks_the_same_inputs(rate_hz):
    """The stream has lost hands, a stall, frames without depth and a turning camera."""
    frames = list(SyntheticCamera(choreograph(["swipe_right"]), SMALL, rate_hz).frames(hands=True))
    frames = [replace(f, mirrored=True, camera_shift=(1.0 * bool(n), 0)) for n, f in enumerate(frames)]
    frames = [replace(f, hands=()) if 1.9e9 < f.stamp_ns < 2.1e9 else f for f in frames]
    frames = [
        replace(f, depth_mm=None) if n % 5 == 4 else f for n, f in enumerate(frames) if not 25e8 < f.stamp_ns < 29e8
    ]

    # Training has a whole recording at once.
    time_s = np.array([frame.stamp_ns - frames[0].stamp_ns for frame in frames]) / 1e9
    step_s = np.arange(int(time_s[-1] * RATE_HZ + 1e-6) + 1) / RATE_HZ
    shifts = np.cumsum([(*frame.camera_shift, 0) for frame in frames], axis=0)[:, None]
    joints = np.array([f.hands[0].pixels if f.hands else unknown_joints() for f in frames]) - shifts
    newest = np.searchsorted(time_s, step_s - 1e-6)
    images = [{HAND_CROP: hand_crop(f, f.hands[0], 50)} if f.hands and f.depth_mm is not None else {} for f in frames]
    views = np.array([(0, 0, 0), (*SMALL, 0)]) - shifts
    whole = Steps(at_steps(time_s, joints, step_s), views[newest], [images[n] for n in newest])

    history, steps = live(frames)
    features = np.concatenate([motion_features(step.joints, step.view[None], np.array([step.seen])) for step in steps])
    assert 6 < sum(not step.seen for step in steps) < 16
    np.testing.assert_allclose(features, whole.features(), atol=1e-3)
    trained_on = build_inputs(whole.clip(0, len(step_s)), INPUTS, Preprocessing())
    assert trained_on["gvar"].any()
    for clip in (history.clip(0, 10**10), whole_take(frames, RecognizerSettings())):
        for name, values in build_inputs(clip, INPUTS, Preprocessing()).items():
            np.testing.assert_allclose(values, trained_on[name], atol=1e-3)


def test_a_few_frames_without_depth_do_not_cost_a_window_all_of_it():
    frames = filmed("grab", hands=True)[:20]
    history, _ = live(frame if index % 5 else replace(frame, depth_mm=None) for index, frame in enumerate(frames))
    assert history.clip(0, 10**10).images[HAND_CROP].any(axis=(1, 2)).tolist() == [True] * 20
