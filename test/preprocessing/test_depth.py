import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from support import filmed

from gesture_recognition.core.clips import Clip
from gesture_recognition.core.errors import SourceError
from gesture_recognition.preprocessing import depth
from gesture_recognition.preprocessing.inputs import Preprocessing, build_inputs, hand_crop, scene_images


def row(*values):
    return np.array([values], np.uint16)


def test_gvar_gives_the_worked_values():
    assert depth.gvar(row(0, 200, 500, 510, 534, 550, 600)).tolist() == [[0, 0, 155, 165, 185, 205, 255]]


def test_gvar_rounds_halves_up_not_to_even():
    assert depth.gvar(row(500, 505, 515, 525, 600)).tolist() == [[155, 165, 175, 185, 255]]


def test_gvar_has_eleven_levels():
    assert np.unique(depth.gvar(row(*range(300, 900)))).tolist() == list(range(155, 256, 10))


def test_gvar_of_a_flat_or_empty_crop_does_not_divide_by_zero():
    with np.errstate(all="raise"):
        assert depth.gvar(np.array([row(700, 700), row(0, 0)])).tolist() == [[[155, 155]], [[0, 0]]]


def test_gvar_does_not_overflow_sixteen_bits():
    assert depth.gvar(row(201, 32868, 65535)).tolist() == [[155, 205, 255]]


@given(arrays(np.uint16, (2, 3, 4)))
def test_gvar_is_the_papers_formula_frame_by_frame(stack):
    for image, result in zip(stack.reshape(2, -1).tolist(), depth.gvar(stack).reshape(2, -1), strict=True):
        valid = [value for value in image if value > 200] or [0]
        low = min(valid)
        span = max(max(valid) - min(valid), 1)
        levels = [math.floor(Fraction(value - low, span) * 10 + Fraction(1, 2)) for value in image]
        assert result.tolist() == [155 + 10 * level if v > 200 else 0 for v, level in zip(image, levels, strict=True)]


def test_threshold_masks_both_images_and_keeps_the_limit_itself():
    depth_mm = row(0, 499, 500, 501)
    assert depth.threshold(depth_mm, depth_mm, 500).tolist() == [[0, 499, 500, 0]]
    assert depth.threshold(np.full((1, 4, 3), 9, np.uint8), depth_mm, 500)[0, :, 1].tolist() == [0, 9, 9, 0]


def test_a_wall_in_the_crop_does_not_flatten_the_hand():
    frame = filmed("grab", hands=True)[-1]
    with_wall = depth.crop(frame.depth_mm, depth.hand_box(frame.hands[0].pixels), 50)
    assert len(np.unique(depth.gvar(with_wall))) <= 3
    assert len(np.unique(depth.gvar(hand_crop(frame, frame.hands[0], 50)))) >= 10


@given(arrays(np.uint16, (7, 9)))
def test_resizing_invents_no_depths(image):
    assert set(depth.resize_nearest(image, 50).ravel()) == set(image.ravel())
    assert set(depth.crop(image, (-2, 1, 12, 6), 50).ravel()) <= {0, *image.ravel()}


def test_a_crop_past_the_edge_keeps_its_place():
    assert depth.crop(np.full((4, 4), 5, np.uint16), (2, 0, 6, 4), 4)[0].tolist() == [5, 5, 0, 0]


def test_threshold_keeps_a_real_hand_and_drops_the_street(data):
    import cv2

    colour, depth_mm = (cv2.imread(str(data / f"rgbd_hand/790154000_{n}"), -1) for n in ("color.jpg", "depth.png"))
    masked = depth.threshold(colour, depth_mm, 1000)
    assert masked[260, 260].tolist() == colour[260, 260].tolist()
    assert not masked[:120].any()


def test_the_threshold_is_the_models_so_recorded_takes_and_live_frames_meet_the_same_one():
    images = scene_images(filmed("grab")[0], Preprocessing())
    clip = Clip(np.zeros(1), np.zeros((1, 21, 3)), {name: image[None] for name, image in images.items()})
    inputs = build_inputs(clip, ["colour", "depth"], Preprocessing(max_depth_m=1))
    assert images["scene_depth"].max() > 2000 > inputs["depth"].max() > 0
    np.testing.assert_array_equal(inputs["colour"].any(axis=3), inputs["depth"] > 0)
    with pytest.raises(SourceError, match="reads colour images"):
        build_inputs(Clip(clip.time_s, clip.joints), ["colour"], Preprocessing())
