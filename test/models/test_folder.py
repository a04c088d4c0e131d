import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import labels_of, performed, write_landmarks

from gesture_recognition.core.errors import GestureError
from gesture_recognition.models.folder import SHIPPED, read_model, write_model
from gesture_recognition.models.model import load_model
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph

NAMES = ["default", "gvar-fusion-14", "gvar-fusion-28", "benchmark-14", "benchmark-28"]


def edit(folder, **changes):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit(folder, format=3), "Upgrade gesture_recognition"),
        (lambda folder: edit(folder, labels=["one"]), "not those in its description"),
        (lambda folder: edit(folder, sha256={}), "lists no classifier.onnx"),
        (lambda folder: edit(folder, spoter="own"), "Did you mean 'spotter'"),
        (lambda folder: (folder / "model.json").write_text('{"architectures": []}'), "another program's"),
        (lambda folder: (folder / "model.json").unlink(), "model.json is missing"),
        (lambda folder: (folder / "spotter.onnx").write_bytes(b"half"), "does not match its checksum"),
        (lambda folder: os.truncate(folder / "spotter.onnx", 1 << 30), "over the limit of 512 MB"),
        (shutil.rmtree, "no shipped model and no folder"),
    ],
)
def test_a_broken_model_gets_a_clear_error(tmp_path, damage, cause):
    damage(folder := shutil.copytree(SHIPPED / "default", tmp_path / "model"))
    with pytest.raises(GestureError, match=cause):
        load_model(str(folder))


def test_a_model_is_never_overwritten(tmp_path):
    files = read_model("default")
    write_model(tmp_path / "model", files.description, files.contents)
    with pytest.raises(GestureError, match="already exists"):
        write_model(tmp_path / "model", files.description, {})
    assert read_model(str(tmp_path / "model")).contents == files.contents


def test_the_shipped_weights_stay_under_25_mb():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*")) < 25_000_000


@pytest.mark.parametrize(("left_hand", "mirror_image_of"), [(False, "swipe_right"), (True, "swipe_left")])
def test_a_swipe_to_the_persons_right_with_either_hand_is_swipe_right(left_hand, mirror_image_of):
    frames = list(SyntheticCamera(choreograph([mirror_image_of]), (320, 240), left_hand=left_hand).frames(hands=True))
    assert frames[-1].hands[0].pixels[0, 0] < frames[0].hands[0].pixels[0, 0], "an unmirrored camera sees it go left"
    for name in NAMES:
        (label,) = labels_of(load_model(name), frames)
        assert label.startswith("swipe_right"), name


# The models of 28 classes run no code that those of 14 do not.
@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("gvar-fusion-14", 0.923),
        ("benchmark-14", 0.965),
        pytest.param("gvar-fusion-28", 0.89, marks=pytest.mark.slow),
        pytest.param("benchmark-28", 0.945, marks=pytest.mark.slow),
    ],
)
def test_the_shipped_models_keep_their_accuracy(gesture, data, name, least):
    (figures,) = gesture.json("evaluate", data / "shrec17", "--model", name)
    assert figures["clips"] == 840
    assert figures["accuracy"] >= least


def test_a_released_taught_model_still_recognises_and_its_takes_still_teach(gesture, data, tmp_path):
    gesture("train", data / "released/takes", "--base", data / "released/taught_model", "--output", tmp_path / "model")
    for folder in (data / "released/taught_model", tmp_path / "model"):
        events = gesture.json("recognize", data / "released/exam", "--model", folder)
        assert [event["label"] for event in events] == ["circle", "swipe_up", "circle"]


def test_recognition_loads_no_telemetry_and_no_pytorch_and_opens_no_socket(tmp_path):
    script = """
import sys
def forbid(event, arguments):
    if event.startswith(("socket.", "subprocess.", "os.fork")):
        print("reached out:", event)
sys.addaudithook(forbid)
from gesture_recognition.cli.main import main
main(["recognize", sys.argv[1]])
print([name for name in sys.modules if "telemetry" in name or name == "torch"], "openvino" in sys.modules)
"""
    (home := tmp_path / "home").mkdir()
    # OpenVINO holds its telemetry back when CI is set, which would make this test pass for nothing.
    environment = {key: value for key, value in os.environ.items() if key not in ("CI", "XDG_CACHE_HOME")}
    environment["HOME"] = str(home)
    command = [sys.executable, "-c", script, write_landmarks(tmp_path / "hand.npz", performed("grab"))]
    lines = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines()
    assert ["grab" in lines[0], *lines[1:]] == [True, "[] True"]
    assert [path.relative_to(home) for path in home.glob("*/*")] == [Path(".cache/gesture_recognition")]
    assert len(list(home.iterdir())) == 1


def test_every_shipped_model_runs_with_avx2_alone():
    script = f"from gesture_recognition.models.model import load_model\nfor name in {NAMES}: load_model(name)"
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=False)
    assert done.returncode == 0
