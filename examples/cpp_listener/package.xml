<?xml version="1.0"?>
<package format="3">
  <name>cpp_listener</name>
  <version>0.1.0</version>
  <description>The least that a C++ subscriber to gestures needs.</description>
  <maintainer email="maintainers@example.org">The gesture_recognition maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>gesture_recognition</depend>
  <depend>rclcpp</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
