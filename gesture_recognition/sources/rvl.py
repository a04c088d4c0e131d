"""Wilson's RVL depth codec (2017), as compressed_depth_image_transport writes it."""

import numpy as np

from ..core.errors import SourceError
from ..core.frames import Array

_MOST_NIBBLES_PER_NUMBER = 10
_MOST_BYTES_PER_PIXEL = 4


def _numbers(payload: Array) -> Array:
    """Nibbles run from the top of each 32-bit word; each has three bits and a 'more' flag."""
    octets = payload[: len(payload) // 4 * 4].reshape(-1, 4)[:, ::-1]
    nibbles = np.stack([octets >> 4, octets & 15], axis=-1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, min(lengths.max(initial=0), _MOST_NIBBLES_PER_NUMBER)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers


def decode_rvl(payload: Array, pixels: int) -> Array:
    """Runs alternate: a count of zeros, a count of values, then those values' zigzag deltas."""
    numbers = _numbers(payload[: _MOST_BYTES_PER_PIXEL * pixels + 8])
    runs: list[int] = []
    counts: list[int] = []
    position = 0
    filled = 0
    while filled < pixels and position + 1 < len(numbers):
        zeros, values = numbers[position : position + 2].tolist()
        runs += (zeros, values)
        counts += (position, position + 1)
        position += 2 + values
        filled += zeros + values
    if filled != pixels or position > len(numbers):
        raise SourceError("An RVL depth image is damaged. Check its publisher.")
    zigzag = np.delete(numbers[:position], counts)
    depth = np.zeros(pixels, np.uint16)
    is_value = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    depth[is_value] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)).astype(np.uint16)
    return depth
