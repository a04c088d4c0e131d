import contextlib
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import compressed_depth, compressed_image, png, raw_image, rvl

from gesture_recognition.core.errors import SourceError
from gesture_recognition.sources.images import decode_colour, decode_depth, to_array

RGB = np.random.default_rng(0).integers(0, 256, (6, 5, 3), np.uint8)
DEPTH = np.array([[0, 300, 1234], [65000, 0, 0]], np.uint16)
LAYOUTS = pytest.mark.parametrize("padding", [0, 1, 12])


@pytest.fixture(params=["ours", "cv_bridge"])
def convert(request):
    if request.param == "ours":
        return to_array
    pytest.importorskip("cv_bridge", reason="cv_bridge comes with a full ROS install")
    from gesture_recognition.nodes.upstream import BridgeConverter

    return BridgeConverter()


@LAYOUTS
@pytest.mark.parametrize(
    ("encoding", "channels"),
    [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("rgba8", [0, 1, 2, 0]), ("bgra8", [2, 1, 0, 0])],
)
def test_every_colour_encoding_gives_rgb(convert, encoding, channels, padding):
    message = raw_image(RGB[..., channels], encoding, padding=padding)
    np.testing.assert_array_equal(decode_colour(message, convert), RGB)


@LAYOUTS
@pytest.mark.parametrize("big_endian", [False, True])
def test_every_depth_encoding_gives_millimetres(convert, padding, big_endian):
    metres = np.array([[np.nan, 0.3, 1.234], [65, np.inf, -np.inf]], np.float32)
    for pixels, encoding in ((DEPTH, "16UC1"), (DEPTH, "mono16"), (metres, "32FC1")):
        decoded = decode_depth(raw_image(pixels, encoding, padding=padding, big_endian=big_endian), convert)
        assert (decoded.tolist(), decoded.dtype) == (DEPTH.tolist(), np.dtype(np.uint16))


def test_compressed_inverse_depth_is_undone():
    stored = np.array([[0, round(10100 / 0.5 - 1009), round(10100 / 2 - 1009)]], np.uint16)
    message = compressed_depth("32FC1; compressedDepth png", png(stored), scale=10100, offset=-1009)
    assert decode_depth(message).tolist() == [[0, 500, 2000]]


@given(arrays(np.uint16, (5, 7), elements=st.sampled_from([0, 0, 1, 700, 701, 65535])))
def test_rvl_decodes_whatever_was_encoded(depth):
    np.testing.assert_array_equal(decode_depth(compressed_depth("16UC1; compressedDepth rvl", rvl(depth))), depth)


def test_rvl_gives_the_worked_value():
    # One zero, two values, then the deltas +5 (zigzag 10: nibbles a, 1) and -1 (zigzag 1).
    payload = struct.pack("<III", 3, 1, 0x12A11000)
    assert decode_depth(compressed_depth("16UC1; compressedDepth rvl", payload)).tolist() == [[0, 5, 4]]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (raw_image(RGB, "rgb8"), "colorizer"),
        (raw_image(RGB[..., 0], "mono8"), "holds no distances"),
        (compressed_image("16UC1; jpeg compressed mono8", cv2.imencode(".jpg", RGB)[1].tobytes()), "compressedDepth"),
        (compressed_depth("16UC1; compressedDepth png", png(RGB)), "not 16-bit"),
        (replace(raw_image(DEPTH, "16UC1"), height=3), "cut short"),
        (replace(raw_image(DEPTH, "16UC1"), width=0), "0x2"),
        (compressed_depth("16UC1; compressedDepth rvl", struct.pack("<II", 60000, 60000)), "1 to 8192"),
        (compressed_depth("16UC1; compressedDepth png", png(np.zeros((1, 9000), np.uint16))), "1 to 8192"),
    ],
)
def test_useless_depth_is_refused_with_its_cause(convert, message, cause):
    with pytest.raises(SourceError, match=cause):
        decode_depth(message, convert)


@settings(max_examples=300)
@given(st.sampled_from(["png", "rvl"]), st.data())
def test_damaged_compressed_images_only_ever_raise_our_error(codec, draws):
    payload = bytearray({"png": png, "rvl": rvl}[codec](DEPTH))
    for _ in range(draws.draw(st.integers(0, 4))):
        payload[draws.draw(st.integers(0, len(payload) - 1))] = draws.draw(st.integers(0, 255))
    payload = bytes(payload[: draws.draw(st.integers(0, 2 * len(payload)))])
    with contextlib.suppress(SourceError):
        assert decode_depth(compressed_depth(f"16UC1; compressedDepth {codec}", payload)).dtype == np.uint16
    with contextlib.suppress(SourceError):
        assert decode_colour(compressed_image("png", payload)).shape[2] == 3


@given(*[st.integers(0, 20)] * 3, st.sampled_from(["rgb8", "yuv422", "mono8", "16UC1", "32FC1", "", "x"]), st.binary())
def test_any_raw_image_decodes_to_its_size_or_raises_our_error(width, height, step, encoding, payload):
    fields = {"width": width, "height": height, "step": step, "data": np.frombuffer(payload * 9, np.uint8)}
    for decode in (decode_colour, decode_depth):
        with contextlib.suppress(SourceError):
            assert decode(replace(raw_image(DEPTH, encoding), **fields)).shape[:2] == (height, width)
