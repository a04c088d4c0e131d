"""The connection to a broker, and the entities that Home Assistant finds there."""

import json
import os
import ssl
import threading
import time
from collections import deque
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
_MOST_WAITING = 16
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
    dial: bool = Field(True, description="whether a held pinch turns a dial")


def _password(settings: HomeSettings) -> str | None:
    if settings.password_file is None:
        return os.environ.get(PASSWORD_VARIABLE)
    try:
        return settings.password_file.expanduser().read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeDecodeError):
        # The cause is left out: a decoding error would quote the password.
        raise SettingsError(f"password_file: cannot read {settings.password_file} as text.") from None


class HomeBridge:
    """Events go out at most once, never retained and never queued."""

    def __init__(self, settings: HomeSettings, warn: Callable[[str], object], say: Callable[[str], object]) -> None:
        self._settings = settings
        self._problems = Problems(warn)
        self._say = say
        self._waiting: deque[tuple[float, str, str]] = deque(maxlen=_MOST_WAITING)
        """Each event's time, entity and payload, until the broker has shown that it is awake."""
        self._base = f"gesture_recognition/{settings.device_id}"
        self._gestures: list[str] = []
        self._poses: list[str] = []
        self._armed = False
        self._refused = False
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
        client.on_connect = self._on_connect
        client.on_message = self._on_status
        client.on_unsubscribe = self._on_awake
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
            self._say(f"Connected to the broker at {client.host}:{client.port}.")
            client.subscribe(f"{self._settings.discovery_prefix}/status")
            self._announce()

    def _on_status(self, _client: Client, _data: Any, message: Any) -> None:
        if message.payload == b"online":
            self._announce()

    def _announce(self) -> None:
        device_id = self._settings.device_id
        with self._lock:
            # The state goes first: an earlier run may have died armed, and left ON with the broker.
            self._publish_armed()
            entities: dict[tuple[str, str], dict[str, Any]] = {
                ("event", "gesture"): {"name": "Gesture", "event_types": self._gestures},
                ("event", "pose"): {"name": "Pose", "event_types": self._poses},
                ("binary_sensor", "armed"): {"name": "Armed"},
                ("sensor", "dial"): {
                    "name": "Dial",
                    "unit_of_measurement": "%",
                    "value_template": "{{ value_json.level }}",
                    "json_attributes_topic": f"{self._base}/dial",
                },
            }
            for (component, name), own in entities.items() if self._gestures or self._poses else ():
                config = own | {
                    "unique_id": f"gesture_recognition_{device_id}_{name}",
                    "state_topic": f"{self._base}/{name}",
                    "availability_topic": f"{self._base}/availability",
                    "device": {"identifiers": [f"gesture_recognition_{device_id}"], "name": self._settings.device_name},
                }
                topic = f"{self._settings.discovery_prefix}/{component}/{device_id}/{name}/config"
                is_used = own.get("event_types", name != "dial" or self._settings.dial)
                # An empty announcement removes an entity that an earlier run had.
                self._client.publish(topic, json.dumps(config) if is_used else "", retain=True)
            self._client.publish(f"{self._base}/availability", "online", retain=True)

    def set_labels(self, gestures: Sequence[str], poses: Sequence[str] = ()) -> None:
        """Home Assistant drops events of a type that it was not told of."""
        self._gestures = list(gestures)
        self._poses = list(poses)
        self._announce()

    def set_armed(self, *, armed: bool) -> None:
        with self._lock:
            self._armed = armed
            self._publish_armed()

    def _publish_armed(self) -> None:
        self._client.publish(f"{self._base}/armed", "ON" if self._armed else "OFF", retain=True)

    def send(self, entity: str, payload: dict[str, object]) -> None:
        """What is written to a stalled broker arrives when it wakes, so the event waits for a sign of life."""
        if not self._client.is_connected():
            self._problems.report("dropped", f"Dropped a {entity}: the broker is not connected.")
            return
        self._waiting.append((time.monotonic(), entity, json.dumps(payload | {"time": round(time.time(), 3)})))
        # The one request that a broker must answer, and that changes nothing.
        self._client.unsubscribe(f"{self._base}/awake")

    def _on_awake(self, client: Client, *_: Any) -> None:
        while self._waiting:
            since_s, entity, payload = self._waiting.popleft()
            if (waited_s := time.monotonic() - since_s) <= self._settings.arming.max_age_s:
                client.publish(f"{self._base}/{entity}", payload)
            else:
                self._problems.report("late", f"Dropped a {entity}: the broker took {waited_s:.1f} s to answer.")

    def close(self) -> None:
        self.set_armed(armed=False)
        self._client.publish(f"{self._base}/availability", "offline", retain=True)
        self._client.disconnect()
        self._client.loop_stop()
