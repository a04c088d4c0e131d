import json
import time
from contextlib import closing

import pytest
from common import wait_for
from mqtt_support import PASSWORD

from gesture_recognition.consumers.home import PASSWORD_VARIABLE, HomeBridge, HomeSettings

CONFIG = "homeassistant/event/gestures/gesture/config"


def bridge_to(broker, said=None, **changes):
    bridge = HomeBridge(HomeSettings(**broker.settings(**changes)), ([] if said is None else said).append)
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
        bridge.send("a/#+ 'label'", 0.9, "left")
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
    home, said = broker.home_assistant(), []
    with bridge_to(broker, said) as bridge:
        wait_for(lambda: home.heard(CONFIG))
        broker.close()
        bridge.send("lost at once", 0.9, "")
        wait_for(lambda: said)
        bridge.send("lost later", 0.9, "")
        broker.start()
        home = broker.home_assistant()
        wait_for(lambda: home.heard(CONFIG))
        bridge.send("grab", 0.9, "")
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
