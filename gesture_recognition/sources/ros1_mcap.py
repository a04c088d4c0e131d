"""ROS 1 messages in an MCAP file, read as a bag reader would."""

from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.interfaces import Connection, ConnectionExtRosbag1, MessageDefinition, MessageDefinitionFormat


class Ros1McapReader:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> "Ros1McapReader":
        from mcap.reader import make_reader  # noqa: PLC0415 - few bags need it

        self._file = self._path.open("rb")
        try:
            self._reader = make_reader(self._file)
            summary = self._reader.get_summary()
            if summary is None or summary.statistics is None:
                raise ValueError("it has no summary")
            counts = summary.statistics.channel_message_counts
            self.connections = [
                Connection(
                    channel.id,
                    channel.topic,
                    summary.schemas[channel.schema_id].name.replace("/", "/msg/"),
                    MessageDefinition(MessageDefinitionFormat.MSG, summary.schemas[channel.schema_id].data.decode()),
                    "",
                    counts.get(channel.id, 0),
                    ConnectionExtRosbag1(None, None),
                    self,
                )
                for channel in summary.channels.values()
                if channel.message_encoding == "ros1"
            ]
            if not self.connections:
                raise ValueError("it has no ROS 1 messages")
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def messages(self, connections: Collection[Connection]) -> Iterator[tuple[Connection, int, bytes]]:
        by_id = {connection.id: connection for connection in connections}
        for _, channel, message in self._reader.iter_messages([connection.topic for connection in connections]):
            yield by_id[channel.id], message.log_time, message.data
