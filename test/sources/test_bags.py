import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags import convert
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from support import SMALL, build, compressed_depth, compressed_image, filmed, performed, png, raw_image, rvl, write_bag

from gesture_recognition.core.frames import Intrinsics
from gesture_recognition.core.problems import Problems
from gesture_recognition.preprocessing.depth import hand_box
from gesture_recognition.simulation.camera import FRAME_ID
from gesture_recognition.simulation.hand import film
from gesture_recognition.simulation.render import backdrop, render
from gesture_recognition.sources import bag_files
from gesture_recognition.sources.assembler import FrameAssembler
from gesture_recognition.sources.bag_files import standard_types
from gesture_recognition.sources.bag_writer import frame_rows, write_messages
from gesture_recognition.sources.registration import Registration
from gesture_recognition.sources.salvage import salvage
from gesture_recognition.sources.source import Source

LABELS = ["swipe_right", "grab"]


def writer(storage, compression=None):
    def make(folder):
        made = Writer(folder, version=8, storage_plugin=storage)
        if compression:
            made.set_compression(compression, CompressionFormat.ZSTD)
        return made

    return make


def read(path):
    said = []
    return list(Source(path, problems=Problems(said.append)).frames()), " ".join(said)


def same_frames(frames, expected):
    def facts(frame):
        return frame.stamp_ns, frame.colour.tobytes(), frame.depth_mm.tobytes(), frame.intrinsics

    return list(map(facts, frames)) == list(map(facts, expected))


def _depth_as(form, encode, suffix="/compressedDepth"):
    return "depth", suffix, lambda image, header: compressed_depth(form, encode(image), header)


ENCODINGS = {
    "bgr8, padded": ("color", "", lambda rgb, h: raw_image(rgb[..., ::-1], "bgr8", padding=2, header=h)),
    "rgba8": ("color", "", lambda rgb, h: raw_image(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), "rgba8", header=h)),
    "png": (
        "color",
        "/compressed",
        lambda rgb, h: compressed_image("rgb8; png compressed bgr8", png(rgb[..., ::-1]), h),
    ),
    "32FC1": ("depth", "", lambda mm, h: raw_image(np.float32(mm / 1000), "32FC1", big_endian=True, header=h)),
    "depth png": _depth_as("16UC1; compressedDepth png", png),
    "depth png, older": _depth_as("16UC1; compressedDepth", png),
    "rvl": _depth_as("16UC1; compressedDepth rvl", rvl),
}


def reencoded(frames, stream, suffix, encode):
    for frame in frames:
        for topic, ns, message in frame_rows([frame]):
            if topic.endswith("image_raw") and ("depth" in topic) == (stream == "depth"):
                yield topic + suffix, ns, encode(frame.depth_mm if stream == "depth" else frame.colour, message.header)
            else:
                yield topic, ns, message


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_same_frames(tmp_path, name):
    frames = filmed(*LABELS)[20:23]
    write_messages(tmp_path / "bag", reencoded(frames, *ENCODINGS[name]))
    assert same_frames(read(tmp_path / "bag")[0], frames)


def test_jpeg_colour_under_the_newer_prefix_gives_the_same_gestures(tmp_path, gesture):
    def jpeg(rgb, header):
        return compressed_image("rgb8; jpeg compressed bgr8", cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes(), header)

    rows = reencoded(filmed(*LABELS), "color", "/compressed", jpeg)
    write_messages(tmp_path / "bag", ((f"/camera{topic}", ns, message) for topic, ns, message in rows))
    assert [event["label"] for event in gesture.json("recognize", tmp_path / "bag")] == LABELS


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        (StoragePlugin.MCAP, None),
        (StoragePlugin.SQLITE3, None),
        (StoragePlugin.MCAP, CompressionMode.STORAGE),
        (StoragePlugin.MCAP, CompressionMode.FILE),
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE),
    ],
)
def test_every_storage_gives_the_same_frames_by_folder_or_by_file(tmp_path, storage, compression):
    frames = filmed(*LABELS)[:5]
    bag = write_bag(tmp_path / "bag", frames, writer_for=writer(storage, compression))
    for path in (bag, *bag.iterdir()):
        found, said = read(path)
        assert same_frames(found, frames)
        assert not said


def test_a_split_bag_is_read_whole(tmp_path):
    import yaml

    frames = filmed(*LABELS)[:10]
    first = write_bag(tmp_path / "bag_0", frames[:5])
    second = write_bag(tmp_path / "bag_1", frames[5:])
    shutil.copy(second / "bag_1.mcap", first)
    metadata = yaml.safe_load((first / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"].append("bag_1.mcap")
    (first / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert same_frames(read(first)[0], frames)


def test_a_bag_without_definitions_is_read_with_ours(tmp_path, gesture):
    bag = write_bag(tmp_path / "bag", performed(*LABELS), writer_for=writer(StoragePlugin.SQLITE3))
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert [event["label"] for event in gesture.json("recognize", bag)] == LABELS


def test_a_ros1_bag_gives_the_same_frames(tmp_path):
    frames = filmed(*LABELS)[:5]
    options = dict.fromkeys(["exclude_topics", "include_topics", "exclude_msgtypes", "include_msgtypes"], ())
    options |= dict.fromkeys(["dst_version", "compress", "default_typestore", "typestore"])
    source = write_bag(tmp_path / "bag", frames)
    convert.convert(srcs=[source], dst=tmp_path / "old.bag", dst_storage="sqlite3", compress_mode="file", **options)
    assert same_frames(read(tmp_path / "old.bag")[0], frames)


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
@pytest.mark.parametrize("keep_metadata", [False, True])
def test_a_bag_cut_off_yields_what_it_holds_and_says_so(tmp_path, storage, keep_metadata):
    frames = filmed(*LABELS)[:40]
    bag = write_bag(tmp_path / "bag", frames, writer_for=writer(storage))
    file = next(bag.glob("bag*"))
    file.write_bytes(cut := file.read_bytes()[: file.stat().st_size * 6 // 10])
    if not keep_metadata:
        (bag / "metadata.yaml").unlink()
    found, said = read(bag)
    assert len(found) >= 18
    assert same_frames(found[:18], frames[:18])
    assert "cut off" in said
    assert file.read_bytes() == cut


def _unaligned_rows(frame, *, calibrated):
    """Depth from a wider camera 5 cm to the right of the colour camera."""
    wide = Intrinsics(200.0, 200.0, 159.5, 119.5)
    types = standard_types().types
    depth_mm = render([frame.hands[0].points_m - (0.05, 0, 0)], wide, backdrop(SMALL))[1]
    own = replace(frame, frame_id="camera_depth_optical_frame")
    yield from frame_rows([replace(frame, depth_mm=None, hands=None)])
    yield "/camera/depth/image_rect_raw", frame.stamp_ns, build.image(own, depth_mm)
    yield "/camera/depth/camera_info", frame.stamp_ns, build.camera_info(own, wide)
    if calibrated:
        vector = types["geometry_msgs/msg/Vector3"]
        quaternion = types["geometry_msgs/msg/Quaternion"]
        links = [
            types["geometry_msgs/msg/TransformStamped"](
                build.header(0, "camera_link"),
                child,
                types["geometry_msgs/msg/Transform"](vector(0.0, left, 0.0), quaternion(-0.5, 0.5, -0.5, 0.5)),
            )
            for child, left in ((own.frame_id, 0.0), (FRAME_ID, 0.05))
        ]
        yield "/tf_static", frame.stamp_ns, types["tf2_msgs/msg/TFMessage"](links)


def test_unaligned_depth_is_registered_when_it_is_calibrated(tmp_path):
    frame = filmed(*LABELS, hands=True)[0]
    write_messages(tmp_path / "bag", _unaligned_rows(frame, calibrated=True))
    (found,), said = read(tmp_path / "bag")
    ours = (found.depth_mm > 0) & (found.depth_mm < 1500)
    true = frame.depth_mm < 1500
    assert (ours & true).sum() / (ours | true).sum() > 0.8
    assert np.median(np.abs(found.depth_mm.astype(int) - frame.depth_mm)[true]) <= 3
    assert not said


def test_unaligned_depth_is_refused_with_the_cure_when_it_is_not(tmp_path):
    write_messages(tmp_path / "bag", _unaligned_rows(filmed(*LABELS, hands=True)[0], calibrated=False))
    (found,), said = read(tmp_path / "bag")
    assert found.depth_mm is None
    assert "align_depth.enable:=true" in said


def test_unaligned_depth_whose_calibration_never_comes_is_reported():
    said = []
    assembler = FrameAssembler(["image", "depth", "depth_camera_info"], Problems(said.append))
    for frame in filmed(*LABELS)[:40]:
        assembler.add("image", build.image(frame, frame.colour))
        found = assembler.add("depth", build.image(replace(frame, frame_id="depth_frame"), frame.depth_mm))
    assert found[0].depth_mm is None
    assert len(said) == 1
    assert "camera_info" in said[0]


def test_a_cut_off_bag_is_salvaged_once_and_its_copy_is_removed(tmp_path, monkeypatch):
    bag = write_bag(tmp_path / "bag", filmed(*LABELS)[:40])
    (file := bag / "bag.mcap").write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    copies = []
    monkeypatch.setattr(bag_files, "salvage", lambda *given: copies.append(salvage(*given)) or copies[-1])
    source = Source(bag)
    assert source.truths() is None
    assert len(list(source.frames())) > 10
    assert [copy.exists() for copy in copies] == [True]
    del source
    assert not copies[0].exists()


@pytest.mark.parametrize(("cameras", "has_hands"), [(["/front"], True), (["/front", "/back"], False)])
def test_choosing_a_camera_keeps_recorded_hands_unless_they_may_be_another_cameras(tmp_path, cameras, has_hands):
    rows = [
        (name, ns, message)
        for topic, ns, message in frame_rows(filmed(*LABELS, hands=True)[:3])
        for name in ([topic] if topic == "/hands" else [camera + topic for camera in cameras])
    ]
    write_messages(tmp_path / "bag", rows)
    assert [bool(frame.hands) for frame in Source(tmp_path / "bag", camera="front").frames()] == [has_hands] * 3


def test_a_realsense_sdk_recording_is_calibrated_and_registered(data):
    from gesture_recognition.sources.bag_files import BagFile
    from gesture_recognition.sources.bags import bag_frames, bag_roles

    problems = Problems()
    with BagFile(data / "realsense_sdk/single_depth_color_640x480.bag", problems) as bag:
        roles = bag_roles(bag, "", problems)
        # Its one colour image was taken 0.1 s before its first depth image; bring them together.
        recorded = list(bag.messages(roles.values()))
        stamp = next(message.header.stamp for topic, message in recorded if topic == roles["image"])
        raw = next(message for topic, message in recorded if topic == roles["depth"])
        raw.header.stamp = stamp
        read_bag = bag.messages
        bag.messages = lambda topics: iter(recorded) if len(topics) > 1 else read_bag(topics)
        (frame,) = bag_frames(bag, roles, problems)
    middle = raw.data.view(np.uint16).reshape(480, 640)[200:280, 290:370]
    assert frame.intrinsics.fx == pytest.approx(613.2, abs=0.1)
    assert np.median(frame.depth_mm[180:300, 260:380]) == pytest.approx(np.median(middle), rel=0.05)
    assert not np.array_equal(frame.depth_mm[200:280, 290:370], middle)
    assert not problems.seen


@pytest.mark.parametrize("name", ["notes.txt", "empty.mcap", "empty.db3", "empty.bag", "empty.npz", "folder"])
def test_a_file_that_is_no_recording_gets_a_clear_error(tmp_path, gesture, name):
    path = tmp_path / name
    path.mkdir() if name == "folder" else path.write_text("hello")
    assert name in gesture("recognize", path, status=2)


@pytest.mark.parametrize("metres", [0.4, 1.5])
def test_depth_registered_around_a_hand_agrees_with_the_whole_image(metres):
    frame = filmed("grab", hands=True)[0]
    wide = Intrinsics(200.0, 200.0, 159.5, 119.5)
    points_m = frame.hands[0].points_m + np.array([0, 0, metres - 0.75])
    to_colour = np.eye(4)
    to_colour[0, 3] = 0.05
    depth_mm = render([points_m - (0.05, 0, 0)], wide, frame.colour)[1]
    left, top, right, bottom = box = hand_box(film(points_m, frame.intrinsics))
    registration = Registration(wide, to_colour, frame.intrinsics, frame.size)
    part, whole = (registration.register(depth_mm, boxes).astype(int) for boxes in ([box], None))
    assert np.mean(np.abs(part - whole)[top:bottom, left:right] < 30) > 0.8
    assert np.count_nonzero(part) <= (right - left) * (bottom - top)
