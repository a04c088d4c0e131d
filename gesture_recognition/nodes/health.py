"""A node's line on `/diagnostics`."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..core.frames import Frame
from ..core.problems import Problems
from ..diagnosis.vitals import Vitals
from .interfaces import STEADY, advertise

_PERIOD_S = 1.0


class Health:
    def __init__(self, node: Node, problems: Problems) -> None:
        self._node = node
        self._problems = problems
        self._vitals = Vitals()
        self._publisher = advertise(node, DiagnosticArray, "/diagnostics", 10)
        node.create_timer(_PERIOD_S, self._publish, clock=STEADY)

    def note(self, frame: Frame) -> None:
        """Call when done with a frame."""
        self._vitals.note(frame.stamp_ns, self._node.get_clock().now().nanoseconds)

    def _publish(self) -> None:
        figures = self._vitals.collect()
        if not self._publisher.get_subscription_count():
            return
        troubles = self._problems.active() or ([] if figures["rate_hz"] else ["No frames."])
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if troubles else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            hardware_id=self._node.get_namespace(),
            message=" ".join(troubles) or "OK",
            values=[KeyValue(key=key, value=f"{value:g}") for key, value in figures.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
