import json
import os
import re
import shutil
import signal
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
import yaml
from common import wait_for
from std_srvs.srv import SetBool, Trigger
from support import ROOT, held, performed, write_bag

from gesture_recognition.consumers.filling import fill
from gesture_recognition.core.errors import SettingsError
from gesture_recognition.nodes.interfaces import LATCHED, interface

ALWAYS = {"arming": {"wake_pose": None}}
BEGAN = 0


def test_actions_need_the_wake_pose_the_same_hand_and_fresh_events(ros):
    goal = {"topic": "goal", "type": "geometry_msgs/msg/PoseStamped", "message": {"pose": {"position": {"x": 2}}}}
    lamp = {"service": "lamp", "type": "std_srvs/srv/SetBool", "request": {"data": True}}
    ros.start(
        "robot_commander", config={"actions": [{"gesture": "grab", "publish": goal}, {"pose": "ok", "call": lamp}]}
    )
    calls = []
    ros.node.create_service(SetBool, "lamp", lambda request, response: calls.append(request.data) or response)
    goals = ros.listen("goal", goal["type"])
    armed = ros.listen("robot_commander/armed", "std_msgs/msg/Bool", LATCHED)
    ros.stand_in_for_the_recognizer()
    ros.send("grab")
    time.sleep(0.3)
    ros.send("victory", phase=BEGAN)
    wait_for(lambda: [message.data for message in armed] == [False, True])
    ros.send("grab", hand_id=1)
    ros.send("grab", age_s=2)
    ros.send("grab")
    ros.send("ok", phase=BEGAN)
    wait_for(lambda: calls and goals)
    time.sleep(0.3)
    assert (calls, [message.pose.position.x for message in goals]) == ([True], [2.0])
    assert goals[0].header.stamp.sec > 0


@pytest.mark.parametrize("loss", ["hand", "camera", "recognizer", "commander", "terminal"])
def test_the_robot_is_stopped_when_anything_goes_away(ros, loss):
    frames = held("one", seconds=3 if loss == "hand" else 20)
    frames += [replace(frame, stamp_ns=frame.stamp_ns + 3_700_000_000, hands=()) for frame in frames * (loss == "hand")]
    teleop = {"stamped": True, "max_hold_s": 60, "poses": {"pointing": {"forward_m_s": 9}}}
    processes = {"commander": ros.start("robot_commander", config=ALWAYS | {"teleop": teleop})}
    velocities = ros.listen("cmd_vel", "geometry_msgs/msg/TwistStamped")
    processes["recognizer"] = ros.start("gesture_recognizer")
    processes["camera"] = ros.start("camera_player", source=write_bag(ros.folder / "bag", frames))
    assert wait_for(lambda: velocities)[0].twist.linear.x == pytest.approx(0.25)
    if loss in ("commander", "terminal"):
        assert processes["commander"].stop(signal.SIGINT if loss == "commander" else signal.SIGHUP) == 0
    elif loss != "hand":
        processes[loss].kill()
    wait_for(lambda: velocities[-1].twist.linear.x == 0, seconds=10)
    time.sleep(0.4)
    assert velocities[-1].twist.linear.x == 0
    # benchmarks/live.py times this; test_rules.py holds the time limit itself.


BASE = """
import rclpy
from geometry_msgs.msg import Twist
rclpy.init()
node = rclpy.create_node("base")
node.create_subscription(Twist, "cmd_vel", lambda twist: print(twist.linear.x, flush=True), 100)
while not node.count_publishers("cmd_vel"):
    rclpy.spin_once(node, timeout_sec=0.05)
print("ready", flush=True)
rclpy.spin(node)
"""


@pytest.mark.parametrize("attempt", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in (3, 4))])
def test_a_base_that_is_stalled_as_the_commander_exits_still_gets_the_zero(ros, attempt):
    """The zero races the news that its publisher has gone, so one attempt proves little."""
    commander = ros.start("robot_commander", config=ALWAYS | {"teleop": {"poses": {"pointing": {"forward_m_s": 0.1}}}})
    base = ros.run(sys.executable, "-c", BASE, "--ros-args", "-r", f"__ns:={ros.namespace}")
    try:
        wait_for(lambda: "ready" in base.output)
        ros.start("gesture_recognizer")
        ros.start("camera_player", source=write_bag(ros.folder / "bag", held("one", seconds=20)))
        wait_for(lambda: "0.1" in base.output)
        base.popen.send_signal(signal.SIGSTOP)
        commander.popen.send_signal(signal.SIGINT)
        time.sleep(0.6)
        base.popen.send_signal(signal.SIGCONT)
        assert commander.popen.wait(30) == 0
        wait_for(lambda: base.output.split()[-1] == "0.0", seconds=3)
    finally:
        base.kill()


def test_a_palm_cancels_what_the_example_commanded_and_everything_is_logged(ros):
    commander = ros.start("robot_commander", config=yaml.safe_load((ROOT / "config/robot.yaml").read_text()))
    ros.node.create_service(Trigger, "go_home", lambda *_: Trigger.Response(success=False, message="no map"))
    cancels = ros.listen("cancel", "std_msgs/msg/Empty")
    ros.start("gesture_recognizer")
    wait_for(lambda: ros.node.count_publishers(ros.node.resolve_topic_name("raised_palm")))
    time.sleep(1)
    frames = performed("love_you", "victory", "love_you", "open_palm")
    ros.play(frames, ros.connect(frames[0]), restamp=True)
    assert len(wait_for(lambda: cancels)) == 1
    lines = [
        "Ignored love_you.*not armed",
        "Armed by victory",
        "Command: love_you",
        "go_home refused: no map",
        "Disarmed",
    ]
    assert re.search(".*".join(lines), commander.output, re.DOTALL)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"nmae": []}, "unknown key 'nmae'. Did you mean 'name'?"),
        ({"position": [1, "two"]}, "position.1: 'two' does not fit"),
        ({"name": [True]}, "put it in quotes"),
        ({"header": {"stamp": {"nanosec": -1}}}, "header.stamp.nanosec: -1 does not fit"),
    ],
)
def test_a_wrong_field_is_named(values, message):
    with pytest.raises(SettingsError) as error:
        fill(interface("sensor_msgs/msg/JointState")(), values, "message", interface)
    assert message in str(error.value)


def test_a_mistake_in_the_file_stops_the_start_with_its_key(ros):
    publish = {"topic": "a", "type": "std_msgs/msg/Strng"}
    process = ros.start("robot_commander", config={"actions": [{"gesture": "grab", "publish": publish}]})
    assert process.popen.wait(30) == 1
    assert "actions.0: There is no type 'std_msgs/msg/Strng'. Did you mean 'String'?" in process.output


def test_a_gesture_reaches_home_assistant_and_a_dead_bridge_shows_as_unavailable(ros, broker):
    home = broker.home_assistant()
    bridge = ros.start("mqtt_bridge", config=broker.settings())
    ros.start("gesture_recognizer")
    assert "swipe_v" in wait_for(lambda: home.heard("gesture/config"))[-1]
    ros.stand_in_for_the_recognizer()
    ros.send("tap")
    time.sleep(0.3)
    ros.send("victory", phase=BEGAN)
    wait_for(lambda: home.heard("gestures/armed")[-1] == "ON")
    ros.send("grab")
    assert [json.loads(each)["event_type"] for each in wait_for(lambda: home.heard("gestures/gesture"))] == ["grab"]
    bridge.kill()
    wait_for(lambda: home.heard("availability")[-1] == "offline")
    assert "s3cret" not in bridge.output


PAGE = b"""<body style="height: 9000px"><script>
onkeydown = () => { if (!history.state) history.pushState(1, "", "#second") };
setInterval(() => fetch("/" + JSON.stringify({page: location.hash.slice(1), y: scrollY, zoom: devicePixelRatio,
  width: outerWidth, hidden: document.hidden})), 100)</script>"""
GNOME_KEYS = """<openbox_config xmlns="http://openbox.org/3.4/rc"><keyboard>
<keybind key="W-Up"><action name="Maximize"/></keybind><keybind key="W-h"><action name="Iconify"/></keybind>
</keyboard></openbox_config>"""


@pytest.fixture
def browser(ros):
    """Chromium on a screen of its own. Gives its environment and what the page last said of itself."""
    if not all(map(shutil.which, ("Xvfb", "openbox", "chromium"))):
        pytest.skip("Xvfb, openbox or chromium is not installed")
    state = {}

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/%7B"):
                state.update(json.loads(unquote(self.path[1:])))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGE)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Page)
    threading.Thread(target=server.serve_forever).start()
    screen = ros.run("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp")
    number = wait_for(lambda: [line for line in screen.output.splitlines() if line.isdigit()])[0]
    environment = os.environ | {"DISPLAY": f":{number}", "HOME": str(ros.folder)}
    (ros.folder / "rc.xml").write_text(GNOME_KEYS)
    (ros.folder / ".Xauthority").touch()
    manager = ros.run("openbox", "--config-file", "rc.xml", env=environment)
    flags = "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-component-update"
    flags += " --disable-sync --window-size=700,500 --user-data-dir=profile" + " --no-sandbox" * (os.geteuid() == 0)
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    chromium = ros.run(
        "chromium", *flags.split(), only_loopback, f"http://127.0.0.1:{server.server_port}/", env=environment
    )
    yield environment, state
    ours = [process for process in ros.processes if process not in (screen, manager, chromium)]
    for process in (*ours, chromium, manager, screen):
        process.stop()
    ros.processes[:] = ours
    server.shutdown()
    server.server_close()


def test_gestures_navigate_a_real_browser(ros, browser):
    environment, page = browser
    ros.start("key_presser", config=yaml.safe_load((ROOT / "config/keys.yaml").read_text()), env=environment)
    ros.stand_in_for_the_recognizer()
    wait_for(lambda: page, seconds=60)
    time.sleep(1)
    ros.send("victory", phase=BEGAN)
    time.sleep(0.3)
    for label, has_happened in [
        ("swipe_down", lambda: page["y"] > 200 and page["page"] == "second"),
        ("swipe_up", lambda: page["y"] == 0),
        ("swipe_left", lambda: page["page"] == ""),
        ("swipe_right", lambda: page["page"] == "second"),
        ("expand", lambda: page["zoom"] > 1),
        ("pinch", lambda: page["zoom"] == 1),
        ("swipe_plus", lambda: page["width"] > 1200),
        ("swipe_v", lambda: page["hidden"]),
    ]:
        assert not has_happened(), label
        ros.send(label)
        wait_for(has_happened, seconds=15)
        time.sleep(0.3)
