"""Where to look for new hands. The palm detector needs a palm of a tenth of its input, so far hands need windows."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.frames import Array
from .regions import Region
from .scene import Scene

_CELLS = 3
"""A window is this many cells wide, and counts as having seen the middle two."""
_FINE_PIXELS = 116
"""The window in which a palm of 15 to 55 pixels is found."""
_CHANGED_PIXELS = 3
_WHOLE_VIEW_S = 0.09
_AGAIN_S = 0.06
"""No window is looked through more often than this."""
_LONGEST_WAIT_S = 1.5
_HABIT_S = 3.0
"""Cells that have been changing for about this long hold somebody who moves about, not a hand just raised."""
_ROUND_S = 0.3
"""While nothing changes, one window is looked through this often, for a hand that was already still."""
_SLOW_ROUND_S = 1.0
"""After `_ROUND_LOOKS` of those, which cover the view, a hand can only come with a change."""
_ROUND_LOOKS = 60
_QUICK_LOOKS = 12
"""The first of those do not wait."""
_WINDOWS_A_WHOLE_VIEW = 6.5
_WIDE_VIEWS = 1.4
"""A hand that fills the view is only found in a window that is wider than the view."""
_NEAR_SHARE = 0.2
"""A change of this much of the view may be such a hand."""
_WIDE_S = 0.5


@dataclass(frozen=True)
class Look:
    window: Region | None
    """None is the whole view."""
    is_news: bool
    """Whether something changed there."""


class _Level:
    """Windows of one size, on a grid of cells."""

    def __init__(self, scene: Scene, side: float, weight: float) -> None:
        self.side = side
        self.weight = weight
        height, width = scene.grey.shape
        cell = side / _CELLS / scene.scale
        self._shape = (max(round(height / cell), 1), max(round(width / cell), 1))
        self._cell = np.array([width / self._shape[1], height / self._shape[0]])
        self._rows, self._columns = (
            np.linspace(0, pixels, cells + 1).astype(int)
            for pixels, cells in zip((height, width), self._shape, strict=True)
        )
        self._seen = scene.grey.copy()
        self.looked_s = np.full(self._shape, -math.inf)
        self._habit = np.zeros(self._shape)
        self._habit_s = 0.0

    def _count(self, mask: Array) -> Array:
        totals = cv2.integral(mask)[self._rows[:, None], self._columns]
        counts: Array = (totals[1:, 1:] - totals[:-1, 1:] - totals[1:, :-1] + totals[:-1, :-1]) / 255
        return counts

    def urgency(self, scene: Scene, hands: list[Region], now_s: float) -> Array | None:
        """Of each cell that has changed since it was last seen; None if none has."""
        changes = scene.changes_since(self._seen, hands)
        if (
            cv2.countNonZero(changes) < _CHANGED_PIXELS
            or not (changed := self._count(changes) >= _CHANGED_PIXELS).any()
        ):
            return None
        elapsed_s = now_s - self._habit_s
        self._habit *= math.exp(-elapsed_s / _HABIT_S)
        self._habit += changed * min(elapsed_s, 0.1) / _HABIT_S
        self._habit_s = now_s
        waited_s = np.minimum(now_s - self.looked_s, _LONGEST_WAIT_S)
        # A raised hand is the top of what moves, or near it.
        above = np.zeros(self._shape)
        above[1:] += changed[:-1]
        above[3:] += changed[:-3]
        skin = self._count(changes & scene.skin) >= 2
        urgency: Array = changed * (waited_s > _AGAIN_S) * np.sqrt(waited_s) * (1 + 2 * skin)
        urgency *= self.weight / ((1 + above) * (1 + 4 * self._habit))
        return urgency

    def staleness(self, scene: Scene, now_s: float) -> Array:
        """Which cells of a still view most deserve a look: those with skin, and high up."""
        has_skin = self._count(scene.skin) >= _CHANGED_PIXELS
        height = np.linspace(1, 0.6, self._shape[0])[:, None]
        staleness: Array = np.minimum(now_s - self.looked_s, 60) * (1 + 4 * has_skin) * height * self.weight
        return staleness

    def look(self, priority: Array, scene: Scene, now_s: float) -> Region:
        """The window over the four cells that matter most, which are then counted as seen."""
        padded = np.pad(priority, ((0, self._shape[0] == 1), (0, self._shape[1] == 1)))
        best_row, best_column = divmod(int(priority.argmax()), self._shape[1])
        blocks = padded[1:, 1:] + padded[:-1, 1:] + padded[1:, :-1] + padded[:-1, :-1]
        top = max(best_row - 1, 0)
        left = max(best_column - 1, 0)
        near = blocks[top : best_row + 1, left : best_column + 1]
        row, column = np.add(np.unravel_index(near.argmax(), near.shape), (top, left)).tolist()
        self.looked_s[row : row + 2, column : column + 2] = now_s
        rows = slice(*self._rows[[row, min(row + 2, self._shape[0])]])
        columns = slice(*self._columns[[column, min(column + 2, self._shape[1])]])
        self._seen[rows, columns] = scene.grey[rows, columns]
        return Region(self._cell * (column + 1, row + 1) * scene.scale, self.side)


class Search:
    """Windows go first where the view has changed, then slowly round the rest."""

    def __init__(self, scene: Scene) -> None:
        longer = max(scene.grey.shape) * scene.scale
        fine = max(min(longer / 5.5, _FINE_PIXELS), longer / 14)
        self._levels = [_Level(scene, longer / 3, 1.0), _Level(scene, fine, 1.2)]
        self._whole: tuple[Array, float] | None = None
        self._wide = Region(np.array(scene.grey.shape[::-1]) * scene.scale / 2, longer * _WIDE_VIEWS)
        self._wide_s = -math.inf
        self._is_wide_due = True
        self._round_s = 0.0
        self._round_looks = 0

    def next_look(self, scene: Scene, hands: list[Region], now_s: float) -> Look | None:
        """`hands` are being followed, so their movement is no news."""
        if self._whole is None:
            return self._whole_view(scene, now_s, is_news=True)
        if self._is_wide_due and not hands and now_s - self._wide_s >= _WIDE_S:
            self._is_wide_due = False
            self._wide_s = now_s
            return Look(self._wide, is_news=True)
        seen, looked_s = self._whole
        whole = 0.0
        if now_s - looked_s >= _WHOLE_VIEW_S:
            # The larger the change, the likelier that it is a near hand.
            share = cv2.countNonZero(scene.changes_since(seen, hands)) / scene.grey.size
            whole = 25 * (now_s - looked_s) * min(share / 0.01, 1) * (share > 0.001)
            self._is_wide_due |= share > _NEAR_SHARE
        urgencies = [(level, level.urgency(scene, hands, now_s)) for level in self._levels]
        urgent = [(float(urgency.max()), level, urgency) for level, urgency in urgencies if urgency is not None]
        most, level, urgency = max(urgent, key=lambda each: each[0], default=(0.0, None, None))
        if whole > most:
            return self._whole_view(scene, now_s, is_news=True)
        if level and urgency is not None and most > 0:
            return Look(level.look(urgency, scene, now_s), is_news=True)
        return self._go_round(scene, now_s)

    def _whole_view(self, scene: Scene, now_s: float, *, is_news: bool) -> Look:
        self._whole = (scene.grey, now_s)
        return Look(None, is_news)

    def _go_round(self, scene: Scene, now_s: float) -> Look | None:
        middle = self._levels[0]
        if np.isinf(middle.looked_s).any():
            # A view that is new gets one quick round.
            return Look(middle.look(middle.staleness(scene, now_s) * np.isinf(middle.looked_s), scene, now_s), False)
        wait_s = _SLOW_ROUND_S if self._round_looks >= _ROUND_LOOKS else _ROUND_S
        if now_s - self._round_s < wait_s and self._round_looks >= _QUICK_LOOKS - 1:
            return None
        self._round_s = now_s
        self._round_looks += 1
        if self._whole and now_s - self._whole[1] >= _WINDOWS_A_WHOLE_VIEW * wait_s:
            return self._whole_view(scene, now_s, is_news=False)
        level, staleness = max(
            ((each, each.staleness(scene, now_s)) for each in self._levels), key=lambda e: e[1].max()
        )
        return Look(level.look(staleness, scene, now_s), is_news=False)
