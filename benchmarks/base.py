"""A simulated robot: a base that integrates `cmd_vel`, and an action server that drives it as Nav2 would."""

import cmath
import ctypes
import importlib.util
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist
from graph import Graph
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from gesture_recognition.nodes.interfaces import interface

NAVIGATE = "nav2_msgs/action/NavigateToPose"
_PERIOD_S = 0.02
_SPEED_M_S = 0.7
_ARRIVED_M = 0.03
_STAND_IN = {
    "action/NavigateToPose.action": "geometry_msgs/PoseStamped pose\nstring behavior_tree\n---\n---\n",
    "package.xml": """<package format="3"><name>nav2_msgs</name><version>0.0.0</version><description>-</description>
        <maintainer email="a@example.org">-</maintainer><license>-</license>
        <member_of_group>rosidl_interface_packages</member_of_group>
        <export><build_type>ament_cmake</build_type></export></package>""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
        project(nav2_msgs)
        foreach(name ament_cmake rosidl_default_generators geometry_msgs)
          find_package(${name} REQUIRED)
        endforeach()
        rosidl_generate_interfaces(nav2_msgs action/NavigateToPose.action DEPENDENCIES geometry_msgs)
        ament_package()""",
}


def colcon(folder: Path, package: Path, **environment: str) -> Path:
    """Builds one package, and gives its prefix."""
    command = ["colcon", "build", "--merge-install", "--paths", package, "--cmake-args", "-DBUILD_TESTING=OFF"]
    built = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert built.returncode == 0, built.stdout + built.stderr
    return folder / "install"


def provide_the_action(folder: Path) -> None:
    """Where Nav2 is not installed, builds an action with its name and goal, for this process and its children."""
    if importlib.util.find_spec("nav2_msgs"):
        return
    for name, text in _STAND_IN.items():
        (path := folder / "nav2_msgs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    prefix = colcon(folder, folder / "nav2_msgs", LDFLAGS=f"-Wl,-rpath,{folder}/install/lib")
    sys.path.append(str(packages := next(prefix.glob("**/python3*/*-packages"))))
    for name, value in (("PYTHONPATH", packages), ("LD_LIBRARY_PATH", prefix / "lib")):
        os.environ[name] = f"{os.environ.get(name, '')}:{value}".lstrip(":")
    for library in prefix.glob("lib/*.so"):
        ctypes.CDLL(library)


class Base:
    """Places are complex numbers, x + iy."""

    def __init__(self, graph: Graph, place: complex = 0j) -> None:
        self.place = place
        self.heading = 0.0
        self._twist = Twist()
        self._moved_s = time.monotonic()
        graph.node.create_subscription(Twist, "cmd_vel", self._command, 10)
        graph.node.create_timer(_PERIOD_S, self._integrate)

    def _command(self, twist: Twist) -> None:
        self._integrate()
        self._twist = twist

    def _integrate(self) -> None:
        elapsed_s = time.monotonic() - self._moved_s
        self._moved_s += elapsed_s
        self.heading += self._twist.angular.z * elapsed_s
        self.place += cmath.rect(self._twist.linear.x * elapsed_s, self.heading)


class Navigator:
    """It runs every goal that is not cancelled, so a client must end the old one itself."""

    def __init__(self, graph: Graph, base: Base) -> None:
        self.goals: list[object] = []
        self.outcomes: list[str] = []
        self.accepts = True
        self.cancels = True
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._base = base
        self._running: list[tuple[object, Future]] = []
        self._velocities = graph.node.create_publisher(Twist, "cmd_vel", 10)
        self._server = ActionServer(
            graph.node,
            interface(NAVIGATE),
            "navigate_to_pose",
            self._execute,
            goal_callback=self._answer,
            cancel_callback=lambda _: CancelResponse.ACCEPT if self.cancels else CancelResponse.REJECT,
            callback_group=ReentrantCallbackGroup(),
        )
        graph.node.create_timer(_PERIOD_S, self._steer)

    def _answer(self, goal: object) -> GoalResponse:
        self.goals.append(goal.pose)
        self.may_answer.wait()
        return GoalResponse.ACCEPT if self.accepts else GoalResponse.REJECT

    async def _execute(self, handle: object) -> object:
        self._running.append((handle, done := Future()))
        await done
        (handle.canceled if handle.is_cancel_requested else handle.succeed)()
        self.outcomes.append("cancelled" if handle.status == GoalStatus.STATUS_CANCELED else "arrived")
        return interface(NAVIGATE).Result()

    def _steer(self) -> None:
        for handle, done in self._running[:1]:
            goal = handle.request.pose.pose.position
            way = (complex(goal.x, goal.y) - self._base.place) * cmath.rect(1, -self._base.heading)
            twist = Twist()
            if handle.is_cancel_requested or abs(way) < _ARRIVED_M:
                self._running.pop(0)
                done.set_result(None)
            else:
                twist.angular.z = min(max(5 * cmath.phase(way), -3.0), 3.0)
                twist.linear.x = min(3 * abs(way), _SPEED_M_S) * (abs(cmath.phase(way)) < 0.5)
            self._velocities.publish(twist)
