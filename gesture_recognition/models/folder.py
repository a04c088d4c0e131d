"""Reading and writing model folders. Loading one runs none of its code."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import ModelError, suggest
from ..core.files import atomic
from ..core.settings import MAX_SETTINGS_BYTES, parse_settings
from .description import FORMAT, Description

SHIPPED = Path(__file__).parent / "shipped"
DESCRIPTION = "model.json"
CLASSIFIER = "classifier.onnx"
SPOTTER = "spotter.onnx"
POSES = "poses.onnx"
EMBEDDER = "embedder.onnx"
MAX_FILE_BYTES = 512 << 20


@dataclass(frozen=True)
class ModelFiles:
    name: str
    description: Description
    contents: dict[str, bytes]

    def file(self, name: str) -> bytes:
        if name not in self.contents:
            raise ModelError(f"{self.name}: {DESCRIPTION} lists no {name}. Train the model again.")
        return self.contents[name]


def find_model(name: str) -> Path:
    """A shipped model's name wins over a folder of that name; write `./name` for the folder."""
    shipped = {path.parent.name: path.parent for path in sorted(SHIPPED.glob(f"*/{DESCRIPTION}"))}
    folder = shipped.get(name, Path(name).expanduser())
    if not folder.is_dir():
        raise ModelError(f"'{name}' is no shipped model and no folder. {suggest(name, shipped)}")
    return folder


def _read(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise ModelError(f"{path} is missing. Name a whole folder written by `gesture train`.")
    if path.stat().st_size > limit:
        raise ModelError(f"{path} is over the limit of {limit >> 20} MB. Train a smaller model.")
    return path.read_bytes()


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Its spotters left return strokes to rules that are gone, so the shipped spotter stands in for them."""
    decision = values.get("decision", {})
    if isinstance(decision, dict):
        decision = {name: value for name, value in decision.items() if name != "restlessness_weight"}
    spotter = values.get("spotter", "motion")
    return values | {"format": FORMAT, "decision": decision, "spotter": "default" if spotter == "own" else spotter}


def read_model(name: str) -> ModelFiles:
    folder = find_model(name)
    path = folder / DESCRIPTION
    try:
        values = json.loads(_read(path, MAX_SETTINGS_BYTES))
        newer = values["format"] > FORMAT
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged, or is another program's. Restore it.") from error
    if newer:
        raise ModelError(
            f"{path} has format {values['format']}, and this release reads up to {FORMAT}. Upgrade gesture_recognition."
        )
    description = parse_settings(Description, _from_format_1(values) if values["format"] == 1 else values, str(path))
    contents = {}
    for file, digest in description.sha256.items():
        contents[file] = _read(folder / Path(file).name, MAX_FILE_BYTES)
        if hashlib.sha256(contents[file]).hexdigest() != digest:
            raise ModelError(f"{folder / file} does not match its checksum. Copy the model again.")
    return ModelFiles(name, description, contents)


def check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModelError(f"{folder} already exists. Choose another name, or delete it first.")


def _described(description: Description, contents: dict[str, bytes]) -> bytes:
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    return description.model_copy(update={"sha256": digests}).model_dump_json(indent=1).encode() + b"\n"


def write_model(folder: Path, description: Description, contents: dict[str, bytes]) -> None:
    check_free(folder)
    with atomic(folder) as staged:
        staged.mkdir()
        for name, content in {**contents, DESCRIPTION: _described(description, contents)}.items():
            (staged / name).write_bytes(content)


def is_shipped(name: str) -> bool:
    return find_model(name).resolve().parent == SHIPPED.resolve()


@contextmanager
def changing(name: str) -> Iterator[tuple[ModelFiles, Callable[[Description, dict[str, bytes]], None]]]:
    """A model of the user's, kept from other changers, and the function that rewrites it.

    New files must have new names. The old model is whole until its description is replaced, in one step.
    """
    if is_shipped(name):
        raise ModelError(f"'{name}' is shipped, and is never changed. Write a new model with --output.")
    folder = find_model(name)

    def rewrite(description: Description, contents: dict[str, bytes]) -> None:
        new = {file: content for file, content in contents.items() if file not in old.contents}
        for file, content in (new | {DESCRIPTION: _described(description, contents)}).items():
            with atomic(folder / file) as staged:
                staged.write_bytes(content)
        for file in old.contents.keys() - contents.keys():
            (folder / Path(file).name).unlink()

    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        old = read_model(name)
        yield old, rewrite
    finally:
        os.close(lock)
