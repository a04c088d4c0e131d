import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import held, performed

from gesture_recognition.core.clips import Clip
from gesture_recognition.preprocessing import skeleton
from gesture_recognition.preprocessing.inputs import Preprocessing, build_inputs

JOINTS = np.array([frame.hands[0].pixels for frame in performed("swipe_v")])


@given(st.floats(0.2, 5), st.floats(-500, 500))
def test_inputs_do_not_depend_on_resolution_distance_or_place(scale, shift):
    clips = [Clip(np.arange(len(JOINTS)) / 30, joints) for joints in (JOINTS, JOINTS * scale + (shift, shift, 0))]
    before, after = (build_inputs(clip, ["skeleton_2d", "skeleton_3d"], Preprocessing()) for clip in clips)
    assert before["skeleton_2d"].shape == (32, 22, 2)
    for name, values in before.items():
        np.testing.assert_allclose(after[name], values, atol=1e-3)


def test_short_clips_repeat_frames_and_long_ones_skip_them():
    assert skeleton.sample_evenly(np.arange(3), 6).tolist() == [0, 0, 1, 1, 2, 2]
    assert skeleton.sample_evenly(np.arange(10), 4).tolist() == [0, 2, 5, 7]


def test_resampling_bridges_short_gaps_only():
    joints = np.arange(6, dtype=np.float32)[:, None, None] * np.ones((21, 3), np.float32)
    joints[[1, 3, 4]] = np.nan
    result = skeleton.resample(np.arange(6.0), joints, np.array([0.5, 3.5]), max_gap_s=2)
    np.testing.assert_array_equal(result[:, 0, 0], [0.5, np.nan])


@pytest.mark.parametrize("shape", ["open", "fist", "one"])
@pytest.mark.parametrize("left_hand", [False, True])
def test_joints_tell_which_hand_it_is(shape, left_hand):
    mirrored = held(shape, left_hand=left_hand)[0].hands[0].pixels * (-1, 1, 1)
    assert (skeleton.rightness(mirrored) < 0) == left_hand
