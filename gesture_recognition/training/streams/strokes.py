"""Finding the stroke in a recorded gesture, and staging it again with a hold, a return and repeats."""

import itertools
from dataclasses import replace

import numpy as np

from ...core.clips import Clip
from ...core.frames import Array
from ...preprocessing import skeleton
from ...preprocessing.inputs import HAND_CROP
from ...preprocessing.motion import RATE_HZ
from .episodes import Episode, Mark

LEAD_S = 0.3
"""An event starts this long before its stroke, so that the classifier sees the hand at rest."""
PATIENCE_S = 0.3
"""How long after its stroke a gesture may be announced."""
_HEADINGS = {"swipe_right": (1, 0), "swipe_left": (-1, 0), "swipe_down": (0, 1), "swipe_up": (0, -1)}
_OPENINGS = {"expand": 1, "grab": -1}
_LEAST_TRAVEL_PALMS = 1.2
_LEAST_OPENING_PALMS = 0.55


def hold_s(label: str, rng: np.random.Generator) -> float:
    """How long a hand stays out before it returns. An open hand that closes after a pause has grabbed."""
    return float(rng.random() ** 1.5 * (0.25 if label == "expand" else 1.25))


def rest_s(held_s: float, rng: np.random.Generator) -> float:
    """How long it rests before a repeat: mostly longer than it stayed out."""
    return float(rng.uniform(0, 0.4) if held_s < 0.2 and rng.random() < 0.4 else held_s * 0.7 + rng.uniform(0.2, 1.4))


def cut_clip_episode(clip: Clip) -> Episode:
    """A clip that holds one gesture, with its wind-up and perhaps its return stroke."""
    length_s = float(clip.time_s[-1])
    # Nothing tells how long a shake will go on, so it is announced when it stops.
    earliest = 0.85 if clip.label == "shake" else 0.58
    latest_s = length_s + PATIENCE_S
    return Episode(clip, (Mark(clip.label, 0.0, earliest * length_s, latest_s, latest_s),))


def _find_stroke(clip: Clip) -> Array | None:
    """When the largest movement of the label's kind starts, is mostly done, and ends."""
    seen = skeleton.is_seen(clip.joints)
    if seen.sum() < 4 or clip.label not in _HEADINGS | _OPENINGS:
        return None
    joints = skeleton.normalise(clip.joints[seen])
    if clip.label in _HEADINGS:
        measure = joints[:, [skeleton.MIDDLE_BASE, skeleton.INDEX_TIP], :2].mean(axis=1) @ _HEADINGS[clip.label]
    else:
        measure = skeleton.describe(joints).gaps[:, 1 : len(skeleton.TIPS)].mean(axis=1) * _OPENINGS[clip.label]
    peak = int((measure - np.minimum.accumulate(measure)).argmax())
    trough = int(measure[: peak + 1].argmin())
    progress = measure[trough : peak + 1] - measure[trough]
    time_s = clip.time_s[seen][trough : peak + 1]
    least = _LEAST_TRAVEL_PALMS if clip.label in _HEADINGS else _LEAST_OPENING_PALMS
    if progress[-1] < least or np.diff(time_s).max() > 0.45:
        return None
    start = np.flatnonzero(progress < 0.05 * progress[-1])[-1]
    stroke_s: Array = time_s[[start, *((progress >= share * progress[-1]).argmax() for share in (0.75, 0.97))]]
    return stroke_s


def stroke_episodes(clips: list[Clip]) -> list[Episode]:
    """The clips in which the hand was seen to do what the label says."""
    episodes = []
    for clip in clips:
        if (stroke := _find_stroke(clip)) is not None:
            start_s, done_s, end_s = stroke.tolist()
            mark = Mark(clip.label, start_s - LEAD_S, done_s, end_s + PATIENCE_S, max(clip.time_s[-1], end_s))
            episodes.append(Episode(clip, (mark,)))
    return episodes


def openings(clips: list[Clip]) -> list[Episode]:
    """Recorded grabs as `expand`: each one's return, and each played backwards.

    Otherwise a real tracked fist would only ever be seen to open when that is no gesture.
    """
    grabs = [replace(clip, label="expand") for clip in clips if clip.label == "grab"]
    backwards = [replace(clip, time_s=clip.time_s[-1] - clip.time_s[::-1], joints=clip.joints[::-1]) for clip in grabs]
    return stroke_episodes(grabs + backwards)


def restaged(episode: Episode, rng: np.random.Generator) -> Episode:
    """One of `stroke_episodes` at another pace, held, played backwards as its return, and perhaps repeated."""
    clip = episode.clip
    (mark,) = episode.marks
    start_s = mark.start_s + LEAD_S
    end_s = mark.latest_s - PATIENCE_S
    stroke_s = (end_s - start_s) * np.exp(rng.uniform(-0.3, 0.8 if clip.label in _HEADINGS else 0.5))
    stroke_s = min(stroke_s, 2.5)
    done = (mark.earliest_s - start_s) / (end_s - start_s)
    # Each knot is a time in the new episode, and the time in the recording that is shown then.
    knots = [(0.0, max(start_s - 0.1, 0)), (rng.uniform(0.1, 0.9), start_s)]
    marks = []
    for repeats_left in reversed(range(rng.choice([1, 1, 2, 3]))):
        now_s = knots[-1][0]
        held_s = hold_s(clip.label, rng)
        back_s = now_s + stroke_s + held_s + stroke_s * rng.uniform(0.85, 1.7)
        knots += [(now_s + stroke_s, end_s), (now_s + stroke_s + held_s, end_s + 0.03), (back_s, start_s)]
        knots.append((back_s + (rest_s(held_s, rng) if repeats_left else 0.2), start_s))
        marks.append(Mark(clip.label, now_s - LEAD_S, now_s + done * stroke_s, now_s + stroke_s + PATIENCE_S, back_s))
    time_s = np.arange(0, knots[-1][0], 1 / RATE_HZ)
    shown_s = np.interp(time_s, *np.transpose(knots)).clip(max=clip.time_s[-1])
    images = {name: stack[spread(shown_s, clip, HAND_CROP)] for name, stack in clip.images.items()}
    joints = skeleton.resample(clip.time_s, clip.joints, shown_s)
    return Episode(replace(clip, time_s=time_s, joints=joints, images=images), tuple(marks))


def spread(time_s: Array, clip: Clip, name: str) -> Array:
    """Which of a clip's images shows each time."""
    count = len(clip.images[name])
    index: Array = np.rint(time_s / clip.time_s[-1] * count * (1 - 1 / len(clip.time_s))).astype(int)
    return index.clip(max=count - 1)


def cued_episode(clip: Clip) -> Episode:
    """The stroke is where the hand first gets most of the way from its resting pose."""
    at_s = np.arange(0, min(clip.time_s[-1], 2.2), 0.04)
    joints = skeleton.normalise(skeleton.resample(clip.time_s, clip.joints, at_s))[..., :2]
    distance = np.linalg.norm(joints - np.median(joints[:8], axis=0), axis=-1).mean(axis=1)
    distance = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(distance, 1), 3), axis=1)
    done = int((distance > 0.7 * distance.max()).argmax())
    onset = np.flatnonzero(np.append(True, distance[1:done] < 0.25 * distance.max()))[-1]
    back = np.flatnonzero(distance > 0.25 * distance.max())[-1]
    # A stroke that ended out of sight cannot be known before the hand is back.
    seen_s = clip.time_s[skeleton.is_seen(clip.joints)]
    done_s = float(seen_s[min(np.searchsorted(seen_s, at_s[done]), len(seen_s) - 1)])
    return Episode(clip, (Mark(clip.label, at_s[onset] - LEAD_S, done_s, done_s + 0.45, at_s[back]),))


def in_pairs(episodes: list[Episode]) -> list[Episode]:
    """Each cue with the next, as recorded, so that a gesture is also seen after a true rest."""
    pairs = []
    for first, second in itertools.pairwise(episodes):
        offset_s = float(first.clip.time_s[-1] + np.median(np.diff(first.clip.time_s)))
        time_s = np.concatenate([first.clip.time_s, second.clip.time_s + offset_s])
        clip = replace(first.clip, time_s=time_s, joints=np.concatenate([first.clip.joints, second.clip.joints]))
        pairs.append(Episode(clip, (*first.marks, second.marks[0].delayed(offset_s))))
    return pairs
