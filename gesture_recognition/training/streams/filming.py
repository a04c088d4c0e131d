"""A visit as some camera and tracker would report it: where the view ends, and what is lost of the hand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.frames import Array
from ...preprocessing import skeleton
from ...preprocessing.motion import RATE_HZ, Steps, at_steps
from ...recognition.history import FORGET_S
from ...simulation.hand import X
from .entrances import coming_and_going, found_late, hasty_share, in_passing
from .episodes import ANYTHING, Mark
from .stitching import frozen, stitch
from .strokes import LEAD_S
from .variation import Piece, Repertoire, around_palm

_LOOSENESS = np.array([0.6] + [0.5, 0.7, 1.0, 1.3] * 5, np.float32)[:, None]
_SIDEWAYS = ("swipe_left", "swipe_right")
_STRAIGHT = (*_SIDEWAYS, "swipe_up", "swipe_down")
_LOST_STEPS = 8
"""The spotter goes on for a while after the hand has gone."""
_REFOUND_STEPS = 8
"""A hand that is seen again within these after a stroke has stopped there."""
_LEAST_CROSSING_PALMS = 2.2


@dataclass(frozen=True)
class Visit:
    """One hand, from the step in which it is found until after it has gone."""

    steps: Steps
    marks: list[Mark]


def _choose_view(piece: Piece, rng: np.random.Generator) -> tuple[Array, bool]:
    """Corners around the palm's path, and whether they cut it: a near sweep runs from edge to edge."""
    path = skeleton.palm_centre(piece.joints)
    low = np.nanmin(path, axis=0)
    high = np.nanmax(path, axis=0)
    margins = np.exp(rng.normal(rng.uniform(-0.5, 1.6), 0.6, (2, 3))) - 0.1
    travel = high[X] - low[X]
    labels = {mark.label for mark in piece.marks}
    is_cut = len(labels) == 1 and labels < set(_SIDEWAYS) and travel > _LEAST_CROSSING_PALMS and rng.random() < 0.45
    if is_cut:
        spare = min(travel - _LEAST_CROSSING_PALMS, 0.4 * travel) / 2
        margins[:, X] = np.where(rng.random(2) < 0.7, rng.uniform(-spare, 0.1, 2), rng.uniform(0, 0.4 * travel, 2))
    view = np.array([low - margins[0], high + margins[1]], np.float32)
    # No camera is nearer than a view of about three palms by two.
    missing = np.maximum((2.6, 1.8, 0) - (view[1] - view[0]), 0)
    share = rng.random(3)
    return (view + np.array([-share * missing, (1 - share) * missing])).astype(np.float32), bool(is_cut)


def _at_the_edges(joints: Array, view: Array, rng: np.random.Generator) -> Array:
    """A hand that is partly outside gets a shrunken, trembling skeleton, and then none."""
    palm = skeleton.palm_centre(joints)
    inside = np.minimum(palm - view[0], view[1] - palm)[:, :2].min(axis=1)
    if rng.random() < 0.6 and (near := inside < 0.8).any():
        outside = (1 - inside[near] / 0.8).clip(0, 1)[:, None, None]
        local = around_palm(joints[near])
        tremble = rng.standard_normal((len(local), 1, 3), np.float32) * _LOOSENESS**2 * rng.uniform(0, 0.15)
        joints[near] += outside * (tremble - local * rng.uniform(0, 0.45, 3))
    joints[inside < -rng.uniform(0.05, 0.4)] = np.nan
    return joints


def _another_tracker(joints: Array, marks: list[Mark], rng: np.random.Generator) -> Array:
    """Jitter, wobble, a lower frame rate, lost frames and a different sense of depth."""
    if rng.random() < 0.85:
        jitter = rng.random((len(joints) + 2, *joints.shape[1:]), np.float32) - np.float32(0.5)
        wobble = (jitter[2:] + jitter[1:-1] + jitter[:-2])[::-1]
        noise = jitter[2:] * np.float32(rng.exponential(0.033)) + wobble * np.float32(rng.exponential(0.026))
        joints = joints + noise * (_LOOSENESS * np.array([1, 1, 1.7], np.float32))
    from_wrist = joints - joints[:, :1]
    depth = from_wrist[..., 2] + np.hypot(from_wrist[..., 0], from_wrist[..., 1]) * rng.normal(-0.05, 0.12)
    joints[..., 2] = depth * np.exp(rng.normal(0.05, 0.3)) * (rng.random() < 0.96)
    step_s = np.arange(len(joints)) / RATE_HZ
    if rng.random() < 0.25:
        frame_s = np.arange(0, step_s[-1] + 0.15, rng.uniform(0.06, 0.12))
        frames = at_steps(step_s, joints, frame_s)
        # Some cameras repeat their last picture.
        stutters = rng.random() < 0.35
        joints = (
            frames[np.searchsorted(frame_s, step_s, "right") - 1] if stutters else at_steps(frame_s, frames, step_s)
        )
    if rng.random() < 0.3 and len(joints) > 2:
        # Trackers lose fast hands, or stay behind and then jump after them.
        speed = np.nan_to_num(np.abs(np.diff(joints[:, skeleton.INDEX_TIP, :2], axis=0)).sum(axis=1)) + 0.03
        for first in np.searchsorted(speed.cumsum(), rng.random(1 + len(joints) // 90) * speed.sum()):
            if rng.random() < 0.75:
                joints[first + 1 : first + 1 + rng.integers(1, 7)] = np.nan
            else:
                joints[first + 1 : first + 1 + rng.integers(1, 4)] = joints[first]
    for mark in marks:
        # They also lose a turning hand while they see it edge on.
        found = round(mark.earliest_s * RATE_HZ)
        if mark.label.startswith("rotate") and 10 < found < len(joints) - 2 and rng.random() < 0.15:
            joints[found - rng.integers(2, 8) : found] = np.nan
    return joints


def _is_slow_swipe(mark: Mark) -> bool:
    least_s = 0.3 if mark.label in _SIDEWAYS else 0.7
    return mark.label in _STRAIGHT and mark.earliest_s - mark.start_s - LEAD_S > least_s


def _as_seen(mark: Mark, seen: Array) -> Mark:
    """A gesture that was mostly hidden cannot be asked for."""
    stroke = seen[max(int((mark.start_s + LEAD_S) * RATE_HZ), 0) : max(int(mark.earliest_s * RATE_HZ) + 2, 0)]
    if len(stroke) and stroke.mean() > (0.5 if mark.label in _STRAIGHT else 0.3):
        return mark
    return replace(mark, label=ANYTHING, earliest_s=mark.start_s, latest_s=max(mark.latest_s, mark.undone_s))


def seen_to_stop(marks: list[Mark], seen: Array) -> Iterator[Mark]:
    """A hand that goes down and is not seen again has only been lowered."""
    for mark in marks:
        if mark.label != "swipe_down":
            yield mark
        elif (later := seen[max(round(mark.earliest_s * RATE_HZ), 0) + 1 :][:_REFOUND_STEPS]).any():
            unseen_s = int(later.argmax()) / RATE_HZ
            yield replace(mark, earliest_s=mark.earliest_s + unseen_s, latest_s=mark.latest_s + unseen_s)


def film_visit(repertoire: Repertoire, rng: np.random.Generator) -> Visit:
    while True:
        piece = stitch(repertoire, rng)
        is_hasty = rng.random() < hasty_share(piece)
        may_come_and_go = True
        if is_hasty and piece.marks:
            piece = in_passing(piece, rng)
        elif piece.marks and _is_slow_swipe(piece.marks[0]) and rng.random() < 0.25:
            piece = found_late(piece, rng)
            may_come_and_go = False
        if skeleton.is_seen(piece.joints).sum() < 4:
            continue
        view, is_cut = _choose_view(piece, rng)
        if may_come_and_go and (not is_cut or rng.random() < 0.5):
            piece = coming_and_going(piece, view, repertoire, rng, is_hasty=is_hasty)
        joints = _another_tracker(_at_the_edges(piece.joints.copy(), view, rng), piece.marks, rng)
        if len(found := np.flatnonzero(skeleton.is_seen(joints))) >= 4:
            break
    # After a long gap it would be another hand.
    last = found[np.argmax(np.append(np.diff(found) >= FORGET_S * RATE_HZ, True))]
    joints = np.concatenate([joints[found[0] : last + 1], frozen(joints[last] * np.nan, _LOST_STEPS)])
    images = piece.images[found[0] : last + 1] + [{}] * _LOST_STEPS
    seen = skeleton.is_seen(joints)
    marks = [_as_seen(mark.delayed(-found[0] / RATE_HZ), seen) for mark in piece.marks]
    marks = list(seen_to_stop(marks, seen))
    if rng.random() < 0.5:
        joints[..., X] *= -1
        view[:, X] = -view[::-1, X]
        marks = [mark.flipped() for mark in marks]
        images = [each and {name: image[:, ::-1] for name, image in each.items()} for each in images]
    return Visit(Steps(joints, np.broadcast_to(view, (len(joints), *view.shape)), images), marks)
