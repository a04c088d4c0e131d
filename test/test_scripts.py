"""Setting up and running the checks on other people's machines."""

import os
import shutil
import subprocess
import sys

from support import ROOT


def test_a_python_too_new_for_the_ros_wheels_is_refused_before_an_environment_is_made(tmp_path):
    for folder in ("scripts", "requirements"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / ".python-version").write_text("3.9\n")
    environment = os.environ | {"PYTHON": sys.executable, "GESTURE_ENV": str(tmp_path / "env")}
    result = subprocess.run(
        [tmp_path / "scripts/env", "true"], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert "need Python 3.9 or older" in result.stderr
    assert not (tmp_path / "env/venv").exists()


def test_the_tests_can_be_collected_without_pytorch():
    program = "import sys, pytest; sys.modules['torch'] = None; sys.exit(pytest.main(sys.argv[1:]))"
    command = [sys.executable, "-c", program, "--collect-only", "-q", ROOT / "test/training"]
    result = subprocess.run(command, cwd=ROOT / "test", capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
