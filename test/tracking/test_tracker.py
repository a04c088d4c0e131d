from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import read_colour
from support import SMALL, filmed, labels_of

from gesture_recognition.core.errors import ModelError
from gesture_recognition.core.frames import Frame, Intrinsics
from gesture_recognition.preprocessing.skeleton import palm_centre, palm_size
from gesture_recognition.simulation.render import backdrop, render
from gesture_recognition.sources.videos import video_frames
from gesture_recognition.tracking import weights
from gesture_recognition.tracking.metric import metric_joints
from gesture_recognition.tracking.networks import Landmarker, PalmDetector
from gesture_recognition.tracking.tracker import HandTracker


@pytest.fixture
def tracker():
    return HandTracker()


def track(tracker, frames):
    return [tracker.process(replace(frame, hands=None)) for frame in frames]


def still(frame, count, **changes):
    return [replace(frame, stamp_ns=n * 33_333_333, **changes) for n in range(count)]


def calls_of(monkeypatch, kind, name):
    calls = []
    original = getattr(kind, name)
    monkeypatch.setattr(kind, name, lambda *arguments: calls.append(1) or original(*arguments))
    return calls


def test_one_hand_keeps_its_id_side_and_place_through_gestures(tracker):
    frames = filmed("swipe_right", "grab", "rotate_cw", hands=True)
    found = track(tracker, frames)
    assert {tuple((hand.id, hand.handedness) for hand in frame.hands) for frame in found} == {((0, "right"),)}
    errors_m = [ours.hands[0].points_m - true.hands[0].points_m for ours, true in zip(found, frames, strict=True)]
    assert np.linalg.norm(errors_m, axis=2).mean() < 0.025


@pytest.mark.parametrize(("flip", "mirrored", "side"), [(1, False, "right"), (-1, False, "left"), (-1, True, "right")])
def test_handedness_is_the_persons_own(tracker, flip, mirrored, side):
    frame = filmed("grab")[0]
    found = tracker.process(replace(frame, colour=frame.colour[:, ::flip].copy(), depth_mm=None, mirrored=mirrored))
    assert [hand.handedness for hand in found.hands] == [side]
    assert np.isnan(found.hands[0].points_m).all()


def test_two_hands_are_told_apart(tracker):
    frame = filmed("grab", hands=True)[0]
    right = frame.hands[0].points_m - (0.16, 0, 0)
    colour, _ = render([right, right * (-1, 1, 1)], frame.intrinsics, backdrop(SMALL))
    last = track(tracker, still(frame, 15, colour=colour))[-1]
    assert [hand.handedness for hand in sorted(last.hands, key=lambda hand: hand.pixels[0, 0])] == ["right", "left"]
    assert {hand.id for hand in last.hands} == {0, 1}


def test_a_hand_hidden_mid_swipe_keeps_its_id_and_its_gesture(tracker, model):
    frames = [replace(f, colour=backdrop(SMALL)) if 22 <= n < 25 else f for n, f in enumerate(filmed("swipe_right"))]
    found = track(tracker, frames)
    assert {tuple(hand.id for hand in frame.hands) for frame in found} == {(0,), ()}
    assert labels_of(model, found) == ["swipe_right"]


def test_an_empty_room_is_rarely_searched_yet_a_new_hand_is_found_in_three_frames(tracker, monkeypatch):
    searches = calls_of(monkeypatch, PalmDetector, "find")
    frame = filmed("grab")[0]
    empty = still(frame, 121, colour=backdrop(SMALL))
    track(tracker, empty[:61])
    searches.clear()
    track(tracker, empty[61:])
    assert len(searches) <= 7
    assert track(tracker, still(frame, 124)[121:])[-1].hands


def test_a_still_hand_is_rarely_looked_at(tracker, monkeypatch):
    looks = calls_of(monkeypatch, Landmarker, "look")
    assert all(frame.hands for frame in track(tracker, still(filmed("grab")[0], 60)))
    assert len(looks) <= 10


@pytest.mark.parametrize("last", [40, 58])
def test_a_turning_camera_makes_no_swipe_of_a_still_hand(tracker, model, last):
    frame = filmed("grab")[0]
    shifts = np.interp(np.arange(75), [25, last], [-55, 55]).astype(int)
    frames = [replace(f, colour=np.roll(f.colour, s, axis=1)) for f, s in zip(still(frame, 75), shifts, strict=True)]
    found = track(tracker, [replace(f, depth_mm=None) for f in frames])
    assert sum(f.camera_shift[0] for f in found) == pytest.approx(110, rel=0.15)
    assert labels_of(model, found) == []
    assert labels_of(model, [replace(f, camera_shift=(0, 0)) for f in found]) == ["swipe_left"]
    assert not any(any(f.camera_shift) for f in track(tracker, filmed("swipe_right")))


def in_a_room(frame, places_m, size=(640, 480)):
    """The frame's hand at each of these places, half a metre before a wall."""
    camera = Intrinsics(615.0, 615.0, size[0] / 2, size[1] / 2)
    upright = frame.hands[0].points_m - palm_centre(frame.hands[0].points_m)
    hands = [upright + place for place in places_m]
    wall_mm = round(1000 * max((z for _, _, z in places_m), default=2)) + 500
    colour, depth_mm = render(hands, camera, backdrop(size), wall_mm)
    return replace(frame, size=size, colour=colour, depth_mm=depth_mm, intrinsics=camera)


def one_after_another(*scenes):
    frames = [frame for frame, count in scenes for _ in range(count)]
    return [replace(frame, stamp_ns=n * 33_333_333) for n, frame in enumerate(frames)]


def test_a_hand_across_the_room_is_found_in_half_a_second_and_not_put_on_the_wall(tracker):
    frame = filmed("grab", hands=True)[0]
    found = track(tracker, one_after_another((in_a_room(frame, []), 30), (in_a_room(frame, [(0.7, -0.3, 2.7)]), 15)))
    np.testing.assert_allclose(palm_centre(found[-1].hands[0].points_m), (0.7, -0.3, 2.7), atol=0.06)


def test_a_far_hand_that_was_there_from_the_start_is_found_in_the_end(tracker):
    assert track(tracker, still(in_a_room(filmed("grab", hands=True)[0], [(-0.6, -0.2, 2.7)]), 150))[-1].hands


def test_resting_hands_make_room_for_a_raised_one(tracker):
    frame = filmed("grab", hands=True)[0]
    places_m = [(-0.3, 0.1, 0.9), (0.3, 0.1, 0.9), (0, -0.1, 0.9)]
    found = track(tracker, one_after_another((in_a_room(frame, places_m[:2]), 70), (in_a_room(frame, places_m), 8)))
    assert len(found[69].hands) == 2
    assert any(abs(palm_centre(hand.points_m)[0]) < 0.05 for hand in found[-1].hands)


def test_a_second_hand_is_found_soon_enough_to_stop_a_robot(tracker):
    frame = filmed("grab", hands=True)[0]
    places_m = [(-0.3, 0, 0.9), (0.5, -0.1, 1.6)]
    found = track(tracker, one_after_another((in_a_room(frame, places_m[:1]), 40), (in_a_room(frame, places_m), 5)))
    assert len(found[-1].hands) == 2


def test_a_hand_is_found_in_the_dark(tracker):
    frame = filmed("grab")[0]
    assert tracker.process(replace(frame, colour=cv2.convertScaleAbs(frame.colour, alpha=0.05))).hands


def test_a_hand_is_found_against_a_window(tracker, data):
    found = track(tracker, video_frames(data / "videos/finger_paths/down_4.mp4"))
    assert np.mean([len(frame.hands) == 1 for frame in found]) > 0.5


def test_joints_in_holes_or_on_the_wall_take_the_hands_depth():
    frame = filmed("grab", hands=True)[0]
    hand = frame.hands[0]
    depth_mm = frame.depth_mm.copy()
    for joint, value in ((8, 0), (12, 2200)):
        cv2.circle(depth_mm, hand.pixels[joint, :2].astype(int).tolist(), 3, value, cv2.FILLED)
    np.testing.assert_allclose(metric_joints(hand.pixels, depth_mm, frame.intrinsics), hand.points_m, atol=0.025)
    for blind in (0, 2200):
        assert np.isnan(metric_joints(hand.pixels, np.full_like(depth_mm, blind), frame.intrinsics)).all()


def test_every_real_photo_shows_one_right_hand(tracker, data):
    for path in sorted((data / "poses").glob("*.jpg")):
        tracker.reset()
        found = tracker.process(Frame(0, (640, 480), cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)))
        assert [hand.handedness for hand in found.hands] == ["right"], path.name


def test_a_real_hand_with_depth_has_a_human_size(tracker, data, model):
    camera = Intrinsics(498.137, 498.228, 317.334, 233.806)
    frames = []
    for path in sorted((data / "rgbd_hand").glob("*_color.jpg")):
        colour = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        depth_mm = cv2.imread(str(path).replace("color.jpg", "depth.png"), cv2.IMREAD_UNCHANGED)
        frames.append(tracker.process(Frame(int(path.name.split("_")[0]) * 1000, (640, 480), colour, depth_mm, camera)))
    points_m = np.array([frame.hands[0].points_m for frame in frames])
    assert ((palm_size(points_m) > 0.06) & (palm_size(points_m) < 0.12)).all()
    assert np.ptp(palm_centre(points_m)[:, 2]) < 0.1
    assert "expand" in labels_of(model, frames)
    assert set(labels_of(model, frames)) <= {"grab", "expand"}


def test_an_altered_network_is_refused(tmp_path):
    (tmp_path / weights.PALM).write_bytes(b"altered")
    with pytest.raises(ModelError, match="pinned checksum"):
        weights.network_file(weights.PALM, tmp_path)


@pytest.mark.parametrize("cause", ["pip could not fetch", "pinned checksum"])
def test_a_failed_or_altered_download_leaves_nothing_and_names_the_cure(tmp_path, monkeypatch, cause):
    import zipfile

    if cause == "pinned checksum":
        with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
            wheel.writestr(
                "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
            )
            wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr(f"mediapipe/modules/palm_detection/{weights.PALM}", "altered")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(ModelError, match=f"{cause}.*copy palm_detection_full"):
        weights.network_file(weights.PALM, tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("name", ["dislike_00004", "peace_00008", "four_00008", "three_00000"])
def test_a_hand_that_fills_the_view_is_found(tracker, data, name):
    colour = read_colour(data / f"people/hagrid_photos/{name}.jpg")
    assert track(tracker, still(Frame(0, colour.shape[1::-1], colour), 8))[-1].hands


def test_an_eye_is_not_taken_for_a_far_hand(tracker, data):
    found = track(tracker, video_frames(data / "videos/palm_sweeps/a_266_swipe_left.mp4"))
    assert min(palm_size(hand.pixels) for frame in found for hand in frame.hands) > 50
