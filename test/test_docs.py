import re
import shlex
import sys

import pytest
from common import Process, wait_for
from support import ROOT, filmed

from gesture_recognition.consumers.arming import read_consumer_file
from gesture_recognition.consumers.robot import RobotSettings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run_commands(page, gesture):
    (commands,) = blocks(page, "sh")
    return [gesture(*shlex.split(line)[1:]) for line in commands.splitlines()]


def test_the_teaching_tutorial_ends_as_it_says(gesture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    last = run_commands("teaching.md", gesture)[-1]
    assert [line.split()[2] for line in last.splitlines()] == ["circle", "swipe_up", "circle"]


def test_the_commands_for_recordings_work(gesture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert re.search(r"detection rate +1\.000", "".join(run_commands("recordings.md", gesture)))


def test_the_webcam_example_prints_hands_gestures_poses_and_rays(camera, tmp_path):
    (example,) = blocks("live.md", "python")
    assert len(example.splitlines()) <= 10
    url = camera("http", [frame.colour for frame in filmed("pointing", "grab")]).url
    process = Process([sys.executable, "-u", "-c", example.replace("(0)", f"({url!r})")], tmp_path / "example.log")
    try:
        wait_for(lambda: all(f"\n{start}" in process.output for start in ("right [", "grab", "pointing", "[")))
    finally:
        process.kill()


def test_the_robots_file_loads(model, tmp_path):
    (tmp_path / "robot.yaml").write_text(blocks("robots.md", "yaml")[0])
    assert read_consumer_file(RobotSettings, tmp_path / "robot.yaml", model.description).actions[0].needs


def test_the_subscriber_example_prints_a_gesture(ros):
    from gesture_recognition.msg import Gesture

    example = ros.run(
        sys.executable, "-c", blocks("reference.md", "python")[0], "--ros-args", "-r", f"__ns:={ros.namespace}"
    )
    wait_for(ros.publisher("gesture", Gesture).get_subscription_count)
    wait_for(lambda: ros.send("grab") or "grab" in example.output)
    example.kill()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
