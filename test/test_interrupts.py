"""OpenCV crashes the process if Ctrl-C is pending while it passes over an overload that does not fit the arguments."""

import os
import subprocess
import sys

from support import filmed, write_bag

INTERRUPTING = """
import _thread, contextlib, functools, inspect, operator, sys
import cv2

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
exec(sys.argv[1])
print(len(tried))
"""

RENDERING = """
from gesture_recognition.cli.main import main
assert main(["recognize", "bag", "--render", "out.mp4"]) == 0
"""

CODECS = """
import numpy as np
from support import compressed_image, png, raw_image
from gesture_recognition.core.frames import Frame
from gesture_recognition.page.drawing import picture
from gesture_recognition.sources.images import decode_colour

colour = np.zeros((48, 64, 3), np.uint8)
picture(Frame(0, (64, 48), colour))
decode_colour(compressed_image("png", png(colour)))
decode_colour(raw_image(colour.astype(np.uint16), "bgr16"))
"""


def calls_survived(program, folder):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-X", "faulthandler", "-c", INTERRUPTING, program]
    return int(subprocess.check_output(command, cwd=folder, env=environment, text=True).split()[-1])


def test_ctrl_c_inside_any_call_to_opencv_crashes_nothing(tmp_path):
    write_bag(tmp_path / "bag", filmed("grab"))
    assert calls_survived(RENDERING, tmp_path) > 20


def test_nor_does_it_while_a_picture_is_encoded_or_decoded(tmp_path):
    assert calls_survived(CODECS, tmp_path) > 5
