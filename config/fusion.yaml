# The defaults. docs/reference.md describes each; override them with params:=FILE.
/**:
  ros__parameters:
    camera: camera
    camera_rotation_deg: 0

    # hand_tracker
    max_hands: 2
    networks_folder: ""

    # gesture_recognizer: all of these can be changed while it runs.
    model: default
    gestures: [all]
    sensitivity: 0.5
    min_range_m: 0.0
    max_range_m: 20.0
    region: [0.0, 0.0, 1.0, 1.0]
    hold_s: 0.4

    # Fixed at start. Not false: ROS would let that win over a later file's address.
    view: ""
