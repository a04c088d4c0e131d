import pytest

from gesture_recognition.sources.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE
from gesture_recognition.sources.topics import choose_topics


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
