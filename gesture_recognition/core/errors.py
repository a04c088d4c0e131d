"""Errors whose message is written for the user: the cause, then the cure."""

import difflib
from collections.abc import Iterable


class GestureError(Exception):
    """Base of every error that is shown without a traceback."""


class SettingsError(GestureError):
    """A parameter, recipe or configuration file is wrong."""


class SourceError(GestureError):
    """A message, bag, video, recording or data set cannot be used."""


class ModelError(GestureError):
    """A model folder or one of the tracker's networks cannot be used."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """Finish an 'unknown name' message with the nearest valid name, or with all of them."""
    valid = list(choices)
    nearest = difflib.get_close_matches(name.lower(), valid, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Use one of: {', '.join(valid)}."
