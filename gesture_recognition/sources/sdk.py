"""The RealSense SDK's own recordings: ROS 1 bags, and from 2.58 SQLite files whose calibration is text."""

import re
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..core.errors import SourceError
from ..core.frames import Array
from .assembler import FrameAssembler
from .bag_files import BagFile
from .registration import transform_matrix
from .topics import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO

IMAGE_SUFFIX = "/image/data"


def _numbers(text: str) -> dict[str, Array]:
    """From text like 'fx=615.1;coeffs=0,0,0'."""
    return {key: np.array(values.split(","), float) for key, values in re.findall(r"(\w+)=([-+\d.,e]+)(?:;|$)", text)}


def _camera_info(text: str) -> Any:
    width, height, fx, fy, cx, cy = (
        _numbers(text)[key].item() for key in ("width", "height", "fx", "fy", "ppx", "ppy")
    )
    return SimpleNamespace(width=int(width), height=int(height), k=[fx, 0, cx, 0, fy, cy, 0, 0, 1], p=[0] * 12)


def _from_device(message: Any) -> Array:
    """What takes points from the device's frame to a stream's own."""
    if not hasattr(message, "data"):
        return transform_matrix(message)
    values = _numbers(message.data)
    matrix = np.eye(4)
    # The SDK stores its rotations column by column.
    matrix[:3, :3] = values["rotation"].reshape(3, 3).T
    matrix[:3, 3] = values["translation"]
    return matrix


def calibrate(bag: BagFile, roles: dict[str, str], assembler: FrameAssembler) -> None:
    def first(pattern: str) -> Any:
        return next((bag.first(topic) for topic in bag.topics if re.fullmatch(pattern, topic)), None)

    try:
        for role, info_role in ((COLOUR, COLOUR_INFO), (DEPTH, DEPTH_INFO)):
            stream = re.escape(roles.get(role, "").removesuffix(IMAGE_SUFFIX))
            if transform := first(rf"{stream}/tf/(ref_)?\d+"):
                assembler.static_frames.add("device", role, np.linalg.inv(_from_device(transform)))
            if role in roles and (info := first(f"{stream}/camera_info")):
                assembler.add(info_role, _camera_info(info.data))
        sensor = re.escape(roles.get(DEPTH, "").rsplit("/", 3)[0])
        if unit_m := first(f"{sensor}/option/Depth[ _]Units/value"):
            assembler.depth_unit_mm = round(float(unit_m.data) * 1000, 6)
    except (KeyError, ValueError) as error:
        raise SourceError(f"{bag.path} has a damaged calibration ({error}). Record it again.") from error
