import errno
import itertools
import json
import signal
import time

import numpy as np
import pytest
import yaml
from camera_server import PASSWORD
from common import wait_for
from hypothesis import given
from hypothesis import strategies as st
from mqtt_support import free_port
from support import filmed

from gesture_recognition.core.addresses import camera_name
from gesture_recognition.core.problems import Problems
from gesture_recognition.datasets.recorded import read_takes
from gesture_recognition.sources.cameras import Camera, explain

COUNTING = [np.full((48, 64, 3), 2 * number, np.uint8) for number in range(120)]


def pictures(*labels):
    return [frame.colour for frame in filmed(*labels)]


def events(process):
    return [json.loads(line) for line in process.output.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_gestures_are_printed_as_they_happen_also_after_the_server_is_killed_and_restarted(scheme, camera, running):
    server = camera(scheme, pictures("grab"))
    process = running("run", server.url, "--json")
    first = wait_for(lambda: [event for event in events(process) if event["label"] == "grab"])[0]
    assert 0 <= first["start"] < first["time"] < 30
    assert first["position"] is None
    server.close()
    wait_for(lambda: "Reconnecting" in process.output)
    before = len(events(process))
    server.start()
    wait_for(lambda: "grab" in [event["label"] for event in events(process)[before:]])
    assert PASSWORD not in process.output


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_slow_reader_gets_the_newest_picture(scheme, camera):
    frames = Camera(camera(scheme, COUNTING).url).frames()
    *_, before = itertools.islice(frames, 5)
    time.sleep(1.5)
    after = next(frames)
    assert (after.colour.mean() - before.colour.mean()) % 240 > 2 * 15
    assert after.stamp_ns - before.stamp_ns > 0.75e9
    frames.close()


def test_each_cause_of_a_cameras_silence_is_named(camera):
    server = camera("http", COUNTING)
    said = []
    frames = Camera(server.url, Problems(said.append)).frames()
    next(frames)
    server.close()
    wait_for(lambda: len(said) > 1)
    assert "Connection refused" not in said[0]
    assert "Connection refused" in said[1]
    frames.close()


def test_a_camera_that_hangs_is_named_and_taken_up_again(camera):
    server = camera("http", COUNTING)
    said = []
    frames = Camera(server.url, Problems(said.append)).frames(lambda: said and wake(signal.SIGCONT))
    wake = server.processes[0].send_signal
    next(frames)
    wake(signal.SIGSTOP)
    next(frame for frame in frames if said)
    assert "Reconnecting" in said[0]
    frames.close()


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_refused_login_is_named_without_the_password(scheme, camera, gesture):
    message = gesture("run", camera(scheme, COUNTING).url.replace(PASSWORD, "wr0ng"), status=2)
    assert "refused the login" in message
    assert "wr0ng" not in message


def test_no_verb_prints_a_password(gesture, tmp_path):
    url = f"rtsp://me:{PASSWORD}@127.0.0.1:{free_port()}/live?pwd={PASSWORD}"
    said = [gesture(verb, url, status=2) for verb in ("run", "recognize", "evaluate")]
    said += [gesture("doctor", url, status=1), gesture("record", "a", "--from", url, "--output", tmp_path, status=2)]
    assert all("rtsp://127.0.0.1" in each and PASSWORD not in each for each in said)
    assert "Connection refused" in said[0]
    assert "gesture run" in said[1]


@given(
    st.text("ab@/?#:% ", max_size=6), st.text("ab@/?#:% ", max_size=6), st.sampled_from(["me:{}@cam/a", "cam/a?pwd={}"])
)
def test_a_password_is_left_out_whatever_it_holds_and_wherever_it_stands(before, after, form):
    assert PASSWORD not in camera_name("rtsp://" + form.format(before + PASSWORD + after))


def test_a_device_that_cannot_be_used_is_named_with_its_cure(gesture):
    assert "/dev/video987 does not exist" in gesture("run", 987, status=2)
    assert "/dev/null gives no video" in gesture("run", "/dev/null", status=2)
    assert "fuser -v /dev/video0" in explain("/dev/video0", OSError(errno.EBUSY, "busy"))
    assert "usermod -aG video" in explain("/dev/video0", OSError(errno.EACCES, "denied"))


def test_the_doctor_and_record_take_a_camera(camera, gesture, tmp_path):
    url = camera("http", pictures("swipe_v", "swipe_v")).url
    assert "A hand is seen" in gesture("doctor", url, "--seconds", 2)
    gesture("record", "tick", "--camera", url, "--takes", 1, "--idle", 0, "--output", tmp_path / "takes")
    assert [take.clip.label for take in read_takes(tmp_path / "takes")] == ["tick"]


def test_a_camera_drives_home_assistant_without_ros(camera, running, broker, tmp_path):
    home = broker.home_assistant()
    (tmp_path / "home.yaml").write_text(yaml.safe_dump(broker.settings()))
    process = running("run", camera("http", pictures("victory", "thumb_up", "swipe_up")).url, "--home", "home.yaml")
    assert json.loads(wait_for(lambda: home.heard("gestures/gesture"))[0])["event_type"] == "swipe_up"
    assert json.loads(home.heard("gestures/pose")[0])["event_type"] == "thumb_up"
    assert "ON" in home.heard("armed")
    process.stop()
    wait_for(lambda: (home.heard("armed")[-1], home.heard("availability")[-1]) == ("OFF", "offline"))
