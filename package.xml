<?xml version="1.0"?>
<package format="3">
  <name>gesture_recognition</name>
  <version>0.2.0</version>
  <description>Hand gestures, held poses and pointing from a RealSense or a webcam.</description>
  <maintainer email="maintainers@example.org">The gesture_recognition maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <!-- The Python libraries that rosdep lacks are in requirements/runtime.txt. -->
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">action_msgs</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">ament_index_python</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">cv_bridge</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">diagnostic_msgs</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">launch</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">launch_ros</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">message_filters</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">python3-numpy</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">python3-opencv</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">python3-venv</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">python3-yaml</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">rcl_interfaces</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">rclpy</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">realsense2_camera</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">ros2launch</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">sensor_msgs</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">std_srvs</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">tf2_msgs</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">tf2_ros_py</exec_depend>
  <exec_depend condition="$GESTURE_MESSAGES_ONLY != 1">visualization_msgs</exec_depend>

  <test_depend condition="$GESTURE_MESSAGES_ONLY != 1">ament_cmake_pytest</test_depend>
  <test_depend condition="$GESTURE_MESSAGES_ONLY != 1">python3-hypothesis</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
