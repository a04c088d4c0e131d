"""What the page draws, in shares of the image: the picture, skeletons, trails and animations."""

import base64
from typing import Any

import cv2
import numpy as np

from ..core.errors import SettingsError
from ..core.frames import NS_PER_S, Array, Frame, Point
from ..core.labels import gesture_of
from ..display.overlay import backdrop_of
from ..models.model import Model
from ..pipeline import Result
from ..preprocessing.motion import RATE_HZ
from ..preprocessing.skeleton import is_seen, palm_centre
from ..recognition.holds import Phase
from ..simulation.camera import choreograph
from ..simulation.hand import film, joints_of

_WIDEST = 960
_JPEG_QUALITY = 70
_READY_S = 0.5
"""Of the synthetic hand's wait before a gesture, this much is left out."""


def _listed(values: Array) -> Any:
    return np.nan_to_num(values.astype(float)).round(4).tolist()


def picture(frame: Frame) -> str:
    image = backdrop_of(frame, min(_WIDEST / max(frame.size), 1))
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    return base64.b64encode(jpeg.tobytes()).decode()


def hands(result: Result) -> list[dict[str, Any]]:
    size = result.frame.size
    held = {pose.event.hand_id: pose.label for pose in result.poses if pose.phase != Phase.ENDED}
    held |= {dial.event.hand_id: f"dial {dial.value:+.2f}" for dial in result.dials if dial.phase != Phase.ENDED}
    drawn = []
    for history in result.histories:
        last = history.last
        recent = history.between(last.stamp_ns - NS_PER_S, last.stamp_ns)
        trail = palm_centre(np.stack([sample.hand.pixels for sample in recent]))
        drawn.append(
            {
                "id": last.hand.id,
                "joints": _listed(last.hand.pixels[:, :2] / size),
                "trail": _listed(trail[:, :2] / size),
                "caption": last.outside or last.doubt or held.get(last.hand.id, ""),
                "counts": not (last.outside or last.doubt),
            }
        )
    return drawn


def place(frame: Frame | None, point_m: Point) -> list[float] | None:
    """Where a point is in the image, or in which direction beyond its edge."""
    if not (frame and frame.intrinsics and np.isfinite(point_m).all()):
        return None
    ahead = np.array([*point_m[:2], max(point_m[2], 0.01)])
    shares: list[float] = _listed(frame.intrinsics.project(ahead) / frame.size)
    return shares


def animation(joints: Array) -> Any:
    """(T, 21, 3) joints at the steps' rate, fitted into a unit square."""
    points = joints[is_seen(joints)][..., :2]
    low = points.min(axis=(0, 1))
    high = points.max(axis=(0, 1))
    return _listed((points - (low + high) / 2) / max((high - low).max(), 1e-6) + 0.5)


def demonstration(model: Model, label: str) -> Any:
    """By the user's own take if there is one, and else by the synthetic hand."""
    taught = [example.joints for example in (*model.taught_gestures, *model.taught_poses) if example.label == label]
    if taught and not gesture_of(label):
        return animation(taught[-1])
    if label not in (*model.description.gestures, *model.description.poses):
        raise SettingsError("The model has no such label.")
    motion = choreograph([gesture_of(label) or label])
    return animation(film(joints_of(motion.at(np.arange(_READY_S, motion.now_s, 1 / RATE_HZ)))))
