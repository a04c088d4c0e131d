"""What the robot, home and keyboard nodes decide, without ROS."""
