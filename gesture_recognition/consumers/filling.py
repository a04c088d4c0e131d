"""Filling a ROS message from YAML. rclpy aborts on a wrong type, so each value is checked first."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..core.errors import SettingsError, suggest

_LIST = re.compile(r"sequence<(.+?)(?:, (\d+))?>|(.+)\[(\d+)\]")
_INTEGER = re.compile(r"(u?)int(\d+)")


def _scalar(kind: str, value: Any) -> Any:
    """The value as `kind`, or None if it is not one."""
    if kind == "boolean" or isinstance(value, bool):
        return value if kind == "boolean" and isinstance(value, bool) else None
    if kind in ("float", "double"):
        return float(value) if isinstance(value, int | float) else None
    if whole := _INTEGER.fullmatch("uint8" if kind == "octet" else kind):
        low = 0 if whole[1] else -(1 << int(whole[2]) - 1)
        if not (isinstance(value, int) and low <= value < low + (1 << int(whole[2]))):
            return None
        return bytes([value]) if kind == "octet" else value
    bound = re.search(r"<(\d+)>", kind)
    return value if isinstance(value, str) and not (bound and len(value) > int(bound[1])) else None


def _convert(kind: str, value: Any, key: str, lookup: Callable[[str], Any]) -> Any:
    if listed := _LIST.fullmatch(kind):
        element = listed[1] or listed[3]
        most = listed[2]
        exactly = listed[4]
        if (
            isinstance(value, list)
            and len(value) <= int(most or len(value))
            and len(value) == int(exactly or len(value))
        ):
            return [_convert(element, each, f"{key}.{n}", lookup) for n, each in enumerate(value)]
    elif "/" in kind:
        if isinstance(value, dict):
            return fill(lookup(kind.replace("/", "/msg/"))(), value, key, lookup)
    elif (converted := _scalar(kind, value)) is not None:
        return converted
    hint = ", so put it in quotes" if "string" in kind else ""
    raise SettingsError(f"{key}: {value!r} does not fit. It must be {kind}{hint}.")


def fill(message: Any, values: Any, key: str, lookup: Callable[[str], Any]) -> Any:
    """`key` says where `values` stand in the file; `lookup` gives nested messages' classes."""
    if not isinstance(values, Mapping):
        raise SettingsError(f"{key}: {values!r} is one value, and a message has fields. Put it under one of them.")
    kinds = message.get_fields_and_field_types()
    for name, value in values.items():
        if name not in kinds:
            raise SettingsError(f"{key}: unknown key '{name}'. {suggest(str(name), kinds)}")
        setattr(message, name, _convert(kinds[name], value, f"{key}.{name}", lookup))
    return message
