"""Real camera servers on loopback, in processes that can be killed."""

import shutil
import subprocess
import sys

import camera_server
import pytest
from camera_server import PASSWORD
from common import wait_for
from mqtt_support import free_port, is_listening


class CameraServer:
    """Plays `video` in a loop, by `scheme`: MJPEG for http, and H.264 through MediaMTX for rtsp."""

    def __init__(self, scheme, video):
        if scheme == "rtsp" and not shutil.which("mediamtx"):
            pytest.skip("mediamtx is not installed")
        self._scheme = scheme
        self._video = video
        self._port = free_port()
        self.processes = []
        self.url = f"{scheme}://me:{PASSWORD}@127.0.0.1:{self._port}/live"
        self.start()

    def start(self):
        if self._scheme == "rtsp":
            off = "".join(f"{service}: false\n" for service in ("rtmp", "hls", "webrtc", "srt"))
            user = f"[{{user: me, pass: {PASSWORD}, permissions: [{{action: publish}}, {{action: read}}]}}]"
            (settings := self._video.with_name("mediamtx.yml")).write_text(
                f"{off}rtspAddress: 127.0.0.1:{self._port}\nrtspTransports: [tcp]\n"
                f"authInternalUsers: {user}\npaths: {{live: }}\n"
            )
            log = settings.with_suffix(".log")
            with log.open("w") as file:
                self.processes.append(subprocess.Popen(["mediamtx", settings], stdout=file))
            wait_for(lambda: is_listening(self._port))
        command = [sys.executable, camera_server.__file__, self._scheme, str(self._port), self._video]
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        wait_for(lambda: "is publishing" in log.read_text() if self._scheme == "rtsp" else is_listening(self._port))

    def close(self):
        while self.processes:
            self.processes[-1].kill()
            self.processes.pop().wait()
