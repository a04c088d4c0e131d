# The hands in one camera frame. Published for every frame, also when there are none.

std_msgs/Header header  # the camera frame's
uint32 width
uint32 height
Hand[] hands
bool mirrored  # whether the image is flipped left to right; a RealSense's is not
float32[2] camera_shift  # pixels that the background moved since the previous frame, or 0
