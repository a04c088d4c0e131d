"""For `pip install`. colcon reads CMakeLists.txt instead."""

import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
RUNTIME = re.findall(r"^[^#\s].*", (ROOT / "requirements/runtime.txt").read_text(), re.MULTILINE)

setup(
    name="gesture_recognition",
    version=re.findall(r"<version>(.*)</version>", (ROOT / "package.xml").read_text())[0],
    description="Hand gestures from colour, depth and hand skeletons, for ROS 2 and without it",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[*find_packages(include=["gesture_recognition*"]), "gesture_recognition.definitions"],
    package_dir={"gesture_recognition": "gesture_recognition", "gesture_recognition.definitions": "msg"},
    package_data={
        "gesture_recognition": ["py.typed"],
        "gesture_recognition.evaluation": ["*.html"],
        "gesture_recognition.page": ["page.html", "*.css", "*.js"],
        "gesture_recognition.models": ["shipped/*/*"],
        "gesture_recognition.definitions": ["*.msg"],
        "gesture_recognition.training": ["recipes/*.yaml"],
    },
    install_requires=[*RUNTIME, "numpy>=1.21", "opencv-python-headless>=4.5.4"],
    extras_require={"train": ["torch>=2.9", "onnx>=1.16"], "keys": ["pynput>=1.7.7"]},
    entry_points={"console_scripts": ["gesture = gesture_recognition.cli.main:main"]},
)
