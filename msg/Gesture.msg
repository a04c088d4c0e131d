# One deliberate gesture. Left, right and clockwise are as the person gesturing sees them.

string GRAB="grab"
string TAP="tap"
string EXPAND="expand"
string PINCH="pinch"
string ROTATE_CW="rotate_cw"
string ROTATE_CCW="rotate_ccw"
string SWIPE_RIGHT="swipe_right"
string SWIPE_LEFT="swipe_left"
string SWIPE_UP="swipe_up"
string SWIPE_DOWN="swipe_down"
string SWIPE_X="swipe_x"
string SWIPE_PLUS="swipe_plus"
string SWIPE_V="swipe_v"
string SHAKE="shake"

std_msgs/Header header  # of the camera frame that decided it
string label
float32 confidence  # from 0 to 1
uint32 hand_id
string handedness  # "left", "right", or "" when unknown
builtin_interfaces/Time start
builtin_interfaces/Time end
geometry_msgs/Point position  # the palm, in metres in the camera's optical frame; NaN without depth
uint64 presence  # names one unbroken stay of one hand, and is never used again; 0 if the publisher cannot tell
string doubt  # why this hand must command nothing, such as a frozen picture; empty for a sound one
