"""Finding a camera's topics by their names and types, in a bag or in a live graph."""

import os
from collections.abc import Mapping

from .messages import CAMERA_INFO, COMPRESSED_IMAGE, HANDS, IMAGE

COLOUR, DEPTH, HAND_JOINTS = "image", "depth", "hands"
COLOUR_INFO, DEPTH_INFO, POSES = "camera_info", "depth_camera_info", "tf_static"
"""The roles that a topic can play. Each is also the relative name that the nodes subscribe to."""

_NEVER = ("infra", "/ir/", "debug", "fisheye", "theora", "zstd", "confidence")


def _is_depth(name: str) -> bool:
    # A camera may itself be called depth_camera, so only the last parts of the name count.
    stream = "/".join(name.lower().replace("/compresseddepth", "").split("/")[-3:])
    return "depth" in stream and not any(part.startswith(("color", "rgb")) for part in stream.split("/"))


def is_aligned_name(name: str) -> bool:
    return any(word in name for word in ("aligned_depth_to_color", "registered", "depth_to_rgb"))


def _kinship(name: str, other: str) -> int:
    return len(os.path.commonprefix([name.split("/"), other.split("/")]))  # noqa: RUF071 - of lists


def colour_topics(topics: Mapping[str, str]) -> list[str]:
    """The likeliest first: raw before compressed, and named for colour before not."""
    names = [
        name
        for name, kind in topics.items()
        if kind in (IMAGE, COMPRESSED_IMAGE)
        and not (_is_depth(name) or name.endswith("Depth") or any(word in name.lower() for word in _NEVER))
    ]
    return sorted(names, key=lambda n: ("color" not in n.lower() and "rgb" not in n, topics[n] != IMAGE, n))


def of_camera(topics: Mapping[str, str], camera: str) -> dict[str, str]:
    """The topics whose names contain `camera`, and those such as /hands if they can be no other camera's."""
    own = {name: kind for name, kind in topics.items() if camera in name}
    others = choose_topics({name: kind for name, kind in topics.items() if name not in own})
    return dict(topics) if own and others.keys() <= {HAND_JOINTS} and HANDS not in own.values() else own


def choose_topics(topics: Mapping[str, str]) -> dict[str, str]:
    """A topic for each role that can be filled, all from one camera. `topics` gives each type."""
    names = sorted(name for name in topics if not any(word in name.lower() for word in _NEVER))
    colour = next(iter(colour_topics(topics)), "")
    hands = max((n for n in names if topics[n] == HANDS), key=lambda n: _kinship(n, colour), default="")
    depths = [n for n in names if _is_depth(n) and (topics[n] == IMAGE or n.endswith("compressedDepth"))]
    depth = max(
        depths, key=lambda n: (_kinship(n, colour or hands), is_aligned_name(n), topics[n] == IMAGE), default=""
    )
    infos = [name for name in names if topics[name] == CAMERA_INFO]
    colour_info = max(
        (n for n in infos if not _is_depth(n) or is_aligned_name(n)),
        key=lambda n: _kinship(n, colour or depth),
        default="",
    )
    depth_info = max(
        (n for n in infos if depth and not is_aligned_name(depth) and _is_depth(n) and not is_aligned_name(n)),
        key=lambda n: _kinship(n, depth),
        default="",
    )
    chosen = {COLOUR: colour, DEPTH: depth, HAND_JOINTS: hands, COLOUR_INFO: colour_info, DEPTH_INFO: depth_info}
    return {role: name for role, name in chosen.items() if name}
