"""A real Mosquitto on loopback, with a login and a TLS port."""

import getpass
import shutil
import socket
import subprocess

import pytest
from common import wait_for
from paho.mqtt.client import CallbackAPIVersion, Client

PASSWORD = "s3cret phrase"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    def __init__(self, folder):
        if not (shutil.which("mosquitto") and shutil.which("openssl")):
            pytest.skip("mosquitto or openssl is not installed")
        self.folder = folder
        self.port = free_port()
        self.tls_port = free_port()
        self._clients = []
        self.certificate = folder / "broker.pem"
        self.password_file = folder / "password"
        self.password_file.write_text(PASSWORD + "\n")
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out broker.pem"
        )
        names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run([*request.split(), *names], cwd=folder, check=True, capture_output=True)
        subprocess.run(["mosquitto_passwd", "-c", "-b", "users", "home", PASSWORD], cwd=folder, check=True)
        (folder / "mosquitto.conf").write_text(
            f"user {getpass.getuser()}\npassword_file users\nlistener {self.port} 127.0.0.1\n"
            f"listener {self.tls_port} 127.0.0.1\ncertfile broker.pem\nkeyfile key.pem\n"
        )
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            ["mosquitto", "-c", "mosquitto.conf"], cwd=self.folder, stderr=subprocess.DEVNULL
        )
        wait_for(lambda: is_listening(self.port))

    def close(self):
        for client in self._clients:
            client.disconnect()
            client.loop_stop()
        self._clients.clear()
        self.process.kill()
        self.process.wait()

    def settings(self, **changes):
        return {
            "host": "127.0.0.1",
            "port": self.port,
            "username": "home",
            "password_file": str(self.password_file),
        } | changes

    def home_assistant(self):
        """A client that hears everything; `heard(suffix)` gives the payloads so far."""
        client = Client(CallbackAPIVersion.VERSION2)
        messages = []
        ready = []
        client.username_pw_set("home", PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: ready.append(True)
        client.on_message = lambda _client, _data, message: messages.append(message)
        client.heard = lambda suffix: [m.payload.decode() for m in messages if m.topic.endswith(suffix)]
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        self._clients.append(client)
        wait_for(lambda: ready)
        return client
