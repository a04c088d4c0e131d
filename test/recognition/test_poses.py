from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import held, performed

from gesture_recognition.pipeline import Pipeline
from gesture_recognition.recognition.holds import Phase
from gesture_recognition.recognition.pointing import quaternion_along
from gesture_recognition.simulation.hand import PITCH, ROLL, YAW


def poses_of(model, frames):
    return [pose for result in map(Pipeline(model).process, frames) for pose in result.poses]


def rays_of(model, frames):
    return [result.ray for result in map(Pipeline(model).process, frames)]


@pytest.mark.parametrize("left_hand", [False, True])
@pytest.mark.parametrize(
    ("shape", "roll", "label", "fingers"),
    [
        ("open", 0, "open_palm", 5),
        ("fist", 0, "fist", 0),
        ("thumb", 75, "thumb_up", 1),
        ("thumb", -105, "thumb_down", 1),
        ("two", 0, "victory", 2),
        ("one", 0, "pointing", 1),
        ("love_you", 0, "love_you", 3),
        ("ok", 0, "ok", 3),
        ("three", 0, "fingers_3", 3),
        ("four", 0, "fingers_4", 4),
    ],
)
def test_each_pose_is_named_and_counted(model, shape, roll, label, fingers, left_hand):
    events = poses_of(model, held(shape, angles={ROLL: roll}, left_hand=left_hand))
    assert {(pose.event.label, pose.fingers) for pose in events} == {(label, fingers)}


def test_a_pose_begins_after_the_hold_time_and_ends_when_the_hand_goes(model):
    frames = held("two", seconds=2)
    events = poses_of(model, frames[:40] + [replace(frame, hands=()) for frame in frames[40:]])
    assert [pose.phase for pose in events] == [Phase.BEGAN] + [Phase.HELD] * (len(events) - 2) + [Phase.ENDED]
    assert events[0].event.stamp_ns - frames[0].stamp_ns == pytest.approx(4e8, abs=4e7)
    assert events[-1].event.stamp_ns - frames[39].stamp_ns < 1.5e8


def test_a_flicker_does_not_end_a_pose_and_a_brief_one_never_begins(model):
    frames = held("two", seconds=2)
    frames[30] = replace(frames[30], hands=held("fist")[0].hands)
    assert [pose.phase for pose in poses_of(model, frames)].count(Phase.ENDED) == 0
    assert poses_of(model, held("two")[:11]) == []


def test_no_pose_begins_in_the_middle_of_a_gesture(model):
    frames = performed("swipe_x")
    assert [pose for pose in poses_of(model, frames[30:62]) if pose.phase == Phase.BEGAN] == []


def test_the_ray_runs_along_the_finger_and_is_steadier_than_it(model):
    frames = held("one", seconds=3, angles={PITCH: 70, YAW: 50})
    rng = np.random.default_rng(0)
    finger = np.diff(frames[0].hands[0].points_m[[5, 8]], axis=0)[0]
    noisy = [
        replace(f, hands=(replace(f.hands[0], points_m=f.hands[0].points_m + rng.normal(0, 0.002, (21, 3))),))
        for f in frames
    ]
    rays = rays_of(model, noisy)[20:]
    x, y, z, w = quaternion_along(rays[-1].direction).values()
    turn = cv2.Rodrigues(np.array([x, y, z]) / np.linalg.norm([x, y, z]) * 2 * np.arccos(w))[0]
    np.testing.assert_allclose(turn[:, 0], finger / np.linalg.norm(finger), atol=0.05)
    np.testing.assert_allclose(rays[-1].origin_m, frames[0].hands[0].points_m[8], atol=0.005)
    unsmoothed = [rays_of(model, [frame])[0].direction for frame in noisy[:20]]
    assert np.std([ray.direction for ray in rays], axis=0).sum() < np.std(unsmoothed, axis=0).sum() / 2


def test_there_is_no_ray_without_pointing_and_only_a_direction_without_depth(model):
    blind = [replace(f, hands=(replace(f.hands[0], points_m=np.full((21, 3), np.nan)),)) for f in held("one")]
    assert not any(rays_of(model, held("open")))
    ray = rays_of(model, blind)[-1]
    assert (ray.is_placed, ray.direction[1]) == (False, pytest.approx(-1, abs=0.05))


@pytest.mark.parametrize(("shape", "angles"), [("open", {ROLL: 180}), ("claw", {PITCH: 100}), ("fist", {PITCH: 150})])
def test_a_hand_at_ease_has_no_pose(model, shape, angles):
    assert poses_of(model, held(shape, angles=angles)) == []


def test_a_wrong_skeleton_is_looked_at_afresh(gesture, data):
    labels = [pose["label"] for pose in gesture.json("recognize", data / "cases/thumb_up.mp4", "--poses")]
    assert set(labels) - {"fist"} == {"thumb_up"}
