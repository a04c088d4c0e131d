"""What really happened in a recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Truth:
    """One gesture, in seconds from the first frame."""

    label: str
    start_s: float
    end_s: float | None = None
    """None for a cue: `start_s` is then when the person was told to gesture."""
