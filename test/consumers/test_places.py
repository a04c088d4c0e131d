"""Pointing, coming and following, from hands to what is sent, without ROS."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from commands import Robot
from hypothesis import given
from hypothesis import strategies as st
from pointing import SETTINGS, with_depth_noise
from room import Room, pointing_at, shown
from support import ROOT

from gesture_recognition.consumers.arming import read_consumer_file
from gesture_recognition.consumers.following import Follower
from gesture_recognition.consumers.places import CameraMounting, NoTransformError
from gesture_recognition.consumers.robot import Action, RobotSettings
from gesture_recognition.core.errors import SettingsError
from gesture_recognition.core.frames import Event
from gesture_recognition.core.settings import load_settings, parse_settings
from gesture_recognition.pipeline import Pipeline

MOUNTING = CameraMounting(x_m=0.2, y_m=-0.1, z_m=1.5, yaw_deg=10, pitch_deg=15, roll_deg=5)
PLACE_M = (1.5, 0.1, 1.2)
WAKE = [(0.2, [shown("fist", PLACE_M)]), (1.5, [shown("two", PLACE_M)])]
SPOT_M = (1.0, 2.0, 0)
POINT = (3, [pointing_at(SPOT_M, PLACE_M)])
GO_THERE = load_settings(RobotSettings, ROOT / "config/go_there.yaml")
FOLLOW_ME = load_settings(RobotSettings, ROOT / "config/follow_me.yaml")
SEND_TEXT = {"topic": "command", "type": "std_msgs/msg/String"}
FROM_THE_WALL = GO_THERE.model_copy(update={"camera_mounting": MOUNTING})


def play(robot, *acts, mounting=MOUNTING, images=False, change=lambda frame: frame):
    for frame in Room(mounting).frames(*acts, images=images):
        robot.see(change(frame))
    return robot


def goals(robot):
    poses = (action.send_goal.goal["pose"]["pose"] for action in robot.actions)
    return [
        ([*pose["position"].values()], 2 * np.arctan2(pose["orientation"]["z"], pose["orientation"]["w"]))
        for pose in poses
    ]


def test_a_mountings_angles_mean_what_they_say():
    def axes(**angles):
        return CameraMounting(z_m=0, **angles).transform()[:3, :3].T.round(6).tolist()

    assert axes() == [[0, -1, 0], [0, 0, -1], [1, 0, 0]]
    assert (axes(yaw_deg=90)[2], axes(pitch_deg=90)[2], axes(roll_deg=90)[0]) == ([0, 1, 0], [0, 0, -1], [0, 0, -1])


def test_a_finger_that_dwells_sends_its_spot_once_and_only_when_awake(model):
    ((spot_m, heading),) = goals(play(Robot(Pipeline(model), FROM_THE_WALL), *WAKE, (7, POINT[1])))
    assert spot_m == pytest.approx(SPOT_M, abs=0.1)
    assert heading == pytest.approx(np.arctan2(1.9, -0.5), abs=0.05)
    assert not play(Robot(Pipeline(model), FROM_THE_WALL), WAKE[0], POINT).actions


def test_depth_shows_a_finger_that_points_nearly_at_the_camera(model):
    spot_m = (-0.3, -0.6, 0)
    robot = play(Robot(Pipeline(model), FROM_THE_WALL), *WAKE, (3.5, [pointing_at(spot_m, PLACE_M)]), images=True)
    assert goals(robot)[0][0] == pytest.approx(spot_m, abs=0.3)


def test_noisy_depth_is_averaged_until_it_shows_a_finger_across_the_room(model):
    place_m = (3.0, 0, 1.2)
    spot_m = (0.7, -1.9, 0)
    rng = np.random.default_rng(0)
    robot = Robot(Pipeline(model), SETTINGS)
    room = Room(SETTINGS.camera_mounting, (1280, 720), 30)
    for frame in room.frames((0.8, [shown("one", place_m)]), (3.6, [pointing_at(spot_m, place_m)])):
        robot.see(with_depth_noise(frame, rng))
    assert [*robot.actions[0].publish.message.values()] == pytest.approx(spot_m, abs=0.5)


@pytest.mark.parametrize("is_command", [False, True])
def test_a_finger_lowered_like_a_swipe_still_aims_unless_that_swipe_is_a_command(model, is_command):
    actions = [*FROM_THE_WALL.actions, *[Action(gesture="swipe_down", publish=SEND_TEXT)] * is_command]
    robot = Robot(Pipeline(model), FROM_THE_WALL.model_copy(update={"actions": actions}))
    for number, frame in enumerate(Room(MOUNTING).frames(*WAKE, (4, POINT[1]), images=False)):
        robot.see(frame)
        if number == 33:
            robot.commander.gesture(replace(robot.arming.operator, label="swipe_down"), robot.now_s)
    assert any(action.send_goal for action in robot.actions) != is_command


def test_a_finger_that_keeps_sweeping_sends_nothing(model):
    sweeps = [(0.6, [pointing_at((x, 2, 0), PLACE_M)]) for x in (0.2, 1.0, 1.8, 1.0) * 2]
    robot = play(Robot(Pipeline(model), FROM_THE_WALL), *WAKE, *sweeps)
    assert (robot.commander.aim is not None, robot.actions) == (True, [])


def blind(frame):
    return replace(frame, hands=tuple(replace(hand, points_m=hand.points_m * np.nan) for hand in frame.hands))


@pytest.mark.parametrize(
    ("settings", "spot_m", "change", "reason"),
    [
        (FROM_THE_WALL, (1, 2, 1.6), replace, "above the horizon"),
        (FROM_THE_WALL, (1, 9, 0), replace, "farther than 6 m"),
        (FROM_THE_WALL, SPOT_M, blind, "no depth"),
        (GO_THERE, SPOT_M, replace, "no transform"),
    ],
)
def test_what_gives_no_spot_sends_nothing_and_says_why_once(model, settings, spot_m, change, reason):
    robot = play(Robot(Pipeline(model), settings), *WAKE, (3, [pointing_at(spot_m, PLACE_M)]), change=change)
    assert not robot.actions
    assert sum(reason in line for line in robot.said) == 1
    assert reason in robot.commander.status(robot.now_s).aim


def test_a_transform_that_comes_after_its_image_is_waited_for(model):
    robot = Robot(Pipeline(model), GO_THERE)

    def late(_frame, event):
        if robot.now_s - event.stamp_ns / 1e9 < 0.15:
            raise NoTransformError("not yet")
        return MOUNTING.transform()

    robot.transform = late
    assert goals(play(robot, *WAKE, POINT))[0][0] == pytest.approx(SPOT_M, abs=0.1)


def test_come_here_ends_before_the_operator_and_faces_them(model):
    ((place_m, heading),) = goals(
        play(Robot(Pipeline(model), FROM_THE_WALL), *WAKE, (1.5, [shown("love_you", PLACE_M)]))
    )
    assert (*place_m, heading) == pytest.approx((0.51, -0.05, 0, 0.14), abs=0.04)


@pytest.mark.parametrize(
    ("offset_m", "forward", "left"), [((0.03, 0.03, 0.1), 0, 0), ((0.2, 0, 0), 0.15, 0), ((-0.1, 0.2, 0), -0.05, 0.3)]
)
def test_the_robot_follows_a_fist_in_proportion_beyond_a_dead_zone(model, offset_m, forward, left):
    moves = [(0.6, [shown("fist", np.add(PLACE_M, np.multiply(offset_m, n / 4)))]) for n in (0, 0, 1, 2, 3, 4, 4)]
    robot = play(Robot(Pipeline(model), FOLLOW_ME), *WAKE, *moves, mounting=FOLLOW_ME.camera_mounting)
    velocity = robot.commander.velocity(robot.now_s)
    assert (velocity.forward_m_s, velocity.turn_left_rad_s) == pytest.approx((forward, left), abs=0.04)
    assert robot.commander.velocity(robot.now_s + 0.2).forward_m_s == 0


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 9), st.floats(0, 0.1)), min_size=2, max_size=60))
def test_following_keeps_its_limits_wherever_the_hand_goes(hands):
    follower = Follower(FOLLOW_ME.teleop.follow, FOLLOW_ME.teleop, 0)
    now_s = 0
    sent = [(0, 0, 0)]
    for x, y, wait_s in hands:
        follower.see(np.array([x, y, 1]))
        velocity = follower.velocity(now_s := now_s + wait_s)
        sent.append((velocity.forward_m_s, velocity.turn_left_rad_s, now_s))
    assert (np.abs(sent)[:, :2] <= (0.2501, 0.6001)).all()
    for before, after in itertools.pairwise(np.array(sent)):
        assert (np.abs(after - before)[:2] <= np.array([0.5, 1.5]) * (after - before)[2] + 1e-9).all()


def publishing(message, **action):
    return {"gesture": "grab", "publish": {"topic": "a", "type": "b", "message": message}} | action


def test_an_events_data_is_sent_as_values_and_only_for_the_hand_that_is_named(model):
    message = {"a": [{"from": "handedness"}, "{from: label}"], "b": {"from": "position.z"}, "c": {"from": "stamp"}}
    actions = [publishing(message, handedness="left")]
    settings = RobotSettings(
        arming={"wake_pose": None}, actions=actions, target_frame="map", camera_mounting={"z_m": 1}
    )
    robot = Robot(Pipeline(model), settings)
    for side in ("right", "left"):
        robot.commander.gesture(Event("grab", 0.9, 5_000_000_007, 0, 0, 0, side, (0, -0.25, 2)), 0)
    sent = {"a": ["left", "{from: label}"], "b": 1.25, "c": {"sec": 5, "nanosec": 7}}
    assert [action.publish.message for action in robot.actions] == [sent]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (publishing({"from": "lable"}), "Did you mean 'label'"),
        (publishing({"from": "label.__class__"}), "there is no '__class__'"),
        (publishing({"from": "spot"}), "only `pose: pointing`"),
        (publishing({"from": "in_front"}), "need a target_frame"),
        (publishing({"from": "position"}, stop=True), "a stop must always work"),
    ],
)
def test_a_value_that_cannot_be_given_is_refused_at_the_start(action, message):
    with pytest.raises(SettingsError, match=message):
        parse_settings(RobotSettings, {"actions": [action]}, "file")


@pytest.mark.parametrize("name", ["robot", "go_there", "follow_me"])
def test_each_recipe_fits_the_default_model(model, name):
    settings = read_consumer_file(RobotSettings, ROOT / f"config/{name}.yaml", model.description)
    assert settings.arming.wake_pose == "victory"
