"""The many ways in which people perform each gesture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.frames import Array
from .hand import PITCH, ROLL, TWIST, YAW, X, Y, Z
from .motion import Motion, Span, pose

Strokes = list[tuple[Array, float]]
"""Changes of pose, each with its seconds."""


class Chooser:
    """Draws a style at random; without a generator it gives the textbook one."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng = rng

    def __call__(self, low: float, high: float) -> float:
        return (low + high) / 2 if self._rng is None else float(self._rng.uniform(low, high))

    def pick(self, *options: str) -> str:
        return options[0 if self._rng is None else int(self._rng.integers(len(options)))]

    def sign(self) -> int:
        return int(self.pick("1", "-1"))


@dataclass(frozen=True)
class Style:
    ready: Array
    strokes: Strokes
    is_path: bool = False
    """Whether the palm's path alone makes the gesture, whatever the fingers do."""


def _upright(choose: Chooser, shape: str) -> Array:
    return pose(shape, {ROLL: choose(-15, 15), PITCH: choose(-15, 40), TWIST: choose(-35, 25)})


def _any_shape(choose: Chooser) -> str:
    return choose.pick("open", "open", "flat", "flat", "loose", "one", "one", "two")


def _sideways(choose: Chooser, sign: int) -> Style:
    shape, kind = _any_shape(choose), choose.pick("sweep", "sweep", "slap", "flick", "flick")
    if kind == "sweep":
        lean = choose(0, 45) * sign
        ready = _upright(choose, shape) + pose(None, {ROLL: -lean * choose(0, 0.7)})
        change = {X: choose(0.16, 0.42) * sign, Y: choose(-0.04, 0.04), ROLL: lean}
        return Style(ready, [(pose(None, change), choose(0.2, 0.9) * choose(0.9, 1.35))], is_path=True)
    swing = choose(50, 100) * sign
    ready = pose(shape, {PITCH: choose(45, 95), TWIST: choose(-100, -45)})
    ready[YAW], ready[ROLL] = -swing * choose(0, 0.4), choose(-15, 15)
    reach = choose(0.12, 0.35) if kind == "slap" else choose(0, 0.06)
    stroke = pose(None, {X: reach * sign, YAW: swing, PITCH: choose(-20, 10)})
    stroke += (pose("claw") - pose("open")) * choose(0, 0.6) * (sign < 0)
    return Style(ready, [(stroke, choose(0.2, 0.6) if kind == "slap" else choose(0.13, 0.4))])


def _vertical(choose: Chooser, sign: int) -> Style:
    shape, kind = _any_shape(choose), choose.pick("sweep", "sweep", "flick", "flick", "flick")
    if kind == "sweep":
        change = {Y: choose(0.15, 0.32) * sign, X: choose(-0.03, 0.03), PITCH: choose(0, 40) * sign}
        ready = _upright(choose, shape) + pose(None, {PITCH: 20 * (sign < 0)})
        return Style(ready, [(pose(None, change), choose(0.25, 0.75))], is_path=True)
    palm_up = sign < 0 and choose.pick("down", "down", "up") == "up"
    ready = pose(shape, {TWIST: choose(-20, 20) - 170 * palm_up, ROLL: choose(-15, 15)})
    ready[PITCH] = choose(35, 95) if sign > 0 else choose(70, 125)
    stroke = pose(None, {PITCH: choose(55, 95) * sign, Y: choose(0, 0.07) * sign})
    # Fingers trail the wrist: they droop at the bottom of a flick and straighten at the top.
    droop = (pose("beak") - pose("open")) * choose(0, 0.7) * (not palm_up)
    return Style(ready + droop * (sign < 0), [(stroke + droop * sign, choose(0.13, 0.4))])


def _rotate(choose: Chooser, sign: int) -> Style:
    turn = choose(65, 125) * sign
    shape = choose.pick("claw", "claw", "loose", "open", "flat", "caliper")
    if choose.pick("knob", "key") == "knob":
        ready = pose(shape, {PITCH: choose(10, 90), ROLL: -turn * choose(0, 0.5)})
    else:
        ready = pose(shape, {PITCH: choose(55, 100), TWIST: choose(-100, 20), YAW: choose(-25, 25)})
    # The hand turns about its middle, so the wrist swings the other way.
    arm = 0.07 * np.cos(np.radians(ready[PITCH]))
    before, after = np.radians([ready[ROLL], ready[ROLL] + turn])
    wrist = {X: arm * (np.sin(before) - np.sin(after)), Y: arm * (np.cos(after) - np.cos(before))}
    return Style(ready, [(pose(None, {ROLL: turn, **wrist}), choose(0.25, 0.8))])


def _reshape(choose: Chooser, *pairs: str) -> Style:
    before, after = choose.pick(*pairs).split(">")
    drift = pose(None, {Z: choose(-0.03, 0.03), Y: choose(-0.02, 0.02), PITCH: choose(-15, 15)})
    return Style(
        _upright(choose, before),
        [((pose(after) - pose(before)) * (choose(0.8, 1.05) if after == "fist" else 1) + drift, choose(0.15, 0.55))],
    )


def _tap(choose: Chooser) -> Style:
    push = pose(None, {Z: -choose(0.06, 0.16), PITCH: choose(10, 45), Y: choose(0, 0.015)})
    ready = _upright(choose, choose.pick("one", "one", "one", "caliper"))
    return Style(ready, [(push, choose(0.15, 0.4)), (-push, choose(0.15, 0.4))])


def _draw(choose: Chooser, *paths: str) -> Style:
    """Each path is its strokes as 'right,down' steps."""
    width, height, pace = choose(0.12, 0.24) * choose.sign(), choose(0.13, 0.24), choose(0.28, 0.6)
    strokes = []
    for step in choose.pick(*paths).split():
        right, down = map(float, step.split(","))
        change = {X: right * width + choose(-0.015, 0.015), Y: down * height + choose(-0.015, 0.015)}
        strokes.append((pose(None, change), pace * choose(0.85, 1.15)))
    return Style(_upright(choose, _any_shape(choose)), strokes, is_path=True)


def _shake(choose: Chooser) -> Style:
    sway = pose(None, {X: choose(0.02, 0.12), ROLL: choose(10, 45)}) * choose.sign()
    beats, pace = [0.5, -1, 1, -1, 1, -1, 1][: round(choose(5, 7))], choose(0.14, 0.27)
    ready = _upright(choose, choose.pick("open", "flat", "loose", "one"))
    return Style(ready, [(sway * beat, pace) for beat in beats])


STYLES: dict[str, Callable[[Chooser], Style]] = {
    "grab": lambda c: _reshape(c, "open>fist", "open>fist", "flat>fist", "loose>fist"),
    "tap": _tap,
    "expand": lambda c: _reshape(c, "fist>open", "beak>open", "beak>open", "nip>caliper"),
    "pinch": lambda c: _reshape(c, "caliper>nip", "caliper>nip", "caliper>nip", "open>beak"),
    "rotate_cw": lambda c: _rotate(c, 1),
    "rotate_ccw": lambda c: _rotate(c, -1),
    "swipe_right": lambda c: _sideways(c, 1),
    "swipe_left": lambda c: _sideways(c, -1),
    "swipe_up": lambda c: _vertical(c, -1),
    "swipe_down": lambda c: _vertical(c, 1),
    "swipe_x": lambda c: _draw(c, "1,1 0,-1 -1,1", "1,1 -1,0 1,-1"),
    "swipe_plus": lambda c: _draw(c, "0,1 -.6,-.5 1.2,0"),
    "swipe_v": lambda c: _draw(c, ".6,1 .6,-1"),
    "shake": _shake,
}


def _circle(choose: Chooser) -> Style:
    radius, pace = choose(0.07, 0.12), choose(0.11, 0.19)
    angles = np.linspace(0, 2 * np.pi, 13)
    steps = np.diff(radius * np.stack([np.sin(angles), -np.cos(angles)], axis=1), axis=0)
    strokes = [(pose(None, {X: right, Y: down}), pace) for right, down in steps]
    return Style(_upright(choose, "one"), strokes, is_path=True)


UNTRAINED_STYLES = {"circle": _circle}
"""For trying out teaching: no shipped model has ever seen these."""


def perform(motion: Motion, label: str, style: Style, choose: Chooser) -> None:
    """Add one gesture, from the style's ready pose, and note when it happened."""
    start_s = motion.now_s
    for number, (change, seconds) in enumerate(style.strokes):
        motion.wait(-seconds * choose(0.1, 0.35) * (number > 0))
        motion.move(change, seconds)
    motion.spans.append(Span(label, start_s, motion.now_s))
