"""The same streams, as a less obliging camera, tracker or person would have made them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from streams import SIZE, Stream

from gesture_recognition.core.labels import mirror_label
from gesture_recognition.preprocessing import skeleton
from gesture_recognition.simulation.render import sketch_depth
from gesture_recognition.sources.landmarks import mirror_pixels
from gesture_recognition.training.augmentation import punch_holes


def refilmed(stream: Stream, rate_hz: float) -> Stream:
    """Another frame rate, with stamps that jitter by a fifth of a frame and 5% of frames lost."""
    rng = np.random.default_rng(0)
    ticks = np.arange(stream.time_s[-1] * rate_hz)
    time_s = np.append(0, (ticks + rng.uniform(-0.2, 0.2, len(ticks)))[1:][rng.random(len(ticks) - 1) > 0.05])
    time_s /= rate_hz
    joints = skeleton.resample(stream.time_s, stream.joints, time_s, max_gap_s=0.11)
    nearest = np.searchsorted(stream.time_s, time_s).clip(max=len(stream.time_s) - 1)
    crops = stream.crops and [stream.crops[index] for index in nearest]
    return replace(stream, time_s=time_s, joints=joints, crops=crops)


def other_hand(stream: Stream) -> Stream:
    return replace(
        stream,
        joints=mirror_pixels(stream.joints, SIZE[0]),
        truths=[replace(truth, label=mirror_label(truth.label)) for truth in stream.truths],
        crops=stream.crops and [crop if crop is None else crop[:, ::-1] for crop in stream.crops],
    )


def at_distance(stream: Stream, metres: float, jitter_pixels: float = 0.5) -> Stream:
    """The hand at the size that a 640x480 camera sees it, with some more jitter."""
    scale = 560 * skeleton.PALM_SIZE_M / metres / np.nanmedian(skeleton.palm_size(stream.joints))
    centre = np.nanmedian(stream.joints, axis=(0, 1)) * (1, 1, 0)
    jitter = np.random.default_rng(0).normal(0, jitter_pixels, stream.joints.shape)
    return replace(stream, joints=(stream.joints - centre) * scale + (SIZE[0] / 2, SIZE[1] / 2, 0) + jitter)


def holed(stream: Stream) -> Stream:
    rng = np.random.default_rng(0)
    return replace(stream, crops=stream.crops and [punch_holes(np.array([c]), 0.3, rng)[0] for c in stream.crops])


def with_drawn_depth(stream: Stream) -> Stream:
    """No recording of idle hands has depth, so it is drawn from the joints."""
    crops = [None if np.isnan(joints[0, 0]) else sketch_depth(joints, 50) for joints in stream.joints]
    return replace(stream, crops=crops)


def lost_mid_gesture(stream: Stream) -> Stream:
    """Four frames go missing at each gesture's fastest moment."""
    joints = stream.joints.copy()
    speed = np.nan_to_num(np.abs(np.diff(joints[..., :2], axis=0)).mean(axis=(1, 2)))
    for truth in stream.truths:
        first, last = np.searchsorted(stream.time_s, [truth.start_s, truth.end_s or truth.start_s + 1])
        fastest = first + int(speed[first : max(last, first + 1)].argmax())
        joints[fastest - 1 : fastest + 3] = np.nan
    return replace(stream, joints=joints)


HARDSHIPS: dict[str, Callable[[Stream], Stream]] = {
    "as they are": lambda stream: stream,
    "the other hand": other_hand,
    "10 Hz, jitter, lost frames": lambda stream: refilmed(stream, 10),
    "15 Hz, likewise": lambda stream: refilmed(stream, 15),
    "90 Hz, likewise": lambda stream: refilmed(stream, 90),
    "at 2 m": lambda stream: at_distance(stream, 2),
    "30% of depth in holes": holed,
    "no depth": lambda stream: replace(stream, crops=None),
    "lost for 4 frames mid-gesture": lost_mid_gesture,
}
