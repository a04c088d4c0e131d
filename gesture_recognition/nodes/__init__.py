"""The ROS nodes, one a file. Nothing else imports rclpy."""
