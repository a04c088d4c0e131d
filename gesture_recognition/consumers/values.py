"""An event's data in what is sent. `{from: NAME}` is replaced by a value; nothing is ever evaluated."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.errors import SettingsError, suggest
from ..core.frames import NS_PER_S, Array, Event
from .places import Places, floor_spot, in_front, moved, pose_along, pose_on_floor, ray_of

PLACED = ("position", "ray", "spot", "in_front")
"""These need depth, and a transform."""
ON_THE_FLOOR = ("spot", "in_front")
POINTED = ("ray", "spot")
_EXAMPLE = Event("", 0.0, 0, 0, 0, position_m=(0, 0, 1), fingertip_m=(0, 0, 1), direction=(1, 0, -1))


def _is_reference(content: Any) -> bool:
    return isinstance(content, dict) and list(content) == ["from"]


def references(content: Any) -> Iterator[str]:
    """The name that each one starts with."""
    if _is_reference(content):
        yield str(content["from"]).partition(".")[0]
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from references(part)


def resolve(content: Any, values: dict[str, Any]) -> Any:
    if _is_reference(content):
        value: Any = values
        for name in str(content["from"]).split("."):
            if not isinstance(value, dict) or name not in value:
                hint = suggest(name, value) if isinstance(value, dict) else "Leave that part out."
                raise SettingsError(f"from: {content['from']}: there is no '{name}'. {hint}")
            value = value[name]
        return value
    if isinstance(content, dict):
        return {key: resolve(part, values) for key, part in content.items()}
    return [resolve(part, values) for part in content] if isinstance(content, list) else content


def event_values(event: Event, frame: str, transform: Array, places: Places, wanted: set[str]) -> dict[str, Any]:
    """Shaped like the ROS messages that they fill. `transform` leads from the event's frame to `frame`."""
    stamp = {"sec": event.stamp_ns // NS_PER_S, "nanosec": event.stamp_ns % NS_PER_S}
    header = {"stamp": stamp, "frame_id": frame}
    values = {name: getattr(event, name) for name in ("label", "confidence", "handedness", "hand_id")}
    values |= {"stamp": stamp, "header": header}
    if "position" in wanted:
        values["position"] = dict(zip("xyz", moved(transform, event.position_m).tolist(), strict=True))
    if "in_front" in wanted:
        pose = in_front(moved(transform, event.position_m), transform[:3, 3], places)
        values["in_front"] = {"header": header, "pose": pose}
    if "ray" in wanted:
        values["ray"] = {"header": header, "pose": pose_along(*ray_of(event, transform))}
    if "spot" in wanted:
        spot_m = floor_spot(*ray_of(event, transform), places)
        values["spot"] = {"header": header, "pose": pose_on_floor(spot_m, ray_of(event, transform)[1], places)}
    return values


def example_values() -> dict[str, Any]:
    """Every value, for checking a file before any event comes."""
    return event_values(_EXAMPLE, "", np.eye(4), Places(), set(PLACED))
