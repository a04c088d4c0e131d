import re
import shlex
import sys

import pytest
from common import wait_for
from support import ROOT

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


def test_the_commands_for_recordings_and_the_library_example_work(gesture, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert re.search(r"detection rate +1\.000", "".join(run_commands("recordings.md", gesture)))
    exec(blocks("reference.md", "python")[1])
    assert capsys.readouterr().out.split()[::2] == ["swipe_left", "grab"]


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
