"""Gestures as a Home Assistant event entity, over MQTT."""

import json
import os
import ssl
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pydantic import Field

from ..core.errors import SettingsError
from ..core.problems import Problems
from .arming import ConsumerSettings

PASSWORD_VARIABLE = "GESTURE_MQTT_PASSWORD"  # noqa: S105 - only its name
_KEEPALIVE_S = 5
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class HomeSettings(ConsumerSettings):
    host: str = Field("localhost", min_length=1)
    port: int | None = Field(None, ge=1, le=65535, description="8883 with TLS, 1883 without")
    tls: bool | None = Field(None, description="on, unless the broker is on this machine")
    ca_file: Path | None = Field(None, description="instead of the system's certificates")
    username: str | None = None
    password_file: Path | None = None
    device_id: str = Field("gestures", pattern=r"^[A-Za-z0-9_-]+$")
    device_name: str = "Gestures"
    discovery_prefix: str = Field("homeassistant", pattern=r"^[^+#\x00]+$")


def _password(settings: HomeSettings) -> str | None:
    if settings.password_file is None:
        return os.environ.get(PASSWORD_VARIABLE)
    try:
        return settings.password_file.expanduser().read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeDecodeError):
        # The cause is left out: a decoding error would quote the password.
        raise SettingsError(f"password_file: cannot read {settings.password_file} as text.") from None


class HomeBridge:
    """Gestures go out at most once, never retained and never queued."""

    def __init__(self, settings: HomeSettings, say: Callable[[str], object]) -> None:
        self._settings, self._problems = settings, Problems(say)
        self._base = f"gesture_recognition/{settings.device_id}"
        self._labels: list[str] = []
        self._armed = self._refused = False
        self._lock = threading.Lock()
        client = self._client = Client(CallbackAPIVersion.VERSION2, clean_session=True)
        if settings.username:
            client.username_pw_set(settings.username, _password(settings))
        tls = settings.tls if settings.tls is not None else bool(settings.ca_file) or settings.host not in _LOOPBACK
        if tls:
            try:
                client.tls_set_context(
                    ssl.create_default_context(cafile=settings.ca_file and settings.ca_file.expanduser())
                )
            except OSError as error:
                raise SettingsError(f"ca_file: {settings.ca_file} is no PEM certificate ({error}).") from error
        port = settings.port or (8883 if tls else 1883)
        cure = "Check host and port" + (
            ", and that ca_file signed its certificate; tls: false turns TLS off." if tls else "."
        )
        unreachable = f"Cannot reach the broker at {settings.host}:{port}; retrying. {cure}"
        client.on_connect_fail = lambda *_: self._problems.report("unreachable", unreachable)
        client.on_disconnect = lambda *a: (
            self._problems.report("unreachable", unreachable) if a[3].is_failure and not self._refused else None
        )
        client.on_connect, client.on_message = self._on_connect, self._on_status
        client.will_set(f"{self._base}/availability", "offline", retain=True)
        client.reconnect_delay_set(1, 8)
        client.connect_async(settings.host, port, _KEEPALIVE_S)
        client.loop_start()

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        self._refused = reason.is_failure
        if self._refused:
            self._problems.report(
                "login",
                f"The broker refused the login ({reason}). Check username, and password_file or {PASSWORD_VARIABLE}.",
            )
        else:
            client.subscribe(f"{self._settings.discovery_prefix}/status")
            self._announce()

    def _on_status(self, _client: Client, _data: Any, message: Any) -> None:
        if message.payload == b"online":
            self._announce()

    def _announce(self) -> None:
        device_id = self._settings.device_id
        with self._lock:
            entities: dict[tuple[str, str], dict[str, Any]] = {
                ("event", "gesture"): {"name": "Gesture", "event_types": self._labels},
                ("binary_sensor", "armed"): {"name": "Armed"},
            }
            for (component, name), own in entities.items() if self._labels else ():
                config = own | {
                    "unique_id": f"gesture_recognition_{device_id}_{name}",
                    "state_topic": f"{self._base}/{name}",
                    "availability_topic": f"{self._base}/availability",
                    "device": {"identifiers": [f"gesture_recognition_{device_id}"], "name": self._settings.device_name},
                }
                topic = f"{self._settings.discovery_prefix}/{component}/{device_id}/{name}/config"
                self._client.publish(topic, json.dumps(config), retain=True)
            self._client.publish(f"{self._base}/availability", "online", retain=True)
        self.set_armed(armed=self._armed)

    def set_labels(self, labels: Sequence[str]) -> None:
        """Home Assistant drops events of a type that it was not told of."""
        self._labels = list(labels)
        self._announce()

    def set_armed(self, *, armed: bool) -> None:
        self._armed = armed
        self._client.publish(f"{self._base}/armed", "ON" if armed else "OFF", retain=True)

    def send(self, label: str, confidence: float, handedness: str) -> None:
        if self._client.is_connected():
            payload = {"event_type": label, "confidence": round(confidence, 3), "handedness": handedness}
            self._client.publish(f"{self._base}/gesture", json.dumps(payload))

    def close(self) -> None:
        self._client.publish(f"{self._base}/availability", "offline", retain=True)
        self._client.disconnect()
        self._client.loop_stop()
