"""ROS parameters from a settings class, so that each is declared once."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from ..core.errors import GestureError, SettingsError
from ..core.settings import S, parse_settings


def _descriptor(field: FieldInfo, *, read_only: bool) -> ParameterDescriptor:
    # The settings class checks types, and unlike ROS it takes 2 for 2.0.
    descriptor = ParameterDescriptor(description=field.description or "", read_only=read_only, dynamic_typing=True)
    bounds = [getattr(rule, name) for name in ("ge", "le") for rule in field.metadata if hasattr(rule, name)]
    if len(bounds) == 2 and isinstance(field.default, float):
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(bounds[0]), to_value=float(bounds[1]))]
    elif len(bounds) == 2:
        descriptor.integer_range = [IntegerRange(from_value=bounds[0], to_value=bounds[1])]
    return descriptor


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else value


def declare(node: Node, kind: type[S], on_change: Callable[[S, Collection[str]], None] | None = None) -> S:
    """Read-only without `on_change`, which gets the new settings and the names that were set, and may refuse them."""
    origin = f"{node.get_name()} parameters"

    def current() -> dict[str, Any]:
        return {name: _plain(node.get_parameter(name).value) for name in kind.model_fields}

    def on_set(parameters: list[Any]) -> SetParametersResult:
        changes = {p.name: _plain(p.value) for p in parameters if p.name in kind.model_fields}
        try:
            if changes and on_change:
                on_change(parse_settings(kind, current() | changes, origin), changes)
        except (GestureError, OSError) as error:
            node.get_logger().error(f"Keeping the old settings. {error}")
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    for name, field in kind.model_fields.items():
        try:
            node.declare_parameter(name, _plain(field.default), _descriptor(field, read_only=on_change is None))
        except ParameterException as error:
            raise SettingsError(f"{origin}: {name} is out of range. {field.description} {error}") from error
    node.add_on_set_parameters_callback(on_set)
    return parse_settings(kind, current(), origin)
