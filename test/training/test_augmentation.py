import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from gesture_recognition.core.clips import Clip
from gesture_recognition.preprocessing.inputs import HAND_CROP, SCENE_COLOUR, Preprocessing, build_inputs
from gesture_recognition.preprocessing.skeleton import palm_centre
from gesture_recognition.training import augmentation
from gesture_recognition.training.clip_store import ClipStore

SETTINGS = Preprocessing(frames=8, crop_side=20, scene_side=20)
NAMES = ("skeleton_2d", "skeleton_3d", "gvar", "hand_depth", "colour")
seeds = st.integers(0, 1 << 30)


def some_clip(seed):
    rng = np.random.default_rng(seed)
    images = {
        HAND_CROP: rng.choice([0, 400, 450, 40_000], (8, 20, 20)).astype(np.uint16),
        SCENE_COLOUR: rng.integers(0, 256, (8, 20, 20, 3), np.uint8),
    }
    return Clip(np.arange(8) / 30, rng.normal(300, 40, (8, 21, 3)).astype(np.float32), images)


def changed(clips, changes):
    """The last clip's inputs."""
    store = ClipStore(clips, NAMES, SETTINGS, torch.device("cpu"))
    batch = store.batch(torch.tensor([len(clips) - 1]), [torch.tensor(part, dtype=torch.float32) for part in changes])
    return {name: values[0].numpy() for name, values in zip(NAMES, batch, strict=True)}


def test_without_augmentation_training_sees_what_the_node_sees():
    clips = [some_clip(0), some_clip(1)]
    inputs = changed(clips, augmentation.none(None, 1, 8))
    for name, expected in build_inputs(clips[1], NAMES, SETTINGS).items():
        np.testing.assert_allclose(inputs[name], expected, atol=1e-5, err_msg=name)


def test_images_and_flat_joints_turn_and_shift_the_same_way():
    clip = some_clip(0)
    clockwise_and_right = np.array([[[0, -1, 0.1], [1, 0, 0], [0, 0, 1]]])
    before = build_inputs(clip, NAMES, SETTINGS)
    after = changed([clip], augmentation.none(None, 1, 8)._replace(affine=clockwise_and_right))
    for name in ("gvar", "hand_depth", "colour"):
        np.testing.assert_array_equal(after[name][:, :, 2:], np.rot90(before[name], -1, (1, 2))[:, :, :-2])
        assert not after[name][:, :, :2].any()
    flat = before["skeleton_2d"]
    np.testing.assert_allclose(after["skeleton_2d"][:, 1:], flat[:, 1:, ::-1] * [-1, 1], atol=1e-5)
    np.testing.assert_allclose(after["skeleton_2d"][:, 0], flat[:, 0] + [0.1, 0], atol=1e-5)


@given(seeds, st.sampled_from(["paper", "strong"]))
def test_time_runs_forwards_and_no_depth_is_invented(seed, name):
    changes = augmentation.AUGMENTATIONS[name](np.random.default_rng(seed), 1, 8)
    assert (np.diff(changes.at, prepend=0, append=7) >= 0).all()
    assert set(np.unique(changed([some_clip(seed)], changes)["hand_depth"])) <= {0, 400, 450, 40_000}


@given(seeds)
def test_another_person_still_swipes_the_same_way(seed):
    clip = some_clip(seed)
    clip.joints[:] = clip.joints[0] + np.arange(8)[:, None, None] * [100, 0, 0]
    rng = np.random.default_rng(seed)
    for joints in (
        changed([clip], augmentation.strong(rng, 1, 8))["skeleton_3d"],
        augmentation.another_person(clip.joints, rng),
    ):
        across, down, _ = palm_centre(joints[-1] - joints[0])
        assert across > abs(down)
