"""Ground truth from a CSV of start, end and label, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from ..core.errors import SettingsError, SourceError
from ..core.files import atomic
from ..core.frames import NS_PER_S, Event
from ..core.truth import Truth

MAX_BYTES = 16 << 20
_COLUMNS = ("start", "end", "label")
_FORMULA_SIGNS = ("=", "+", "-", "@")
"""A spreadsheet runs a cell that starts with one, unless an apostrophe comes first."""
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d*\.?\d+\.?(?:e[+-]?\d{1,2})?)\s*s?")


def tidy_label(text: str) -> str:
    return "_".join(text.casefold().replace("-", " ").split())


def _seconds(text: str) -> float | None:
    """Seconds, with either decimal mark, or [hours:]minutes:seconds."""
    if not (parts := _TIME.fullmatch(text.strip().lower().replace(",", ".").removeprefix("+"))):
        return None
    hours, minutes, seconds = (float(part or 0) for part in parts.groups())
    return hours * 3600 + minutes * 60 + seconds


def _find_columns(rows: list[list[str]]) -> tuple[int, list[int]] | None:
    """The first row of data and the three columns: by a header, or else in the plain order."""
    for number, row in enumerate(rows):
        names = [re.split(r"[^a-z]", cell.strip().casefold())[0] for cell in row]
        if all(name in names for name in _COLUMNS):
            return number + 1, [names.index(name) for name in _COLUMNS]
        if len(row) >= 3 and _seconds(row[0]) is not None and _seconds(row[1]) is not None:
            return number, [0, 1, 2]
    return None


def read_labels(path: Path) -> list[Truth]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"{path} is over 16 MB, too large for labels. Check the path.")
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        for separator in ";\t|,":
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            if found := _find_columns(rows):
                return _truths(path, rows, *found)
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise SourceError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    raise SourceError(f"{path} has no columns start, end and label. Add a header that names them.")


def _is_label(text: str) -> bool:
    """Digits alone are what an unquoted decimal comma leaves in this column."""
    return tidy_label(text).isprintable() and re.search(r"[^\W\d]", text) is not None


def _truths(path: Path, rows: list[list[str]], first: int, columns: list[int]) -> list[Truth]:
    truths = []
    for line, row in enumerate(rows[first:], start=first + 1):
        if not "".join(row).strip() or row[0].startswith("# ") or (row == rows[first - 1] and first):
            continue
        start, end, label = (row[column] if column < len(row) else "" for column in columns)
        label = label[1:] if label.startswith("'") and label[1:].startswith(_FORMULA_SIGNS) else label
        start_s = _seconds(start)
        end_s = _seconds(end)
        if start_s is None or end_s is None or end_s <= start_s or not _is_label(label):
            raise SourceError(
                f"{path}, line {line}: start '{start}', end '{end}', label '{label}'. Give a label, "
                "and seconds from the first frame with the end after the start."
            )
        truths.append(Truth(tidy_label(label), start_s, end_s))
    return sorted(truths, key=lambda truth: truth.start_s)


def check_draft_path(path: Path) -> None:
    if path.exists() or path.suffix.lower() != ".csv":
        raise SettingsError(f"Cannot write the draft {path}. Choose a new name that ends in .csv.")


def write_draft(path: Path, events: Iterable[Event]) -> None:
    check_draft_path(path)
    with atomic(path) as staged, staged.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*_COLUMNS, "confidence"])
        for event in events:
            label = "'" * event.label.startswith(_FORMULA_SIGNS) + event.label
            span = (
                f"{ns / NS_PER_S:.2f}" for ns in (event.start_ns, max(event.end_ns, event.start_ns + NS_PER_S // 10))
            )
            writer.writerow([*span, label, f"{event.confidence:.2f}"])
