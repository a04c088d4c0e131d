"""Which hands are in view: following the known ones, and searching for others on a budget."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
from pydantic import Field

from ..core.frames import NS_PER_S, Frame, Hand
from ..core.settings import Mounting
from ..core.timeline import Timeline
from ..preprocessing.skeleton import palm_centre, palm_size
from .following import PRESENT, WINDOW_PALMS, Followed, rise
from .metric import with_metric_joints
from .networks import Networks, Sighting
from .picture import Picture
from .regions import Region
from .scene import Scene
from .search import Look, Search
from .weights import networks_folder

_SAME_HAND_OVERLAP = 0.4
_PLAINLY_PRESENT = 0.85
"""Windows see much clutter from close up, so what they find must be surer, and be seen twice."""
_REMEMBER_S = 1.2
"""A hand found again within this long keeps its id."""
_CHASE_S = 0.4
"""A hand just lost is searched for in every frame."""
_BUDGET_MS_PER_S = 42.0
"""For all the networks together, at their nominal costs. Searching gets what following leaves."""
_LEAST_SEARCH_MS_PER_S = 12.0
_MOST_SAVED_MS = 40.0
_MOST_MS_A_FRAME = 9.0
_ANCHOR_S = 0.3
_STILL_CAMERA_S = 0.09
_SETTLED_CAMERA_S = 1.0
_HANGING = -0.2
_RAISED = 0.3
_RESTING_S = 1.5


class TrackerSettings(Mounting):
    max_hands: int = Field(2, ge=1, le=2, description="How many hands to follow.")
    networks_folder: str = Field("", description="Where the hand networks are kept; empty for the user's cache.")


class HandTracker:
    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        # On images this small OpenCV's other threads only spin, which adds a third to the CPU.
        cv2.setNumThreads(1)
        self._networks = Networks(networks_folder(self.settings.networks_folder))
        self._ids = itertools.count()
        self.reset()

    def reset(self) -> None:
        self._followed: list[Followed] = []
        self._lost: list[Followed] = []
        self._scene: Scene | None = None
        self._anchor: tuple[Scene, float] | None = None
        """The view that the camera's movement is measured from."""
        self._shift_due_s = 0.0
        self._shifted_s = -_SETTLED_CAMERA_S
        self._search: Search | None = None
        self._timeline = Timeline()
        self._origin_ns = 0
        self._stamp_ns = 0
        self._size = (0, 0)
        self._saved_ms = _MOST_SAVED_MS
        self._following_ms_per_s = 0.0

    def process(self, frame: Frame) -> Frame:
        """The frame, with its hands and the camera's movement filled in."""
        if frame.colour is None:
            return replace(frame, hands=())
        stamp_ns = self._timeline.steady_ns(frame.stamp_ns)
        if self._scene is None or stamp_ns < self._stamp_ns or frame.size != self._size:
            self.reset()
            stamp_ns = self._origin_ns = self._stamp_ns = self._timeline.steady_ns(frame.stamp_ns)
        elapsed_s = min((stamp_ns - self._stamp_ns) / NS_PER_S, 1)
        self._stamp_ns = stamp_ns
        self._size = frame.size
        now_s = (stamp_ns - self._origin_ns) / NS_PER_S
        picture = Picture(frame.colour)
        before = list(self._followed)

        spent_ms = self._networks.spent_ms
        self._follow(picture, now_s)
        self._following_ms_per_s += self._networks.spent_ms - spent_ms - self._following_ms_per_s * elapsed_s
        earned_ms = max(_BUDGET_MS_PER_S - self._following_ms_per_s, _LEAST_SEARCH_MS_PER_S) * elapsed_s
        self._saved_ms = min(self._saved_ms + earned_ms, _MOST_SAVED_MS)
        self._find_more(picture, now_s)

        shift = (0.0, 0.0)
        # Only a hand that moves in the image needs explaining. A slow one moves in steps, and so must its background.
        has_moved = any(hand.has_moved for hand in before)
        # A camera that was still is checked less often; what it moved meanwhile is reported then.
        if self._anchor and has_moved and now_s >= self._shift_due_s:
            shift = picture.scene.shift_since(self._anchor[0], [hand.region for hand in before])
            self._shifted_s = now_s if any(shift) else self._shifted_s
            self._shift_due_s = now_s + _STILL_CAMERA_S * (now_s - self._shifted_s > _SETTLED_CAMERA_S)
        if not (self._anchor and before) or any(shift) or now_s - self._anchor[1] > _ANCHOR_S:
            self._anchor = (picture.scene, now_s)
        self._scene = picture.scene
        hands = tuple(_report(hand, mirrored=frame.mirrored) for hand in self._followed if hand.is_confirmed)
        return with_metric_joints(replace(frame, hands=hands, camera_shift=shift))

    def _follow(self, picture: Picture, now_s: float) -> None:
        self._lost = [hand for hand in self._lost if now_s - hand.seen_s < _REMEMBER_S]
        is_repeat = bool(self._followed and self._scene and picture.scene.is_repeat_of(self._scene))
        followed = self._followed
        self._followed = []
        for hand in followed:
            kept = hand.follow(self._networks, picture, now_s, is_repeat=is_repeat)
            if kept and not self._is_followed(hand.sighting):
                if hand.is_confirmed or hand.sighting.score >= _PLAINLY_PRESENT:
                    hand.is_confirmed = True
                    self._followed.append(hand)
            elif hand.is_confirmed:
                self._lost.append(hand)

    def _is_followed(self, sighting: Sighting) -> bool:
        """Tracks slide onto one hand when hands cross, and folded fingers can pass for a small hand."""
        pairs = (np.array([sighting.pixels, hand.pixels]) for hand in self._followed)
        return any(np.linalg.norm(palm_centre(p[0] - p[1])[:2]) < 0.6 * palm_size(p).max() for p in pairs)

    def _find_more(self, picture: Picture, now_s: float) -> None:
        self._search = self._search or Search(picture.scene)
        spent_ms = self._networks.spent_ms
        for hand in [each for each in self._lost if now_s - each.seen_s < _CHASE_S][-self.settings.max_hands :]:
            if self._has_room():
                self._examine(self._chasing(hand, now_s), picture, now_s)
        while (searched_ms := self._networks.spent_ms - spent_ms) < min(self._saved_ms, _MOST_MS_A_FRAME):
            if not (self._has_room() or self._idlest(now_s)):
                break
            if (look := self._search.next_look(picture.scene, [h.region for h in self._followed], now_s)) is None:
                break
            self._examine(look, picture, now_s)
        self._saved_ms = max(self._saved_ms - searched_ms, -_MOST_MS_A_FRAME)

    def _has_room(self) -> bool:
        return len(self._followed) < self.settings.max_hands

    def _chasing(self, hand: Followed, now_s: float) -> Look:
        """Where a lost hand was heading."""
        side = (WINDOW_PALMS + 8 * (now_s - hand.seen_s)) * float(palm_size(hand.pixels))
        centre = hand.region.centre + hand.velocity * min(now_s - hand.seen_s, 0.12)
        return Look(Region(centre, side) if side < 0.6 * max(self._size) else None, is_news=True)

    def _idlest(self, now_s: float) -> Followed | None:
        """The hand that would give up its place to a raised one: one that hangs, or else the stillest."""

        def idleness(hand: Followed) -> float:
            return hand.still_s(now_s) + 1e6 * (rise(hand.pixels, self.settings.camera_rotation_deg) < _HANGING)

        return max((hand for hand in self._followed if idleness(hand) > _RESTING_S), key=idleness, default=None)

    def _examine(self, look: Look, picture: Picture, now_s: float) -> None:
        for region in self._networks.find_palms(picture, look.window, self.settings.max_hands + 1):
            if any(region.overlap(hand.region) > _SAME_HAND_OVERLAP for hand in self._followed):
                continue
            displaced = None if self._has_room() else self._displaced(region, look, now_s)
            if not (self._has_room() or displaced):
                continue
            sighting = self._networks.look(picture, region, closely=True)
            if not sighting.score >= PRESENT or self._is_followed(sighting):
                continue
            if hand := self._reclaim(sighting, now_s):
                hand.found(sighting, picture, now_s)
            elif look.window is None or sighting.score >= _PLAINLY_PRESENT:
                hand = Followed(next(self._ids), sighting, picture, now_s)
                hand.is_confirmed = look.window is None
            else:
                continue
            self._followed = [*(each for each in self._followed if each is not displaced), hand]

    def _displaced(self, region: Region, look: Look, now_s: float) -> Followed | None:
        rotation_deg = self.settings.camera_rotation_deg
        if (idlest := self._idlest(now_s)) is None:
            return None
        rising = np.cos(region.angle + np.radians(rotation_deg))
        if rise(idlest.pixels, rotation_deg) < _HANGING:
            return idlest if rising > _HANGING else None
        return idlest if look.is_news and rising > _RAISED else None

    def _reclaim(self, sighting: Sighting, now_s: float) -> Followed | None:
        """The nearest lost hand that could have got there."""

        def palms_away(hand: Followed) -> float:
            return float(np.linalg.norm(palm_centre(sighting.pixels - hand.pixels)[:2]) / palm_size(hand.pixels))

        def could_be(hand: Followed) -> bool:
            # Handedness is unsure in odd poses, so it only rules out a hand that is far off too.
            other_side = hand.rightness * sighting.rightness < -0.5
            return palms_away(hand) < (2 if other_side else min(3 + 20 * (now_s - hand.seen_s), 7))

        hand = min(filter(could_be, self._lost), key=palms_away, default=None)
        self._lost = [other for other in self._lost if other is not hand]
        return hand


def _report(followed: Followed, *, mirrored: bool) -> Hand:
    side = "right" if (followed.rightness > 0) != mirrored else "left"
    return Hand(followed.id, followed.pixels, side, followed.sighting.score)
