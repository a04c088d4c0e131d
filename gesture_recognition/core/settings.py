"""Validated settings: declared once, then read from YAML, JSON or ROS parameters."""

import re
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from .errors import SettingsError, suggest

MAX_SETTINGS_BYTES = 1 << 20


class _Blank:
    """A YAML key with nothing after it. That is more often a slip than a `null`."""

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "a blank"


class _Constructor(SafeConstructor):
    pass


_Constructor.add_constructor("tag:yaml.org,2002:null", lambda _, node: None if node.value else _Blank())


class Settings(BaseModel):
    """Frozen, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}")
        return values

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_slips(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[info.field_name or ""]
        if isinstance(value, _Blank):
            if field.default is not None:
                hint = f" ({field.description})" if field.description else ""
                raise ValueError(f"left blank. Give a value{hint}, or delete the line")
            return None
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        # Pydantic would take true for the number 1.
        if any(isinstance(part, bool) for part in parts) and re.search(r"\b(int|float)\b", str(field.annotation)):
            raise ValueError("give a number, not true or false")
        return value


class Mounting(Settings):
    """What the tracker and the recognizer must both know of the camera."""

    camera_rotation_deg: Literal[0, 90, 180, 270] = Field(
        0, description="The clockwise turn that would set the image upright: 0, 90, 180 or 270."
    )


S = TypeVar("S", bound=Settings)


def parse_settings(kind: type[S], values: object, origin: str) -> S:
    """Validate `values`, naming `origin` and the key of each mistake."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        mistakes = (
            ": ".join(filter(None, (".".join(map(str, mistake["loc"])), mistake["msg"]))) for mistake in error.errors()
        )
        message = "; ".join(mistakes).replace("Value error, ", "")
        raise SettingsError(f"{origin}: {message}") from error


def parse_yaml(content: bytes | str) -> Any:
    """YAML 1.2: a repeated key is an error, `on` is text, and `1e-3` is a number."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml.load(content)


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise SettingsError(f"{path} is over 1 MB, too large for settings. Check the path.")
        return parse_yaml(path.read_bytes()) or {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (YAMLError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid YAML (indent with spaces): {error}") from error


def load_settings(kind: type[S], path: Path) -> S:
    return parse_settings(kind, read_yaml(path), str(path))
