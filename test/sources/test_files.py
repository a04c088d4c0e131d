import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from support import build, changed, performed, write_landmarks

from gesture_recognition.core.errors import SourceError
from gesture_recognition.core.files import atomic
from gesture_recognition.core.truth import Truth
from gesture_recognition.sources.label_files import read_labels
from gesture_recognition.sources.landmarks import read_recording
from gesture_recognition.sources.messages import read_hands


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n1.5,2,swipe_left\n61,62.25,grab\n",
        "1.5,2,swipe_left\n61,62.25,grab",
        "\ufeffStart;End;Label\r\n1,5;2;Swipe Left\r\n;;\r\n61;62,25;GRAB\r\n\r\n",
        "Session 3, kitchen\n\nlabel\tnote\tstart (s)\tend_s\ngrab\t\t61\t62.25\nswipe-left\tfast, low\t1.5\t2\n",
        'sep=,\n start , end , label \n"1,5", "2", "swipe_left"\n# slow\n1:01, 0:01:02.25, grab,\n',
    ],
)
def test_labels_read_alike_however_they_were_saved(tmp_path, text):
    (path := tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_labels(path) == [Truth("swipe_left", 1.5, 2), Truth("grab", 61, 62.25)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"start,end,label\n2,1,grab", "line 2"),
        (b"start,end,label\n1,2,grab\nsoon,3,tap", "line 3: start 'soon'"),
        (b"start,end,label\n1,5,2,5,grab", "label '2'"),
        (b"start,end,label\n#REF!,2,grab", "start '#REF!'"),
        (b"start,end,label\n1,2,gr\x1bab", "line 2"),
        (b"from,to,what\nx,y,z", "no columns start, end and label"),
        ("start,end,label".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_doubtful_labels_are_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(SourceError, match=cause):
        read_labels(path)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"landmarks": np.zeros((3, 22, 3))}, r"\(T, 21, 3\)"),
        ({"time": [2.0, 1.0, 0.0]}, "never go backwards"),
        ({"image_size": [0, 0]}, "image_size"),
        ({"mirrored": np.array({"pickled": True})}, "Cannot read"),
    ],
)
def test_a_wrong_landmark_recording_is_refused_with_the_cause(tmp_path, arrays, cause):
    with pytest.raises(SourceError, match=cause):
        read_recording(write_landmarks(tmp_path / "hand.npz", performed("grab")[:3], **arrays))


def test_a_write_that_fails_leaves_what_was_there(tmp_path):
    (target := tmp_path / "file").write_text("old")

    def fill_the_disk():
        with atomic(target) as staged:
            staged.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        fill_the_disk()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


def test_a_recording_that_unpacks_past_the_limit_is_refused_under_a_memory_cap(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "huge.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("landmarks.npy", "w") as member,
    ):
        for _ in range(65):
            member.write(bytes(1 << 24))
    script = "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (900 << 20, 900 << 20))\n"
    script += "from gesture_recognition.cli.main import main; main(sys.argv[1:])"
    command = [sys.executable, "-c", script, "recognize", "huge.npz"]
    assert "more than 1 GB" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr


def test_a_hand_with_the_wrong_joint_count_is_left_out_and_the_other_kept():
    frame = performed("grab")[0]
    message = build.hands(replace(frame, hands=frame.hands * 2))
    errors = []
    message.hands[0].pixels.pop()
    assert len(read_hands(message, errors.append).hands) == 1
    assert "20 joints" in str(errors[0])


def test_flat_pixels_get_their_relative_depth_from_the_metric_joints():
    frame = performed("grab")[-1]
    (flat,) = changed([frame], lambda pixels: pixels * (1, 1, 0))
    (hand,) = read_hands(build.hands(flat), print).hands
    np.testing.assert_allclose(hand.pixels, frame.hands[0].pixels, atol=4)
