# A held pose: published in every frame while it lasts, and once more when it ends.

string OPEN_PALM="open_palm"
string FIST="fist"
string THUMB_UP="thumb_up"
string THUMB_DOWN="thumb_down"
string VICTORY="victory"
string POINTING="pointing"
string LOVE_YOU="love_you"
string OK="ok"

uint8 BEGAN=0
uint8 HELD=1
uint8 ENDED=2

std_msgs/Header header  # of the camera frame
uint8 phase
string label  # a constant above, a taught pose, or "fingers_N" for any other N raised fingers
uint8 fingers  # how many are raised, the thumb included
float32 confidence  # from 0 to 1
uint32 hand_id
string handedness  # "left", "right", or "" when unknown
builtin_interfaces/Time start
geometry_msgs/Point position  # the palm, in metres in the camera's optical frame; NaN without depth
uint64 presence  # names one unbroken stay of one hand, and is never used again; 0 if the publisher cannot tell
string doubt  # why this hand must command nothing, such as a frozen picture; empty for a sound one
geometry_msgs/Point fingertip  # of `pointing`, where its ray begins; otherwise, and without depth, NaN
geometry_msgs/Vector3 direction  # of `pointing`, its ray as a unit vector; otherwise NaN
bool has_moved  # during the pose or just before it, so this may only be the shape in which a gesture was made
