"""OpenCV crashes the process if Ctrl-C is pending while it passes over an overload that does not fit the arguments."""

import subprocess
import sys

from support import filmed, write_bag

INTERRUPTING = """
import _thread, contextlib, functools, inspect, operator, sys
import cv2
from gesture_recognition.cli.main import main

tried = set()

def call(function, *arguments, **options):
    caller = sys._getframe(1)
    if (place := (caller.f_code, caller.f_lasti)) not in tried:
        tried.add(place)
        # No Python runs between these two, so the interrupt is still pending inside OpenCV.
        steps = [_thread.interrupt_main, functools.partial(function, *arguments, **options)]
        with contextlib.suppress(KeyboardInterrupt):
            list(map(operator.methodcaller("__call__"), steps))
    return function(*arguments, **options)

for name, function in inspect.getmembers(cv2, inspect.isbuiltin):
    setattr(cv2, name, functools.partial(call, function))
status = main(sys.argv[1:])
print(len(tried))
sys.exit(status)
"""


def test_ctrl_c_inside_any_call_to_opencv_crashes_nothing(tmp_path):
    arguments = ["recognize", write_bag(tmp_path / "bag", filmed("grab")), "--render", tmp_path / "out.mp4"]
    command = [sys.executable, "-X", "faulthandler", "-c", INTERRUPTING, *arguments]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert int(said.split()[-1]) > 20
