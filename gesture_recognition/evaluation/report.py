"""Figures as text, and as one self-contained HTML page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import SettingsError
from ..core.files import atomic
from ..core.frames import NS_PER_S
from ..core.labels import NO_GESTURE
from ..pipeline import Pipeline
from .replay import at_sensitivity
from .streams import CUE_PATIENCE_S, Replay, match, score_streams

_FIGURES = {
    "clips": ("clips", "d"),
    "accuracy": ("accuracy", ".4f"),
    "fine_accuracy": ("on fine gestures", ".4f"),
    "coarse_accuracy": ("on coarse gestures", ".4f"),
    "gestures": ("gestures", "d"),
    "detection_rate": ("detection rate", ".3f"),
    "false_positive_score": ("false-positive score", ".3f"),
    "jaccard": ("Jaccard index", ".3f"),
    "levenshtein_accuracy": ("Levenshtein accuracy", ".3f"),
    "false_events_per_hour": ("false events an hour", ".1f"),
    "median_delay_s": ("median delay (s)", ".3f"),
}
_COLUMNS = {
    "gestures": "gestures",
    "detection_rate": "detected",
    "false_positive_score": "false pos.",
    "jaccard": "Jaccard",
    "false_events_per_hour": "false/hour",
    "median_delay_s": "delay (s)",
}
_TITLE = b"<title>Gesture evaluation"
_SENSITIVITIES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def _text(figures: dict[str, Any], key: str) -> str:
    return "-" if figures[key] is None else format(figures[key], _FIGURES[key][1])


def headline(figures: dict[str, Any]) -> list[tuple[str, str]]:
    rows = []
    for key, (name, form) in _FIGURES.items():
        if figures.get(key) is not None:
            interval = figures.get(f"{key}_interval")
            spread = f"  (95%: {interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
            rows.append((name, _text(figures, key) + spread))
    return rows


def per_class_rows(figures: dict[str, Any]) -> list[list[str]]:
    """With a header row."""
    rows = [[label, *(_text(row, key) for key in _COLUMNS)] for label, row in figures.get("per_class", {}).items()]
    return [["", *_COLUMNS.values()], *rows] if rows else []


def _timeline(replay: Replay) -> dict[str, Any]:
    truths = []
    events = []
    for outcome in match(replay):
        if truth := outcome.truth:
            end_s = truth.start_s + CUE_PATIENCE_S if truth.end_s is None else truth.end_s
            truths.append((truth.label, truth.start_s, end_s, outcome.is_correct))
        if event := outcome.event:
            events.append((event.label, event.start_ns / NS_PER_S, event.end_ns / NS_PER_S, outcome.is_correct))
    return {"name": replay.name, "seconds": replay.seconds, "lanes": (truths, events)}


def check_report_path(path: Path) -> None:
    """Only an earlier report may be replaced."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise SettingsError(f"--report {path}: a report is a web page. Name a file that ends in .html.")
    if path.exists():
        with path.open("rb") as file:
            if _TITLE not in file.read(1000):
                raise SettingsError(f"--report {path} exists, and is no report of ours. Choose another name.")


def write_report(
    path: Path, figures: dict[str, Any], replays: Sequence[Replay], pipeline: Pipeline, *, trade_off: bool
) -> None:
    import jinja2  # noqa: PLC0415 - only a report pays for it

    decision = pipeline.model.description.decision
    curve = [
        (value, score_streams([at_sensitivity(replay, decision, value, pipeline.labels) for replay in replays]))
        for value in (_SENSITIVITIES if replays and trade_off else ())
    ]
    confusion = figures["confusion"]
    names = {*confusion, *(label for row in confusion.values() for label in row)}
    template = jinja2.Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        model=pipeline.model.files.name,
        headline=headline(figures),
        per_class=per_class_rows(figures),
        confusion=confusion,
        labels=sorted(names, key=lambda label: (label == NO_GESTURE, label)),
        trade_off=curve,
        timelines=list(map(_timeline, replays)),
    )
    with atomic(path) as staged:
        staged.write_text(page, encoding="utf-8")
