from types import SimpleNamespace

import numpy as np
import pytest
from support import build

from gesture_recognition.core.problems import Problems
from gesture_recognition.sources.messages import stamp_ns
from gesture_recognition.sources.pairing import Pairing, StampMatcher

PERIOD_NS = 33_000_000


@pytest.fixture(params=["ours", "message_filters"])
def pair(request):
    """Takes (role, frame number) arrivals; gives the numbers that came out together, and the warnings."""
    matcher = StampMatcher
    builder = build
    if request.param == "message_filters":
        pytest.importorskip("message_filters", reason="message_filters comes with a full ROS install")
        from gesture_recognition.nodes.interfaces import build as builder
        from gesture_recognition.nodes.upstream import FilterMatcher as matcher  # noqa: N813

    def run(arrivals, period_ns=PERIOD_NS):
        said = []
        pairing = Pairing(["image", "depth"], Problems(said.append), matcher)
        sets = []
        for role, number in arrivals:
            sets += pairing.add(role, SimpleNamespace(header=builder.header(round(number * period_ns), "")))
        return [tuple(round(stamp_ns(m) / period_ns) for m in s.values()) for s in sets + pairing.flush()], said

    return run


def both(numbers, depth_offset=0.0):
    return [(role, n + depth_offset * (role == "depth")) for n in numbers for role in ("image", "depth")]


@pytest.mark.parametrize("period_ns", [11_000_000, PERIOD_NS, 100_000_000])
def test_lost_frames_mispair_nothing(pair, period_ns):
    kept = np.random.default_rng(0).random(600) > 0.1
    arrivals = [arrival for arrival, keep in zip(both(range(300)), kept, strict=True) if keep]
    expected = [(n, n) if ("depth", n) in arrivals else (n,) for role, n in arrivals if role == "image"]
    assert pair(arrivals, period_ns)[0] == expected


def test_streams_a_third_of_a_frame_apart_pair(pair):
    assert pair(both(range(20), 0.33))[0][1:] == [(n, n) for n in range(1, 20)]


def test_a_late_stream_still_pairs(pair):
    arrivals = sorted(both(range(30)), key=lambda arrival: arrival[1] + 4.5 * (arrival[0] == "depth"))
    assert pair(arrivals) == ([(n, n) for n in range(30)], [])


def test_a_looping_bag_pairs_the_same_every_time(pair):
    sets, said = pair([arrival for arrival in both(range(100)) if arrival[0] == "image" or arrival[1] % 3] * 3)
    assert sets == [(n, n) if n % 3 else (n,) for n in range(100)] * 3
    assert len(said) == 1


def test_a_stalled_stream_is_reported_once_and_pairs_again(pair):
    sets, said = pair(both(range(5)) + [("image", n) for n in range(5, 60)] + both(range(60, 65)))
    assert [numbers[0] for numbers in sets] == list(range(65))
    assert sets[-3:] == [(62, 62), (63, 63), (64, 64)]
    assert len(said) == 1
    assert "stalled" in said[0]
    assert "enable_sync" not in said[0]
    assert "enable_sync" in pair(both(range(20), 100))[1][0]


def test_one_stamp_far_ahead_does_not_stall_what_follows(pair):
    assert pair(both([1, 2, 1_000_000, 3, 4]))[0][-2:] == [(3, 3), (4, 4)]


def test_stamps_that_never_change_are_dropped_with_the_reason(pair):
    sets, said = pair(both([0] * 10))
    assert sets == [(0, 0)]
    assert "stuck at 0.000" in said[0]


@pytest.mark.parametrize("stray", [4.8, -25, 36, -1000])
def test_a_stray_stamp_is_only_a_lost_frame(pair, stray):
    numbers = [1000 + n for n in (1, 2, 3, 4, 5, stray, 7, 8, 9)]
    sets, said = pair(both(numbers))
    assert sets == [(n, n) for n in numbers if n != 1000 + stray]
    assert "out of line" in said[0]


def test_a_late_start_does_not_hide_that_the_streams_are_out_of_step(pair):
    stalled, unsynchronised = pair([("image", number) for number in range(15)] + both(range(15, 60), 100))[1]
    assert "stalled" in stalled
    assert "enable_sync" in unsynchronised
