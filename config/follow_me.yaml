# Show a victory sign, then hold up a fist and move it slowly: the robot keeps it where it first was.
# Open the hand to stop. Nothing here looks out for obstacles.
arming: {wake_pose: victory, armed_s: 8}

# The camera's place on the robot. Delete both lines to take it from tf2.
target_frame: base_link
camera_mounting: {x_m: 0.1, z_m: 1.0}

teleop:
  topic: cmd_vel
  frame_id: base_link
  max_speed_m_s: 0.25
  max_turn_rad_s: 0.6
  max_hold_s: 30
  follow:
    pose: fist
    speed_per_m: 1.0
    turn_per_m: 2.0
    dead_zone_m: 0.05
    max_acceleration_m_s2: 0.5
    max_turn_acceleration_rad_s2: 1.5
