# Who commands a robot, a home or a keyboard. Published ten times a second while someone subscribes.

string name  # robot, home or keys
bool armed
string wake_pose  # empty if it acts always
uint32 hand_id  # the operator's, while armed
string handedness
float32 remaining_s  # until it disarms
string said  # its last line in the log
string aim  # where the operator points, or why that gives no spot; empty while nobody does
geometry_msgs/Point spot  # on the floor, in metres in the camera's optical frame; otherwise NaN
