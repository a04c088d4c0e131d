"""A live webcam or network stream, of which only the newest picture counts."""

import errno
import math
import re
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ..core.addresses import RESOLUTION, camera_name
from ..core.errors import SettingsError, SourceError
from ..core.frames import MAX_IMAGE_SIDE, NS_PER_S, Frame
from ..core.problems import Problems

FRAME_ID = "camera"
_OPEN_TIMEOUT_S = 10.0
_READ_TIMEOUT_S = 4.0
_RETRY_S = 0.5
_IDLE_S = 0.1
_MOST_PACKETS = 600
_CLOCK_DRIFT = 0.002
_LONGEST_DELAY_NS = NS_PER_S // 3
_CURES = {
    errno.EBUSY: "is busy. Close the program that uses it; `fuser -v {name}` names it.",
    errno.EACCES: "may not be opened by you. Run `sudo usermod -aG video $USER`, and log in again.",
    errno.EPERM: "may not be opened by you. In a container, pass it in with `--device {name}`.",
    errno.ENOENT: "does not exist. Plug the camera in; `ls /dev/video*` lists those that are there.",
}


def explain(name: str, error: Exception) -> str:
    """Never by the error's own text, which quotes the address."""
    code = getattr(error, "errno", None) or 0
    reason = getattr(error, "strerror", None) or "it ended"
    if name.startswith("/"):
        cure = _CURES.get(code, "gives no video ({reason}). Many cameras have two devices: try the lower number.")
        return f"The camera {name} {cure.format(name=name, reason=reason)}"
    if "401" in reason or "403" in reason:
        return f"{name} refused the login. Write it as user:password@host, with signs like @ and / as %40 and %2F."
    if "exit" in reason:
        reason = "it timed out"
    return f"No video comes from {name} ({reason}). Check the address, its path and the network."


class _Clock:
    """The stream's own times, which a network does not jitter, moved to this machine's clock."""

    def __init__(self) -> None:
        self._offset_ns = math.inf
        self._last_ns = 0

    def stamp_ns(self, arrived_ns: int, stated_ns: int | None) -> int:
        if stated_ns is None:
            return arrived_ns
        self._offset_ns += _CLOCK_DRIFT * abs(arrived_ns - self._last_ns)
        self._last_ns = arrived_ns
        if not 0 <= arrived_ns - stated_ns - self._offset_ns < _LONGEST_DELAY_NS:
            self._offset_ns = arrived_ns - stated_ns
        return stated_ns + int(self._offset_ns)


class Camera:
    """A thread takes packets as they arrive. They are decoded only from the newest key frame on."""

    def __init__(self, source: str, problems: Problems | None = None, resolution: str = RESOLUTION) -> None:
        self.name = camera_name(source)
        self._is_device = self.name.startswith("/")
        self._address = self.name if self._is_device else source
        self._problems = problems or Problems()
        if not (size := re.fullmatch(r"(\d+x\d+)(?:x(\d+))?", resolution.lower())):
            raise SettingsError(f"The resolution {resolution} is not WIDTHxHEIGHT. Write it like 1280x720.")
        if resolution != RESOLUTION and not self._is_device:
            raise SettingsError("A stream's resolution is set in the camera itself. Leave it out here.")
        self._mode = {"video_size": size[1], "framerate": size[2] or "30"}
        self._packets: deque[tuple[Any, Any, int]] = deque(maxlen=_MOST_PACKETS)
        """Each with its decoder and its stamp."""
        self._news = threading.Condition()
        self._stopped = threading.Event()

    def _open(self) -> Any:
        import av  # noqa: PLC0415 - bags and nodes need not pay for it

        timeout = (_OPEN_TIMEOUT_S, _READ_TIMEOUT_S)
        if not self._is_device:
            options = {
                # A playlist must not make us read local files.
                "protocol_whitelist": "http,https,tcp,tls,rtp,udp",
                "rtsp_transport": "tcp",
                "analyzeduration": "100000",
                "fpsprobesize": "0",
                "tls_verify": "1",
                "ca_file": ssl.get_default_verify_paths().cafile or "",
            }
            scheme, _, rest = self._address.partition(":")
            return av.open(f"{scheme.lower()}:{rest}", options=options, timeout=timeout)
        if self._mode["video_size"] != RESOLUTION:
            # Uncompressed, USB 2 carries only ten larger pictures a second.
            with suppress(av.FFmpegError):
                return av.open(self._address, format="v4l2", options=self._mode | {"input_format": "mjpeg"})
        return av.open(self._address, format="v4l2", options=self._mode)

    def _connect(self) -> Any:
        import av  # noqa: PLC0415

        try:
            container = self._open()
        except av.FFmpegError as error:
            raise SourceError(explain(self.name, error)) from None
        if not container.streams.video or (container.duration or 0) > av.time_base:
            container.close()
            raise SourceError(f"{self.name} is no live video. Name the stream itself, or download a recording.")
        return container

    def _receive(self, container: Any) -> None:
        stream = container.streams.video[0]
        decoder = stream.codec_context
        decoder.thread_count = 1
        clock = _Clock()
        # FFmpeg invents times for a stream of JPEGs.
        has_times = self._is_device or decoder.name != "mjpeg" or container.format.name == "rtsp"
        for packet in container.demux(stream):
            if self._stopped.is_set() or not packet.size:
                return
            stated_ns = int(packet.dts * stream.time_base * NS_PER_S) if has_times and packet.dts else None
            with self._news:
                if packet.is_keyframe:
                    self._packets.clear()
                self._packets.append((decoder, packet, clock.stamp_ns(time.time_ns(), stated_ns)))
                self._news.notify()

    def _keep_receiving(self, container: Any) -> None:
        import av  # noqa: PLC0415

        while True:
            try:
                with container or self._connect() as opened:
                    self._receive(opened)
                trouble = explain(self.name, EOFError())
            except av.FFmpegError as error:
                trouble = explain(self.name, error)
            except SourceError as error:
                trouble = str(error)
            container = None
            if self._stopped.is_set():
                return
            self._problems.complain(f"{trouble} Reconnecting.")
            if self._stopped.wait(_RETRY_S):
                return

    def _newest(self) -> tuple[Any, int] | None:
        import av  # noqa: PLC0415

        with self._news:
            self._news.wait_for(lambda: self._packets, _IDLE_S)
            packets = list(self._packets)
            self._packets.clear()
        newest = None
        for decoder, packet, stamp_ns in packets:
            try:
                for picture in decoder.decode(packet):
                    newest = (picture, stamp_ns)
            except av.FFmpegError:
                # As after joining between two key frames.
                continue
        return newest

    def frames(self, idle: Callable[[], object] = lambda: None) -> Iterator[Frame]:
        """Endless, once the camera has opened. `idle` is called ten times a second while no picture comes."""
        from av.video.reformatter import VideoReformatter  # noqa: PLC0415

        receiver = threading.Thread(target=self._keep_receiving, args=(self._connect(),), daemon=True)
        receiver.start()
        converter = VideoReformatter()
        last_ns = 0
        try:
            while True:
                if (newest := self._newest()) is None:
                    idle()
                    continue
                picture, stamp_ns = newest
                if max(picture.width, picture.height) > MAX_IMAGE_SIDE:
                    raise SourceError(f"{self.name} is over {MAX_IMAGE_SIDE} pixels a side. Choose a smaller stream.")
                last_ns = stamp_ns if abs(stamp_ns - last_ns) > NS_PER_S else max(stamp_ns, last_ns + 1)
                colour = converter.reformat(picture, format="rgb24").to_ndarray()
                yield Frame(last_ns, (picture.width, picture.height), colour, frame_id=FRAME_ID)
        finally:
            self._stopped.set()
            receiver.join(_READ_TIMEOUT_S)
