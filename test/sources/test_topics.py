import pytest

from gesture_recognition.sources.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE
from gesture_recognition.sources.topics import Content, choose_topics, common_namespace


def graph(prefix, *streams):
    topics = {}
    for stream in streams:
        topics[f"{prefix}/{stream}"] = IMAGE
        topics[f"{prefix}/{stream.split('/')[0]}/camera_info"] = CAMERA_INFO
        topics |= {f"{prefix}/{stream}/{codec}": COMPRESSED_IMAGE for codec in ("compressed", "compressedDepth")}
    return topics


@pytest.mark.parametrize("prefix", ["/camera/camera", "/camera", "/depth_camera", "/robot/depth_cam"])
@pytest.mark.parametrize("colour", ["color/image_raw", "color/image_rect_raw"])
def test_raw_colour_and_aligned_depth_are_preferred(prefix, colour):
    topics = graph(prefix, colour, "depth/image_rect_raw", "aligned_depth_to_color/image_raw", "infra1/image_rect_raw")
    assert choose_topics(topics) == {
        "image": f"{prefix}/{colour}",
        "depth": f"{prefix}/aligned_depth_to_color/image_raw",
        "camera_info": f"{prefix}/color/camera_info",
    }


def test_depth_is_taken_from_the_same_camera_even_if_only_another_is_aligned():
    topics = graph("/a", "color/image_raw", "depth/image_rect_raw")
    chosen = choose_topics(topics | graph("/b", "color/image_raw", "aligned_depth_to_color/image_raw"))
    assert (chosen["depth"], chosen["depth_camera_info"]) == ("/a/depth/image_rect_raw", "/a/depth/camera_info")


def test_depth_compressed_like_a_photograph_is_never_chosen():
    assert choose_topics({"/image_raw": IMAGE, "/depth/image_raw/compressed": COMPRESSED_IMAGE}) == {
        "image": "/image_raw"
    }


# Each driver's default image topics with their encodings; then colour, depth and what `camera:=` must be.
DRIVERS = {
    "RealSense": (
        "/camera/camera/ color/image_raw=rgb8 depth/image_rect_raw=16UC1 infra1/image_rect_raw=mono8",
        "color/image_raw depth/image_rect_raw /camera/camera",
    ),
    "Orbbec": (
        "/camera/ color/image_raw=rgb8 depth/image_raw=16UC1 ir/image_raw=16UC1",
        "color/image_raw depth/image_raw /camera",
    ),
    "OAK": (
        "/oak/ rgb/image_raw=bgr8 rgb/image_rect=bgr8 stereo/image_raw=16UC1",
        "rgb/image_raw stereo/image_raw /oak",
    ),
    "ZED": (
        "/zed/zed_node/ rgb/image_rect_color=bgra8 left/image_rect_color=bgra8 left/image_rect_gray=mono8 "
        "rgb_raw/image_raw_color=bgra8 stereo/image_rect_color=bgra8 confidence/confidence_map=32FC1 "
        "depth/depth_registered=32FC1",
        "rgb/image_rect_color depth/depth_registered /zed/zed_node",
    ),
    "Azure Kinect": (
        "/ rgb/image_raw=bgra8 depth/image_raw=32FC1 depth_to_rgb/image_raw=32FC1 rgb_to_depth/image_raw=bgra8 "
        "ir/image_raw=mono16",
        "rgb/image_raw depth_to_rgb/image_raw /",
    ),
    "usb_cam": ("/ image_raw=yuv422_yuy2", "image_raw - /"),
    "camera_ros": ("/camera/ image_raw=nv21", "image_raw - /camera"),
    "Gazebo": ("/rgbd_camera/ image=rgb8 depth_image=32FC1", "image depth_image /rgbd_camera"),
    "no telling names": ("/rig/ a=32FC1 b=mono8 c=bgr8", "c a /rig"),
    "infrared alone": (
        "/d435/ infra1/image_rect_raw=mono8 depth/image_rect_raw=16UC1",
        "infra1/image_rect_raw depth/image_rect_raw /d435",
    ),
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_each_drivers_streams_are_chosen_by_what_they_carry(driver):
    (prefix, *streams), (colour, depth, namespace) = (text.split() for text in DRIVERS[driver])
    contents = {prefix + name: Content(encoding, name) for name, encoding in (stream.split("=") for stream in streams)}
    topics = dict.fromkeys(contents, IMAGE) | {f"{name}/compressed": COMPRESSED_IMAGE for name in contents}
    topics |= {f"{name.rpartition('/')[0]}/camera_info": CAMERA_INFO for name in contents}
    chosen = choose_topics(topics, contents)
    assert (chosen["image"], chosen.get("depth", prefix + "-")) == (prefix + colour, prefix + depth)
    assert chosen["camera_info"] == f"{chosen['image'].rpartition('/')[0]}/camera_info"
    assert common_namespace(chosen) == namespace
    assert choose_topics(topics, contents, namespace) == chosen


def test_infrared_can_be_chosen_beside_colour_and_keeps_its_own_depth():
    topics = graph(
        "/d435", "color/image_raw", "infra1/image_rect_raw", "depth/image_rect_raw", "aligned_depth_to_color/image_raw"
    )
    chosen = choose_topics(topics | graph("/other", "color/image_raw", "depth/image_raw"), camera="/d435/infra1")
    assert (chosen["image"], chosen["depth"]) == ("/d435/infra1/image_rect_raw", "/d435/depth/image_rect_raw")
