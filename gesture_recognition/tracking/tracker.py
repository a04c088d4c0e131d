"""Following hands from frame to frame, and running each network only when it can learn something."""

import itertools
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from pydantic import Field

from ..core.frames import NS_PER_S, Array, Frame, Hand
from ..core.settings import Settings
from ..preprocessing.skeleton import palm_centre, palm_size
from .metric import with_metric_joints
from .networks import Landmarker, PalmDetector, Sighting
from .patches import Patch
from .regions import Region, around_joints
from .scene import Scene
from .weights import networks_folder

_PRESENT = 0.5
_SAME_HAND_OVERLAP = 0.5
_REMEMBER_S = 1.2
"""A hand found again within this long keeps its id."""
_CHASE_S = 0.4
"""A hand just lost is searched for in every frame."""
_SEARCH_S, _SECOND_HAND_SEARCH_S, _STILL_SCENE_SEARCH_S = 0.09, 0.39, 2.0
_REFRESH_S = 0.5
_MOVING, _RUSHING = 0.25, 2.0
"""Speeds in regions a second; a region is about two and a half palms."""
_HANDEDNESS_LOOKS = 150
"""A hand that points at the camera can pass for the other one for a second or two."""
_FLOW_S = 0.11
"""How long optical flow may stand in for the network."""


class TrackerSettings(Settings):
    max_hands: int = Field(2, ge=1, le=2, description="How many hands to follow.")
    networks_folder: str = Field("", description="Where the two hand networks are kept; empty for the user's cache.")


@dataclass
class _Followed:
    id: int
    sighting: Sighting
    """The network's last, with the time and the picture of that look."""
    looked_s: float
    patch: Patch
    pixels: Array
    seen_s: float
    is_settled: bool = False
    """A palm's box frames a hand loosely, so a new hand needs a second look."""
    looks: int = 0
    rightness: float = 0.0
    velocity: Array | float = 0.0
    has_moved: bool = False
    """Since the frame before."""

    @property
    def region(self) -> Region:
        return self.patch.region

    def accept(self, sighting: Sighting, colour: Array, now_s: float) -> None:
        self.sighting, self.pixels, self.looked_s, self.seen_s = sighting, sighting.pixels, now_s, now_s
        self.patch = Patch(colour, around_joints(sighting.pixels))
        self.looks += 1
        self.rightness += (sighting.rightness - self.rightness) / min(self.looks, _HANDEDNESS_LOOKS)

    def coast(self, colour: Array, now_s: float) -> bool:
        """Follow the hand into this frame without the network, if that can be trusted."""
        age_s = now_s - self.looked_s
        if not self.is_settled or age_s > _REFRESH_S or np.abs(self.velocity).max() > _RUSHING * self.region.side:
            return False
        patch = Patch(colour, self.region)
        if patch.looks_like(self.patch):
            self.pixels, self.velocity = self.sighting.pixels, 0.0
        elif age_s < _FLOW_S and (carried := patch.carry(self.sighting.pixels, self.patch)) is not None:
            self.pixels = carried
        else:
            return False
        self.seen_s = now_s
        return True


class HandTracker:
    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        # On images this small OpenCV's other threads only spin, which adds a third to the CPU.
        cv2.setNumThreads(1)
        folder = networks_folder(self.settings.networks_folder)
        self._palms, self._landmarker = PalmDetector(folder), Landmarker(folder)
        self._ids = itertools.count()
        self.reset()

    def reset(self) -> None:
        self._followed: list[_Followed] = []
        self._lost: list[_Followed] = []
        self._scene: Scene | None = None
        self._searched: tuple[Scene, float] | None = None
        self._origin_ns, self._stamp_ns, self._size = 0, 0, (0, 0)

    def process(self, frame: Frame) -> Frame:
        """The frame, with its hands and the camera's movement filled in."""
        if frame.colour is None:
            return replace(frame, hands=())
        if self._scene is None or frame.stamp_ns < self._stamp_ns or frame.size != self._size:
            self.reset()
            self._origin_ns = frame.stamp_ns
        self._stamp_ns, self._size = frame.stamp_ns, frame.size
        colour, now_s = frame.colour, (frame.stamp_ns - self._origin_ns) / NS_PER_S
        self._lost = [hand for hand in self._lost if now_s - hand.seen_s < _REMEMBER_S]

        followed, self._followed = self._followed, []
        for hand in followed:
            before, elapsed_s = hand.pixels, now_s - hand.seen_s
            kept = self._follow(hand, colour, now_s) and not self._is_followed(hand.sighting)
            hand.has_moved = math.hypot(*(hand.pixels[9] - before[9])[:2]) > _MOVING * hand.region.side * elapsed_s
            (self._followed if kept else self._lost).append(hand)
        scene, shift = Scene(colour), (0.0, 0.0)
        if self._is_search_due(scene, now_s):
            self._searched = scene, now_s
            self._search(colour, now_s)
        # Only a hand that moves in the image needs explaining.
        if self._scene is not None and any(hand.has_moved for hand in followed):
            shift = scene.shift_since(self._scene, [hand.region for hand in followed])
        self._scene = scene
        hands = tuple(_report(hand, mirrored=frame.mirrored) for hand in self._followed)
        return with_metric_joints(replace(frame, hands=hands, camera_shift=shift))

    def _follow(self, hand: _Followed, colour: Array, now_s: float) -> bool:
        if hand.coast(colour, now_s):
            return True
        elapsed_s = max(now_s - hand.looked_s, 1e-3)
        # Looking where the hand is going keeps a fast swipe in view.
        ahead = hand.region.centre + 0.7 * hand.velocity * min(elapsed_s, 0.07)
        sighting = self._landmarker.look(colour, replace(hand.region, centre=ahead))
        if not sighting.score >= _PRESENT:
            return False
        hand.velocity, hand.is_settled = palm_centre(sighting.pixels - hand.sighting.pixels)[:2] / elapsed_s, True
        hand.accept(sighting, colour, now_s)
        return True

    def _is_followed(self, sighting: Sighting) -> bool:
        """Tracks slide onto one hand when hands cross, and folded fingers can pass for a small hand."""
        pairs = (np.array([sighting.pixels, hand.sighting.pixels]) for hand in self._followed)
        return any(np.linalg.norm(palm_centre(p[0] - p[1])[:2]) < 0.6 * palm_size(p).max() for p in pairs)

    def _is_search_due(self, scene: Scene, now_s: float) -> bool:
        if len(self._followed) >= self.settings.max_hands:
            return False
        if self._searched is None or any(now_s - hand.seen_s < _CHASE_S for hand in self._lost):
            return True
        searched, then_s = self._searched
        if now_s - then_s < (_SECOND_HAND_SEARCH_S if self._followed else _SEARCH_S):
            return False
        regions = [hand.region for hand in self._followed]
        return now_s - then_s >= _STILL_SCENE_SEARCH_S or scene.changed_since(searched, regions)

    def _search(self, colour: Array, now_s: float) -> None:
        for region in self._palms.find(colour, self.settings.max_hands):
            full = len(self._followed) >= self.settings.max_hands
            if full or any(region.overlap(hand.region) > _SAME_HAND_OVERLAP for hand in self._followed):
                continue
            sighting = self._landmarker.look(colour, region)
            if sighting.score >= _PRESENT and not self._is_followed(sighting):
                hand = self._reclaim(sighting, now_s)
                hand = hand or _Followed(
                    next(self._ids), sighting, now_s, Patch(colour, region), sighting.pixels, now_s
                )
                hand.accept(sighting, colour, now_s)
                hand.is_settled, hand.velocity = False, 0.0
                self._followed.append(hand)

    def _reclaim(self, sighting: Sighting, now_s: float) -> _Followed | None:
        """The nearest lost hand that could have got there."""

        def palms_away(hand: _Followed) -> float:
            way = palm_centre(sighting.pixels - hand.sighting.pixels)[:2]
            return float(np.linalg.norm(way) / palm_size(hand.sighting.pixels))

        def could_be(hand: _Followed) -> bool:
            # Handedness is unsure in odd poses, so it only rules out a hand that is far off too.
            other_side = hand.rightness * sighting.rightness < -0.5
            return palms_away(hand) < (2 if other_side else min(3 + 20 * (now_s - hand.seen_s), 7))

        hand = min(filter(could_be, self._lost), key=palms_away, default=None)
        self._lost = [other for other in self._lost if other is not hand]
        return hand


def _report(followed: _Followed, *, mirrored: bool) -> Hand:
    side = "right" if (followed.rightness > 0) != mirrored else "left"
    return Hand(followed.id, followed.pixels, side, followed.sighting.score)
