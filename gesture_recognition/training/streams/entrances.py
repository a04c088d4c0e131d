"""How a hand comes into view and leaves it: at leisure, or with a gesture made in passing."""

from dataclasses import replace

import numpy as np

from ...core.frames import Array
from ...core.labels import NO_GESTURE
from ...preprocessing import skeleton
from ...preprocessing.motion import RATE_HZ, at_steps
from ...simulation.hand import X, Y, Z, rotation
from ...simulation.motion import minimum_jerk
from .episodes import Mark
from .stitching import frozen
from .strokes import LEAD_S
from .variation import Piece, Repertoire, around_palm

_HASTY_SHARES = {"grab": 0.25, "expand": 0.25, "pinch": 0.25, "swipe_up": 0.3, "swipe_down": 0.6, NO_GESTURE: 0.05}
"""Of the visits that begin with each: the hand comes and goes briskly, and does not rest first.

Any other gesture, made like that, is just what signing and talking are made of.
"""


def _way_out(pose: Array, view: Array, seconds: float, repertoire: Repertoire, rng: np.random.Generator) -> Array:
    """Steps from a pose to out of sight: mostly the hand drops and relaxes, or it goes out by the nearer side."""
    palm = skeleton.palm_centre(pose)
    side = 1 if palm[X] > view[:, X].mean() + rng.normal(0, 0.04) * (view[1, X] - view[0, X]) else -1
    to_side = abs(view[(side + 1) // 2, X] - palm[X])
    to_bottom = view[1, 1] - palm[1]
    if to_side < 8 and rng.random() < 0.4:
        way = (to_side + rng.uniform(0.7, 3)) * np.array([side, rng.uniform(-0.3, 1) * rng.random() ** 2, 0])
        pitch = rng.uniform(0, 50) * rng.random() ** 2
    elif to_bottom < 5:
        way = (to_bottom + rng.uniform(0.7, 3)) * np.array([rng.normal(0, 0.35), 1, 0])
        pitch = rng.uniform(0, 110) * (rng.random() < 0.7)
    else:
        way = rng.uniform(3.5, 6) * np.array([rng.normal(0, 0.25), 1, 0])
        pitch = rng.uniform(110, 175)
    progress = minimum_jerk(np.linspace(0, 1, int(seconds * RATE_HZ)))
    local = frozen(around_palm(pose), len(progress))
    if rng.random() < 0.5:
        local = local + (repertoire.still_hand(len(progress), rng) - local) * progress[:, None, None] * rng.random()
    turn = rotation(Z, progress * rng.normal(0, 30) * rng.random()) @ rotation(X, progress * pitch)
    joints: Array = (local @ turn.transpose(0, 2, 1) + (palm + progress[:, None] * way)[:, None]).astype(np.float32)
    return joints


def _as_tracked(way_out: Array, rng: np.random.Generator, *, is_leaving: bool) -> Array:
    """A tracker may find a rising hand late, and lose a dropping one early or even in mid-air."""
    right, down, _ = skeleton.palm_centre(way_out[-1] - way_out[0])
    # Lost on its way sideways, it would have made a swipe.
    is_downwards = down > abs(right)
    steps = len(way_out)
    if is_downwards:
        steps = min(max(int(steps * rng.uniform(0.45, 1.6)), 2), steps)
    if is_leaving and rng.random() < 0.35 and is_downwards:
        steps = int(rng.integers(steps)) + 1
    return way_out[:steps]


def coming_and_going(
    piece: Piece, view: Array, repertoire: Repertoire, rng: np.random.Generator, *, is_hasty: bool
) -> Piece:
    first, last = piece.joints[skeleton.is_seen(piece.joints)][[0, -1]]
    rests = not is_hasty and rng.random() < 0.7
    before = frozen(first, int(rng.exponential(5 if rng.random() < 0.8 else 25)) * rests)
    after = frozen(last, int(rng.exponential(8)) * (rng.random() < 0.75))
    coming_s, going_s = rng.uniform(0.25, 0.8, 2) if is_hasty else rng.uniform(0.45, 1.5, 2)
    if rng.random() < (0.85 if is_hasty else 0.45):
        coming = _as_tracked(_way_out(first, view, coming_s, repertoire, rng), rng, is_leaving=False)
        before = np.concatenate([coming[::-1], before])
    if rng.random() < 0.5:
        # Straight on downwards, a swipe down would be the hand being lowered.
        stop = frozen(last, 5 * any(mark.label == "swipe_down" for mark in piece.marks[-1:]))
        if rng.random() < 0.3:
            going_s /= 2
        leaving = _as_tracked(_way_out(last, view, going_s, repertoire, rng), rng, is_leaving=True)
        after = np.concatenate([after, stop, leaving])
    images = piece.images[:1] * len(before) + piece.images + piece.images[-1:] * len(after)
    marks = [mark.delayed(len(before) / RATE_HZ) for mark in piece.marks]
    return Piece(np.concatenate([before, piece.joints, after]), marks, images)


def found_late(piece: Piece, rng: np.random.Generator) -> Piece:
    """An unhurried swipe may be under way when the tracker first sees it."""
    mark = piece.marks[0]
    stroke_s = mark.earliest_s - mark.start_s - LEAD_S
    first = max(int((mark.start_s + LEAD_S + stroke_s * rng.uniform(0, 0.35)) * RATE_HZ), 0)
    return Piece(piece.joints[first:], [each.delayed(-first / RATE_HZ) for each in piece.marks], piece.images[first:])


def _stays_open_and_upright(piece: Piece, mark: Mark) -> bool:
    ends = np.rint(np.array([mark.start_s + LEAD_S, mark.earliest_s]) * RATE_HZ).astype(int)
    tips = skeleton.describe(piece.joints.take(ends, axis=0, mode="clip")).local[:, skeleton.TIPS[1:]]
    is_upright = (tips[..., Y].mean(axis=1) < -0.55).all()
    is_open = (np.linalg.norm(tips, axis=-1) > 0.7).all()
    return bool(is_upright and is_open)


def hasty_share(piece: Piece) -> float:
    label = piece.marks[0].label if piece.marks else NO_GESTURE
    # In any other shape, a hand that rises and falls is only being raised and lowered.
    if label in ("swipe_up", "swipe_down") and not _stays_open_and_upright(piece, piece.marks[0]):
        return 0
    return _HASTY_SHARES.get(label, 0)


def in_passing(piece: Piece, rng: np.random.Generator) -> Piece:
    """Only the first gesture, made faster, from just before its stroke."""
    mark, *later = piece.marks
    first_s = max(mark.start_s + LEAD_S - rng.uniform(0, 0.3), 0)
    step_s = np.arange(len(piece.joints)) / RATE_HZ
    last_s = min(mark.latest_s + rng.uniform(0, 0.6), step_s[-1], *(each.start_s + LEAD_S for each in later))
    speed = np.exp(rng.uniform(0, 0.55))
    shown_s = np.arange(first_s, last_s, speed / RATE_HZ)
    images = [piece.images[round(time_s * RATE_HZ)] for time_s in shown_s]
    faster = Mark(mark.label, *((time_s - first_s) / speed for time_s in mark.times_s))
    # Whatever the pace, an event begins `LEAD_S` before its stroke.
    faster = replace(faster, start_s=faster.start_s + LEAD_S / speed - LEAD_S)
    return Piece(at_steps(step_s, piece.joints, shown_s), [faster], images)
