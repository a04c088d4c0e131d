"""Bag storage: ROS 2 (MCAP or SQLite) and ROS 1, whole or cut off by a power failure."""

import functools
import heapq
import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ..core.errors import SourceError
from ..core.problems import Problems
from .messages import COMPRESSED_IMAGE, GESTURE, HELD_POSE, IMAGE
from .ros1_mcap import Ros1McapReader
from .salvage import salvage
from .topics import Content

_DEFINITIONS = (Path(__file__).parents[1] / "definitions", Path(__file__).parents[2] / "msg")
"""Where our messages lie once installed, and in a checkout."""
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LARGEST_MESSAGE = 1 << 29
_NO_PRESENCE_OR_DOUBT = bytes(8) + b"\1\0\0\0\0"
SUFFIXES = (".mcap", ".db3", ".bag", ".zstd", ".active")


@functools.cache
def standard_types() -> Typestore:
    """ROS's types and ours, for bags that embed no definitions."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in sorted(next(filter(Path.is_dir, _DEFINITIONS)).glob("*.msg")):
        store.register(get_types_from_msg(path.read_text("utf-8"), f"gesture_recognition/msg/{path.stem}"))
    return store


def _number(path: Path) -> tuple[int, str]:
    """Sorts bag_2 before bag_10."""
    return len(path.name), path.name


class BagFile:
    """A context manager. `topics` gives the type of each topic that has messages."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self._problems = problems
        self._stack = ExitStack()
        self._readers: list[Any] = []
        self._stores: dict[str, Typestore] = {}
        self.topics: dict[str, str] = {}
        self.declared: dict[str, str] = {}
        """The empty topics too."""

    def __enter__(self) -> "BagFile":
        with self._stack:
            self._readers = self._open()
            self._stack = self._stack.pop_all()
        self.topics = {c.topic: c.msgtype for r in self._readers for c in r.connections if c.msgcount}
        self.declared = {c.topic: c.msgtype for r in self._readers for c in r.connections}
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _open(self) -> list[Any]:
        # A file's neighbours and compression are only known to the metadata beside it.
        metadata = self.path.parent / "metadata.yaml"
        listed = self.path.is_file() and metadata.is_file() and os.fsencode(self.path.name) in metadata.read_bytes()
        path = self.path.parent if listed or self.path == metadata else self.path
        if reader := self._try(path):
            return [reader]
        files = sorted((p for p in path.iterdir() if p.suffix in SUFFIXES), key=_number) if path.is_dir() else [path]
        readers = []
        for file in files:
            reader = self._try(file)
            if reader is None and (saved := salvage(file, self._stack)):
                reader = self._try(saved)
            readers += [reader] if reader else []
        if not readers:
            raise SourceError(
                f"{self.path} holds no bag that can be read. Name a folder written by "
                "`ros2 bag record`, or an .mcap, .db3 or .bag file."
            )
        self._report_cut()
        return readers

    def _try(self, path: Path) -> Any:
        kinds: list[Any] = [rosbag1.Reader] if path.suffix == ".bag" else [rosbag2.Reader]
        for kind in kinds + [Ros1McapReader] * (path.suffix == ".mcap"):
            # Each storage library fails in its own way on damage.
            with suppress(Exception):
                return self._stack.enter_context(kind(path))
        return None

    def _report_cut(self) -> None:
        self._problems.report("cut", f"{self.path} was cut off or is damaged; using what it holds.")

    def _types(self, connection: Connection) -> Typestore:
        """The bag's own definition wins, so messages recorded by any release are read rightly."""
        if connection.msgtype not in self._stores:
            store = standard_types()
            if connection.msgdef.format == MessageDefinitionFormat.MSG and connection.msgdef.data:
                embedded = get_types_from_msg(connection.msgdef.data, connection.msgtype)
                if any(store.fielddefs.get(name) != fields for name, fields in embedded.items()):
                    store = get_typestore(Stores.EMPTY)
                    store.register({**standard_types().fielddefs, **embedded})
            self._stores[connection.msgtype] = store
        return self._stores[connection.msgtype]

    def _rows(self, reader: Any, topics: Collection[str]) -> Iterator[tuple[int, Connection, bytes]]:
        try:
            if wanted := [c for c in reader.connections if c.topic in topics]:
                yield from ((ns, c, data) for c, ns, data in reader.messages(wanted))
        except Exception:  # noqa: BLE001 - as in _try
            self._report_cut()

    def _decode(self, connection: Connection, data: bytes, *, is_ros1: bool) -> Any:
        store = self._types(connection)
        if is_ros1:
            return store.deserialize_ros1(data, connection.msgtype)
        if data[:4] == _ZSTD_MAGIC:
            # The RealSense Viewer compresses messages without saying so.
            import zstandard  # noqa: PLC0415

            data = zstandard.ZstdDecompressor().stream_reader(data).read(_LARGEST_MESSAGE)
        try:
            return store.deserialize_cdr(data, connection.msgtype)
        except Exception:
            if connection.msgtype not in (GESTURE, HELD_POSE):
                raise
            # Release 0.1 had no `presence` or `doubt`, and Humble's bags do not say which release wrote them.
            return store.deserialize_cdr(bytes(data) + _NO_PRESENCE_OR_DOUBT, connection.msgtype)

    def first(self, topic: str) -> Any:
        return next((message for _, message in self.messages([topic])), None)

    @functools.cached_property
    def contents(self) -> dict[str, Content]:
        firsts = ((name, self.first(name)) for name, kind in self.topics.items() if kind in (IMAGE, COMPRESSED_IMAGE))
        return {name: Content.of(message) for name, message in firsts if hasattr(message, "header")}

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """Each topic and message, in the order recorded."""
        is_ros1 = isinstance(self._readers[0], rosbag1.Reader | Ros1McapReader)
        rows = heapq.merge(*(self._rows(reader, topics) for reader in self._readers), key=lambda row: row[0])
        for _, connection, data in rows:
            try:
                message = self._decode(connection, data, is_ros1=is_ros1)
            except Exception as error:  # noqa: BLE001 - the generated decoders raise what they hit
                self._problems.report(connection.topic, f"Skipping damaged messages on {connection.topic}: {error}")
            else:
                yield connection.topic, message
