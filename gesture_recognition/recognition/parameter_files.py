"""The recognizer's settings as a ROS parameter file, which the commands read too."""

import json
from pathlib import Path
from typing import Any

from ..core.errors import SettingsError
from ..core.settings import read_yaml
from .settings import RecognizerSettings

_SECTION = "ros__parameters"


def parameter_text(settings: RecognizerSettings) -> str:
    """The sensitivity, and whatever else differs from the defaults."""
    values = {"sensitivity": settings.sensitivity} | settings.model_dump(mode="json", exclude_defaults=True)
    lines = [f"    {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
    return "\n".join(["/**:", f"  {_SECTION}:", *lines, ""])


def read_parameters(path: Path) -> dict[str, Any]:
    """What the file sets for every node, or for ours."""

    def sections(values: Any, node: str) -> list[Any]:
        if not isinstance(values, dict):
            return []
        if _SECTION in values:
            return [values[_SECTION]] if node.endswith(("*", "gesture_recognizer", "hand_tracker")) else []
        return [section for key, part in values.items() for section in sections(part, str(key))]

    found = sections(read_yaml(path.expanduser()), "")
    if not found or not all(isinstance(section, dict) for section in found):
        raise SettingsError(f"{path} has no {_SECTION} under /**. Start from config/fusion.yaml.")
    return {name: value for section in found for name, value in section.items()}
