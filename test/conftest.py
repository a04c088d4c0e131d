import json
import os
import signal
import sys
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from gesture_recognition.cli.main import main
from gesture_recognition.models.model import load_model
from gesture_recognition.tracking.weights import PALM, network_file, networks_folder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# A shell has background jobs ignore Ctrl-C, and the programs that we start and stop would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Under launch_testing, one module that skips itself takes its whole folder along, so these are left out from here.
_NEEDS = {
    "torch": ["training/test_networks.py", "training/test_augmentation.py", "training/test_muon.py"],
    "gesture_recognition.msg": ["nodes"],
}
collect_ignore = [path for module, paths in _NEEDS.items() if not find_spec(module) for path in paths]


def pytest_report_header():
    return [
        f"left out, for lack of {module}: {', '.join(paths)}"
        for module, paths in _NEEDS.items()
        if not find_spec(module)
    ]


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GESTURE_DATA"):
        pytest.skip("GESTURE_DATA does not name the folder of public data sets")
    return Path(os.environ["GESTURE_DATA"])


@pytest.fixture(scope="session")
def model():
    return load_model()


class Command:
    """Runs `gesture` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments, status=0):
        handler = signal.getsignal(signal.SIGTERM)
        returned = main([str(argument) for argument in arguments])
        signal.signal(signal.SIGTERM, handler)
        output = self._capsys.readouterr()
        assert returned == status, output
        return output.err if status == 2 else output.out

    def json(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").splitlines()]


@pytest.fixture
def gesture(capsys):
    return Command(capsys)


@pytest.fixture
def ros(tmp_path):
    pytest.importorskip("gesture_recognition.msg", reason="the nodes need ROS and a built package")
    from graph import Graph

    network_file(PALM, networks_folder())  # Fetched here, so that no node is slow to start.
    graph = Graph(tmp_path)
    yield graph
    graph.close()
    print(*(process.output for process in graph.processes), sep="\n")


@pytest.fixture
def broker(tmp_path):
    from mqtt_support import Broker

    running = Broker(tmp_path)
    yield running
    running.close()


@pytest.fixture
def camera(tmp_path):
    """Starts a network camera that shows these RGB pictures over and over."""
    from camera_support import CameraServer
    from support import write_video

    with ExitStack() as stack:
        yield lambda scheme, pictures: stack.enter_context(
            closing(CameraServer(scheme, write_video(tmp_path / "camera.mp4", pictures)))
        )


@pytest.fixture
def running(tmp_path):
    """Starts `gesture` in a process of its own."""
    from common import Process

    processes = []

    def start(*arguments):
        program = "import sys; from gesture_recognition.cli.main import main; sys.exit(main())"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        processes.append(Process(command, tmp_path / f"gesture_{len(processes)}.log"))
        return processes[-1]

    yield start
    for process in processes:
        status = process.stop() if process.popen.poll() is None else 130
        print(process.output)
        assert status == 130
        assert "Traceback" not in process.output
