import json
import signal
import time
from contextlib import closing

import pytest
from common import wait_for
from mqtt_support import PASSWORD

from gesture_recognition.consumers.mqtt import PASSWORD_VARIABLE, HomeBridge, HomeSettings

CONFIG = "homeassistant/event/gestures/gesture/config"


def bridge_to(broker, said=None, **changes):
    bridge = HomeBridge(HomeSettings(**broker.settings(**changes)), ([] if said is None else said).append, print)
    bridge.set_labels(["grab", "a/#+ 'label'"])
    return closing(bridge)


def event_types(home):
    return [json.loads(payload)["event_type"] for payload in home.heard("gestures/gesture")]


def test_gestures_are_announced_then_delivered_but_never_retained(broker):
    home = broker.home_assistant()
    with bridge_to(broker) as bridge:
        config = json.loads(wait_for(lambda: home.heard(CONFIG))[-1])
        assert config["event_types"] == ["grab", "a/#+ 'label'"]
        assert {"unique_id", "device", "availability_topic"} <= config.keys()
        bridge.send("gesture", {"event_type": "a/#+ 'label'"})
        assert json.loads(wait_for(lambda: home.heard(config["state_topic"]))[0])["event_type"] == "a/#+ 'label'"
        bridge.set_labels(["circle"])
        wait_for(lambda: "circle" in home.heard(CONFIG)[-1])

        restarted = broker.home_assistant()
        wait_for(lambda: restarted.heard(CONFIG))
        restarted.publish("homeassistant/status", "online")
        wait_for(lambda: len(restarted.heard(CONFIG)) == 2)
        assert event_types(restarted) == []
    wait_for(lambda: home.heard("availability")[-1] == "offline")


def test_nothing_old_is_delivered_after_the_broker_restarts(broker):
    home = broker.home_assistant()
    said = []
    with bridge_to(broker, said) as bridge:
        wait_for(lambda: home.heard(CONFIG))
        broker.close()
        bridge.send("gesture", {"event_type": "lost at once"})
        wait_for(lambda: said)
        bridge.send("gesture", {"event_type": "lost later"})
        broker.start()
        home = broker.home_assistant()
        wait_for(lambda: home.heard(CONFIG))
        bridge.send("gesture", {"event_type": "grab"})
        assert wait_for(lambda: event_types(home)) == ["grab"]


def test_a_refused_login_is_named_without_the_password(broker, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "wrong phrase")
    with bridge_to(broker, said := [], password_file=None):
        wait_for(lambda: said)
        time.sleep(0.2)
    assert len(said) == 1
    assert "refused the login" in said[0]
    assert "phrase" not in said[0]


def test_the_password_can_come_from_the_environment_over_verified_tls(broker, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    home = broker.home_assistant()
    with bridge_to(broker, password_file=None, host="localhost", port=broker.tls_port, ca_file=broker.certificate):
        assert wait_for(lambda: home.heard("availability")) == ["online"]


@pytest.mark.parametrize("fault", ["an unknown signer", "another host's name"])
def test_a_certificate_that_does_not_verify_is_refused(broker, fault):
    home = broker.home_assistant()
    changes = {"host": "localhost"} if fault == "an unknown signer" else {"ca_file": broker.certificate}
    with bridge_to(broker, said := [], port=broker.tls_port, tls=True, **changes):
        assert "certificate" in wait_for(lambda: said)[0]
    assert home.heard("") == []


def test_a_gesture_is_not_delivered_late_by_a_stalled_broker(broker, capsys):
    home = broker.home_assistant()
    with bridge_to(broker, said := []) as bridge:
        wait_for(lambda: home.heard(CONFIG))
        broker.process.send_signal(signal.SIGSTOP)
        bridge.send("gesture", {"event_type": "late"})
        time.sleep(1)
        broker.process.send_signal(signal.SIGCONT)
        assert "Dropped a gesture" in wait_for(lambda: said)[0]
        bridge.send("gesture", {"event_type": "grab"})
        assert wait_for(lambda: event_types(home)) == ["grab"]
    assert json.loads(home.heard("gestures/gesture")[0])["time"] == pytest.approx(time.time(), abs=30)
    assert "Connected to the broker" in capsys.readouterr().out


def test_a_bridge_that_died_armed_is_not_armed_when_it_comes_back(broker):
    home = broker.home_assistant()
    home.publish("gesture_recognition/gestures/armed", "ON", retain=True)
    wait_for(lambda: home.heard("armed"))
    with bridge_to(broker):
        wait_for(lambda: home.heard("availability"))
    assert home.heard(("armed", "availability"))[:3] in (["ON", "OFF", "online"], ["ON", "OFF", "OFF"])
