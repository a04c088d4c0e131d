"""Image messages, raw or compressed, as RGB bytes or as depth in millimetres."""

import io
import struct
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from ..core.errors import SourceError
from ..core.frames import MAX_IMAGE_SIDE, Array
from .rvl import decode_rvl

ToArray = Callable[[Any], Array]

# Each encoding's element, channels, and conversion to RGB.
_COLOUR: dict[str, tuple[str, int, int | None]] = {
    "rgb8": ("u1", 3, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2RGB),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "rgb16": ("u2", 3, None),
    "bgr16": ("u2", 3, cv2.COLOR_BGR2RGB),
    "rgba16": ("u2", 4, cv2.COLOR_RGBA2RGB),
    "bgra16": ("u2", 4, cv2.COLOR_BGRA2RGB),
    "8UC3": ("u1", 3, cv2.COLOR_BGR2RGB),
    "8UC4": ("u1", 4, cv2.COLOR_BGRA2RGB),
    **dict.fromkeys(("mono8", "8UC1"), ("u1", 1, cv2.COLOR_GRAY2RGB)),
    **dict.fromkeys(("mono16", "16UC1"), ("u2", 1, cv2.COLOR_GRAY2RGB)),
    **dict.fromkeys(("uyvy", "yuv422"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": ("u1", 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2RGB_NV21),
    "nv24": ("u1", 1, cv2.COLOR_YUV2RGB),
}
# OpenCV names a mosaic by its second row.
_MOSAICS = {"rggb": cv2.COLOR_BayerBG2RGB, "bggr": cv2.COLOR_BayerRG2RGB}
_MOSAICS |= {"gbrg": cv2.COLOR_BayerGR2RGB, "grbg": cv2.COLOR_BayerGB2RGB}
_COLOUR |= {f"bayer_{name}{bits}": (f"u{bits // 8}", 1, code) for name, code in _MOSAICS.items() for bits in (8, 16)}
_PLANAR_ROWS = {"nv12": 1.5, "nv21": 1.5, "nv24": 3}
"""For each row of the picture: the colour follows the brightness, in a plane of its own."""
_DEPTH = {"16UC1": ("u2", 1, None), "mono16": ("u2", 1, None), "32FC1": ("f4", 1, None), "64FC1": ("f8", 1, None)}
DISTANCE_ENCODINGS = frozenset(_DEPTH)
_LAYOUTS = _COLOUR | _DEPTH
_DEPTH_HEADER = struct.Struct("<iff")
_DEPTH_CURE = "Use raw or compressedDepth images, and turn the camera's colorizer.enable off."


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_IMAGE_SIDE and 0 < height <= MAX_IMAGE_SIDE):
        raise SourceError(
            f"An image is {width}x{height}; sides must be 1 to {MAX_IMAGE_SIDE} pixels. Check the camera's profile."
        )


def is_grey(encoding: str) -> bool:
    """Of a raw encoding, or of a compressed format that starts with one."""
    return encoding.startswith(("mono", "8UC1", "16UC1"))


def _rows(message: Any) -> int:
    return int(message.height * _PLANAR_ROWS.get(message.encoding, 1))


def pixel_layout(message: Any) -> tuple["np.dtype[Any]", int]:
    element, channels, _ = _LAYOUTS[message.encoding]
    return np.dtype(element).newbyteorder(">" if message.is_bigendian else "<"), channels


def to_array(message: Any) -> Array:
    """A checked raw image's pixels, without a copy where the layout allows."""
    element, channels = pixel_layout(message)
    strides = (message.step, channels * element.itemsize, element.itemsize)
    shape = (_rows(message), message.width, channels)
    pixels: Array = np.ndarray(shape, element, message.data, strides=strides)
    return np.ascontiguousarray(pixels[..., 0] if channels == 1 else pixels, element.newbyteorder("="))


def _raw(message: Any, convert: ToArray) -> Array:
    _check_size(message.width, message.height)
    element, channels = pixel_layout(message)
    row_bytes = message.width * channels * element.itemsize
    if message.step < row_bytes or len(message.data) < message.step * _rows(message):
        raise SourceError(
            f"A {message.width}x{message.height} {message.encoding} image is cut short: it has "
            f"{len(message.data)} bytes in rows of {message.step}. Check its publisher."
        )
    return convert(message)


def _decompress(payload: Array, flags: int) -> Array:
    from PIL import Image  # noqa: PLC0415 - raw images, the usual case, need not pay for it

    try:
        # The header tells the size before any memory is spent on it.
        _check_size(*Image.open(io.BytesIO(payload.tobytes())).size)
        image = cv2.imdecode(payload, flags)
    except (OSError, ValueError, Image.DecompressionBombError, cv2.error):
        image = None
    if image is None:
        raise SourceError("A compressed image is damaged or too large. Check its publisher.")
    return image


def _full_yuv(message: Any) -> Array:
    """NV24's colour rows are twice as long as its rows of brightness."""
    _raw(message, to_array)
    data = np.frombuffer(message.data, np.uint8, 3 * message.step * message.height)
    brightness, colour = np.split(data, [message.step * message.height])
    planes = [brightness.reshape(message.height, -1, 1), colour.reshape(message.height, -1, 2)]
    return np.concatenate(planes, axis=2)[:, : message.width]


def decode_colour(message: Any, convert: ToArray = to_array) -> Array:
    if hasattr(message, "format"):
        image = _decompress(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR)
        swapped = message.format.endswith("compressed rgb8")
        return image if swapped else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    if message.encoding not in _COLOUR:
        raise SourceError(f"Colour is encoded as '{message.encoding}'. Use rgb8, or any RGB, grey, YUV or Bayer kind.")
    if message.encoding == "nv24":
        return cv2.cvtColor(_full_yuv(message), cv2.COLOR_YUV2RGB)
    image = _raw(message, convert)
    _, channels, conversion = _COLOUR[message.encoding]
    is_halved = message.encoding in _PLANAR_ROWS
    if (message.width % 2 and (channels == 2 or is_halved)) or (message.height % 2 and is_halved):
        raise SourceError("A YUV image has an odd width or height. Check its publisher.")
    if image.itemsize == 2:
        # Sensors fill anything from 8 to 16 of the bits.
        bits = max(int(image[::3, ::3].max()).bit_length(), 8)
        image = cv2.convertScaleAbs(image, alpha=255 / ((1 << bits) - 1))
    return image if conversion is None else cv2.cvtColor(image, conversion)


def _millimetres(depth_m: Array) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where((depth_m > 0) & (depth_m < 65.535), depth_m * 1000 + 0.5, 0).astype(np.uint16)


def _compressed_depth(message: Any) -> Array:
    data = np.frombuffer(message.data, np.uint8)
    if "compressedDepth" not in message.format or len(data) < _DEPTH_HEADER.size + 8:
        raise SourceError(f"Depth compressed as '{message.format}' holds no distances. {_DEPTH_CURE}")
    _, scale, offset = _DEPTH_HEADER.unpack_from(data.data)
    payload = data[_DEPTH_HEADER.size :]
    if message.format.endswith("rvl"):
        width, height = struct.unpack_from("<II", payload.data)
        _check_size(width, height)
        image = decode_rvl(payload[8:], width * height).reshape(height, width)
    else:
        image = _decompress(payload, cv2.IMREAD_UNCHANGED)
    if image.dtype != np.uint16 or image.ndim != 2:
        raise SourceError(f"Compressed depth is not 16-bit. {_DEPTH_CURE}")
    if not message.format.startswith("32FC1"):
        return image
    with np.errstate(all="ignore"):
        return _millimetres(np.where(image > 0, scale / (image.astype(np.float32) - offset), 0))


def decode_depth(message: Any, convert: ToArray = to_array) -> Array:
    if hasattr(message, "format"):
        return _compressed_depth(message)
    if message.encoding not in _DEPTH:
        raise SourceError(f"Depth encoded as '{message.encoding}' holds no distances. {_DEPTH_CURE}")
    image = _raw(message, convert)
    return _millimetres(image) if image.dtype.kind == "f" else image
