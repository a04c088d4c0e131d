"""MediaPipe Hands, run by the Python of an environment of its own.

peer.py FRAMES.npy MAX_HANDS COMPLEXITY RESULT.npz   time it on frames; MAX_HANDS 0 treats them as separate photos
peer.py --ros-args ...                               the usual ROS wrapper: colour in, landmarks out
"""

import sys
import time

import mediapipe
import numpy as np


def joints_of(hands, colour):
    found = hands.process(colour).multi_hand_landmarks or []
    return [[(point.x * colour.shape[1], point.y * colour.shape[0]) for point in hand.landmark] for hand in found]


def time_frames(frames_path, max_hands, complexity, result_path):
    frames = np.load(frames_path)
    max_hands = int(max_hands)
    hands = mediapipe.solutions.hands.Hands(
        static_image_mode=not max_hands, max_num_hands=max_hands or 2, model_complexity=int(complexity)
    )
    hands.process(np.zeros_like(frames[0]))
    joints = np.full((len(frames), 2, 21, 2), np.nan)
    started_s = time.process_time()
    for slots, colour in zip(joints, frames, strict=True):
        for slot, hand in zip(slots, joints_of(hands, colour), strict=False):
            slot[:] = hand
    np.savez(result_path, joints=joints, ms=(time.process_time() - started_s) * 1000 / len(frames))


def wrap_in_a_node():
    import rclpy
    from sensor_msgs.msg import Image
    from std_msgs.msg import Float32MultiArray

    rclpy.init()
    node = rclpy.create_node("peer")
    hands = mediapipe.solutions.hands.Hands(model_complexity=0)
    publisher = node.create_publisher(Float32MultiArray, "landmarks", 10)

    def on_image(image):
        colour = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        publisher.publish(Float32MultiArray(data=np.ravel(joints_of(hands, colour)).tolist()))

    node.create_subscription(Image, "camera/color/image_raw", on_image, 5)
    rclpy.spin(node)


if __name__ == "__main__":
    wrap_in_a_node() if "--ros-args" in sys.argv else time_frames(*sys.argv[1:])
