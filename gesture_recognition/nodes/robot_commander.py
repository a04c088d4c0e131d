"""The `robot_commander` node: gestures and poses as messages, service calls, action goals and velocities."""

import math
import time

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.exceptions import NameValidationException
from visualization_msgs.msg import MarkerArray

from ..consumers.commander import Commander
from ..consumers.robot import RobotSettings
from ..core.errors import SettingsError
from ..recognition.holds import PoseEvent
from ..sources.messages import HELD_POSE
from . import runner
from .consumer import ConsumerNode
from .debug_views import spot_markers
from .interfaces import STEADY
from .robot_link import RobotLink

_TELEOP_PERIOD_S = 0.02


class RobotCommanderNode(ConsumerNode[RobotSettings]):
    def __init__(self) -> None:
        super().__init__("robot_commander", RobotSettings)
        teleop = self.settings.teleop
        try:
            self._link = RobotLink(self, self.settings)
            if teleop.driving_poses:
                self._velocities = self.create_publisher(TwistStamped if teleop.stamped else Twist, teleop.topic, 1)
        except SettingsError as error:
            raise SettingsError(f"{self.origin}: {error}") from error
        except NameValidationException as error:
            raise SettingsError(f"{self.origin}: teleop.topic: {error}") from error
        self._markers = self.create_publisher(MarkerArray, "~/markers", 1)
        self._commander = Commander(self.settings, self.arming, self._link)
        self._drive_timer = self.create_timer(_TELEOP_PERIOD_S, self._drive, clock=STEADY)
        self.serve(self._commander)
        self.listen(HELD_POSE, "raised_palm", lambda palm, now_s, _: self._commander.palm(palm.event, now_s))

    def on_pose(self, pose: PoseEvent, now_s: float, age_s: float) -> None:
        super().on_pose(pose, now_s, age_s)
        if self._drive_timer.is_canceled():
            self._drive_timer.reset()

    def tick(self) -> None:
        super().tick()
        self._link.tick()
        aim = self._commander.aim
        is_shown = aim and math.isfinite(self._commander.status(time.monotonic()).spot_m[0])
        if aim and is_shown and self._markers.get_subscription_count():
            self._markers.publish(spot_markers(aim))

    def _drive(self) -> None:
        if (velocity := self._commander.velocity(time.monotonic())) is None:
            self._drive_timer.cancel()
            return
        twist = Twist()
        twist.linear.x = velocity.forward_m_s
        twist.linear.y = velocity.left_m_s
        twist.angular.z = velocity.turn_left_rad_s
        stamped = TwistStamped(twist=twist)
        stamped.header.frame_id = self.settings.teleop.frame_id
        self._link.publish(self._velocities, stamped if self.settings.teleop.stamped else twist)

    def on_closed(self) -> None:
        self._drive()
        self._link.settle()


def main() -> None:
    runner.run(lambda: [RobotCommanderNode()])
