"""Episodes of the synthetic hand: styles and non-gestures that no recording has."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ...core.clips import Clip
from ...core.frames import NS_PER_S, Array, Frame, Intrinsics
from ...preprocessing.motion import RATE_HZ
from ...simulation.hand import PITCH, POSE_SIZE, ROLL, SHAPE, SHAPES, TWIST, YAW, X, Y, Z, film, joints_of
from ...simulation.motion import Motion, pose
from ...simulation.render import render
from ...simulation.styles import STYLES, Chooser, Style, arc, carried, perform
from ...tracking.tracker import HandTracker, TrackerSettings
from .episodes import Episode, Mark
from .strokes import LEAD_S, PATIENCE_S, hold_s, rest_s

# How much people differ in each part of a pose: metres, then degrees.
_SPREAD = np.array([0.01] * 3 + [6.0] * 4 + [5.0] * 8 + [2.0] + [6.0] * 6)
# Swipes, turns and ticks come in more styles than the rest, so they are drawn more often.
_DIRECTIONS = ("left", "right", "up", "down")
_LABELS = [*STYLES, *(label for label in STYLES if label.endswith((*_DIRECTIONS, "cw", "_v")))]
_OPPOSITES = [
    *("swipe_left>swipe_right", "swipe_right>swipe_left", "swipe_up>swipe_down", "swipe_down>swipe_up"),
    *("rotate_cw>rotate_ccw", "rotate_ccw>rotate_cw", "grab>expand", "expand>grab", "expand>grab", "expand>grab"),
]
_LONGEST_WIND_UP_M = 0.14
Camera = Callable[[Array], Array]
"""From (T, 21, 3) points in metres to tracked pixels."""


def _personal(start: Array, rng: np.random.Generator) -> Motion:
    place = pose(None, {X: rng.uniform(-0.15, 0.15), Y: rng.uniform(0, 0.15), Z: rng.uniform(0.5, 1.2)})
    return Motion(start + place + rng.normal(size=POSE_SIZE) * _SPREAD)


def _episode(motion: Motion, rng: np.random.Generator, *, is_path: bool = False, camera: Camera = film) -> Episode:
    time_s = np.arange(0, motion.now_s + 0.1, 1 / RATE_HZ)
    phases = rng.uniform(0, 6.3, POSE_SIZE) + time_s[:, None] * rng.uniform(1, 6, POSE_SIZE)
    poses = motion.at(time_s) + np.sin(phases) * _SPREAD * rng.uniform(0, 0.6)
    marks = []
    for span in motion.spans:
        early = 0.3 if span.label.endswith(_DIRECTIONS) else 0.15
        earliest_s = span.end_s - early * (span.end_s - span.start_s)
        undone_s = motion.undone_s.get(span, span.end_s)
        marks.append(Mark(span.label, span.start_s - LEAD_S, earliest_s, span.end_s + PATIENCE_S, undone_s))
    return Episode(Clip(time_s, camera(joints_of(poses))), tuple(marks), is_path)


def gesture(rng: np.random.Generator, camera: Camera = film) -> Episode:
    """One gesture, perhaps wound up to, held, taken back and repeated."""
    choose = Chooser(rng)
    label = _LABELS[rng.integers(len(_LABELS))]
    style = STYLES[label](choose)
    first, stroke_s = style.strokes[0]
    wind_up = first * choose(0.1, 0.6) * (label.startswith(("swipe", "rotate")) and choose.chance(0.35))
    wind_up *= min(1, _LONGEST_WIND_UP_M / (np.hypot(wind_up[X], wind_up[Y]) + 1e-6))
    motion = _personal(style.ready + wind_up, rng)
    motion.wait(choose(0, 0.6))
    if wind_up.any():
        is_unhurried = choose.chance(0.35)
        motion.move(-wind_up, choose(0.9, 2) if is_unhurried else min(stroke_s, 0.6) * choose(0.9, 2.0))
        motion.wait(choose(0.2, 1.2) if is_unhurried else choose(-0.05, 0.5) * choose(0, 1))
    for repeats_left in reversed(range(rng.choice([1, 1, 1, 1, 2, 2, 3]) if stroke_s < 1.3 else 1)):
        ready = motion.pose
        perform(motion, label, style, choose)
        held_s = hold_s(label, rng)
        motion.wait(held_s)
        if repeats_left or choose.chance(0.6):
            back = ready - motion.pose + rng.normal(size=POSE_SIZE) * _SPREAD / 2
            motion.move(back, min(stroke_s * choose(0.85, 1.9), 2), style.steadiness * choose(0, 1), style.bulge)
        motion.undone_s[motion.spans[-1]] = motion.now_s
        motion.wait(rest_s(held_s, rng) if repeats_left else choose(0, 0.4))
    return _episode(motion, rng, is_path=style.is_path, camera=camera)


def _path_style(label: str, choose: Chooser) -> Style:
    return next(each for each in (STYLES[label](choose) for _ in itertools.count()) if each.is_path)


def _sweep(rng: np.random.Generator) -> Episode:
    """An arm's sweep and nothing else, to grow out of whatever comes before it and into what follows."""
    choose = Chooser(rng)
    label = "swipe_" + choose.pick("left", "right", *_DIRECTIONS)
    style = _path_style(label, choose)
    motion = _personal(style.ready, rng)
    motion.wait(choose(0, 0.5) * choose.chance(0.5))
    perform(motion, label, style, choose)
    return _episode(motion, rng, is_path=True)


def _from_the_lap(rng: np.random.Generator) -> Episode:
    """The arm rises, sweeps and perhaps drops, all in one movement."""
    choose = Chooser(rng)
    label = choose.pick("swipe_left", "swipe_right")
    sign = 1 if label == "swipe_right" else -1
    style = arc(choose, sign) if choose.chance(0.6) else _path_style(label, choose)
    lift = pose(None, {X: -sign * choose(-0.05, 0.18), Y: -choose(0.1, 0.35), PITCH: -choose(0, 70)})
    motion = _personal(style.ready - lift, rng)
    lift_s = choose(0.4, 0.9)
    motion.move(lift, lift_s)
    motion.wait(lift_s * choose(-0.55, 0.05))
    perform(motion, label, style, choose)
    if choose.chance(0.6):
        drop = pose(None, {X: -sign * choose(-0.05, 0.18), Y: choose(0.1, 0.35), PITCH: choose(10, 110)})
        motion.wait(choose(-0.3, 0.1))
        motion.move(drop, choose(0.45, 0.9))
        motion.undone_s[motion.spans[-1]] = motion.now_s
    return _episode(motion, rng, is_path=True)


def _up_or_down(rng: np.random.Generator) -> Episode:
    """A raised, open hand goes briskly up or down and stops dead. Only the stops tell that from coming and going."""
    choose = Chooser(rng)
    label = choose.pick("swipe_up", "swipe_down")
    sign = 1 if label == "swipe_down" else -1
    metres = choose.ratio(0.125, 0.35)
    angles = {ROLL: choose(-30, 20), PITCH: choose(-15, 45), TWIST: choose(-35, 25) - 170 * choose.chance(0.3)}
    ready = pose(choose.pick("open", "flat", "flat"), angles)
    # The forearm swings about the elbow, so the hand is nearer to the camera at the bottom.
    way = {X: metres * choose(-0.2, 0.2), Y: metres * sign, Z: -metres * sign * choose(-0.1, 0.7)}
    stroke = pose(None, way | {PITCH: choose(-25, 25)})
    motion = _personal(ready, rng)
    motion.wait(choose(0.2, 0.6))
    perform(motion, label, Style(ready, [(stroke, choose.ratio(0.22, 0.7))]), choose)
    motion.wait(choose(0.25, 0.8))
    return _episode(motion, rng, is_path=True)


def _there_and_back(rng: np.random.Generator) -> Episode:
    """Opposite gestures that are both meant, because the hand stayed a while between them."""
    choose = Chooser(rng)
    label, opposite = choose.pick(*_OPPOSITES).split(">")
    style = STYLES[label](choose)
    if label == "expand":
        style = STYLES[opposite](choose)
        style = replace(style, ready=style.ready + style.strokes[0][0], strokes=[(-c, s) for c, s in style.strokes])
    motion = _personal(style.ready, rng)
    motion.wait(choose(0.3, 0.8))
    perform(motion, label, style, choose)
    motion.wait(choose(0.4, 1.6) if label == "expand" else choose(1.7, 3))
    perform(motion, opposite, replace(style, strokes=[(-c, s) for c, s in style.strokes]), choose)
    motion.wait(0.3)
    return _episode(motion, rng, is_path=style.is_path)


def _through_the_tracker(points_m: Array) -> Array:
    """Render the hand and track it, so that the joints have the real tracker's habits."""
    tracker = _tracker()
    camera = Intrinsics(400.0, 400.0, 240.0, 180.0)
    tracker.reset()
    points_m = (points_m - points_m.mean(axis=(0, 1)) + (0, 0, 0.7)) * (-1, 1, 1)
    pixels = np.full(points_m.shape, np.nan, np.float32)
    wall = np.full((360, 480, 3), 110, np.uint8)
    for step, points in enumerate(points_m):
        frame = Frame(step * NS_PER_S // RATE_HZ, (480, 360), render([points], camera, wall)[0])
        for hand in tracker.process(frame).hands or ():
            pixels[step] = hand.pixels * (-1, 1, 1)
    return pixels


@functools.cache
def _tracker() -> HandTracker:
    return HandTracker(TrackerSettings(max_hands=1))


def tracked_gesture(rng: np.random.Generator) -> Episode:
    while True:
        episode = gesture(rng, _through_the_tracker)
        seen = np.isfinite(episode.clip.joints[:, 0, 0])
        if len(seen) < 8 * RATE_HZ and seen[:3].any() and seen[-3:].any() and seen.mean() > 0.85:
            return episode


def _at_rest(rng: np.random.Generator, shape: str | None = None) -> Motion:
    angles = {ROLL: rng.normal(0, 20), PITCH: rng.uniform(-15, 70), TWIST: rng.normal(-15, 35)}
    motion = _personal(pose(shape or str(rng.choice(list(SHAPES))), angles), rng)
    motion.wait(rng.uniform(0.1, 0.6))
    return motion


def _wander(rng: np.random.Generator) -> Episode:
    """A hand that sways or roams like a cursor: always curving, and seldom still."""
    choose = Chooser(rng)
    motion = _personal(carried(choose), rng) if choose.chance(0.6) else _at_rest(rng)
    motion.start[PITCH] += choose(30, 70) * choose.chance(0.3)
    reach = np.array([choose.ratio(0.02, 0.13), choose.ratio(0.015, 0.1), 0.03])
    spread = _SPREAD * choose.ratio(0.3, 3)
    spread[:3] = reach
    spread[SHAPE] *= choose.ratio(0.2, 2)
    pace_s = choose.ratio(0.45, 1.6)
    length_s = choose(2.5, 6)
    while motion.now_s < length_s:
        seconds = pace_s * choose(0.7, 1.4)
        bulge = rng.normal(size=POSE_SIZE) * spread * 0.6
        motion.move(motion.start + rng.normal(size=POSE_SIZE) * spread - motion.pose, seconds, bulge=bulge)
        motion.wait(-seconds * choose(0.25, 0.55))
    motion.wait(seconds * choose(0.2, 0.6))
    return _episode(motion, rng, is_path=True)


def _cursor(rng: np.random.Generator) -> Episode:
    """A finger that points at one place after another, by the wrist as much as by the arm."""
    choose = Chooser(rng)
    angles = {PITCH: choose(0, 70), TWIST: choose(-50, 10), ROLL: choose(-25, 10)}
    motion = _personal(pose(choose.pick("one", "pair", "two", "ell"), angles), rng)
    reach = choose.ratio(0.03, 0.12)
    swing = choose(10, 45)
    pace_s = choose.ratio(0.45, 1.1)
    heading = choose(0, 2 * np.pi)
    for _ in range(rng.integers(5, 10)):
        heading += choose.sign() * choose(0.9, 2.7)
        right, down = choose(0.4, 1.2) * np.array([np.cos(heading), np.sin(heading)])
        aim = {
            X: right * reach,
            Y: down * reach * 0.7,
            ROLL: right * swing,
            YAW: right * swing / 2,
            PITCH: down * swing,
        }
        target = motion.start + pose(None, aim) + rng.normal(size=POSE_SIZE) * _SPREAD / 2
        motion.move(target - motion.pose, pace_s * choose(0.7, 1.4), bulge=rng.normal(size=POSE_SIZE) * _SPREAD)
        motion.wait(choose(-0.25, 0.1) if choose.chance(0.7) else choose(0, 0.6))
    motion.wait(0.25)
    return _episode(motion, rng)


def _loop(rng: np.random.Generator) -> Episode:
    """From two thirds of a lap to two laps of an uneven ellipse, begun anywhere."""
    choose = Chooser(rng)
    motion = _personal(carried(choose), rng)
    motion.wait(choose(0, 0.5))
    radii = choose.ratio(0.05, 0.2) * np.array([choose(0.8, 1.35), choose(0.75, 1.15)])
    laps = choose(0.85, 1.2) if choose.chance(0.7) else choose(0.65, 2)
    angles = choose(0, 2 * np.pi) + choose.sign() * np.linspace(0, 2 * np.pi * laps, round(10 * laps) + 1)
    pace_s = choose.ratio(0.07, 0.35)
    lean = choose(0, 250)
    for right, down in np.diff(radii * np.stack([np.sin(angles), np.cos(angles)], axis=1), axis=0):
        way = {X: right * choose(0.8, 1.2), Y: down * choose(0.8, 1.2), ROLL: right * lean, PITCH: down * lean}
        motion.move(pose(None, way), 2.5 * pace_s)
        motion.wait(-1.5 * pace_s)
    motion.wait(1.5 * pace_s + choose(0, 0.4))
    return _episode(motion, rng, is_path=True)


def _reach(rng: np.random.Generator) -> Episode:
    """A move to somewhere else that is no swipe: short and slow, diagonal, or mostly along the line of sight."""
    choose = Chooser(rng)
    motion = _at_rest(rng)
    metres = choose(0.1, 0.35)
    heading = np.radians(choose(36, 58))
    way = {X: metres * np.cos(heading) * choose.sign(), Y: metres * np.sin(heading) * choose.sign()}
    seconds = choose(0.6, 2)
    if choose.chance(0.4):
        way = {X: choose(-0.06, 0.06), Y: choose(-0.05, 0.05), Z: choose(-0.3, 0.5)}
        seconds = choose(1, 3.5)
    elif choose.chance(0.5):
        way = {int(rng.choice([X, X, Y])): choose(0.06, 0.125) * choose.sign()}
        seconds = choose(1, 2.2)
    reshaping = (carried(choose) - motion.pose) * (np.arange(POSE_SIZE) > Z) * choose.chance(0.4) * (seconds > 1)
    motion.move(pose(None, way) + reshaping, seconds, choose(0, 0.6))
    motion.wait(choose(0.4, 1))
    return _episode(motion, rng, is_path=True)


def _fidget(rng: np.random.Generator) -> Episode:
    """Moves too small or too slow to be meant."""
    motion = _at_rest(rng)
    for _ in range(rng.integers(1, 4)):
        size = rng.uniform(0.5, 1.8)
        if slow := rng.random() < 0.3:
            size *= 2
        change = rng.normal(size=POSE_SIZE) * _SPREAD * size
        change[[X, Y]] *= 1.4
        change[YAW] *= 0.7
        motion.move(change, rng.uniform(1.3, 2.2) if slow else rng.uniform(0.2, 0.9))
        motion.wait(rng.uniform(-0.1, 0.5))
    return _episode(motion, rng)


def _change_pose(rng: np.random.Generator) -> Episode:
    """Counting or signing, short of the changes between open and shut that are gestures."""
    signs = ["one", "two", "three", "love_you", "ok"]
    shapes = [str(rng.choice([*signs, "open", "fist", "thumb", "four"])), str(rng.choice(signs))]
    before, after = shapes[:: rng.choice([1, -1])]
    motion = _at_rest(rng, before)
    motion.move(pose(after) - pose(before), rng.uniform(0.15, 0.7))
    motion.wait(rng.uniform(0.4, 1))
    return _episode(motion, rng)


GENERATORS: dict[str, tuple[Callable[[np.random.Generator], Episode], int]] = {
    "invented_gestures": (gesture, 32000),
    "invented_sweeps": (_sweep, 12000),
    "from_the_lap": (_from_the_lap, 4000),
    "up_or_down": (_up_or_down, 2000),
    "opposites": (_there_and_back, 1500),
    "tracked_gestures": (tracked_gesture, 900),
    "wandering": (_wander, 8000),
    "cursors": (_cursor, 2000),
    "loops": (_loop, 2000),
    "reaches": (_reach, 2000),
    "fidgets": (_fidget, 1500),
    "pose_changes": (_change_pose, 1000),
}
"""Each with how many episodes to make of it."""


def invent(kind: str, seed: int) -> list[Episode]:
    (generate, count) = GENERATORS[kind]
    rng = np.random.default_rng(seed)
    return [generate(rng) for _ in tqdm(range(count), kind, disable=None)]
