# Show a victory sign to arm, then command with the same hand.
# While the robot is under way, anyone's open palm stops it. That is no safety-rated emergency stop.
arming: {wake_pose: victory, armed_s: 8}

actions:
  - gesture: swipe_right
    publish: {topic: command, type: std_msgs/msg/String, message: {data: next}}
  - gesture: swipe_left
    publish: {topic: command, type: std_msgs/msg/String, message: {data: previous}}
  - pose: love_you
    call: {service: go_home, type: std_srvs/srv/Trigger}
    under_way_s: 60
  # Every stop sends this. Make it whatever cancels go_home on your robot.
  - stop: true
    publish: {topic: cancel, type: std_msgs/msg/Empty}

# The robot moves only while one of these poses is held, and for max_hold_s at most.
teleop:
  topic: cmd_vel
  stamped: false
  max_speed_m_s: 0.25
  max_turn_rad_s: 0.6
  max_hold_s: 5
  poses:
    thumb_up: {forward_m_s: 0.2}
    thumb_down: {forward_m_s: -0.1}
    fingers_3: {turn_left_rad_s: 0.5}
    ok: {turn_left_rad_s: -0.5}
