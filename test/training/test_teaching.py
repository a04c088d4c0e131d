import shutil

import numpy as np
import pytest
from support import held, labels_of, performed, write_bag, write_landmarks

from gesture_recognition.core.labels import GESTURES
from gesture_recognition.models.model import load_model
from gesture_recognition.sources.synthetic.camera import SyntheticCamera, choreograph
from gesture_recognition.sources.synthetic.hand import X
from gesture_recognition.sources.synthetic.motion import Motion, pose
from gesture_recognition.sources.synthetic.styles import Chooser
from gesture_recognition.training.datasets.recorded import read_takes


def circles(count, seed):
    motion = choreograph(["circle"] * count, Chooser(np.random.default_rng(seed)))
    return list(SyntheticCamera(motion).frames(images=False, hands=True))


@pytest.fixture
def takes(tmp_path, gesture):
    gesture("record", "circle", "--from", write_bag(tmp_path / "bag", circles(5, 0)), "--output", tmp_path / "takes")
    return tmp_path / "takes"


def test_a_taught_gesture_joins_the_built_in_ones_and_silences_its_own_strokes(takes, gesture, tmp_path, model):
    assert "from 5 takes" in gesture("train", takes, "--output", tmp_path / "model")
    taught = load_model(str(tmp_path / "model"))
    assert labels_of(taught, circles(4, 1)) == ["circle"] * 4
    for label in GESTURES:
        assert labels_of(taught, performed(label)) == [label]


def test_a_vocabulary_can_be_replaced(takes, gesture, tmp_path):
    gesture("train", takes, "--replace", "--output", tmp_path / "model")
    taught = load_model(str(tmp_path / "model"))
    assert taught.description.gestures == ("circle",)
    assert labels_of(taught, performed("grab", "circle", "swipe_up")) == ["circle"]


def test_confusable_gestures_are_named_before_anyone_relies_on_them(takes, gesture, tmp_path):
    gesture(
        "record",
        "next",
        "--whole",
        "--from",
        write_landmarks(tmp_path / "a.npz", performed("swipe_right")),
        "--output",
        takes,
    )
    output = gesture("train", takes, "--output", tmp_path / "model")
    assert "'next' is easily confused with 'swipe_right'" in output
    assert "'circle' is easily" not in output


def test_a_take_unlike_the_others_is_left_out(takes, gesture, tmp_path):
    gesture(
        "record",
        "circle",
        "--whole",
        "--from",
        write_landmarks(tmp_path / "a.npz", performed("grab")),
        "--output",
        takes,
    )
    assert "circle_006.take.npz is unlike" in gesture("train", takes, "--output", tmp_path / "model")
    assert labels_of(load_model(str(tmp_path / "model")), performed("grab")) == ["grab"]


def test_the_way_back_is_not_kept_as_a_take(gesture, tmp_path):
    motion = Motion(choreograph(["swipe_right"]).start)
    for side in (1, -1) * 3:
        motion.wait(1)
        motion.move(pose(None, {X: 0.25 * side}), 0.5)
    motion.wait(1)
    bag = write_bag(tmp_path / "bag", SyntheticCamera(motion).frames(images=False, hands=True))
    assert gesture("record", "push", "--from", bag, "--output", tmp_path / "takes").count("the way back") == 3
    assert [t.clip.joints[-1, 0, 0] > t.clip.joints[0, 0, 0] for t in read_takes(tmp_path / "takes")] == [True] * 3


def test_a_taught_pose_is_recognised_with_either_hand_and_can_be_added_later(takes, gesture, tmp_path):
    gesture("train", takes, "--output", tmp_path / "first")
    gesture(
        "record", "beak", "--pose", "--from", write_bag(tmp_path / "pose", held("beak")), "--output", tmp_path / "more"
    )
    gesture("train", tmp_path / "more", "--base", tmp_path / "first", "--output", tmp_path / "second")
    bag = write_bag(tmp_path / "test", held("two", "beak", "open", left_hand=True))
    poses = gesture.json("recognize", bag, "--poses", "--model", tmp_path / "second")
    assert [each["label"] for each in poses] == ["victory", "beak", "open_palm"]
    assert "circle" in load_model(str(tmp_path / "second")).description.gestures


def test_recording_only_ever_adds_and_any_label_stays_text(takes, gesture, tmp_path):
    before = {path: path.read_bytes() for path in takes.iterdir()}
    for label in ("circle", "../<b>é</b> #1"):
        gesture("record", label, "--takes", 1, "--from", tmp_path / "bag", "--output", takes)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert sorted(take.clip.label for take in read_takes(takes)) == ["../<b>é</b> #1"] + ["circle"] * 6


def test_an_interrupted_recording_keeps_its_finished_takes(takes, gesture, tmp_path, monkeypatch):
    shutil.rmtree(takes)
    save = np.savez_compressed

    def interrupt_the_third(path, **arrays):
        save(path, **arrays)
        if path.name.startswith("circle_003"):
            raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez_compressed", interrupt_the_third)
    gesture("record", "circle", "--from", tmp_path / "bag", "--output", takes, status=130)
    assert len(read_takes(takes)) == len(list(takes.iterdir())) == 2
