import cv2
import numpy as np
import pytest
from support import ROOT, events_of, filmed, performed, write_bag, write_landmarks

from gesture_recognition.api import recognize
from gesture_recognition.core.errors import GestureError
from gesture_recognition.core.frames import Event
from gesture_recognition.core.version import VERSION
from gesture_recognition.sources.label_files import read_labels, write_draft


def test_a_path_may_be_a_string(tmp_path):
    bag = str(write_bag(tmp_path / "bag", performed("grab", "swipe_up")))
    assert [e.label for result in recognize(bag, gestures=["swipe_up"]) for e in result.gestures] == ["swipe_up"]


@pytest.mark.parametrize("label", ["swipe_left", "swipe_up", "grab"])
def test_a_recording_that_ends_just_before_the_decision_still_gives_its_gesture(gesture, model, tmp_path, label):
    frames = performed(label)
    (event,) = events_of(model, frames)
    frames = [frame for frame in frames if frame.stamp_ns < event.stamp_ns]
    length_s = (frames[-1].stamp_ns - frames[0].stamp_ns) / 1e9
    path = write_landmarks(tmp_path / "clip.npz", frames)
    start_s = (event.start_ns - frames[0].stamp_ns) / 1e9
    (tmp_path / "clip.csv").write_text(f"label,start,end\n{label},{start_s},{length_s}\n")

    (line,) = gesture.json("recognize", path)
    assert line["label"] == label
    assert line["start"] < line["end"] <= line["time"] == pytest.approx(length_s, abs=1e-3)
    assert gesture.json("evaluate", path)[0]["detection_rate"] == 1
    results = list(recognize(path))
    assert [[e.label for e in result.gestures] for result in results] == [[]] * (len(frames) - 1) + [[label]]
    assert not any(result.gestures for result in recognize(iter(frames))), "a live camera that stops decides nothing"


def test_one_image_or_photo_gives_its_hand_pose_and_ray(tmp_path):
    image = filmed("pointing")[20].colour
    cv2.imwrite(str(tmp_path / "hand.PNG"), image[..., ::-1])
    for source in (image, str(tmp_path / "hand.PNG")):
        (result,) = recognize(source)
        assert ([hand.handedness for hand in result.hands], [pose.label for pose in result.poses]) == (
            ["right"],
            ["pointing"],
        )
        assert result.ray.direction[1] < -0.9


@pytest.mark.parametrize(
    "image", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8), [None]]
)
def test_what_is_no_rgb_image_is_named(image):
    with pytest.raises(GestureError, match="must be RGB bytes"):
        list(recognize(image))


def test_the_version_is_the_packages(gesture, capsys):
    with pytest.raises(SystemExit):
        gesture("--version")
    assert VERSION in capsys.readouterr().out
    assert f"<version>{VERSION}</version>" in (ROOT / "package.xml").read_text()


def test_a_draft_is_read_back_as_labels_and_replaces_nothing(gesture, tmp_path):
    bag = write_bag(tmp_path / "bag", performed("grab", "swipe_up"))
    draft = tmp_path / "bag.csv"
    gesture("recognize", bag, "--draft", draft)
    assert gesture.json("evaluate", bag)[0]["detection_rate"] == 1
    assert [truth.label for truth in read_labels(draft)] == ["grab", "swipe_up"]
    assert "new name" in gesture("recognize", bag, "--draft", draft, status=2)


def test_a_drafts_label_is_no_formula(tmp_path):
    write_draft(tmp_path / "a.csv", [Event("=a1", 0.9, 0, 0, 0)])
    assert ",'=a1," in (tmp_path / "a.csv").read_text()
    assert read_labels(tmp_path / "a.csv")[0].label == "=a1"
