# A held pinch that is turned or raised: published in every frame while it lasts, and once more when it ends.

uint8 BEGAN=0
uint8 HELD=1
uint8 ENDED=2

std_msgs/Header header  # of the camera frame
uint8 phase
float32 value  # 0 when it begins; +1 after turning 120 degrees clockwise or rising about 30 cm, and negative the other way
uint32 hand_id
string handedness  # "left", "right", or "" when unknown
builtin_interfaces/Time start
geometry_msgs/Point position  # the palm, in metres in the camera's optical frame; NaN without depth
uint64 presence  # as in Gesture
string doubt  # as in Gesture
