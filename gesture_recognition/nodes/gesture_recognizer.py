"""The `gesture_recognizer` node: hands and depth in; gestures, held poses and pointing out."""

from collections.abc import Collection
from typing import Any

from geometry_msgs.msg import PoseStamped, Quaternion
from rclpy.node import Node
from std_srvs.srv import SetBool

from ..core.frames import Frame
from ..core.problems import Problems
from ..models.model import load_model
from ..recognition.holds import PoseEvent, PoseWatcher
from ..recognition.pipeline import images_needed
from ..recognition.pointing import Pointer, Ray
from ..recognition.recognizer import Recognizer, check_vocabulary
from ..recognition.settings import RecognizerSettings
from ..sources.messages import GESTURE, HELD_POSE, VOCABULARY
from ..sources.topics import HAND_JOINTS
from ..tracking.metric import with_metric_joints
from . import runner
from .debug_views import DebugViews
from .feed import Feed, FeedSettings
from .health import Health
from .interfaces import LATCHED, advertise, build, interface
from .parameters import declare


class GestureRecognizerNode(Node):
    def __init__(self, *, subscribe: bool = True) -> None:
        """Without `subscribe`, a tracker in this process calls `on_frame`."""
        super().__init__("gesture_recognizer")
        self._gestures = advertise(self, interface(GESTURE), "gesture")
        self._poses = advertise(self, interface(HELD_POSE), "held_pose")
        self._rays = advertise(self, PoseStamped, "pointing")
        self._vocabulary = advertise(self, interface(VOCABULARY), "vocabulary", LATCHED)
        self._views, self._pointer = DebugViews(self), Pointer()
        self._roles, self._frame_id, self.enabled = [HAND_JOINTS], "", True
        settings = declare(self, RecognizerSettings, self._configure)
        self._adopt(Recognizer(load_model(settings.model), settings))
        self._announce()
        self.create_service(SetBool, "~/enable", self._enable)
        problems = Problems()
        if subscribe:
            camera = declare(self, FeedSettings).camera
            problems = Feed(self, camera, self._roles, lambda frame: self.on_frame(with_metric_joints(frame))).problems
        self._health = Health(self, problems)

    def _adopt(self, recognizer: Recognizer) -> None:
        self._recognizer, self._watcher = recognizer, PoseWatcher(recognizer.model)
        # The feed shares this list, and subscribes to match it.
        self._roles[1:] = images_needed(recognizer.model)
        self.get_logger().info(f"Recognising with the model {recognizer.model.files.name}.")

    def _configure(self, settings: RecognizerSettings, names: Collection[str]) -> None:
        # Setting the model to what it is reloads it, for a folder that was trained again.
        if "model" in names:
            recognizer = Recognizer(load_model(settings.model), settings)
            self._publish_poses(self._watcher.release_all())
            self._adopt(recognizer)
        else:
            check_vocabulary(self._recognizer.model, settings)
            self._recognizer.settings = settings
        self._announce()

    def _announce(self) -> None:
        poses = self._recognizer.model.description.poses
        self._vocabulary.publish(interface(VOCABULARY)(gestures=list(self._recognizer.labels), poses=list(poses)))

    def _enable(self, request: Any, response: Any) -> Any:
        self.enabled = request.data
        if not self.enabled:
            self._publish_poses(self._watcher.release_all())
            self._recognizer.tracks.clear()
        response.success, response.message = True, "recognising" if self.enabled else "paused"
        return response

    def on_frame(self, frame: Frame) -> None:
        if self.enabled:
            self._recognise(frame)
        self._health.note(frame)

    def _recognise(self, frame: Frame) -> None:
        self._frame_id = frame.frame_id
        events = self._recognizer.process(frame)
        for event in events:
            self._gestures.publish(build.gesture(event, frame.frame_id))
        watched = self._views.is_watched()
        if watched or self._poses.get_subscription_count():
            poses = self._watcher.update(self._recognizer)
        else:
            poses = self._watcher.release_all()
        self._publish_poses(poses)
        ray = None
        if (watched or self._rays.get_subscription_count()) and (ray := self._pointer.update(frame, self._recognizer)):
            self._publish_ray(ray)
        if watched:
            self._views.show(frame, self._recognizer, events, poses, ray)

    def _publish_poses(self, poses: list[PoseEvent]) -> None:
        for pose in poses:
            self._poses.publish(build.held_pose(pose.event, pose.phase, pose.fingers, self._frame_id))

    def _publish_ray(self, ray: Ray) -> None:
        message = PoseStamped(header=build.header(ray.stamp_ns, self._frame_id))
        message.pose.position = build.point(ray.origin_m.tolist())
        message.pose.orientation = Quaternion(**dict(zip("xyzw", ray.quaternion, strict=True)))
        self._rays.publish(message)


def main() -> None:
    runner.run(lambda: [GestureRecognizerNode()])
