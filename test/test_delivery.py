from gesture_recognition.core.problems import Problems
from gesture_recognition.diagnosis.delivery import Delivery


def test_a_slow_node_skips_frames_instead_of_falling_behind_and_says_so():
    delivery = Delivery()
    now_s = 0.0
    delays_s = []
    for number in range(300):
        now_s = max(now_s, number / 30)
        if not delivery.is_overdue(number * 33_333_333, now_s):
            delays_s.append(now_s - number / 30)
            delivery.worked(now_s, now_s := now_s + 0.1)
    assert (max(delays_s) < 0.3, len(delays_s)) == (True, 103)
    said = []
    delivery.report(Problems(said.append), "image", now_s, reliable=True)
    assert "cannot keep up" in said[0]


def test_a_busy_moment_does_not_hide_that_frames_are_lost_afterwards():
    delivery = Delivery()
    said = []
    problems = Problems(said.append)
    for number in (number for number in range(300) if number % 5 < 2):
        now_s = number / 30
        delivery.received("image", number * 33_333_333)
        start_s = (number - (1 if number % 5 else 4)) / 30 if number < 150 else now_s - 0.001
        delivery.worked(start_s, now_s)
        delivery.report(problems, "image", now_s, reliable=False)
    busy, lost = said
    assert "cannot keep up" in busy
    assert "lost on the way" in lost


def test_a_bag_in_slow_motion_loses_no_frame():
    delivery = Delivery()
    for number in range(300):
        delivery.received("image", number * 33_333_333)
        assert not delivery.is_overdue(number * 33_333_333, number / 10)
        delivery.worked(number / 10, number / 10 + 0.01)
    assert not delivery.report(Problems(), "image", 30, reliable=False)
