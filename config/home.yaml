# Show a victory sign to arm, then gesture with the same hand.
arming: {wake_pose: victory, armed_s: 8}

# Any other host gets TLS, verified against the system's certificates or ca_file.
host: localhost
# username: gestures
# password_file: ~/.config/gestures/mqtt_password  # or set GESTURE_MQTT_PASSWORD
device_id: gestures
device_name: Gestures
