"""A bag's frames and its ground truth, with the topics found unaided."""

from collections.abc import Collection, Iterator

from ..core.errors import SourceError
from ..core.frames import NS_PER_S, Frame
from ..core.problems import Problems
from ..core.truth import Truth
from . import sdk
from .assembler import FrameAssembler
from .bag_files import BagFile
from .messages import GESTURE, TRANSFORMS, to_ns
from .topics import (
    COLOUR,
    COLOUR_INFO,
    DEPTH,
    DEPTH_INFO,
    HAND_JOINTS,
    POSES,
    choose_topics,
    colour_topics,
    common_namespace,
)


def bag_roles(bag: BagFile, camera: str, problems: Problems) -> dict[str, str]:
    """The topic for each role."""
    roles = choose_topics(bag.topics, bag.contents, camera)
    if COLOUR not in roles and HAND_JOINTS not in roles:
        raise SourceError(
            f"{bag.path} has no colour images and no hands{f' under {camera}' if camera else ''}; its topics "
            f"are: {', '.join(bag.topics) or 'none'}. Record the camera's color/image_raw, or /hands."
        )
    own = common_namespace(roles).rstrip("/") + "/"
    others = [name for name in colour_topics(bag.topics, bag.contents) if camera in name and not name.startswith(own)]
    if others:
        problems.report("cameras", f"Using {roles[COLOUR]}, not {others[0]}. Choose with --camera.")
    if DEPTH_INFO in roles and bag.topics.get("/tf_static") == TRANSFORMS:
        roles[POSES] = "/tf_static"
    return roles


def bag_frames(bag: BagFile, roles: dict[str, str], problems: Problems, *, lazy: bool = False) -> Iterator[Frame]:
    assembler = FrameAssembler(roles, problems, lazy=lazy)
    is_sdk = roles.get(COLOUR, "").endswith(sdk.IMAGE_SUFFIX)
    if is_sdk:
        sdk.calibrate(bag, roles, assembler)
    # Calibration may be recorded after the first images, though it held for them too.
    for role in roles.keys() & {COLOUR_INFO, DEPTH_INFO}:
        assembler.add(role, bag.first(roles[role]))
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
    """From a topic of Gesture messages that is not a recognizer's output, which would only agree with itself."""
    for topic in sorted(name for name, kind in bag.topics.items() if kind == GESTURE):
        messages = [message for _, message in bag.messages([topic])]
        if not topic.endswith("/gesture") and not any(0 < message.confidence < 1 for message in messages):
            return [
                Truth(message.label, *((to_ns(time) - origin_ns) / NS_PER_S for time in (message.start, message.end)))
                for message in messages
            ]
    return None
