import json
import re
import threading
import urllib.error
import urllib.request
from concurrent.futures import Future
from contextlib import closing
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml
from common import wait_for
from support import changed, filmed, performed, write_bag

from gesture_recognition.core.errors import SettingsError
from gesture_recognition.page import server
from gesture_recognition.page.journal import Journal
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.recognition.settings import RecognizerSettings

DRAWN = "c => new Set(c.getContext('2d').getImageData(0, 0, c.width, c.height).data).size > 20"
JSON = {"Content-Type": "application/json"}


def status_of(url, body=None, **headers):
    request = urllib.request.Request(url, body, JSON | headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def answering(_name, _arguments):
    (future := Future()).set_result({})
    return future


def journal_of(model, frames, **settings):
    pipeline = Pipeline(model, RecognizerSettings(**settings))
    journal = Journal()
    for frame in frames:
        journal.see(pipeline.process(frame, poses=False))
    return [f"{entry['kind']} {entry['label']} {entry['reason']}".strip() for entry in journal.entries()]


@pytest.mark.parametrize(
    ("settings", "entry"),
    [
        ({}, "gesture grab"),
        ({"region": (0, 0, 0.2, 1)}, "miss grab outside the zone"),
        ({"max_range_m": 0.5}, "miss grab too far: 0.7 m, and the zone ends at 0.5 m"),
        ({"min_range_m": 1}, "miss grab too near: 0.7 m, and the zone begins at 1 m"),
        ({"gestures": ["tap"]}, "miss grab not among the gestures in use"),
    ],
)
def test_each_attempt_is_one_entry_that_says_why_it_was_missed(model, settings, entry):
    assert journal_of(model, performed("grab"), **settings) == [entry]


def test_a_weak_gesture_shows_what_it_had_and_what_it_needs(model):
    frames = performed("swipe_left")
    start = frames[0].hands[0].pixels
    smaller = (changed(frames, lambda p, share=share: start + (p - start) * share / 20) for share in range(20))
    entries = [entry for each in smaller for entry in journal_of(model, each, sensitivity=0.1)]
    had, needs = next(e for e in entries if e.startswith("miss swipe_left")).split(" ", 2)[2].split(", needs ")
    assert float(had) < float(needs) == 0.92


def test_a_slow_answer_does_not_undo_a_click(viewed, tab, tmp_path):
    url, _ = viewed(write_bag(tmp_path / "bag", performed("grab")))
    tab.goto(url)
    box = tab.locator("#gestures input[value=tap]")
    box.wait_for()
    held_back = []
    tab.route("**/state", lambda route: held_back.append((route, route.fetch())))
    wait_for(lambda: tab.wait_for_timeout(20) or held_back)
    with tab.expect_request_finished(lambda request: request.url.endswith("/settings")):
        box.uncheck()
    tab.wait_for_timeout(200)
    route, stale = held_back.pop()
    route.fulfill(response=stale)
    wait_for(lambda: tab.wait_for_timeout(20) or held_back)
    assert not box.is_checked()
    held_back.pop()[0].abort()
    tab.unroute_all(behavior="ignoreErrors")


def test_a_browser_sees_the_hand_and_changes_settings_that_a_file_then_keeps(viewed, tab, gesture, tmp_path):
    url, _ = viewed(bag := write_bag(tmp_path / "bag", filmed("grab")))
    tab.goto(url)
    tab.locator("#journal .gesture", has_text="grab").first.wait_for()
    tab.locator("#findings", has_text="A hand is seen").wait_for()
    tab.locator("#rate", has_text="20 frames a second").wait_for()
    assert tab.locator("#picture").evaluate(DRAWN)
    tab.locator("#gestures canvas").first.scroll_into_view_if_needed()
    tab.locator("#gestures input[value=tap]").uncheck()
    tab.locator("#sensitivity").fill("0.3")
    tab.locator("#yaml", has_text="sensitivity: 0.3").wait_for()
    assert tab.locator("#gestures canvas").first.evaluate(DRAWN)

    tab.locator("#draw-zone").click()
    box = tab.locator("#picture").bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(box["x"], box["y"])
    tab.mouse.up()
    tab.locator("#journal .miss", has_text="outside the zone").first.wait_for()
    (tmp_path / "kept.yaml").write_text(text := tab.locator("#yaml").inner_text())
    kept = yaml.safe_load(text)["/**"]["ros__parameters"]
    # The page is a mirror.
    assert (kept["region"], len(kept["gestures"])) == ([0.75, 0, 1, 0.5], 13)
    assert gesture.json("recognize", bag)
    assert not gesture.json("recognize", bag, "--params", tmp_path / "kept.yaml")

    tab.locator("#min_range_m").fill("25")
    tab.locator("#min_range_m").blur()
    tab.locator("#error", has_text="min_range_m").wait_for()
    tab.set_viewport_size({"width": 360, "height": 740})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_label_stays_text(viewed, tab, gesture, tmp_path):
    label = '<img src=x onerror="document.title=1">'
    bag = write_bag(tmp_path / "bag", performed("circle", "circle", "circle"))
    gesture("record", label, "--from", bag, "--output", tmp_path / "takes")
    gesture("train", tmp_path / "takes", "--output", tmp_path / "model")
    tab.goto(viewed(bag, "--model", tmp_path / "model")[0])
    tab.locator("#journal", has_text=label).wait_for()
    assert label in tab.locator("#gestures").inner_text()
    assert tab.locator("img").count() == 0


def test_another_site_in_the_same_browser_can_neither_read_nor_change_it(viewed, tab, tmp_path):
    url, _ = viewed(write_bag(tmp_path / "bag", performed("grab")))
    other = HTTPServer(("127.0.0.1", 0), lambda *a: SimpleHTTPRequestHandler(*a, directory=tmp_path))
    threading.Thread(target=other.serve_forever, daemon=True).start()
    tab.goto(f"http://127.0.0.1:{other.server_port}/")
    attempts = """async (url) => {
      const body = JSON.stringify({sensitivity: 1}), headers = {"Content-Type": "application/json"};
      document.body.append(Object.assign(document.createElement("iframe"), {src: url}));
      const tries = [["state", {headers}], ["settings", {headers}], ["settings", {mode: "no-cors"}]];
      const read = ([name, more]) => fetch(url + name, {method: "POST", body, ...more}).then(r => r.text(), () => "");
      return (await Promise.all(tries.map(read))).join("");
    }"""
    assert tab.evaluate(attempts, url) == ""
    tab.wait_for_timeout(500)
    assert not tab.frames[1].locator("#picture").count()
    other.shutdown()
    other.server_close()
    tab.goto(url)
    tab.locator("#yaml", has_text="sensitivity: 0.5").wait_for()


def test_it_listens_on_loopback_and_answers_only_to_its_own_name_and_origin():
    with closing(server.Server("", answering)) as first, closing(server.Server("", answering)) as second:
        assert first.url.startswith("http://127.0.0.1:")
        assert first.url != second.url
        assert status_of(first.url) == status_of(first.url + "state", b"{}") == 200
        assert status_of(first.url, Host="rebound.example:8710") == 403
        assert status_of(first.url + "state", b"{}", Origin=second.url[:-1]) == 403
        assert status_of(first.url + "state", b"[") == 400


def test_any_other_address_needs_the_token():
    with closing(server.Server("0.0.0.0:0", answering)) as page:
        port, token = page.url.rpartition(":")[2].split("/")
        for path, body in (("", None), ("page.js", None), ("state", b"{}")):
            statuses = [
                status_of(f"http://127.0.0.1:{port}/{path}{query}", body) for query in ("", "?token=%C3%A9", token)
            ]
            assert statuses == [403, 403, 200]
    with pytest.raises(SettingsError, match="HOST:PORT"):
        server.Server("here:there", answering)


def test_wrong_requests_change_nothing_and_stop_nothing(viewed, tmp_path):
    url, _ = viewed(write_bag(tmp_path / "bag", performed("grab")))
    wrong = [{"model": "benchmark-14"}, {"sensitivity": "a"}, {"gestures": []}, {"gestures": ["no"]}, {"region": [1]}]
    assert [status_of(url + "settings", json.dumps(each).encode()) for each in wrong] == [400] * 5
    assert status_of(url + "animation", b'{"label": [1]}') == status_of(url + "other", b"{}") == 400
    assert status_of(url + "state", b"{}") == 200


def test_a_gesture_is_taught_with_a_countdown_and_replays_and_commands_nothing_meanwhile(
    viewed, tab, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    url, process = viewed(write_bag(tmp_path / "bag", performed("swipe_v")))
    tab.goto(url)
    tab.locator("#journal .gesture").first.wait_for()
    tab.locator("#label").fill("tick")
    tab.locator("#count").fill("2")
    tab.locator("#record").click()
    tab.locator("#countdown", has_text=re.compile("[123]")).wait_for()
    printed = process.output
    tab.locator("#prompt-text", has_text="Talk with your hands").wait_for(timeout=60_000)
    assert process.output == printed
    tab.locator("#stop").click()
    tab.locator("#takes canvas").first.scroll_into_view_if_needed()
    tab.wait_for_timeout(300)
    assert tab.locator("#takes canvas").first.evaluate(DRAWN)
    tab.locator("#takes button").last.click()
    tab.locator("#learn").click()
    tab.locator("#lesson-lines", has_text="Learnt 'tick' from 1 takes").wait_for()
    tab.locator("#journal .gesture", has_text="tick").first.wait_for()
    assert "data/gesture_recognition/default" in tab.locator("#yaml").inner_text()
    assert len(list(tmp_path.glob("data/*/takes/tick*"))) == 1

    tab.locator("#kind").select_option("practice")
    tab.locator("#record").click()
    tab.locator("#prompt-text", has_text="1 of 42").wait_for()
    tab.locator("#prompt canvas").wait_for()
