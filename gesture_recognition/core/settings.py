"""Validated settings: declared once, then read from YAML, JSON or ROS parameters."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from .errors import SettingsError, suggest

MAX_SETTINGS_BYTES = 1 << 20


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
    return YAML(typ="safe", pure=True).load(content)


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
