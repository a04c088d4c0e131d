"""The many ways in which people perform each gesture."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.frames import Array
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

    def ratio(self, low: float, high: float) -> float:
        """Evenly spread on a logarithmic scale, as sizes and paces are."""
        return math.exp(self(math.log(low), math.log(high)))

    def chance(self, share: float) -> bool:
        """Never, in the textbook."""
        return self._rng is not None and self._rng.random() < share

    def sign(self) -> int:
        return int(self.pick("1", "-1"))


@dataclass(frozen=True)
class Style:
    ready: Array
    strokes: Strokes
    is_path: bool = False
    """Whether the palm's path alone makes the gesture, whatever the fingers do."""
    steadiness: float = 0.0
    bulge: Array | None = None


def _upright(choose: Chooser, shape: str) -> Array:
    return pose(shape, {ROLL: choose(-15, 15), PITCH: choose(-15, 40), TWIST: choose(-35, 25)})


def _any_shape(choose: Chooser) -> str:
    return choose.pick("open", "open", "open", "flat", "flat", "flat", "loose", "one", "one", "one", "pair", "ell")


def carried(choose: Chooser) -> Array:
    """A hand as it is held while the arm moves it: mostly upright, with its palm, edge or back to the camera."""
    ready = _upright(choose, _any_shape(choose))
    if choose.chance(0.4):
        ready[TWIST] = choose(-200, 20)
    if choose.chance(0.3):
        ready[ROLL] = choose(-50, 25)
    return ready


def _sweep(choose: Chooser, axis: int, sign: int) -> Style:
    """The arm carries the hand, slanted and arched as it swings about the elbow."""
    across = X + Y - axis
    metres = choose.ratio(0.125, 0.6 if axis == X else 0.42)
    # A short movement must be brisk to look meant.
    seconds = choose.ratio(0.25, min(3.5, 175 * metres**2.4)) if choose.chance(0.85) else choose(0.2, 0.6)
    slant = choose(-1, 1) * choose(0, 0.45 if axis == X else 0.3)
    change = pose(None, {axis: metres * sign, across: metres * slant, Z: metres * choose(-0.2, 0.2)})
    bulge = pose(None, {across: metres * choose(-0.2, 0.1) * choose(0, 1), Z: metres * choose(-0.25, 0.05)})
    ready = carried(choose)
    if axis == X:
        change[ROLL] = choose(0, 1) * choose(0, 70) * sign
        change[TWIST] = choose(-1, 1) * choose(0, 40)
        ready[ROLL] -= change[ROLL] * choose(0, 0.7)
    else:
        change[PITCH] = choose(0, 1) * choose(0, 60) * sign
        ready[PITCH] += 20 * (sign < 0) + choose(30, 70) * choose.chance(0.25)
        ready[ROLL] -= choose(40, 80) * choose.chance(0.15)
    steadiness = choose(0, 0.9) * min(seconds / 1.2, 1)
    if seconds > 0.8 and metres > 0.25 and choose.chance(0.2):
        # It falters on the way.
        share = choose(0.35, 0.65)
        halves = [(change * part, seconds * part) for part in (share, 1 - share)]
        return Style(ready, halves, is_path=True, steadiness=steadiness)
    return Style(ready, [(change, seconds)], is_path=True, steadiness=steadiness, bulge=bulge)


def arc(choose: Chooser, sign: int) -> Style:
    """The forearm swings about the elbow like a windscreen wiper, and the hand tips over with it."""
    radius_m = choose(0.18, 0.42)
    swing_deg = choose(55, 135)
    middle_deg = choose(-15, 28) * sign
    middle, half = np.radians([middle_deg, swing_deg / 2])
    chord_m = 2 * radius_m * np.sin(half) * sign
    rise_m = radius_m * (1 - np.cos(half)) * choose(0.6, 1.2)
    tipping = choose(0.3, 1.15)
    ready = carried(choose)
    ready[ROLL] = tipping * (middle_deg - swing_deg * sign / 2)
    way = {X: chord_m * np.cos(middle), Y: chord_m * np.sin(middle), Z: choose(-0.12, 0.25)}
    turn = {
        ROLL: tipping * swing_deg * sign,
        TWIST: choose(-1, 1) * choose(0, 100),
        PITCH: choose(0, 1) * choose(0, 60),
    }
    curl = (pose("loose") - pose("open")) * choose(0, 1) * choose.chance(0.4)
    bulge = pose(None, {X: rise_m * np.sin(middle), Y: -rise_m * np.cos(middle)})
    return Style(ready, [(pose(None, way | turn) + curl, choose.ratio(0.35, 1.6))], is_path=True, bulge=bulge)


def _throw(choose: Chooser, way: dict[int, float]) -> Style:
    """A closed hand is flung open, and its fingers end up pointing the way."""
    closed = pose(choose.pick("fist", "beak", "beak"))
    ready = closed + pose(None, {PITCH: choose(20, 60), TWIST: choose(-70, 0), ROLL: choose(-30, 10)})
    thrown = pose(choose.pick("open", "flat", "flat"), {PITCH: ready[PITCH], TWIST: ready[TWIST]} | way)
    return Style(ready, [(thrown - ready, choose(0.15, 0.45))])


def _sideways(choose: Chooser, sign: int) -> Style:
    kind = choose.pick("sweep", "sweep", "sweep", "sweep", "sweep", "slap", "slap", "flick", "flick", "throw", "arc")
    if kind == "sweep":
        return _sweep(choose, X, sign)
    if kind == "arc":
        return arc(choose, sign)
    if kind == "throw":
        return _throw(choose, {X: choose(0.06, 0.25) * sign, ROLL: choose(35, 100) * sign, PITCH: choose(0, 45)})
    swing = choose(50, 100) * sign
    ready = pose(_any_shape(choose), {PITCH: choose(45, 95), TWIST: choose(-100, -45)})
    ready[YAW] = -swing * choose(0, 0.5)
    ready[ROLL] = choose(-15, 15)
    reach = choose(0.12, 0.42) if kind == "slap" else choose(0, 0.06)
    stroke = pose(None, {X: reach * sign, YAW: swing, PITCH: choose(-20, 10)})
    stroke += (pose("claw") - pose("open")) * choose(0, 0.6) * (sign < 0)
    return Style(ready, [(stroke, choose.ratio(0.2, 1.2) if kind == "slap" else choose.ratio(0.13, 0.7))])


def _vertical(choose: Chooser, sign: int) -> Style:
    kind = choose.pick("sweep", "sweep", "sweep", "sweep", "flick", "flick", "flick", "flick", "throw")
    if kind == "sweep":
        return _sweep(choose, Y, sign)
    if kind == "throw":
        pitch = choose(110, 160) if sign > 0 else choose(-15, 15)
        return _throw(choose, {Y: choose(0.04, 0.16) * sign - 0.03, PITCH: pitch})
    palm_up = sign < 0 and choose.pick("down", "down", "up") == "up"
    ready = pose(_any_shape(choose), {TWIST: choose(-20, 20) - 170 * palm_up, ROLL: choose(-15, 15)})
    ready[PITCH] = choose(20, 95) if sign > 0 else choose(70, 135)
    reach = choose(0.05, 0.25) if choose.chance(0.35) else choose(0, 0.07)
    stroke = pose(None, {PITCH: choose(55, 100) * sign, Y: reach * sign})
    # Fingers trail the wrist: they droop at the bottom of a flick and straighten at the top.
    droop = (pose("beak") - pose("open")) * choose(0, 0.7) * (not palm_up)
    return Style(ready + droop * (sign < 0), [(stroke + droop * sign, choose.ratio(0.13, 0.6 + 2 * reach))])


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
    return Style(ready, [(pose(None, {ROLL: turn, **wrist}), choose.ratio(0.22, 1.2))])


def _reshape(choose: Chooser, *pairs: str) -> Style:
    before, after = choose.pick(*pairs).split(">")
    drift = pose(None, {Z: choose(-0.03, 0.03), Y: choose(-0.02, 0.02), PITCH: choose(-15, 15)})
    return Style(
        _upright(choose, before),
        [
            (
                (pose(after) - pose(before)) * (choose(0.8, 1.05) if after == "fist" else 1) + drift,
                choose.ratio(0.13, 0.85),
            )
        ],
    )


def _tap(choose: Chooser) -> Style:
    push = pose(None, {Z: -choose(0.06, 0.16), PITCH: choose(10, 45), Y: choose(0, 0.015)})
    shape = choose.pick("one", "one", "one", "caliper", "pair")
    if choose.chance(0.4):
        # A click: mostly the fingers move.
        bent = pose("hooks") - pose("pair") if shape == "pair" else pose("hook") - pose("one")
        push = push * choose(0, 0.6) + bent * choose(0.7, 1.3)
    return Style(_upright(choose, shape), [(push, choose(0.13, 0.4)), (-push, choose(0.13, 0.4))])


def _draw(choose: Chooser, *paths: str) -> Style:
    """Each path is its strokes as 'right,down' steps."""
    width = choose.ratio(0.11, 0.32) * choose.sign()
    height = choose.ratio(0.12, 0.28)
    pace = choose(0.6, 1.5) if choose.chance(0.35) else choose(0.28, 0.6)
    strokes = []
    for step in choose.pick(*paths).split():
        right, down = map(float, step.split(","))
        change = {X: right * width + choose(-0.015, 0.015), Y: down * height + choose(-0.015, 0.015)}
        strokes.append((pose(None, change), pace * choose(0.85, 1.15)))
    return Style(carried(choose), strokes, is_path=True)


def _shake(choose: Chooser) -> Style:
    sway = pose(None, {X: choose(0.02, 0.12), ROLL: choose(10, 45)}) * choose.sign()
    beats = [0.5, -1, 1, -1, 1, -1, 1][: round(choose(5, 7))]
    pace = choose(0.14, 0.27)
    ready = _upright(choose, choose.pick("open", "flat", "loose", "one"))
    return Style(ready, [(sway * beat, pace) for beat in beats])


STYLES: dict[str, Callable[[Chooser], Style]] = {
    "grab": lambda c: _reshape(c, "open>fist", "open>fist", "flat>fist", "loose>fist"),
    "tap": _tap,
    "expand": lambda c: _reshape(c, "fist>open", "beak>open", "beak>open", "nip>caliper", "nip>ell", "tripod>trident"),
    "pinch": lambda c: _reshape(c, "caliper>nip", "caliper>nip", "ell>nip", "open>beak", "trident>tripod"),
    "rotate_cw": lambda c: _rotate(c, 1),
    "rotate_ccw": lambda c: _rotate(c, -1),
    "swipe_right": lambda c: _sideways(c, 1),
    "swipe_left": lambda c: _sideways(c, -1),
    "swipe_up": lambda c: _vertical(c, -1),
    "swipe_down": lambda c: _vertical(c, 1),
    "swipe_x": lambda c: _draw(c, "1,1 0,-1 -1,1", "1,1 -1,0 1,-1"),
    "swipe_plus": lambda c: _draw(c, "0,1 -.6,-.5 1.2,0"),
    "swipe_v": lambda c: _draw(c, ".6,1 .6,-1", ".6,1 .6,-1", ".4,.9 .9,-1.1"),
    "shake": _shake,
}


def _circle(choose: Chooser) -> Style:
    radius = choose(0.07, 0.12)
    pace = choose(0.11, 0.19)
    angles = np.linspace(0, 2 * np.pi, 13)
    steps = np.diff(radius * np.stack([np.sin(angles), -np.cos(angles)], axis=1), axis=0)
    strokes = [(pose(None, {X: right, Y: down}), pace) for right, down in steps]
    return Style(_upright(choose, "one"), strokes, is_path=True)


UNTRAINED_STYLES = {"circle": _circle}
"""For trying out teaching: no shipped model has ever seen these."""


POSE_SHAPES = {
    "open_palm": (pose("open"), "11111"),
    "fist": (pose("fist"), "00000"),
    "thumb_up": (pose("thumb", {ROLL: 75}), "10000"),
    "thumb_down": (pose("thumb", {ROLL: -105}), "10000"),
    "victory": (pose("two"), "01100"),
    "pointing": (pose("one"), "01000"),
    "love_you": (pose("love_you"), "11001"),
    "ok": (pose("ok"), "00111"),
    "fingers_3": (pose("three"), "01110"),
    "fingers_4": (pose("four"), "01111"),
}
"""How the hand holds each pose, and which fingers that raises."""


def perform(motion: Motion, label: str, style: Style, choose: Chooser) -> None:
    """Add one gesture, from the style's ready pose, and note when it happened."""
    start_s = motion.now_s
    for number, (change, seconds) in enumerate(style.strokes):
        motion.wait(-seconds * choose(0.1, 0.35) * (number > 0))
        motion.move(change, seconds, style.steadiness, style.bulge)
    motion.spans.append(Span(label, start_s, motion.now_s))
