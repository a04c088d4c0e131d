"""Following one hand, and running a network only when it can learn something."""

import math
from dataclasses import replace

import numpy as np

from ..core.frames import Array
from ..preprocessing.skeleton import MIDDLE_BASE, WRIST, palm_centre, palm_size
from .networks import Networks, Sighting
from .patches import Patch
from .picture import Picture
from .regions import Region, around_joints

PRESENT = 0.5
_SURE = 0.9
"""Below this the small landmark network hands over to the full one."""
_REFRESH_S = 0.24
"""Even a still hand is looked at this often, so that its joints never look like a frozen picture's."""
_FLOW_S = 0.11
"""How long optical flow may stand in for the network."""
_BETWEEN_LOOKS_S = 0.045
"""Recognition uses twenty looks a second, so sooner than this flow is trusted further."""
_MOVING = 0.25
_RUSHING = 3.0
"""Speeds in regions a second; a region is about two and a half palms."""
_HANDEDNESS_LOOKS = 50
"""A hand that points at the camera can pass for the other one for a second or two."""
_CERTAIN = 0.99
"""The network is seldom this sure of a wrong skeleton."""
_RECHECK_S = 0.5
_LONGEST_RECHECK_S = 4.0
_RESHAPED_PALMS = 0.25
_STIRRED_PALMS = 0.4
WINDOW_PALMS = 6.0
"""The width of a window in which the detector finds a palm best."""


def _shape_change(first: Array, second: Array) -> float:
    """Mean joint distance in palms, wherever each hand is."""
    moved = (first - palm_centre(first) - second + palm_centre(second))[:, :2]
    return float(np.linalg.norm(moved, axis=1).mean() / palm_size(second))


class Followed:
    def __init__(self, number: int, sighting: Sighting, picture: Picture, now_s: float) -> None:
        self.id = number
        self.is_confirmed = False
        """Whether it may be reported."""
        self.rightness = 0.0
        self.has_moved = False
        """Since the frame before."""
        self._looks = 0
        self._stirred = (sighting.pixels, now_s)
        self.found(sighting, picture, now_s)

    def found(self, sighting: Sighting, picture: Picture, now_s: float) -> None:
        """By the detector, whose box frames a hand loosely: it needs a second look."""
        self._accept(sighting, picture, now_s)
        self._is_settled = False
        self._checked = (sighting.pixels, now_s)
        self._patience_s = _RECHECK_S
        self._pinned: tuple[Region, Array] | None = None
        """A frame that the detector gave, and the joints that were seen through it."""
        self.velocity = np.zeros(2)

    @property
    def region(self) -> Region:
        return self._patch.region

    def still_s(self, now_s: float) -> float:
        return now_s - self._stirred[1]

    def _accept(self, sighting: Sighting, picture: Picture, now_s: float) -> None:
        self.sighting = sighting
        """The network's last."""
        self.pixels = sighting.pixels
        self.seen_s = now_s
        self._looked_s = now_s
        self._patch = Patch(picture, around_joints(sighting.pixels))
        if sighting.is_close:
            self._looks += 1
            self.rightness += (sighting.rightness - self.rightness) / min(self._looks, _HANDEDNESS_LOOKS)
        if np.abs(sighting.pixels - self._stirred[0])[:, :2].max() > _STIRRED_PALMS * self.region.side / 2.5:
            self._stirred = (sighting.pixels, now_s)

    def follow(self, networks: Networks, picture: Picture, now_s: float, *, is_repeat: bool) -> bool:
        """Whether the hand is still there."""
        before = self.pixels
        elapsed_s = now_s - self.seen_s
        kept = (is_repeat and self._is_settled) or self._coast(picture, now_s) or self._look(networks, picture, now_s)
        self.has_moved = math.hypot(*(self.pixels - before)[MIDDLE_BASE, :2]) > _MOVING * self.region.side * elapsed_s
        if kept:
            self.seen_s = now_s
        return kept

    def _coast(self, picture: Picture, now_s: float) -> bool:
        """Follow the hand into this frame without a network, if that can be trusted."""
        age_s = now_s - self._looked_s
        if not self._is_settled or age_s > _REFRESH_S or np.abs(self.velocity).max() > _RUSHING * self.region.side:
            return False
        patch = Patch(picture, self.region, self._patch)
        if patch.looks_like(self._patch):
            self.pixels = self.sighting.pixels
            self.velocity = np.zeros(2)
            return True
        if age_s >= _FLOW_S:
            return False
        carried = patch.carry(self.sighting.pixels, self._patch, boldly=age_s < _BETWEEN_LOOKS_S)
        self.pixels = self.pixels if carried is None else carried
        return carried is not None

    def _look(self, networks: Networks, picture: Picture, now_s: float) -> bool:
        elapsed_s = max(now_s - self._looked_s, 1e-3)
        # Looking where the hand is going keeps a fast swipe in view.
        ahead = 0.7 * self.velocity * min(now_s - self.seen_s, 0.07)
        region, framed = self._pinned or (self.region, self.sighting.pixels)
        region = replace(region, centre=region.centre + palm_centre(self.pixels - framed)[:2] + ahead)
        is_still = elapsed_s > _REFRESH_S
        # Poses are read off still hands, which can afford the full network because they are seldom looked at.
        closely = is_still or bool(self._pinned) or not self._is_settled or self.sighting.score < _SURE
        sighting = networks.look(picture, region, closely=closely)
        if not closely and sighting.score < _SURE:
            sighting = networks.look(picture, region, closely=True)
        if not sighting.score >= PRESENT:
            return False
        self.velocity = palm_centre(sighting.pixels - self.sighting.pixels)[:2] / elapsed_s
        self._is_settled = True
        if self._pinned and _shape_change(self._pinned[1], sighting.pixels) > _RESHAPED_PALMS:
            self._pinned = None
        is_calm = np.abs(self.velocity).max() < 2 * _MOVING * self.region.side
        self._accept(self._afresh(sighting, networks, picture, now_s) if is_calm else sighting, picture, now_s)
        return True

    def _afresh(self, sighting: Sighting, networks: Networks, picture: Picture, now_s: float) -> Sighting:
        """Each look is framed by the last, so a wrong skeleton can confirm itself. The detector has no such memory."""
        checked, checked_s = self._checked
        is_reshaped = _shape_change(checked, sighting.pixels) > _RESHAPED_PALMS
        wait_s = _RECHECK_S if is_reshaped else self._patience_s
        if now_s - checked_s < wait_s or sighting.score >= _CERTAIN:
            return sighting
        self._patience_s = _RECHECK_S if is_reshaped else min(2 * wait_s, _LONGEST_RECHECK_S)
        followed = around_joints(sighting.pixels)
        window = Region(followed.centre, WINDOW_PALMS * float(palm_size(sighting.pixels)) * 0.7)
        for region in networks.find_palms(picture, window, 1):
            if region.overlap(followed) > 0.2:
                fresh = networks.look(picture, region, closely=True)
                if fresh.score > sighting.score and _shape_change(fresh.pixels, sighting.pixels) > 0.12:
                    sighting = fresh
                    # Framed by its own joints it would slide back, so it keeps this frame until it changes shape.
                    self._pinned = (region, fresh.pixels)
        self._checked = (sighting.pixels, now_s)
        return sighting


def rise(pixels: Array, rotation_deg: int) -> float:
    """1 for a hand whose fingers' bases are straight above its wrist, and -1 for one that hangs."""
    x, y, _ = (pixels[MIDDLE_BASE] - pixels[WRIST]).tolist()
    return math.cos(math.atan2(x, -y) + math.radians(rotation_deg))
