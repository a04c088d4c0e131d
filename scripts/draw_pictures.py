"""Draws the animations in docs/pictures from the synthetic hand. Run it under scripts/env."""

from pathlib import Path

import cv2
from PIL import Image

from gesture_recognition.core.frames import Array
from gesture_recognition.core.labels import GESTURES
from gesture_recognition.display.overlay import Overlay
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph

FOLDER = Path(__file__).parents[1] / "docs/pictures"
RATE_HZ = 10


def save(name: str, pictures: list[Array], size: tuple[int, int], colours: int) -> None:
    """One palette for all frames keeps the wall still, and the file small."""
    small = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures]
    palette = Image.fromarray(cv2.vconcat(small[::3])).quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (Image.fromarray(each).quantize(palette=palette, dither=Image.Dither.NONE) for each in small)
    first.save(FOLDER / f"{name}.gif", save_all=True, append_images=rest, duration=1000 // RATE_HZ, loop=0)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for label in GESTURES:
        frames = list(SyntheticCamera(choreograph([label]), rate_hz=RATE_HZ).frames())[4:]
        # As in a mirror, so that the reader can copy it.
        save(label, [frame.colour[:, 560:80:-1] for frame in frames if frame.colour is not None], (150, 150), 48)
    pipeline = Pipeline()
    overlay = Overlay()
    frames = SyntheticCamera(choreograph(["swipe_up", "grab", "swipe_v"])).frames()
    pictures = [overlay.draw(pipeline.process(frame), pipeline) for frame in frames]
    save("demo", pictures[:: 30 // RATE_HZ], (480, 360), 128)


if __name__ == "__main__":
    main()
