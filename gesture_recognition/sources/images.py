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
    "mono8": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
}
_DEPTH = {"16UC1": ("u2", 1, None), "mono16": ("u2", 1, None), "32FC1": ("f4", 1, None)}
_DEPTH_HEADER = struct.Struct("<iff")
_DEPTH_CURE = "Use raw or compressedDepth images, and turn the camera's colorizer.enable off."


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_IMAGE_SIDE and 0 < height <= MAX_IMAGE_SIDE):
        raise SourceError(
            f"An image is {width}x{height}; sides must be 1 to {MAX_IMAGE_SIDE} pixels. Check the camera's profile."
        )


def pixel_layout(message: Any) -> tuple["np.dtype[Any]", int]:
    element, channels, _ = (_COLOUR | _DEPTH)[message.encoding]
    return np.dtype(element).newbyteorder(">" if message.is_bigendian else "<"), channels


def to_array(message: Any) -> Array:
    """A checked raw image's pixels, without a copy where the layout allows."""
    element, channels = pixel_layout(message)
    strides = (message.step, channels * element.itemsize, element.itemsize)
    shape = (message.height, message.width, channels)
    pixels: Array = np.ndarray(shape, element, message.data, strides=strides)
    return np.ascontiguousarray(pixels[..., 0] if channels == 1 else pixels, element.newbyteorder("="))


def _raw(message: Any, convert: ToArray) -> Array:
    _check_size(message.width, message.height)
    element, channels = pixel_layout(message)
    row_bytes = message.width * channels * element.itemsize
    if message.step < row_bytes or len(message.data) < message.step * message.height:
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


def decode_colour(message: Any, convert: ToArray = to_array) -> Array:
    if hasattr(message, "format"):
        image = _decompress(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR)
        swapped = message.format.endswith("compressed rgb8")
        return image if swapped else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    if message.encoding not in _COLOUR:
        raise SourceError(f"Colour is encoded as '{message.encoding}'. Use one of {', '.join(_COLOUR)}.")
    image, (_, channels, conversion) = _raw(message, convert), _COLOUR[message.encoding]
    if channels == 2 and message.width % 2:
        raise SourceError("A YUV image has an odd width. Check its publisher.")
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
    return _millimetres(image) if message.encoding == "32FC1" else image
