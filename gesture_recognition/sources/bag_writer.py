"""Writing frames as the bag that a RealSense, and perhaps a tracker, would have left."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from ..core.errors import SourceError
from ..core.files import atomic
from ..core.frames import NS_PER_S, Event, Frame
from ..core.truth import Truth
from .bag_files import standard_types
from .messages import Builder

TRUTH_TOPIC = "/ground_truth"


def bag_builder() -> Builder:
    return Builder(standard_types().types.__getitem__, for_rclpy=False)


def write_messages(path: Path, rows: Iterable[tuple[str, int, Any]], writer_for: Any = None) -> None:
    """Each row is a topic, the time of recording in nanoseconds, and a message."""
    if path.exists():
        raise SourceError(f"{path} already exists. Choose another name, or delete it first.")
    types = standard_types()
    connections = {}
    writer_for = writer_for or (lambda folder: Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP))
    with atomic(path) as staged, writer_for(staged) as writer:
        for topic, time_ns, message in rows:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=types)
            writer.write(connections[topic], time_ns, types.serialize_cdr(message, message.__msgtype__))


def frame_rows(frames: Iterable[Frame], truths: Iterable[Truth] = ()) -> Iterable[tuple[str, int, Any]]:
    build = bag_builder()
    first = None
    last = None
    for last in frames:
        first = first or last
        yield from ((f"/{topic}", last.stamp_ns, m) for topic, m in build.camera_messages(last).items())
    for truth in truths:
        if first and last and truth.end_s is not None:
            start_ns, end_ns = (first.stamp_ns + round(s * NS_PER_S) for s in (truth.start_s, truth.end_s))
            event = Event(truth.label, 1.0, end_ns, start_ns, end_ns)
            yield TRUTH_TOPIC, last.stamp_ns, build.gesture(event, first.frame_id)
