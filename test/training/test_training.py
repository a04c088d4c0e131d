import itertools
import json

import cv2
import numpy as np
import pytest
from support import SMALL, performed, write_bag

from gesture_recognition.core.labels import GESTURES
from gesture_recognition.datasets import chalearn, shrec, webcams
from gesture_recognition.models.folder import read_model
from gesture_recognition.preprocessing import depth
from gesture_recognition.preprocessing.inputs import HAND_CROP, Preprocessing
from gesture_recognition.preprocessing.skeleton import palm_centre
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.simulation.hand import ROLL, TWIST, Z
from gesture_recognition.simulation.motion import pose

TINY = ["--recipe", "benchmark-14", "--set", "options.depth=false", "--set", "schedule.batch_size=2"]
EPOCHS = ["--set", "schedule.epochs=25"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="training needs PyTorch")


@pytest.fixture
def left_flat(torch, monkeypatch):
    """Giving depth to an hour of flat signs takes longer than the brief runs here. test_synthesis.py covers it."""
    for module in ("likeness", "streams.corpus"):
        monkeypatch.setattr(f"gesture_recognition.training.{module}.with_depth", lambda flat, _: flat)


def as_person(label, person):
    """Each has a distance, a tilt and a pace of their own."""
    motion = choreograph([label])
    motion.start = motion.start + pose(None, {ROLL: 9 * (person - 2), TWIST: 12 * (person - 2), Z: 0.08 * person})
    return list(itertools.islice(SyntheticCamera(motion, size=SMALL, rate_hz=17 + person).frames(hands=True), 34))


@pytest.fixture(scope="module")
def dhg(tmp_path_factory):
    """Three people's two gestures in DHG's published layout, effective from frame 15 to 32."""
    root = tmp_path_factory.mktemp("dhg")
    rows = []
    for label in ("grab", "swipe_right"):
        number = GESTURES.index(label) + 1
        for person in (1, 2, 3):
            frames = as_person(label, person)
            points = [frame.hands[0].points_m for frame in frames]
            world = np.array([np.insert(joints, 1, palm_centre(joints), axis=0) for joints in points])
            boxes = np.array([depth.hand_box(frame.hands[0].pixels) for frame in frames])
            (folder := root / f"gesture_{number}/finger_2/subject_{person}/essai_1").mkdir(parents=True)
            np.savetxt(folder / "skeleton_world.txt", world.reshape(len(frames), -1))
            np.savetxt(folder / "skeleton_image.txt", frames[0].intrinsics.project(world).reshape(len(frames), -1))
            np.savetxt(
                folder / "general_information.txt", np.c_[boxes[:, 0] * 0, boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]
            )
            for index in range(15, 33):
                cv2.imwrite(str(folder / f"depth_{index + 1}.png"), frames[index].depth_mm)
            rows.append(f"{number} 2 {person} 1 15 32")
    (root / "informations_troncage_sequences.txt").write_text("\n".join(rows))
    return root


def test_dhg_is_read_between_its_effective_frames(dhg):
    clip = shrec.open_shrec(dhg, 28, Preprocessing()).train()[0]
    frames = as_person("grab", 1)[15:33]
    np.testing.assert_allclose(clip.joints[..., :2], [frame.hands[0].pixels[:, :2] for frame in frames], atol=0.01)
    assert (clip.label, clip.person) == ("grab_whole_hand", "1")
    assert clip.images[HAND_CROP].shape == (32, 50, 50)
    assert 0 < clip.images[HAND_CROP].max() < 1000


@pytest.mark.slow
def test_leaving_one_person_out_gives_table_three(torch, dhg, gesture, tmp_path):
    output = gesture("train", dhg, "--output", tmp_path, "--leave-one-out", *TINY, *EPOCHS)
    table = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    assert table["fine_accuracy"] == table["coarse_accuracy"] == {"best": 1, "worst": 1, "mean": 1, "deviation": 0}
    assert [read_model(str(fold)).description.training.held_out for fold in sorted(tmp_path.iterdir())] == [
        (person,) for person in "123"
    ]


def test_a_killed_run_resumes_to_the_very_same_weights(torch, dhg, gesture, tmp_path, monkeypatch):
    # CUDA's sums come in no fixed order, so only a CPU repeats a run to the last bit.
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    arguments = [dhg, *TINY, "--set", "schedule.epochs=4", "--validate"]
    gesture("train", "--output", tmp_path / "whole", *arguments)
    save = torch.save
    saved = []

    def die_at_the_third_checkpoint(*values):
        save(*values)
        saved.append(1)
        if len(saved) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("gesture_recognition.training.loop._CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(torch, "save", die_at_the_third_checkpoint)
    gesture("train", "--output", tmp_path / "resumed", *arguments, status=130)
    assert "unfinished run" in gesture("train", "--output", tmp_path / "resumed", *arguments, "--seed", 1, status=2)
    assert "epoch 2/4" not in gesture("train", "--output", tmp_path / "resumed", *arguments)
    whole, resumed = (read_model(str(tmp_path / name)).contents for name in ("whole", "resumed"))
    assert whole["classifier.onnx"] == resumed["classifier.onnx"]
    assert b"validation_accuracy" in resumed["classifier_curves.csv"]
    assert "already exists" in gesture("train", "--output", tmp_path / "whole", *arguments, status=2)


def test_a_depth_branch_is_not_trained_on_clips_without_depth(torch, gesture, tmp_path):
    bag = write_bag(tmp_path / "bag", performed("grab", "grab"))
    gesture("record", "grip", "--from", bag, "--output", tmp_path / "takes")
    arguments = ["train", tmp_path / "takes", "--recipe", "benchmark-14", "--output", tmp_path / "model"]
    assert "options.depth=false" in gesture(*arguments, status=2)
    gesture(*arguments, "--set", "options.depth=false", "--set", "schedule.epochs=1")
    assert read_model(str(tmp_path / "model")).description.inputs == ("skeleton_3d",)


def test_a_mistake_in_a_recipe_is_named(torch, dhg, gesture, tmp_path):
    assert "schedule: unknown key 'epoch'. Did you mean 'epochs'?" in gesture(
        "train", dhg, "--output", tmp_path, "--set", "schedule.epoch=1", status=2
    )


def test_the_published_shrec_layout_agrees_with_the_ready_made_crops(data):
    published, ready = (
        shrec.read_clip(shrec.read_index(data / name / "test_gestures.txt")[0], 14, Preprocessing())
        for name in ("shrec17_original", "shrec17")
    )
    stated = np.loadtxt(data / "shrec17_original/gesture_1/finger_1/subject_1/essai_1/skeletons_image.txt")
    np.testing.assert_allclose(ready.joints[..., :2], np.delete(stated.reshape(-1, 22, 2), 1, axis=1), atol=0.3)
    ours, theirs = (clip.images[HAND_CROP].astype(int) for clip in (published, ready))
    assert np.median(np.abs(ours - theirs)[ours > 0]) <= 2


@pytest.mark.slow
def test_chalearn_is_cut_into_its_gestures_and_split_by_video(data):
    clips = chalearn.open_chalearn(data / "chalearn", Preprocessing())
    assert len(clips.train()) + len(clips.test()) == 98, "one video of two gestures shows no rest between them"
    assert not {clip.person for clip in clips.train()} & {clip.person for clip in clips.test()}


def test_the_default_recipe_trains_both_networks_without_its_fold_or_any_circle(
    left_flat, data, gesture, tmp_path, monkeypatch
):
    from gesture_recognition.training.streams import corpus

    whole = corpus.read_corpus(data, Preprocessing())
    monkeypatch.setattr(corpus, "read_corpus", lambda *_: whole)  # Reading it again would take as long as the rest.
    kept = corpus.without_fold(whole, "b")
    people = {kind: {episode.clip.person for episode in episodes} for kind, episodes in kept.items()}
    assert (people["cued_strokes"], people["talks"], len(whole["talks"]) > 0) == ({"person_a"}, set(), True)
    assert not people["shrec_strokes"] & {"1", "5", "6", "17", "18", "23", "24", "28", "4", "8"}
    assert {person.split("/")[0] for person in people["sweeps"]} == {"source_01"}
    assert not {person.split("/")[0] for person in people["signs"]} & set(webcams.SIGNS_FOR_TEACHING)
    assert {e.clip.label for episodes in whole.values() for e in episodes} == {"", *GESTURES}, "so no circle"
    (recipe := tmp_path / "brief.yaml").write_text(
        "network: guided_fusion\nschedule: {epochs: 1}\n"
        "streams:\n  mix: {shrec: 1, cued_strokes: 1, idle: 1, reaches: 0.1}\n"
        "  schedule: {epochs: 2}\n  steps_per_epoch: 10\n  spotter: {members: 2, width: 64}\n"
    )
    gesture("train", data, "--recipe", recipe, "--hold-out", "b", "--output", tmp_path / "model")
    curves = read_model(str(tmp_path / "model")).contents["spotter_curves.csv"].decode().split()
    assert float(curves[2].split(",")[1]) < float(curves[1].split(",")[1])
    gesture("recognize", data / "mediapipe/idle/talking_01.npz", "--model", tmp_path / "model")


@pytest.mark.slow
def test_the_pose_recipe_adds_a_network_that_names_poses(torch, data, gesture, tmp_path):
    gesture("train", data, "--recipe", "poses", "--set", "schedule.epochs=2", "--output", tmp_path / "model")
    assert read_model(str(tmp_path / "model")).contents["poses.onnx"] != read_model("default").contents["poses.onnx"]
    bag = write_bag(tmp_path / "bag", performed("victory"))
    assert [pose["label"] for pose in gesture.json("recognize", bag, "--poses", "--model", tmp_path / "model")] == [
        "victory"
    ]


@pytest.mark.slow
def test_the_embedder_recipe_adds_a_network_that_can_be_taught(left_flat, data, gesture, tmp_path):
    brief = ("--set", "schedule.epochs=2", "--set", "options.steps_per_epoch=20")
    gesture("train", data, "--recipe", "embedder", *brief, "--output", tmp_path / "model")
    curves = read_model(str(tmp_path / "model")).contents["embedder_curves.csv"].decode().split()
    assert float(curves[2].split(",")[1]) < float(curves[1].split(",")[1])
    assert "Learnt 'circle'" in gesture(
        "train", data / "released/takes", "--base", tmp_path / "model", "--output", tmp_path / "b"
    )
