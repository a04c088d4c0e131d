"""Movements that must fire nothing, or exactly what was meant. Usage: silence.py [MODEL]

Real hands, from photos that no model trains on, are carried along made-up paths with a tracker's jitter.
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
from common import data_root, header, row, share
from poses import photos

from gesture_recognition.core.frames import Array, Frame, Hand
from gesture_recognition.evaluation.replay import replay
from gesture_recognition.models.model import load_model
from gesture_recognition.preprocessing import skeleton
from gesture_recognition.recognition.recognizer import Recognizer
from gesture_recognition.sources.synthetic.motion import minimum_jerk

TIME_S = np.arange(0, 6, 1 / 30)
PALM_PIXELS = 60
Draw = Callable[[float, float], float]
Scene = tuple[list[Array], list[str], bool]
"""Each hand's path in palms from the image's centre, the gestures meant, and whether the camera made the path."""


def stroke(start_s: float, seconds: float, right: float, down: float = 0, growth: float = 0) -> Array:
    return np.outer(minimum_jerk((TIME_S - start_s) / seconds), (right, down, growth))


def _edge(draw: Draw) -> Array:
    return np.array([(8, 0, 0), (-8, 0, 0), (0, 7, 0)][int(draw(0, 3))])


def _swipes(draw: Draw, times: int) -> Scene:
    seconds, reach = draw(0.3, 0.5), draw(2.5, 4)
    path = stroke(-9, 1, -reach / 2)
    for start_s in 1 + np.arange(times) * (2.4 * seconds + 0.3):
        path = path + stroke(start_s, seconds, reach) + stroke(start_s + seconds + 0.1, 1.4 * seconds, -reach)
    return [path], ["swipe_right"] * times, False


def _crossing(draw: Draw) -> Scene:
    path = stroke(-9, 1, -2) + stroke(1.5, draw(0.5, 1.2), 4)
    return [path, -path], [], False


def _turning(draw: Draw) -> Array:
    return stroke(-9, 1, -3) + stroke(1, draw(0.6, 3.5), 6)


SCENES: dict[str, Callable[[Draw], Scene]] = {
    "a swipe and its return stroke give one event": lambda draw: _swipes(draw, 1),
    "two quick swipes give two": lambda draw: _swipes(draw, 2),
    "entering the view": lambda draw: ([(1 - stroke(1, draw(0.6, 1.5), 1)[:, :1]) * _edge(draw)], [], False),
    "leaving the view": lambda draw: ([stroke(2, draw(0.6, 1.5), *_edge(draw))], [], False),
    "a second hand rising into view": lambda draw: (
        [stroke(-9, 1, -2), stroke(-9, 1, 2, 7) + stroke(1, draw(0.6, 1.5), 0, -7)],
        [],
        False,
    ),
    "two hands crossing": _crossing,
    "the robot turns; our tracker reports it": lambda draw: ([_turning(draw)], [], True),
    "the robot turns; another tracker does not": lambda draw: ([_turning(draw)], [], False),
    "the robot drives at the hand": lambda draw: ([stroke(1, draw(1.5, 4), draw(-2, 2), 0, 0.8)], [], False),
}


def frames(shape: Array, paths: list[Array], rng: np.random.Generator, *, camera_moves: bool) -> Iterator[Frame]:
    for index, time_s in enumerate(TIME_S):
        hands = []
        for number, path in enumerate(paths):
            right, down, growth = path[index]
            local = shape * np.exp(growth) * (1 - 2 * number, 1, 1) + (right, down, 0)
            pixels = local * PALM_PIXELS + (320, 240, 0) + rng.normal(0, 0.6, shape.shape)
            if abs(right) * PALM_PIXELS < 320 and abs(down) * PALM_PIXELS < 240:
                hands.append(Hand(number, pixels.astype(np.float32)))
        x, y, _ = (paths[0][index] - paths[0][max(index - 1, 0)]) * PALM_PIXELS * camera_moves
        yield Frame(round(time_s * 1e9), (640, 480), hands=tuple(hands), camera_shift=(x, y), mirrored=True)


def main() -> None:
    recognizer, rng = Recognizer(load_model(*sys.argv[1:])), np.random.default_rng(0)
    hands = [(skeleton.normalise(clip.joints)[0], label) for clip, label in photos(data_root() / "poses")]
    header(["Scene", "Trials", "Exactly right"])
    for name, make in SCENES.items():
        right = []
        for shape, label in hands * 2:
            paths, meant, camera_moves = make(rng.uniform)
            if not meant or label in ("open_palm", "pointing"):
                events = replay(name, frames(shape, paths, rng, camera_moves=camera_moves), (), recognizer).events
                right.append([event.label for event in events] == meant)
        row(name, len(right), share(right))


if __name__ == "__main__":
    main()
