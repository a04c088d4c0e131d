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
    assert "cannot keep up" in delivery.trouble("image", now_s, reliable=True)


def test_a_bag_in_slow_motion_loses_no_frame():
    delivery = Delivery()
    for number in range(300):
        delivery.received("image", number * 33_333_333)
        assert not delivery.is_overdue(number * 33_333_333, number / 10)
        delivery.worked(number / 10, number / 10 + 0.01)
    assert delivery.trouble("image", 30, reliable=False) == ""
