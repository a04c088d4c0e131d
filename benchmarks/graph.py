"""Real nodes in processes of their own, and a node of ours to talk to them over DDS."""

import itertools
import os
import signal
import threading
import time
from dataclasses import replace
from pathlib import Path

import rclpy
import yaml
from ament_index_python import get_package_prefix
from common import Process, wait_for
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from gesture_recognition.core.frames import Event
from gesture_recognition.nodes.interfaces import build, interface

EXECUTABLES = Path(get_package_prefix("gesture_recognition")) / "lib/gesture_recognition"
_numbers = itertools.count()

# These gestures must never reach a robot on the network, or another run.
os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_DOMAIN_ID": str(1 + os.getpid() % 100)}
# This process plays the camera, so it gets what the launch file gives one.
os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).resolve().parents[1] / "config/fastdds.xml")
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"


class Graph:
    """Everything lives in a namespace of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.namespace = f"/test_{next(_numbers)}"
        self.processes = []
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node("tester", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers = {}
        self._running = True
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while self._running:
            self._executor.spin_once(0.05)

    def close(self):
        running = [process for process in self.processes if process.popen.poll() is None]
        statuses = [process.stop(signal.SIGINT) for process in running]
        self._running = False
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()
        for process in self.processes:
            assert "Traceback" not in process.output, process.output
            assert "unexpected" not in process.output, process.output
        assert not any(statuses), "Ctrl-C must exit cleanly"

    def run(self, *command, **options):
        options["env"] = dict(options.get("env") or os.environ)
        options["env"].pop("FASTRTPS_DEFAULT_PROFILES_FILE", None)
        self.processes.append(Process(command, self.folder / f"{len(self.processes)}.log", **options))
        return self.processes[-1]

    def start(self, executable, *remappings, below="", config=None, env=None, **parameters):
        if config is not None:
            parameters["config"] = self.folder / f"{executable}.yaml"
            parameters["config"].write_text(yaml.safe_dump(config))
        arguments = [f"-r __ns:={self.namespace}{below}", *(f"-r {remapping}" for remapping in remappings)]
        arguments += [f"-p {name}:={value}" for name, value in parameters.items()]
        words = [word for argument in arguments for word in argument.split(" ", 1)]
        return self.run(EXECUTABLES / executable, "--ros-args", *words, env=env)

    def listen(self, topic, kind, qos=1000, note=lambda message: message):
        """A list that fills by itself, once the topic's publisher is there."""
        heard = []
        self.node.create_subscription(interface(kind), topic, lambda message: heard.append(note(message)), qos)
        wait_for(lambda: self.node.count_publishers(self.node.resolve_topic_name(topic)))
        time.sleep(0.3)
        return heard

    def gestures(self, topic="gesture"):
        return self.listen(topic, "gesture_recognition/msg/Gesture")

    def publisher(self, topic, kind, qos=None):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos or QoSProfile(depth=30))
        return self._publishers[topic]

    def unplug(self):
        while self._publishers:
            self.node.destroy_publisher(self._publishers.popitem()[1])

    def connect(self, frame, rename=lambda topic: topic, qos=None, *, wait=True):
        """Offer a camera's topics, and wait until the nodes have taken them."""
        messages = build.camera_messages(frame)
        publishers = {topic: self.publisher(rename(topic), type(m), qos) for topic, m in messages.items()}
        wait_for(lambda: all(publishers[topic].get_subscription_count() for topic in publishers) or not wait)
        time.sleep(0.5)
        return publishers

    def play(self, frames, publishers, *, speed=1.0, restamp=False, change=lambda topic, message: message):
        """With `restamp`, each frame is stamped with the moment at which it is due, as by a camera."""
        started_ns = time.time_ns() + 10_000_000
        for frame in frames:
            due_ns = started_ns + int((frame.stamp_ns - frames[0].stamp_ns) / speed)
            messages = build.camera_messages(replace(frame, stamp_ns=due_ns) if restamp else frame)
            time.sleep(max(due_ns - time.time_ns(), 0) / 1e9)
            for topic, message in messages.items():
                if (message := change(topic, message)) is not None:
                    publishers[topic].publish(message)

    def feed(self, frames, publishers, **options):
        """Each frame waits until the nodes are done with the one before, so that a slow machine skips none."""
        for frame in frames:
            self.play([frame], publishers, **options)
            wait_for(self._is_idle)

    def _is_idle(self):
        # One look could fall between two threads that hand a message on.
        for _ in range(2):
            time.sleep(0.004)
            if any(process.is_busy for process in self.processes):
                return False
        return True

    def from_now(self, frames):
        offset_ns = time.time_ns() - frames[0].stamp_ns
        return [replace(frame, stamp_ns=frame.stamp_ns + offset_ns) for frame in frames]

    def call(self, service, kind, **fields):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(30)
        time.sleep(0.3)
        future = client.call_async(kind.Request(**fields))
        wait_for(future.done)
        return future.result()

    def set(self, node, **values):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(f"{node}/set_parameters", SetParameters, parameters=parameters).results[0]

    def send(self, label, *, hand_id=0, age_s=0.0, phase=None, frame_id="", **fields):
        """A gesture as the recognizer would publish it or, with a phase, a held pose."""
        stamp_ns = time.time_ns() - int(age_s * 1e9)
        event = Event(label, 0.95, stamp_ns, stamp_ns, stamp_ns, hand_id, "right", **fields)
        message = build.gesture(event, frame_id) if phase is None else build.held_pose(event, phase, 0, frame_id)
        self._publishers["gesture" if phase is None else "held_pose"].publish(message)

    def stand_in_for_the_recognizer(self):
        kinds = {"gesture": "Gesture", "held_pose": "HeldPose"}
        publishers = [self.publisher(t, interface(f"gesture_recognition/msg/{kind}")) for t, kind in kinds.items()]
        wait_for(lambda: all(publisher.get_subscription_count() for publisher in publishers))
        time.sleep(0.5)
