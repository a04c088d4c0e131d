"""Episodes of the synthetic hand: styles and non-gestures that no recording has."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from tqdm import tqdm

from ...core.clips import Clip
from ...core.frames import NS_PER_S, Array, Frame, Intrinsics
from ...preprocessing.motion import RATE_HZ
from ...sources.synthetic.hand import PITCH, POSE_SIZE, ROLL, SHAPES, TWIST, YAW, X, Y, Z, film, joints_of
from ...sources.synthetic.motion import Motion, pose
from ...sources.synthetic.render import render
from ...sources.synthetic.styles import STYLES, Chooser, perform
from ...tracking.tracker import HandTracker, TrackerSettings
from .episodes import Episode, Mark

# How much people differ in each part of a pose: metres, then degrees.
_SPREAD = np.array([0.01] * 3 + [6.0] * 4 + [5.0] * 8 + [2.0] + [6.0] * 6)
# Swipes and turns come in more styles than the rest, so they are drawn more often.
_LABELS = [*STYLES, *(label for label in STYLES if label.endswith(("left", "right", "up", "down", "cw")))]
Camera = Callable[[Array], Array]
"""From (T, 21, 3) points in metres to tracked pixels."""


def _personal(start: Array, rng: np.random.Generator) -> Motion:
    place = pose(None, {X: rng.uniform(-0.15, 0.15), Y: rng.uniform(0, 0.15), Z: rng.uniform(0.5, 1.2)})
    return Motion(start + place + rng.normal(size=POSE_SIZE) * _SPREAD)


def _episode(motion: Motion, rng: np.random.Generator, *, is_path: bool = False, camera: Camera = film) -> Episode:
    time_s = np.arange(0, motion.now_s + 0.1, 1 / RATE_HZ)
    phases = rng.uniform(0, 6.3, POSE_SIZE) + time_s[:, None] * rng.uniform(1, 6, POSE_SIZE)
    poses = motion.at(time_s) + np.sin(phases) * _SPREAD * rng.uniform(0, 0.5)
    marks = []
    for span in motion.spans:
        slack_s = 0.12 * (span.end_s - span.start_s)
        marks.append(Mark(span.label, span.start_s - 0.3, span.end_s - slack_s, span.end_s + 0.35))
    return Episode(Clip(time_s, camera(joints_of(poses))), tuple(marks), is_path)


def gesture(rng: np.random.Generator, camera: Camera = film) -> Episode:
    """One gesture, perhaps wound up to, taken back and repeated."""
    choose = Chooser(rng)
    label = _LABELS[rng.integers(len(_LABELS))]
    style = STYLES[label](choose)
    first, stroke_s = style.strokes[0]
    wind_up = first * choose(0.1, 0.45) * (label.startswith(("swipe", "rotate")) and rng.random() < 0.35)
    motion = _personal(style.ready + wind_up, rng)
    motion.wait(choose(0.15, 0.8) + 0.6 * (label == "expand"))
    motion.move(-wind_up, stroke_s * choose(1.1, 2.0) * wind_up.any() + 0.01)
    for repeats_left in reversed(range(rng.choice([1, 1, 1, 2, 3]))):
        ready = motion.pose
        perform(motion, label, style, choose)
        motion.wait(choose(0, 1) ** 2 * (0.4 if repeats_left else 1.1))
        if repeats_left or rng.random() < 0.7:
            motion.move_to(ready + rng.normal(size=POSE_SIZE) * _SPREAD / 2, stroke_s * choose(1, 2.2))
        motion.wait(choose(0.15, 0.5))
    return _episode(motion, rng, is_path=style.is_path, camera=camera)


def _swipe_in_passing(rng: np.random.Generator) -> Episode:
    """The hand rises to one side, sweeps across and drops again, with hardly a pause."""
    choose = Chooser(rng)
    label = choose.pick("swipe_left", "swipe_right")
    styles = (STYLES[label](choose) for _ in itertools.count())
    style = next(each for each in styles if abs(each.strokes[0][0][X]) > 0.15)
    sideways = style.strokes[0][0][X]
    drop = pose(None, {Y: choose(0.15, 0.4), PITCH: choose(0, 70)})
    motion = _personal(style.ready + drop + pose(None, {X: sideways * choose(-0.1, 0.5)}), rng)
    motion.move_to(motion.start - drop - pose(None, {X: sideways * choose(0, 0.4)}), rise_s := choose(0.3, 0.7))
    motion.wait(choose(-0.15, 0.25))
    perform(motion, label, style, choose)
    motion.wait(choose(-0.12, 0.3))
    motion.move(drop - pose(None, {X: sideways * choose(0, 0.5)}), fall_s := choose(0.4, 0.8))
    episode = _episode(motion, rng, is_path=style.is_path)
    time_s = episode.clip.time_s
    episode.clip.joints[(time_s < rise_s * choose(0, 0.6)) | (time_s > motion.now_s - fall_s * choose(0, 0.5))] = np.nan
    return episode


def _through_the_tracker(points_m: Array) -> Array:
    """Render the hand and track it, so that the joints have the real tracker's habits."""
    tracker, camera = _tracker(), Intrinsics(400.0, 400.0, 240.0, 180.0)
    tracker.reset()
    points_m = (points_m - points_m.mean(axis=(0, 1)) + (0, 0, 0.7)) * (-1, 1, 1)
    pixels, wall = (np.full(points_m.shape, np.nan, np.float32), np.full((360, 480, 3), 110, np.uint8))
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
        if seen[:3].any() and seen[-3:].any() and seen.mean() > 0.85:
            return episode


def _at_rest(rng: np.random.Generator, shape: str | None = None) -> Motion:
    angles = {ROLL: rng.normal(0, 20), PITCH: rng.uniform(-15, 70), TWIST: rng.normal(-15, 35)}
    motion = _personal(pose(shape or str(rng.choice(list(SHAPES))), angles), rng)
    motion.wait(rng.uniform(0.1, 0.6))
    return motion


def _pass_the_edge(rng: np.random.Generator) -> Episode:
    """The hand is first seen moving, comes to rest, and is last seen moving."""
    motion = _at_rest(rng, str(rng.choice(["open", "flat", "loose", "fist", "one"])))
    hidden_s = []
    for entering in (True, False):
        heading = rng.choice([0, 180, 90, 90, rng.uniform(0, 360)]) + rng.normal(0, 12)
        way = rng.uniform(0.2, 0.55) * np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
        change = pose(None, {X: way[0], Y: way[1], PITCH: rng.uniform(0, 160) * max(way[1], 0)})
        seconds = rng.uniform(0.5, 1.5)
        share = rng.uniform(0.15, 0.6) if entering else rng.uniform(0.4, 0.7)
        hidden_s.append(motion.now_s + seconds * share)
        motion.move(-change if entering else change, seconds)
        motion.wait(rng.uniform(0.3, 1.2) if entering else 0.3)
    episode = _episode(motion, rng, is_path=True)
    episode.clip.joints[(episode.clip.time_s < hidden_s[0]) | (episode.clip.time_s > hidden_s[1])] = np.nan
    return episode


def _drift(rng: np.random.Generator) -> Episode:
    """A still hand, as a robot sees it while turning or driving."""
    motion = _at_rest(rng)
    seconds = rng.uniform(2.2, 4)
    speeds = {X: rng.uniform(-0.5, 0.5), Z: rng.uniform(-0.08, 0.3) * (rng.random() < 0.4)}
    # Overlapping equal strokes add up to a steady speed.
    for _ in range(int(seconds / 0.15)):
        motion.move(pose(None, speeds) * 0.15, 0.45)
        motion.wait(-0.3)
    motion.wait(rng.uniform(0, 0.8))
    return _episode(motion, rng, is_path=True)


def _fidget(rng: np.random.Generator) -> Episode:
    """Moves too small or too slow to be meant."""
    motion = _at_rest(rng)
    for _ in range(rng.integers(1, 4)):
        size = rng.uniform(0.5, 1.8)
        if slow := rng.random() < 0.3:
            size *= 3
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
    "invented_gestures": (gesture, 12000),
    "passing_swipes": (_swipe_in_passing, 1500),
    "tracked_gestures": (tracked_gesture, 1000),
    "edges": (_pass_the_edge, 1500),
    "drifts": (_drift, 600),
    "fidgets": (_fidget, 1000),
    "pose_changes": (_change_pose, 800),
}
"""Each with how many episodes to make of it."""


def invent(kind: str, seed: int) -> list[Episode]:
    (generate, count), rng = GENERATORS[kind], np.random.default_rng(seed)
    return [generate(rng) for _ in tqdm(range(count), kind, disable=None)]
