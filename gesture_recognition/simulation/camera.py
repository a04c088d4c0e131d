"""A camera that films the synthetic hand, unmirrored, as a RealSense would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import SettingsError, suggest
from ..core.frames import NS_PER_S, Array, Frame, Hand, Intrinsics
from ..core.labels import mirror_label
from ..core.truth import Truth
from .hand import CAMERA, X, Y, Z, film, joints_of
from .motion import Motion, pose
from .render import backdrop, render
from .styles import POSE_SHAPES, STYLES, UNTRAINED_STYLES, Chooser, perform

DEMO = ("swipe_right", "swipe_left", "swipe_up", "grab", "expand", "swipe_v", "shake")
FRAME_ID = "camera_color_optical_frame"
_HOLD_S = 1.6
TREMOR_M = 0.0004
"""No living hand is quite still, and one that is counts as a frozen picture."""
_HOME = pose(None, {Y: 0.08, Z: 0.75})


def choreograph(labels: Sequence[str], choose: Chooser | None = None) -> Motion:
    """Each gesture or pose in the middle of the view, with an unhurried move to a gesture's ready pose before it."""
    choose = choose or Chooser()
    motion = None
    styles = STYLES | UNTRAINED_STYLES
    for label in labels:
        if label in POSE_SHAPES:
            held = POSE_SHAPES[label][0] + _HOME
            motion = motion or Motion(held)
            motion.move_to(held, 0.4)
            motion.wait(_HOLD_S)
            continue
        if label not in styles:
            raise SettingsError(f"The synthetic hand cannot '{label}'. {suggest(label, [*styles, *POSE_SHAPES])}")
        style = styles[label](choose)
        reach = np.cumsum([pose(), *(change for change, _ in style.strokes)], axis=0)[:, [X, Y]]
        middle = (reach.min(axis=0) + reach.max(axis=0)) / 2
        ready = style.ready + _HOME - pose(None, {X: middle[0], Y: middle[1]})
        if motion is None:
            motion = Motion(ready)
        else:
            motion.move_to(ready, 1.8)
        motion.wait(0.9)
        perform(motion, label, style, choose)
        motion.wait(0.6)
    return motion or Motion(pose("open") + _HOME)


@dataclass(frozen=True)
class SyntheticCamera:
    motion: Motion
    size: tuple[int, int] = (640, 480)
    rate_hz: float = 30.0
    left_hand: bool = False
    """The mirror image of `motion`, so its left and right swap too."""

    @property
    def intrinsics(self) -> Intrinsics:
        focal = CAMERA.fx * self.size[1] / 480
        return Intrinsics(focal, focal, (self.size[0] - 1) / 2, (self.size[1] - 1) / 2)

    def truths(self) -> list[Truth]:
        return [
            Truth(mirror_label(span.label) if self.left_hand else span.label, span.start_s - 0.2, span.end_s + 0.1)
            for span in self.motion.spans
        ]

    def points_m(self, time_s: float) -> Array:
        joints: Array = joints_of(self.motion.at(np.array([time_s])))[0]
        joints += TREMOR_M * np.sin(np.array([19, 23, 0]) * time_s)
        return joints if self.left_hand else joints * (-1, 1, 1)

    def frames(self, *, images: bool = True, hands: bool = False) -> Iterator[Frame]:
        """With `hands`, each frame has the true joints, so that no tracker is needed."""
        background = backdrop(self.size)
        camera = self.intrinsics
        side = "left" if self.left_hand else "right"
        for time_s in np.arange(0, self.motion.now_s + 0.5, 1 / self.rate_hz).tolist():
            points_m = self.points_m(time_s)
            colour, depth_mm = render([points_m], camera, background) if images else (None, None)
            known = (Hand(0, film(points_m, camera), side, 1.0, points_m.astype(np.float32)),)
            stamp_ns = round((time_s + 1) * NS_PER_S)
            yield Frame(stamp_ns, self.size, colour, depth_mm, camera, known if hands else None, frame_id=FRAME_ID)
