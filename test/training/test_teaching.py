import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest
import taught as benchmark
from support import changed, held, labels_of, performed, write_bag, write_landmarks

from gesture_recognition.core.labels import GESTURES
from gesture_recognition.datasets.recorded import Take, read_takes
from gesture_recognition.models import folder
from gesture_recognition.models.model import load_model
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.simulation.hand import X
from gesture_recognition.simulation.motion import Motion, pose
from gesture_recognition.simulation.styles import Chooser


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


@pytest.mark.slow
def test_real_circles_are_found_and_never_taken_for_the_other_way_round(model, data):
    for _, (first, later) in itertools.islice(benchmark.lessons(data), 2):
        played = later[::3]
        said = benchmark.said_to(benchmark.taught(model, [Take("gesture", clip) for clip in first]), played)
        pairs = list(zip((clip.label for clip in played), said, strict=True))
        assert np.mean([meant in labels for meant, labels in pairs]) >= 0.9
        assert all(label == meant for meant, labels in pairs for label in labels if label.startswith("circle"))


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


def test_takes_are_added_in_place_listed_and_forgotten(takes, gesture, tmp_path):
    model = tmp_path / "model"
    gesture("train", takes, "--output", model)
    gesture(
        "record",
        "circle",
        "--takes",
        2,
        "--from",
        write_bag(tmp_path / "b", circles(2, 3)),
        "--output",
        tmp_path / "more",
    )
    gesture(
        "record", "beak", "--pose", "--from", write_bag(tmp_path / "c", held("beak")), "--output", tmp_path / "more"
    )
    for _ in range(2):
        assert "'circle' from 7 takes" in gesture("train", tmp_path / "more", "--update", model)
    assert gesture("taught", model).split() == ["circle", "gesture", "7", "examples", "beak", "pose", "1", "examples"]
    assert "Did you mean 'circle'" in gesture("taught", model, "--forget", "circel", status=2)
    assert "circle" not in gesture("taught", model, "--forget", "circle")
    assert labels_of(load_model(str(model)), performed("circle", "grab")) == ["grab"]
    assert len(list(model.glob("taught*"))) == 1
    assert "is shipped" in gesture("train", takes, "--update", "default", status=2)


@pytest.mark.parametrize("written", [0, 1])
def test_an_interrupted_update_leaves_the_old_model_whole(takes, gesture, tmp_path, monkeypatch, written):
    gesture("train", takes, "--output", tmp_path / "model")
    gesture("record", "beak", "--pose", "--from", write_bag(tmp_path / "c", held("beak")), "--output", takes)
    atomic = folder.atomic
    allowed = [True] * written

    def interrupted(path):
        if not allowed:
            raise KeyboardInterrupt
        return allowed.pop() and atomic(path)

    monkeypatch.setattr(folder, "atomic", interrupted)
    gesture("train", takes, "--update", tmp_path / "model", status=130)
    assert gesture("taught", tmp_path / "model").split() == ["circle", "gesture", "5", "examples"]


def test_a_gesture_whose_takes_differ_is_called_poor_with_what_to_do(takes, gesture, tmp_path):
    for label in ("shake", "swipe_x", "rotate_cw"):
        gesture(
            "record",
            "odd",
            "--whole",
            "--from",
            write_landmarks(tmp_path / "a.npz", performed(label)),
            "--output",
            takes,
        )
    output = gesture("train", takes, "--output", tmp_path / "model")
    assert "'odd' is poor, because its takes differ. Add five more" in output
    assert "'circle' is poor" not in output


def test_a_taught_model_is_scored_on_a_folder_of_takes(takes, gesture, tmp_path, caplog):
    gesture("train", takes, "--output", tmp_path / "model")
    gesture(
        "record",
        "circle",
        "--takes",
        3,
        "--from",
        write_bag(tmp_path / "b", circles(3, 3)),
        "--output",
        tmp_path / "later",
    )
    gesture(
        "record",
        "circle",
        "--whole",
        "--from",
        write_bag(tmp_path / "c", performed("grab")),
        "--output",
        tmp_path / "later",
    )
    (figures,) = gesture.json("evaluate", tmp_path / "later", "--model", tmp_path / "model")
    assert (figures["accuracy"], figures["clips"], caplog.text) == (0.75, 4, "")
    gesture("evaluate", takes, "--model", tmp_path / "model")
    assert "was taught 5 of these" in caplog.text


def shrunk(frames, share):
    start = frames[0].hands[0].pixels
    return changed(frames, lambda pixels: start + (pixels - start) * share)


def test_practice_tells_the_detection_rate_keeps_depth_and_learns_a_gesture_that_was_missed(gesture, tmp_path, model):
    share = next(n / 20 for n in range(20, 0, -1) if not labels_of(model, shrunk(performed("swipe_left"), n / 20)))
    camera = SyntheticCamera(choreograph(["swipe_left"]))
    own = shrunk(performed("swipe_left"), share)
    write_bag(tmp_path / "small", own, camera.truths())
    gesture("simulate", tmp_path / "filmed", "grab")
    output = gesture("practice", tmp_path / "small", tmp_path / "filmed", "--output", tmp_path / "mine")
    assert "It found 1 of your 2 gestures (50%).\nswipe_left gave nothing (1×)." in output
    assert "hand_crop" in read_takes(tmp_path / "mine_takes")[0].clip.images
    mine = load_model(str(tmp_path / "mine"))
    # What only practice finds comes late, so the hand stays a little longer.
    rest = [replace(own[-1], stamp_ns=own[-1].stamp_ns + n * 33_333_333) for n in range(1, 15)]
    assert labels_of(mine, own + rest) == ["swipe_left"]
    assert all(labels_of(mine, performed(label)) == [label] for label in ("swipe_left", "grab", "swipe_right"))


@pytest.mark.parametrize("label", ["swipe_left", "back"])
@pytest.mark.parametrize("gap_s", [0.3, 1.3])
def test_a_still_hand_that_reappears_elsewhere_is_no_taught_gesture(gesture, tmp_path, label, gap_s):
    swipe = performed("swipe_left")
    gesture("record", label, "--whole", "--from", write_bag(tmp_path / "bag", swipe), "--output", tmp_path / "takes")
    gesture("train", tmp_path / "takes", "--output", tmp_path / "model")
    taught = load_model(str(tmp_path / "model"))
    assert labels_of(taught, swipe) == [label]
    frames = swipe[:20] + [replace(swipe[0], hands=())] * round(gap_s * 30) + swipe[-20:] * 3
    frames = [replace(frame, stamp_ns=number * 10**9 // 30) for number, frame in enumerate(frames)]
    assert labels_of(taught, frames) == labels_of(load_model(), frames)


def test_cued_practice_asks_for_each_gesture_and_keeps_what_was_made(model, tmp_path):
    from gesture_recognition.pipeline import Pipeline
    from gesture_recognition.teaching.drills import CuedPractice
    from gesture_recognition.teaching.session import Session

    pipeline = Pipeline(model)
    drill = CuedPractice(Session(tmp_path, "me", pipeline.settings, print), ["grab", "swipe_up"], 2)
    countdowns = []
    queue = []
    cue = None
    made = {label: performed(label) for label in ("grab", "swipe_up")}
    for number in range(1000):
        frame = queue.pop(0) if queue else made[cue.label if cue else "grab"][number % 10]
        prompt = drill.see(pipeline.process(replace(frame, stamp_ns=number * 10**9 // 30)))
        if prompt is None:
            break
        if prompt != cue:
            countdowns.append(prompt.countdown)
            queue = [] if prompt.countdown else made[prompt.label][20:] + made[prompt.label][-10:] * 9
        cue = prompt
    assert countdowns == [3, 2, 1, 0] * 4
    assert drill.practice.summary() == ["It found 4 of your 4 gestures (100%)."]
    assert [take.clip.label for take in read_takes(tmp_path)] == ["grab", "grab", "swipe_up", "swipe_up"]
