# Show a victory sign, then point at the floor and rest the finger there: Nav2 takes the robot to that spot.
# The sign for "love you" calls it to you instead. Anyone's open palm cancels the goal.
arming: {wake_pose: victory, armed_s: 8}

# tf2 must lead from the camera to this frame. For a camera on a wall, give its place instead:
# camera_mounting: {x_m: 0.0, y_m: 0.0, z_m: 1.0, yaw_deg: 0, pitch_deg: 0}
target_frame: map
places: {dwell_s: 1.0, max_range_m: 6, in_front_m: 1.0}

actions:
  - pose: pointing
    send_goal: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: {from: spot}}}
  - pose: love_you
    send_goal: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: {from: in_front}}}
