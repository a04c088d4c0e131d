import json
from contextlib import closing

import pytest
from common import wait_for
from support import held

from gesture_recognition.consumers.arming import Arming
from gesture_recognition.consumers.home import Home
from gesture_recognition.consumers.mqtt import HomeSettings
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.recognition.holds import Phase
from gesture_recognition.simulation.camera import SyntheticCamera
from gesture_recognition.simulation.hand import ROLL, TWIST, Y, Z
from gesture_recognition.simulation.motion import Motion, pose

PLACE = {Y: 0.1, Z: 0.7, TWIST: -40}


def dialled(change, first="fist", **camera):
    motion = Motion(pose(first, PLACE))
    motion.wait(1)
    motion.move_to(pose("ok", PLACE), 0.3)
    motion.wait(1.2)
    motion.move(pose(None, change), 1.0)
    motion.wait(0.6)
    motion.move(pose("open") - pose("ok"), 0.3)
    return list(SyntheticCamera(motion, **camera).frames(images=False, hands=True))


def dials_of(model, frames):
    return [dial for result in map(Pipeline(model).process, frames) for dial in result.dials]


@pytest.mark.parametrize(
    ("change", "camera", "value"),
    [
        ({ROLL: 60}, {}, 0.5),
        ({ROLL: 60}, {"left_hand": True}, -0.5),
        ({Y: -0.15}, {"rate_hz": 10}, 0.5),
        ({ROLL: 5}, {}, 0),
    ],
)
def test_turning_or_raising_a_pinch_gives_a_number(model, change, camera, value):
    dials = dials_of(model, dialled(change, **camera))
    assert [dial.phase for dial in dials] == [Phase.BEGAN, *[Phase.HELD] * (len(dials) - 2), Phase.ENDED]
    assert (dials[0].value, dials[-1].value) == (0, pytest.approx(value, abs=0.08))


def test_no_other_pose_takes_the_dial(model):
    assert dials_of(model, held("fist", "open", "two", "one", "thumb", "love_you", "three", "flat")) == []


@pytest.mark.parametrize("first", ["two", "fist"])
def test_home_assistant_gets_the_dial_only_from_the_operator_and_no_gesture_with_it(model, broker, first):
    assistant = broker.home_assistant()
    settings = HomeSettings(**broker.settings())
    pipeline = Pipeline(model)
    with closing(Home(settings, Arming(settings.arming, print), print)) as home:
        home.vocabulary(pipeline.labels, model.description.poses)
        assert "victory" not in wait_for(lambda: assistant.heard("pose/config"))[-1]
        config = json.loads(wait_for(lambda: assistant.heard("dial/config"))[-1])
        for frame in dialled({ROLL: -60}, first):
            home.take(pipeline.process(frame), frame.stamp_ns / 1e9)
        home._bridge.send("gesture", {"event_type": "the end"})
        assert "the end" in wait_for(lambda: assistant.heard("gestures/gesture"))[0]
    turns = list(map(json.loads, assistant.heard(config["state_topic"])))
    if first == "fist":
        assert turns == []
    else:
        assert 3 <= len(turns) <= 10
        assert (turns[-1]["level"], sum(turn["change"] for turn in turns)) == pytest.approx((0, -50), abs=6)


def test_a_hanging_pinch_does_not_take_it_but_one_with_the_other_fingers_folded_does(model):
    assert not dials_of(model, held("ok", angles={ROLL: 170}))
    assert dials_of(model, held("nip", angles={TWIST: -40}))
