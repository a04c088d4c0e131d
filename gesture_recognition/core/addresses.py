"""Telling a live camera's address from a path, and naming it without its password."""

import os
import re

RESOLUTION = "640x480"
_STREAM = re.compile(r"(rtsps?|https?):/", re.IGNORECASE)
_DEVICE = re.compile(r"\d+|/dev/.+")


def is_camera(source: str) -> bool:
    """A recording may be called 0 too, and then wins."""
    is_recording = os.path.isfile(source) or os.path.isdir(source)  # noqa: PTH112, PTH113 - any text is allowed
    return bool(_STREAM.match(source) or _DEVICE.fullmatch(source)) and not is_recording


def camera_name(source: str) -> str:
    """Safe to print. Cameras take passwords in the path and the query too, so only the host is kept."""
    if not (stream := _STREAM.match(source)):
        return f"/dev/video{source}" if source.isdigit() else source
    authority, *rest = re.split(r"[/?#]", source[stream.end() :].lstrip("/"), maxsplit=1)
    # An @ further on may end a password that holds a slash.
    return f"{stream[1]}://{'...' if '@' in ''.join(rest) else authority.rpartition('@')[2]}"
