"""Choosing a camera's topics by what they carry, for nodes, bags and the doctor alike. Names only break ties."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from .images import DISTANCE_ENCODINGS, is_grey
from .messages import CAMERA_INFO, COMPRESSED_IMAGE, HANDS, IMAGE

COLOUR = "image"
DEPTH = "depth"
HAND_JOINTS = "hands"
COLOUR_INFO = "camera_info"
DEPTH_INFO = "depth_camera_info"
POSES = "tf_static"
"""The roles that a topic can play. Each is also the relative name that the nodes subscribe to."""

_NEVER = {"debug", "fisheye", "theora", "zstd", "confidence", "disparity", "disp"}
_INFRARED = {"ir", "infra", "infrared"}
_COLOUR_WORDS = {"color", "colour", "rgb"}
_TRANSPORTS = ("compressed", "compressedDepth")


class Content(NamedTuple):
    """What one message of an image topic showed."""

    encoding: str
    frame_id: str

    @classmethod
    def of(cls, message: Any) -> "Content":
        return cls(getattr(message, "encoding", None) or getattr(message, "format", ""), message.header.frame_id)


Contents = Mapping[str, Content]


def _stream(name: str) -> str:
    """Without its transport, so that a compressed topic is named like its raw one."""
    folder, _, last = name.rpartition("/")
    return folder if last in _TRANSPORTS else name


def _words(name: str) -> list[str]:
    """Of the last two parts alone, since a camera may itself be called depth_camera."""
    parts = _stream(name).replace("/image/data", "/image").replace("/info/", "/").split("/")[-2:]
    parts = [part for part in parts if part == parts[-1] or not re.search("cam(era)?$", part)]
    return re.findall("[a-z]+", "/".join(parts).lower())


def _is_named_depth(name: str) -> bool:
    words = _words(name)
    # In rgb_to_depth and aligned_depth_to_color, the first is what it holds.
    return next((word for word in words if word in {"depth", *_COLOUR_WORDS}), "") == "depth" or words[-1:] == ["depth"]


def _is_aligned(name: str) -> bool:
    return any(word in name for word in ("aligned_depth_to_color", "registered", "depth_to_rgb"))


def _shared_start(*paths: list[str]) -> list[str]:
    """The namespaces that all of them lie in, outermost first."""
    levels = zip(*paths, strict=False)
    return [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]


def _kinship(name: str, other: str) -> int:
    return len(_shared_start(name.split("/"), other.split("/")))


def _is_distance(name: str, contents: Contents) -> bool:
    """Infrared comes in sixteen bits too, and only its name tells."""
    if name not in contents or name.endswith("/compressedDepth"):
        return _is_distance(_stream(name), contents) if _stream(name) != name else _is_named_depth(name)
    encoding = contents[name].encoding
    if encoding == "mono16":
        return _is_named_depth(name)
    return encoding in DISTANCE_ENCODINGS and not _INFRARED & set(_words(name))


def _images(topics: Mapping[str, str]) -> list[str]:
    return sorted(n for n, kind in topics.items() if kind in (IMAGE, COMPRESSED_IMAGE) and not _NEVER & set(_words(n)))


def colour_topics(topics: Mapping[str, str], contents: Contents) -> list[str]:
    """What hands can be tracked in, the likeliest first: colour before grey, then by name, raw before compressed."""

    def rank(name: str) -> tuple[object, ...]:
        words = set(_words(name))
        content = contents.get(name) or contents.get(_stream(name))
        grey = is_grey(content.encoding) if content else bool(words & {*_INFRARED, "mono", "gray"})
        return grey, not words & _COLOUR_WORDS, "to" in words, "rgb" not in name.split("/"), topics[name] != IMAGE, name

    pictures = [
        name
        for name in _images(topics)
        if not (_is_distance(_stream(name), contents) or _is_named_depth(name) or name.endswith("Depth"))
    ]
    return sorted(pictures, key=rank)


def _partners(topics: Mapping[str, str], contents: Contents, colour: str, camera: str) -> list[str]:
    """The topics that `camera` names, and those that can be no other camera's."""
    # One stream may be named, such as infra1. Its depth then lies beside it.
    device, stream, _ = ["", "", *_stream(colour).rsplit("/", 2)][-3:]
    is_stream = bool(device and set(re.findall("[a-z]+", stream.lower())) & (_INFRARED | _COLOUR_WORDS))
    is_only_camera = all(camera in name for name in colour_topics(topics, contents))
    own = {name for name in topics if camera in name or (is_stream and name.startswith(f"{device}/"))}
    if own and is_only_camera and not any(topics[name] == HANDS for name in own):
        own |= {name for name, kind in topics.items() if kind == HANDS}
    return sorted(own)


def choose_topics(topics: Mapping[str, str], contents: Contents | None = None, camera: str = "") -> dict[str, str]:
    """A topic for each role that can be filled, all from one camera.

    `topics` gives each type, and `contents` what is known to be in them. `camera` is part of the wanted image's name.
    """
    contents = contents or {}
    colour = next((name for name in colour_topics(topics, contents) if camera in name), "")
    names = _partners(topics, contents, colour, camera)
    hands = max((n for n in names if topics[n] == HANDS), key=lambda n: _kinship(n, colour), default="")
    frame_id = contents[colour].frame_id if colour in contents else None

    def rank(name: str) -> tuple[object, ...]:
        same_view = _is_aligned(name) or (name in contents and contents[name].frame_id == frame_id)
        if "infra" in colour:
            same_view = not _is_aligned(name)
        near = min(_kinship(name, colour or hands), len(_stream(colour).split("/")) - 2 if colour else 99)
        return _is_distance(name, contents), near, same_view, _kinship(name, colour), topics[name] == IMAGE

    # What is only named like depth comes last; it is still taken, so that its fault can be named.
    depths = [
        name
        for name in _images({n: topics[n] for n in names})
        if (_is_distance(name, contents) or _is_named_depth(name)) and (topics[name] == IMAGE or name.endswith("Depth"))
    ]
    depth = max(depths, key=rank, default="")
    infos = [name for name in names if topics[name] == CAMERA_INFO]
    colour_info = max(
        (n for n in infos if not _is_named_depth(n) or _is_aligned(n) or _kinship(n, colour) >= _kinship(n, depth) > 1),
        key=lambda n: _kinship(n, colour or depth),
        default="",
    )
    depth_info = max(
        (n for n in infos if depth and not _is_aligned(depth) and _kinship(n, depth) > _kinship(colour_info, depth)),
        key=lambda n: _kinship(n, depth),
        default="",
    )
    chosen = {COLOUR: colour, DEPTH: depth, HAND_JOINTS: hands, COLOUR_INFO: colour_info, DEPTH_INFO: depth_info}
    return {role: name for role, name in chosen.items() if name}


def unexplored(topics: Mapping[str, str], contents: Contents, camera: str) -> list[str]:
    """The camera's raw images whose content is not known yet."""
    return [name for name in _images(topics) if camera in name and topics[name] == IMAGE and name not in contents]


def common_namespace(roles: Mapping[str, str]) -> str:
    """What `camera:=` must be for these topics to be found."""
    images = [_stream(roles[role]).split("/")[:-1] for role in (COLOUR, DEPTH) if role in roles]
    folder = _shared_start(*images)
    if len(images) == 1 and _COLOUR_WORDS & set(folder[-1:]):
        folder = folder[:-1]
    return "/".join(folder) or "/"
