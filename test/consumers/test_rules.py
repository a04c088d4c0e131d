import pytest
from commands import Recorder
from support import ROOT

from gesture_recognition.consumers.arming import Arming, ArmingSettings
from gesture_recognition.consumers.commander import Commander
from gesture_recognition.consumers.keys import KeySettings
from gesture_recognition.consumers.mqtt import HomeSettings
from gesture_recognition.consumers.robot import RobotSettings, TeleopSettings, Velocity
from gesture_recognition.core.errors import SettingsError
from gesture_recognition.core.frames import Event
from gesture_recognition.core.labels import GESTURES, POSES
from gesture_recognition.core.settings import load_settings


def event(hand_id, label="grab", stamp_ns=0):
    return Event(label, 0.9, stamp_ns, stamp_ns, stamp_ns, hand_id)


def test_only_the_waking_hand_commands_and_only_for_a_while():
    arming = Arming(ArmingSettings(armed_s=5), (said := []).append)
    assert not arming.allow(event(1), 0)
    arming.see_pose(event(1, "fist"), 0.5, began=True)
    assert not arming.is_armed(0.6)
    arming.see_pose(event(1, "victory"), 1, began=True)
    arming.see_pose(event(2, "victory"), 1.5, began=True)
    tries = [(2, 2), (1, 5.9), (1, 10.8), (1, 16)]
    assert [arming.allow(event(hand_id), now_s) for hand_id, now_s in tries] == [False, True, True, False]
    arming.see_pose(event(2, "victory"), 17, began=True)
    assert [arming.allow(event(1), 18), arming.allow(event(2), 18)] == [False, True]
    assert said[2] == "Ignored grab from hand 2: another hand is in command."
    assert said[5] == "Disarmed: no command came for 5 s."


def test_without_a_wake_pose_one_hand_still_holds_control_at_a_time():
    arming = Arming(ArmingSettings(wake_pose=None), print)
    assert [arming.allow(event(1), 0), arming.allow(event(2), 0.5), arming.allow(event(2), 1.5)] == [True, False, True]


def test_teleoperation_keeps_its_limits_stops_without_news_and_then_falls_silent():
    teleop = TeleopSettings(poses={"fist": Velocity(forward_m_s=3, left_m_s=4, turn_left_rad_s=-9)})
    commander = Commander(RobotSettings(teleop=teleop), Arming(ArmingSettings(wake_pose=None), print), Recorder())
    assert commander.velocity(0) is None
    commander.pose(event(1, "fist"), 1.0, began=True)
    assert commander.velocity(1.1).model_dump() == pytest.approx(
        {"forward_m_s": 0.15, "left_m_s": 0.2, "turn_left_rad_s": -0.6}
    )
    assert [commander.velocity(1.16) for _ in range(4)] == [Velocity()] * 3 + [None]


@pytest.mark.parametrize(("name", "kind"), [("robot", RobotSettings), ("home", HomeSettings), ("keys", KeySettings)])
def test_the_released_files_still_load(data, name, kind):
    load_settings(kind, data / f"released/{name}.yaml").check_names(GESTURES, POSES, name)


def test_null_acts_always_and_a_blank_is_fine_where_nothing_is_the_default(tmp_path):
    (tmp_path / "home.yaml").write_text("arming: {wake_pose: null}\nusername:\n")
    settings = load_settings(HomeSettings, tmp_path / "home.yaml")
    assert (settings.arming.wake_pose, settings.username) == (None, None)


@pytest.mark.parametrize(("name", "kind"), [("robot", RobotSettings), ("home", HomeSettings), ("keys", KeySettings)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_examples_work_however_an_editor_saves_them(tmp_path, name, kind, encoding):
    example = ROOT / f"config/{name}.yaml"
    (tmp_path / "saved.yaml").write_text(example.read_text(), encoding, newline="\r\n")
    settings = load_settings(kind, tmp_path / "saved.yaml")
    settings.check_names(GESTURES, POSES, name)
    assert settings == load_settings(kind, example)
    assert settings.arming.wake_pose == "victory"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("teleop: {max_sped_m_s: 1}", "teleop: unknown key 'max_sped_m_s'. Did you mean 'max_speed_m_s'?"),
        ("teleop: {poses: {thumbs_up: {}}}", "teleop.poses: the model has no 'thumbs_up'. Did you mean 'thumb_up'?"),
        ("teleop: {poses: {victory: {}}}", "'victory' is the wake pose"),
        ("teleop: {max_speed_m_s: .nan}", "teleop.max_speed_m_s"),
        (
            "actions: [{gesture: grab}]",
            "actions.0: give either gesture or pose, and one of publish, call and send_goal",
        ),
        ("arming:\n  wake_pose:\n", "arming.wake_pose: left blank. Give a value (null acts always)"),
        ("arming: {wake_pose: ''}", "arming.wake_pose"),
        ("teleop: {poses: {ok: {forward_m_s: true}}}", "forward_m_s: give a number, not true or false"),
        ("arming:\n\twake_pose: fist", "indent with spaces"),
        ("arming: {armed_s: 1}\narming: {armed_s: 2}", "duplicate key"),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, text, message):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(SettingsError) as error:
        load_settings(RobotSettings, tmp_path / "robot.yaml").check_names(GESTURES, POSES, "robot.yaml")
    assert message in str(error.value)
