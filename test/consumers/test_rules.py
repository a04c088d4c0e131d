import pytest
from support import ROOT

from gesture_recognition.consumers.arming import Arming, ArmingSettings
from gesture_recognition.consumers.home import HomeSettings
from gesture_recognition.consumers.keys import KeySettings
from gesture_recognition.consumers.robot import RobotSettings, Teleop, TeleopSettings, Velocity
from gesture_recognition.core.errors import SettingsError
from gesture_recognition.core.labels import GESTURES, POSES
from gesture_recognition.core.settings import load_settings


def test_only_the_waking_hand_commands_and_only_for_a_while():
    arming = Arming(ArmingSettings(armed_s=5))
    assert not arming.allow(1, 0)
    arming.see_pose("fist", 1, 0.5)
    assert not arming.is_armed(0.6)
    arming.see_pose("victory", 1, 1)
    arming.see_pose("victory", 2, 1.5)
    assert [arming.allow(2, 2), arming.allow(1, 5.9), arming.allow(1, 10.8), arming.allow(1, 16)] == [
        False,
        True,
        True,
        False,
    ]
    arming.see_pose("victory", 2, 17)
    assert [arming.allow(1, 18), arming.allow(2, 18)] == [False, True]


def test_without_a_wake_pose_one_hand_still_holds_control_at_a_time():
    arming = Arming(ArmingSettings(wake_pose=None))
    assert [arming.allow(1, 0), arming.allow(2, 0.5), arming.allow(2, 1.5)] == [True, False, True]


def test_teleoperation_keeps_its_limits_stops_without_news_and_then_falls_silent():
    teleop = Teleop(TeleopSettings(poses={"fist": Velocity(forward_m_s=3, left_m_s=4, turn_left_rad_s=-9)}))
    assert teleop.command(0) is None
    teleop.hold("fist", 1, 1.0)
    assert teleop.command(1.1).model_dump() == pytest.approx(
        {"forward_m_s": 0.15, "left_m_s": 0.2, "turn_left_rad_s": -0.6}
    )
    assert [teleop.command(1.16) for _ in range(4)] == [Velocity()] * 3 + [None]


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
        ("actions: [{gesture: grab}]", "actions.0: give either gesture or pose, and either publish or call"),
        ("arming:\n\twake_pose: fist", "indent with spaces"),
        ("arming: {armed_s: 1}\narming: {armed_s: 2}", "duplicate key"),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, text, message):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(SettingsError) as error:
        load_settings(RobotSettings, tmp_path / "robot.yaml").check_names(GESTURES, POSES, "robot.yaml")
    assert message in str(error.value)
