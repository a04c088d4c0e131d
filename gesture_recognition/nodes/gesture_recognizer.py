"""The `gesture_recognizer` node: hands and depth in; gestures, held poses and pointing out."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import PoseStamped, Quaternion
from pydantic import Field
from rclpy.node import Node
from std_srvs.srv import SetBool

from ..core.frames import Frame
from ..core.problems import Problems
from ..core.settings import Settings
from ..pipeline import Ended, Pipeline
from ..recognition.holds import PoseEvent
from ..recognition.pointing import Ray, quaternion_along
from ..recognition.settings import RecognizerSettings
from ..sources.messages import DIAL, GESTURE, HELD_POSE, VOCABULARY
from ..sources.topics import COLOUR, HAND_JOINTS
from . import runner
from .debug_views import DebugViews
from .feed import Feed, FeedSettings
from .health import Health
from .interfaces import LATCHED, advertise, build, interface
from .parameters import declare

if TYPE_CHECKING:
    from ..page.page import Page


class ViewSettings(Settings):
    view: bool | str = Field("", description="true serves the page on this machine; or its HOST:PORT.")


class GestureRecognizerNode(Node):
    def __init__(self, *, subscribe: bool = True) -> None:
        """Without `subscribe`, a tracker in this process calls `on_frame`."""
        super().__init__("gesture_recognizer")
        self._gestures = advertise(self, interface(GESTURE), "gesture")
        self._poses = advertise(self, interface(HELD_POSE), "held_pose")
        self._palms = advertise(self, interface(HELD_POSE), "raised_palm")
        self._dials = advertise(self, interface(DIAL), "dial")
        self._rays = advertise(self, PoseStamped, "pointing")
        self._vocabulary = advertise(self, interface(VOCABULARY), "vocabulary", LATCHED)
        self._views = DebugViews(self)
        self._roles = [HAND_JOINTS]
        """The feed shares this list, and subscribes to match it."""
        self._frame_id = ""
        self.enabled = True
        self._pipeline = Pipeline(settings=declare(self, RecognizerSettings, self._configure))
        self._page: Page | None = None
        self._adopt_model()
        self._announce()
        self.create_service(SetBool, "~/enable", self._enable)
        self.problems = Problems()
        """Of whichever node subscribes to the camera."""
        if subscribe:
            self.problems = Feed(self, declare(self, FeedSettings).camera, self._roles, self.on_frame).problems
        self._health = Health(self, self.problems)
        if view := declare(self, ViewSettings).view:
            from .page_host import PageHost  # noqa: PLC0415 - the server is slow to load

            self._page = PageHost(self, "" if view is True else str(view), self._pipeline, self._troubles).page

    def _troubles(self) -> list[str]:
        return self.problems.active() if self.enabled else ["Recognition is paused by the enable service."]

    def _choose_images(self) -> None:
        is_watched = self._page and self._page.is_watched()
        self._roles[1:] = sorted(self._pipeline.images | ({COLOUR} if is_watched else set()))

    def _adopt_model(self) -> None:
        self._choose_images()
        self.get_logger().info(f"Recognising with the model {self._pipeline.model.files.name}.")

    def _configure(self, settings: RecognizerSettings, names: Collection[str]) -> None:
        self._publish_ends(self._pipeline.configure(settings, names))
        if "model" in names:
            self._adopt_model()
        self._announce()

    def _announce(self) -> None:
        poses = self._pipeline.model.description.poses
        self._vocabulary.publish(interface(VOCABULARY)(gestures=list(self._pipeline.labels), poses=list(poses)))

    def _enable(self, request: Any, response: Any) -> Any:
        self.enabled = request.data
        if not self.enabled:
            self._publish_ends(self._pipeline.reset())
        response.success = True
        response.message = "recognising" if self.enabled else "paused"
        return response

    def on_frame(self, frame: Frame) -> None:
        if self.enabled:
            self._recognise(frame)
        self._health.note(frame)

    def _recognise(self, frame: Frame) -> None:
        self._frame_id = frame.frame_id
        watched = self._views.is_watched()
        topics = (self._poses, self._palms, self._rays, self._dials)
        wanted = watched or (self._page and self._page.is_watched()) or any(t.get_subscription_count() for t in topics)
        result = self._pipeline.process(frame, poses=bool(wanted))
        if self._page:
            result = self._page.see(result)
            self._choose_images()
        for palm in result.raised_palms:
            self._palms.publish(build.held_pose(palm.event, palm.phase, palm.fingers, frame.frame_id))
        self._publish_dials(result.dials)
        for event in result.gestures:
            self._gestures.publish(build.gesture(event, frame.frame_id))
        self._publish_poses(result.poses)
        if result.ray and result.ray.is_placed:
            self._publish_ray(result.ray)
        if watched:
            self._views.show(result, self._pipeline)

    def _publish_ends(self, ended: Ended) -> None:
        self._publish_dials(ended.dials)
        self._publish_poses(ended.poses)

    def _publish_poses(self, poses: list[PoseEvent]) -> None:
        for pose in poses:
            self._poses.publish(build.held_pose(pose.event, pose.phase, pose.fingers, self._frame_id))

    def _publish_dials(self, dials: list[PoseEvent]) -> None:
        for turn in dials:
            self._dials.publish(build.dial(turn.event, turn.phase, turn.value, self._frame_id))

    def _publish_ray(self, ray: Ray) -> None:
        message = PoseStamped(header=build.header(ray.stamp_ns, self._frame_id))
        message.pose.position = build.point(ray.origin_m.tolist())
        message.pose.orientation = Quaternion(**quaternion_along(ray.direction))
        self._rays.publish(message)

    def destroy_node(self) -> None:
        if self._page:
            self._page.close()
        super().destroy_node()


def main() -> None:
    runner.run(lambda: [GestureRecognizerNode()])
