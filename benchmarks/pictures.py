"""Draws docs/pictures from the synthetic hand. Run: scripts/env python benchmarks/pictures.py"""

import cmath
import io
import re
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import room
import yaml
from base import Base, Navigator, provide_the_action
from common import Process, wait_for
from graph import Graph
from PIL import Image
from playwright.sync_api import sync_playwright

from gesture_recognition.core.frames import Array
from gesture_recognition.core.labels import GESTURES
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs/pictures"
RATE_HZ = 10
GREEN = (74, 222, 155)
AMBER = (251, 191, 84)
GREY = (152, 165, 184)


def save(name: str, pictures: list[Array], size: tuple[int, int], colours: int) -> None:
    """One palette for all frames keeps the wall still, and the file small."""
    small = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures]
    palette = Image.fromarray(cv2.vconcat(small[::3])).quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (Image.fromarray(each).quantize(palette=palette, dither=Image.Dither.NONE) for each in small)
    first.save(FOLDER / f"{name}.gif", save_all=True, append_images=rest, duration=1000 // RATE_HZ, loop=0)


def errand() -> list[Array]:
    """The real nodes and a simulated base: the camera's view, beside the floor from above."""
    first, second = room.errand()
    with tempfile.TemporaryDirectory() as folder, closing(Graph(Path(folder))) as ros:
        provide_the_action(Path(folder))
        base = Base(ros)
        navigator = Navigator(ros, base)
        settings = yaml.safe_load((ROOT / "config/go_there.yaml").read_text())
        ros.start("robot_commander", config=settings | {"camera_mounting": room.WALL_CAMERA.model_dump()})
        ros.start("fusion")
        statuses = ros.listen("consumer_status", "gesture_recognition/msg/ConsumerStatus")
        states = []

        def note(topic: str, message: object) -> object:
            if topic == "camera/color/image_raw":
                goal = navigator.goals[-1].pose.position if len(navigator.goals) > len(navigator.outcomes) else None
                states.append((base.place, base.heading, goal and complex(goal.x, goal.y), statuses[-1].said))
            return message

        ros.play(first + second, ros.connect(first[0]), restamp=True, change=note)

    def on_plan(place: complex) -> tuple[int, int]:
        return round(320 - 120 * place.imag), round(310 - 120 * place.real)

    pictures = []
    for number, (frame, (place, heading, goal, said)) in enumerate(zip(first + second, states, strict=True)):
        plan = np.full((480, 640, 3), (24, 30, 39), np.uint8)
        cv2.polylines(plan, [np.array([on_plan(state[0]) for state in states[: number + 1]])], False, GREY, 3)
        for spot, text, colour in ((1.3, "operator", GREY), (0, "camera", GREY), (goal, "goal", AMBER)):
            if spot is not None:
                cv2.circle(plan, on_plan(spot), 11, colour, cv2.FILLED, cv2.LINE_AA)
                cv2.putText(plan, text, np.add(on_plan(spot), (-36, -28)), 0, 0.8, colour, 2, cv2.LINE_AA)
        cv2.circle(plan, on_plan(place), 22, GREEN, 4, cv2.LINE_AA)
        cv2.line(plan, on_plan(place), on_plan(place + cmath.rect(0.25, heading)), GREEN, 4, cv2.LINE_AA)
        cv2.putText(plan, said, (14, 450), 0, 0.75, (255, 255, 255), 2, cv2.LINE_AA)
        pictures.append(np.hstack([frame.colour, plan]))
    return pictures


def page() -> None:
    """In Chromium, as the synthetic hand draws its V."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = ["gesture", "run", "synthetic", "--view", "--gestures", *(g for g in GESTURES if g != "expand")]
        process = Process(command, Path(folder) / "log")
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_viewport_size({"width": 1280, "height": 1040})
        tab.goto(wait_for(lambda: re.search(r"is at (\S+)\n", process.output))[1])
        tab.locator("#flash", has_text="swipe_v").wait_for(timeout=90_000)
        shot = Image.open(io.BytesIO(tab.screenshot()))
        process.stop()
    shot.convert("RGB").save(FOLDER / "page.webp", quality=85)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for label in GESTURES:
        frames = list(SyntheticCamera(choreograph([label]), rate_hz=RATE_HZ).frames())[4:]
        # As in a mirror, so that the reader can copy it.
        save(label, [frame.colour[:, 560:80:-1] for frame in frames if frame.colour is not None], (150, 150), 48)
    pictures = errand()
    save("errand", [pictures[int(n)] for n in np.arange(0, len(pictures), room.Room.rate_hz / RATE_HZ)], (768, 288), 64)
    page()


if __name__ == "__main__":
    main()
