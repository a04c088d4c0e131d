"""Copying what a cut-off bag file still holds into a temporary whole one."""

import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

_LARGEST_RECORD = 512 << 20


def _mcap(damaged: Path, whole: Path) -> None:
    from mcap import records, stream_reader, writer  # noqa: PLC0415 - few bags need it

    with damaged.open("rb") as source, whole.open("wb") as target:
        copy = writer.Writer(target, compression=writer.CompressionType.NONE)
        copy.start(profile="ros2")
        schemas: dict[int, int] = {}
        channels: dict[int, int] = {}
        with suppress(Exception):  # The cut can break the reader in any way.
            for record in stream_reader.StreamReader(source, record_size_limit=_LARGEST_RECORD).records:
                if isinstance(record, records.Schema) and record.id not in schemas:
                    schemas[record.id] = copy.register_schema(record.name, record.encoding, record.data)
                elif isinstance(record, records.Channel) and record.id not in channels:
                    channels[record.id] = copy.register_channel(
                        record.topic, record.message_encoding, schemas[record.schema_id], record.metadata
                    )
                elif isinstance(record, records.Message):
                    copy.add_message(channels[record.channel_id], record.log_time, record.data, record.publish_time)
        copy.finish()  # type: ignore[no-untyped-call]


def _sqlite(damaged: Path, whole: Path) -> None:
    """A short file is padded to the length that its header claims, then read row by row."""
    padded = whole.with_suffix(".padded")
    shutil.copyfile(damaged, padded)
    with padded.open("r+b") as file:
        page_size, pages = struct.unpack(">16xH10xI", file.read(32))
        file.truncate(max(damaged.stat().st_size, (65536 if page_size == 1 else page_size) * pages))
    with closing(sqlite3.connect(padded)) as source, closing(sqlite3.connect(whole)) as target, target:
        for name, definition in source.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
            if name not in ("schema", "topics", "message_definitions", "messages"):
                continue
            target.execute(definition)
            with suppress(sqlite3.DatabaseError):
                for row in source.execute(f"SELECT * FROM {name}"):  # noqa: S608 - one of four names
                    target.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)  # noqa: S608
        target.execute("CREATE INDEX by_time ON messages (timestamp)")
    padded.unlink()


_COPIERS: dict[str, Callable[[Path, Path], None]] = {".mcap": _mcap, ".db3": _sqlite}


def salvage(damaged: Path, stack: ExitStack) -> Path | None:
    """The copy lives as long as `stack`. The original is only read."""
    if damaged.suffix not in _COPIERS:
        return None
    whole = Path(stack.enter_context(tempfile.TemporaryDirectory())) / damaged.name
    try:
        _COPIERS[damaged.suffix](damaged, whole)
    except (sqlite3.Error, struct.error):
        return None
    return whole
