"""Movements that must fire nothing, or exactly what was meant. Usage: silence.py [MODEL]

Real hands, from photos that no model trains on, are carried along made-up paths with a tracker's jitter.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import scenes
from common import data_root, header, row, share
from poses import as_video, senz3d

from gesture_recognition.core.frames import Array, Frame, Hand
from gesture_recognition.evaluation.replay import replay
from gesture_recognition.models.model import load_model
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.preprocessing import skeleton
from gesture_recognition.simulation.motion import minimum_jerk

TIME_S = np.arange(0, 6, 1 / 30)
PALM_PIXELS = 60
Draw = Callable[[float, float], float]
Scene = tuple[list[Array], list[str], bool]
"""Each hand's path in palms from the image's centre, the gestures meant, and whether the camera made the path."""
Results = dict[str, list[bool]]


def stroke(start_s: float, seconds: float, right: float, down: float = 0, growth: float = 0) -> Array:
    return np.outer(minimum_jerk((TIME_S - start_s) / seconds), (right, down, growth))


def _edge(draw: Draw) -> Array:
    return np.array([(8, 0, 0), (-8, 0, 0), (0, 7, 0)][int(draw(0, 3))])


def _swipes(draw: Draw, times: int) -> Scene:
    seconds = draw(0.3, 0.5)
    reach = draw(2.5, 4)
    path = stroke(-9, 1, -reach / 2)
    for start_s in 1 + np.arange(times) * (2.4 * seconds + 0.3):
        path = path + stroke(start_s, seconds, reach) + stroke(start_s + seconds + 0.1, 1.4 * seconds, -reach)
    return [path], ["swipe_right"] * times, False


def _unhurried(draw: Draw) -> Scene:
    seconds = draw(0.6, 0.9)
    reach = draw(3.5, 5.3)
    path = stroke(-9, 1, -reach * draw(0.3, 0.7)) + stroke(1, seconds, reach)
    return [path + stroke(1 + seconds + draw(0.2, 1), seconds, -reach)], ["swipe_right"], False


def _after_swaying(draw: Draw) -> Scene:
    sway = np.outer(np.sin(TIME_S * draw(3, 6)) * (1 - minimum_jerk((TIME_S - 2.6) / 0.4)), (draw(0.4, 0.9), 0.2, 0))
    return [stroke(-9, 1, -1.5) + sway + stroke(4, draw(0.3, 0.8), draw(2.5, 4))], ["swipe_right"], False


def _circle(draw: Draw) -> Scene:
    angle = draw(0, 6.3) + 2 * np.pi * minimum_jerk((TIME_S - 1) / draw(1, 3))
    return [draw(0.9, 2) * np.stack([np.sin(angle), np.cos(angle), 0 * angle], axis=1)], [], False


def _crossing(draw: Draw) -> Scene:
    path = stroke(-9, 1, -2) + stroke(1.5, draw(0.5, 1.2), 4)
    return [path, -path], [], False


def _turning(draw: Draw) -> Array:
    return stroke(-9, 1, -3) + stroke(1, draw(0.6, 3.5), 6)


SCENES: dict[str, Callable[[Draw], Scene]] = {
    "a swipe and its return stroke give one event": lambda draw: _swipes(draw, 1),
    "two quick swipes give two": lambda draw: _swipes(draw, 2),
    "a sweep across half the view, a hold, and a return as fast": _unhurried,
    "a swipe one second after swaying": _after_swaying,
    "a circle": _circle,
    "entering the view": lambda draw: ([(1 - stroke(1, draw(0.6, 1.5), 1)[:, :1]) * _edge(draw)], [], False),
    "leaving the view": lambda draw: ([stroke(2, draw(0.6, 1.5), *_edge(draw))], [], False),
    "a second hand rising into view": lambda draw: (
        [stroke(-9, 1, -2), stroke(-9, 1, 2, 7) + stroke(1, draw(0.6, 1.5), 0, -7)],
        [],
        False,
    ),
    "two hands crossing": _crossing,
    "the robot turns, and `camera_shift` says so": lambda draw: ([_turning(draw)], [], True),
    "the robot turns; another tracker does not": lambda draw: ([_turning(draw)], [], False),
    "the robot drives at the hand": lambda draw: ([stroke(1, draw(1.5, 4), draw(-2, 2), 0, 0.8)], [], False),
}


def frames(shape: Array, paths: list[Array], rng: np.random.Generator, *, camera_moves: bool) -> Iterator[Frame]:
    """`shape` is the hand's joints, or its joints in each frame."""
    shapes = np.broadcast_to(shape, (len(TIME_S), *shape.shape[-2:]))
    for index, time_s in enumerate(TIME_S):
        hands = []
        for number, path in enumerate(paths):
            right, down, growth = path[index]
            local = shapes[index] * np.exp(growth) * (1 - 2 * number, 1, 1) + (right, down, 0)
            pixels = local * PALM_PIXELS + (320, 240, 0) + rng.normal(0, 0.6, local.shape)
            if abs(right) * PALM_PIXELS < 320 and abs(down) * PALM_PIXELS < 240:
                hands.append(Hand(number, pixels.astype(np.float32)))
        x, y, _ = (paths[0][index] - paths[0][max(index - 1, 0)]) * PALM_PIXELS * camera_moves
        yield Frame(round(time_s * 1e9), (640, 480), hands=tuple(hands), camera_shift=(x, y), mirrored=True)


def in_passing(before: Array, after: Array, rng: np.random.Generator) -> Iterator[Frame]:
    """The hand comes up briskly, snaps from one shape to another, and drops."""
    rise_s = rng.uniform(0.35, 0.6)
    snap_s = 1 + rise_s + rng.uniform(0, 0.15)
    path = stroke(-9, 1, 0, 5) + stroke(1, rise_s, 0, -5) + stroke(snap_s + rng.uniform(0.5, 0.8), rise_s, 0, 5)
    progress = minimum_jerk((TIME_S - snap_s) / rng.uniform(0.08, 0.2))
    return frames(before + (after - before) * progress[:, None, None], [path], rng, camera_moves=False)


def right_in_passing(pipeline: Pipeline, hands: list[tuple[Array, str]], rng: np.random.Generator) -> Results:
    """For each gesture and for none, whether each pair of an open hand and a fist gave exactly that."""
    palms, fists = ([shape for shape, label in hands if label == wanted] for wanted in ("open_palm", "fist"))
    results: Results = defaultdict(list)
    for palm, fist in itertools.product(palms, fists):
        for meant, shapes in (("grab", (palm, fist)), ("expand", (fist, palm)), ("", (palm, palm))):
            events = replay(meant, in_passing(*shapes, rng), (), pipeline).events
            results[meant].append([event.label for event in events] == meant.split())
    return results


def real_hands(pipeline: Pipeline, photos: Iterable[tuple[Path, str]]) -> list[tuple[Array, str]]:
    """Each photo's joints around the palm, and its pose."""
    hands = []
    for path, label in photos:
        pipeline.reset()
        pixels = list(map(pipeline.track, as_video(path)))[-1].hands[0].pixels * (-1, 1, 1)
        hands.append((skeleton.describe(pixels).local, label))
    return hands


def turning_past(colour: Array, room: Array, seconds: float) -> Iterator[Frame]:
    """Pixels this time: the camera pans 300 pixels past a person who holds a hand still."""
    wide = np.hstack([room, room[:, ::-1]])
    wide[120:360, 330:650] = cv2.resize(colour, (320, 240), interpolation=cv2.INTER_AREA)
    lefts = np.rint(300 * minimum_jerk((TIME_S[:130] - 0.7) / seconds)).astype(int)
    for time_s, view in zip(TIME_S, scenes.with_noise(wide[:, left : left + 640] for left in lefts), strict=False):
        yield Frame(round(time_s * 1e9), (640, 480), view)


def main() -> None:
    pipeline = Pipeline(load_model(*sys.argv[1:]))
    rng = np.random.default_rng(0)
    hands = real_hands(pipeline, senz3d(data_root()))
    header(["Scene", "Trials", "Exactly right"])
    for name, make in SCENES.items():
        right = []
        for shape, label in hands * 2:
            paths, meant, camera_moves = make(rng.uniform)
            if not meant or label in ("open_palm", "pointing"):
                events = replay(name, frames(shape, paths, rng, camera_moves=camera_moves), (), pipeline).events
                right.append([event.label for event in events] == meant)
        row(name, len(right), share(right))
    room = scenes.room(data_root(), (640, 480))
    photos = (scenes.read_colour(path) for path, _ in senz3d(data_root())[::2])
    silent = [not replay("", turning_past(each, room, rng.uniform(0.7, 3.5)), (), pipeline).events for each in photos]
    row("the robot turns, from pixels through our tracker", len(silent), share(silent))
    for meant, right in right_in_passing(pipeline, hands, rng).items():
        row(f"a hand comes up and drops, with {meant or 'no gesture'} between", len(right), share(right))


if __name__ == "__main__":
    main()
