"""95% intervals, and the distance between two sequences of labels."""

import math
from collections.abc import Sequence

_Z = 1.96


def proportion_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's interval."""
    centre = hits + _Z**2 / 2
    radius = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return max(0.0, (centre - radius) / (trials + _Z**2)), min(1.0, (centre + radius) / (trials + _Z**2))


def rate_interval(count: int, exposure: float) -> tuple[float, float]:
    """Byar's interval for a Poisson count, divided by the exposure."""

    def bound(events: int, z: float) -> float:
        return events * (1 - 1 / (9 * events) + z / (3 * math.sqrt(events))) ** 3 / exposure

    return bound(count, -_Z) if count else 0.0, bound(count + 1, _Z)


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    """Levenshtein's, by Myers's bit-parallel method: a day's gestures take milliseconds."""
    if not first:
        return len(second)
    places: dict[str, int] = {}
    for index, label in enumerate(first):
        places[label] = places.get(label, 0) | 1 << index
    everything = (1 << len(first)) - 1
    last = 1 << (len(first) - 1)
    rises = everything
    falls = 0
    distance = len(first)
    for label in second:
        equal = places.get(label, 0) | falls
        level = (((equal & rises) + rises) ^ rises) | equal
        up = falls | ~(level | rises)
        down = rises & level
        distance += bool(up & last) - bool(down & last)
        up = up << 1 | 1
        rises = (down << 1 | ~(level | up)) & everything
        falls = up & level & everything
    return distance
