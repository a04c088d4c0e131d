"""From hands to a robot's motion, without ROS."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from commands import EXAMPLE, Recorder, Robot
from hypothesis import given, settings
from hypothesis import strategies as st
from support import changed, performed

from gesture_recognition.consumers.arming import Arming
from gesture_recognition.consumers.commander import Commander
from gesture_recognition.consumers.robot import RobotSettings, Velocity
from gesture_recognition.core.frames import Event
from gesture_recognition.core.settings import load_settings
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing.skeleton import palm_centre
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.sources.landmarks import read_recording

BOTH = performed("victory", "thumb_up")
WAKE = BOTH[:60]
TURN = BOTH[60:74]
THUMB = BOTH[74:]
PALM = performed("open_palm")
FINGER = performed("pointing")
ASIDE = np.array([200, 0, 0])


def aside(frames, **fields):
    return hands(changed(frames, lambda pixels: pixels + ASIDE), **fields)


def hands(frames, **fields):
    return [replace(f, hands=tuple(replace(hand, **fields) for hand in f.hands)) for f in frames]


def together(*streams):
    return [replace(each[0], hands=tuple(h for f in each for h in f.hands)) for each in zip(*streams, strict=False)]


def nobody(seconds):
    return [replace(WAKE[0], hands=())] * round(seconds * 30)


def for_seconds(frames, seconds):
    return list(itertools.islice(itertools.cycle(frames), round(seconds * 30)))


@pytest.fixture
def robot(model):
    return Robot(Pipeline(model))


def test_the_hand_that_woke_it_drives_it_and_no_hand_does_before(robot):
    assert robot.watch(THUMB, nobody(2)).metres == 0
    assert robot.watch(WAKE, TURN, THUMB).metres == pytest.approx(0.2 * 1.8, abs=0.06)
    assert [line.split(" from")[0] for line in robot.said] == [
        "Ignored thumb_up",
        "Armed by victory",
        "Command: thumb_up",
    ]


def test_a_skeleton_that_collapses_and_springs_back_keeps_the_operator(robot):
    def shrunk(share):
        return changed(WAKE[-3:], lambda pixels: palm_centre(pixels) + (pixels - palm_centre(pixels)) * share)

    assert robot.watch(WAKE, shrunk(0.65), shrunk(0.4), TURN, THUMB).metres > 0.2


@pytest.mark.parametrize(("confidence", "drives"), [(0.85, False), (0.95, True)])
def test_a_thumb_that_may_be_a_grip_does_not_start_to_drive(robot, confidence, drives):
    thumb = replace(robot.watch(WAKE).arming.operator, label="thumb_up", confidence=confidence)
    robot.commander.pose(thumb, robot.now_s, began=True)
    assert bool(robot.commander.velocity(robot.now_s)) == drives
    assert ("grip" in robot.said[-1]) != drives


def test_a_brief_loss_in_the_same_place_keeps_the_operator(robot):
    assert robot.watch(WAKE, nobody(0.4), THUMB).metres > 0.2


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(lambda: aside(THUMB), id="the id jumps to another hand"),
        pytest.param(lambda: nobody(0.2) + aside(THUMB), id="the id is found again elsewhere"),
        pytest.param(lambda: nobody(1.2) + THUMB, id="the id returns after a second"),
        pytest.param(lambda: nobody(5) + THUMB, id="the id returns after five"),
        pytest.param(lambda: nobody(0.2) + hands(THUMB, handedness="left"), id="it returns as the other hand"),
        pytest.param(
            lambda: together(WAKE[:9], aside(THUMB, id=1)) + together(hands(WAKE, id=1), aside(THUMB)), id="ids swap"
        ),
        pytest.param(lambda: TURN + THUMB[:1] * 90, id="a frame is repeated"),
        pytest.param(lambda: TURN + hands(THUMB, score=0.0), id="score 0"),
        pytest.param(lambda: TURN + hands(THUMB, score=np.nan), id="score NaN"),
        pytest.param(lambda: TURN + together(THUMB, THUMB), id="a duplicate id"),
    ],
)
def test_what_only_looks_like_the_operator_moves_nothing(robot, after):
    robot.watch(WAKE, after())
    assert (robot.metres < 0.03, robot.said[0]) == (True, "Armed by victory from hand 0.")
    assert any(line.startswith(("Ignored thumb_up", "Driving ended: the picture is frozen")) for line in robot.said)


@pytest.mark.parametrize("change", [lambda p: p + np.array([2000, 0, 0]), lambda p: (p - p[0]) / 40 + (300, 200, 0)])
def test_a_hand_outside_the_image_or_without_size_neither_wakes_nor_drives(robot, change):
    assert robot.watch(changed(BOTH, change)).metres == 0
    assert not robot.arming.is_armed(robot.now_s)


@pytest.mark.parametrize(
    "restart", [lambda robot: robot.pipeline.reset(), lambda r: setattr(r, "pipeline", Pipeline())]
)
def test_a_paused_restarted_or_second_recognizer_must_be_woken_again(robot, restart):
    restart(robot.watch(WAKE, TURN))
    assert robot.watch(THUMB).metres == 0


def test_a_paused_clock_stops_the_robot(robot):
    robot.watch(WAKE, TURN, THUMB[:30])
    paused_s = robot.now_s
    for number, frame in enumerate(THUMB[30:], start=1):
        robot.see(replace(frame, stamp_ns=round(paused_s * 1e9)), paused_s + number / 30)
    assert robot.metres > 0
    assert robot.moved_s - paused_s < 0.2


def test_a_pose_drives_for_a_limited_time_and_then_must_be_made_anew(robot):
    assert robot.watch(WAKE, TURN, for_seconds(THUMB, 8)).metres == pytest.approx(1, abs=0.02)
    assert robot.watch(TURN[::-1], TURN, THUMB).metres > 1.2


def test_a_poster_of_the_wake_pose_keeps_nothing_armed_and_nobody_out(robot):
    poster = aside(WAKE, id=7)
    robot.watch(for_seconds(poster, 9))
    assert not robot.arming.is_armed(robot.now_s)
    robot.watch(nobody(2), hands(poster, id=8))
    assert not robot.arming.is_armed(robot.now_s), "it is known again under another id"
    assert robot.watch(together(BOTH, itertools.cycle(hands(poster, id=8)))).metres > 0.2


def turned_by_pointing(pipeline):
    example = load_settings(RobotSettings, EXAMPLE)
    teleop = example.teleop.model_copy(update={"poses": {"pointing": Velocity(turn_left_rad_s=0.5)}})
    return Robot(pipeline, example.model_copy(update={"teleop": teleop}))


def finger_swipe(rests=30, takes=15, pixels=-200):
    path = np.interp(np.arange(120 + rests), [rests, rests + takes], [0, pixels])
    return [changed([f], lambda p, x=x: p + np.array([x, 0, 0]))[0] for f, x in zip(itertools.cycle(FINGER), path)]


def test_a_swipe_with_one_finger_is_no_pointing(model):
    robot = turned_by_pointing(Pipeline(model)).watch(WAKE, finger_swipe())
    assert ([action.gesture for action in robot.actions], robot.radians) == (["swipe_right"], 0)
    assert robot.watch(nobody(2), WAKE, for_seconds(FINGER, 4)).radians > 0.5


@pytest.mark.parametrize("rests", [0, 30])
@pytest.mark.parametrize(("takes", "pixels"), [(8, -200), (15, -200), (30, -200), (15, -100), (45, -200)])
def test_a_finger_that_stays_up_after_a_missed_swipe_turns_nothing(model, rests, takes, pixels):
    robot = turned_by_pointing(Pipeline(model, RecognizerSettings(gestures=("grab",))))
    robot.watch(WAKE, finger_swipe(rests, takes, pixels))
    assert (robot.actions, robot.radians) == ([], 0)
    assert "make the pose anew" in robot.said[-1]
    remade = changed(WAKE + for_seconds(FINGER, 4), lambda p: p + np.array([pixels, 0, 0]))
    assert robot.watch(remade).radians > 0.5


def test_a_finger_that_is_already_turning_the_robot_may_drift(model):
    robot = turned_by_pointing(Pipeline(model, RecognizerSettings(gestures=("grab",))))
    robot.watch(WAKE, finger_swipe(rests=75, takes=90, pixels=-100))
    assert robot.radians == pytest.approx(0.5 * 4.6, abs=0.15)
    assert robot.said[-1].startswith("Command: pointing")


def test_anyones_palm_stops_it_at_once_even_outside_the_zone_and_it_stays_stopped(model):
    robot = Robot(Pipeline(model, RecognizerSettings(region=(0, 0, 0.65, 1))))
    shown_s = robot.watch(WAKE, TURN, THUMB[:30]).now_s
    robot.watch(together(THUMB, aside(PALM[:8], id=3)), for_seconds(THUMB, 1), TURN[::-1], TURN, THUMB)
    assert 0 < robot.moved_s - shown_s < 0.15
    assert [action.stop for action in robot.actions] == [True]
    assert "Disarmed: hand 3 showed an open palm." in robot.said


def test_an_open_hand_before_a_swipe_stops_nothing(robot):
    robot.watch(performed("victory", "swipe_right"))
    assert [action.gesture for action in robot.actions] == ["swipe_right"]
    assert robot.arming.is_armed(robot.now_s)


def test_a_resting_hand_after_a_wake_is_no_thumb(robot, data):
    for frame in read_recording(data / "mediapipe/idle/listening_04.npz").frames():
        robot.see(frame, awake=True)
    assert robot.metres == 0


def test_the_synthetic_camera_wakes_drives_and_stops_from_pixels(robot):
    script = ["victory", "thumb_up", "open_palm", "thumb_up"]
    robot.watch(SyntheticCamera(choreograph(script), size=(320, 240)).frames())
    assert 0.15 < robot.metres < 0.4
    assert robot.said[-1].startswith("Ignored thumb_up")


def commander_for(**values):
    settings = RobotSettings.model_validate(values)
    robot = Recorder()
    arming = Arming(settings.arming, lambda _: None)
    return Commander(settings, arming, robot), arming, robot.actions


def event(label, stamp_ns=0, hand=(0, 1), doubt=""):
    return Event(label, 0.9, stamp_ns, stamp_ns, stamp_ns, hand[0], presence=hand[1], doubt=doubt)


def test_a_palm_takes_back_a_velocity_that_an_action_set():
    go = {"topic": "cmd_vel", "type": "geometry_msgs/msg/Twist", "message": {"linear": {"x": 0.3}}}
    commander, _, acted = commander_for(actions=[{"gesture": "grab", "publish": go}])
    commander.pose(event("victory"), 0, began=True)
    commander.gesture(event("grab"), 1)
    for now_s in (100, 101):
        commander.palm(event("open_palm", hand=(5, 5)), now_s)
    assert [action.publish.message for action in acted] == [go["message"], {}]


def test_an_action_marked_as_a_stop_needs_no_arming_and_disarms():
    commander, arming, acted = commander_for(
        actions=[{"gesture": "shake", "stop": True, "call": {"service": "s", "type": "t"}}]
    )
    commander.gesture(event("shake"), 0)
    commander.pose(event("victory"), 1, began=True)
    commander.gesture(event("shake", hand=(5, 5)), 1.1, age_s=9)
    assert (len(acted), arming.is_armed(1.2)) == (2, False)


def test_a_palm_does_not_stop_what_it_has_itself_commanded():
    dock = {"pose": "open_palm", "under_way_s": 9, "call": {"service": "dock", "type": "t"}}
    commander, arming, acted = commander_for(actions=[dock])
    commander.pose(event("victory"), 0, began=True)
    commander.pose(event("open_palm", 1), 1, began=True)
    commander.palm(event("open_palm"), 1.1)
    assert (len(acted), arming.is_armed(1.2)) == (1, True)
    commander.palm(event("open_palm", hand=(5, 5)), 1.3)
    assert not arming.is_armed(1.4)


REPORTS = st.tuples(
    st.sampled_from(["victory", "victory", "thumb_up", "thumb_up", "thumb_up", "end", "palm"]),
    st.sampled_from([(0, 1), (0, 1), (0, 1), (0, 2), (1, 3)]),  # The second is the first's id after a restart.
    st.booleans(),
    st.sampled_from([0.03, 0.03, 0.1, 0.3, 2, 9]),
    st.sampled_from(["sound"] * 6 + ["doubtful", "old", "from the future", "paused"]),
)


def test_whatever_is_reported_nothing_moves_without_a_wake_or_after_a_stop():
    moves = []

    @settings(max_examples=400)
    @given(st.lists(REPORTS, min_size=10, max_size=60))
    def check(reports):
        commander, _, _ = commander_for(teleop={"poses": {"thumb_up": {"forward_m_s": 0.2}}})
        now_s = 0.0
        stamp_ns = 0
        woken = {}
        asked_s = {}
        for kind, hand, began, wait_s, fault in reports:
            now_s += wait_s
            stamp_ns += fault != "paused"
            age_s = {"old": 3, "from the future": -3}.get(fault, 0)
            report = event("open_palm" if kind == "palm" else kind, stamp_ns, hand, "frozen" * (fault == "doubtful"))
            was_moving = commander.velocity(now_s) not in (None, Velocity())
            if kind == "palm":
                commander.palm(report, now_s)
                woken = {} if was_moving else woken
            elif kind == "end":
                commander.end_pose(replace(report, label="thumb_up"))
                asked_s.pop(hand, None)
            else:
                commander.pose(report, now_s, age_s, began=began)
                if fault in ("sound", "paused"):
                    (woken if kind == "victory" else asked_s)[hand] = now_s
            if commander.velocity(now_s) not in (None, Velocity()):
                drivers = [h for h in woken if now_s - asked_s.get(h, -9) < 0.15 and now_s - woken[h] < 8.2]
                assert drivers
                woken |= dict.fromkeys(drivers, now_s)
                moves.append(now_s)

    check()
    assert len(moves) > 100, "the property means something only if the robot often does move"


def test_a_wake_always_lasts_as_long_as_stated_and_no_longer():
    commander, arming, _ = commander_for()
    for number in range(300):
        commander.pose(event("victory", number), number / 30, began=not number)
        assert arming.is_armed(number / 30) == (number < 240)
