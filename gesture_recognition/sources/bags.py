"""A bag's frames and its ground truth, with the topics found unaided."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ..core.errors import SourceError
from ..core.frames import NS_PER_S, Frame
from ..core.problems import Problems
from ..core.truth import Truth
from .assembler import FrameAssembler
from .bag_files import BagFile
from .messages import GESTURE, TRANSFORMS, to_ns
from .registration import transform_matrix
from .topics import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, HAND_JOINTS, POSES, choose_topics, colour_topics, of_camera

_SDK_IMAGE = "/image/data"
"""The RealSense SDK's own recordings name their image topics so."""


def bag_roles(bag: BagFile, camera: str, problems: Problems) -> dict[str, str]:
    """The topic for each role."""
    topics = of_camera(bag.topics, camera)
    roles = choose_topics(topics)
    if COLOUR not in roles and HAND_JOINTS not in roles:
        raise SourceError(
            f"{bag.path} has no colour images and no hands{f' under {camera}' if camera else ''}; its topics "
            f"are: {', '.join(bag.topics) or 'none'}. Record the camera's color/image_raw, or /hands."
        )
    others = [n for n in colour_topics(topics) if not n.startswith(roles[COLOUR].rpartition("/")[0] + "/")]
    if others:
        problems.report("cameras", f"Using {roles[COLOUR]}, not {others[0]}. Choose with --camera.")
    if DEPTH_INFO in roles and bag.topics.get("/tf_static") == TRANSFORMS:
        roles[POSES] = "/tf_static"
    return roles


def _first(bag: BagFile, topic: str) -> Any:
    return next((message for _, message in bag.messages([topic])), None)


def _calibrate_from_sdk(bag: BagFile, roles: dict[str, str], assembler: FrameAssembler) -> None:
    """Each stream's `tf` takes points from the device's frame to its own."""
    for role in roles.keys() & {COLOUR, DEPTH}:
        if transform := _first(bag, roles[role].replace(_SDK_IMAGE, "/tf/0")):
            assembler.static_frames.add("device", role, np.linalg.inv(transform_matrix(transform)))
    sensor = roles.get(DEPTH, "").rsplit("/", 3)[0]
    if unit_m := _first(bag, f"{sensor}/option/Depth Units/value"):
        assembler.depth_unit_mm = round(unit_m.data * 1000, 6)


def bag_frames(bag: BagFile, roles: dict[str, str], problems: Problems) -> Iterator[Frame]:
    assembler = FrameAssembler(roles, problems)
    is_sdk = roles.get(COLOUR, "").endswith(_SDK_IMAGE)
    if is_sdk:
        _calibrate_from_sdk(bag, roles, assembler)
    # Calibration may be recorded after the first images, though it held for them too.
    for role in roles.keys() & {COLOUR_INFO, DEPTH_INFO}:
        assembler.add(role, _first(bag, roles[role]))
    if POSES in roles:
        for _, message in bag.messages([roles[POSES]]):
            assembler.add(POSES, message)
    role_of = {topic: role for role, topic in roles.items()}
    for topic, message in bag.messages(role_of):
        if is_sdk:
            message.header.frame_id = role_of[topic]
        try:
            frames = assembler.add(role_of[topic], message)
        except AttributeError as error:
            raise SourceError(f"{topic} has another definition of its type ({error}). Record it again.") from error
        yield from frames
    yield from assembler.flush()


def needed_roles(roles: dict[str, str], images: Collection[str]) -> dict[str, str]:
    """With recorded hands, only the `images` (roles) that someone will look at are decoded."""
    if HAND_JOINTS not in roles:
        return roles
    return {role: name for role, name in roles.items() if role not in {COLOUR, DEPTH} - set(images)}


def bag_truths(bag: BagFile, origin_ns: int) -> list[Truth] | None:
    """From a topic of Gesture messages; `/gesture`, which may be our own output, comes last."""
    topics = [name for name, kind in bag.topics.items() if kind == GESTURE]
    if not topics:
        return None
    topic = min(topics, key=lambda name: (name.endswith("/gesture"), name))
    return [
        Truth(message.label, *((to_ns(time) - origin_ns) / NS_PER_S for time in (message.start, message.end)))
        for _, message in bag.messages([topic])
    ]
