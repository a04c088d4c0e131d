# One hand. Joints are in MediaPipe's order: the wrist, then four a finger from the thumb on.

uint32 id  # stays the same while the hand is followed
string handedness  # the person's own "left" or "right", or "" when unknown
float32 score  # above 0, and up to 1
geometry_msgs/Point32[21] pixels  # column, row, and distance behind the wrist at the same scale (or 0)
geometry_msgs/Point32[21] joints  # metres in the camera's optical frame; NaN without depth
