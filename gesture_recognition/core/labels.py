"""The built-in vocabulary, and what a mirror does to it."""

GESTURES: tuple[str, ...] = (
    "grab",
    "tap",
    "expand",
    "pinch",
    "rotate_cw",
    "rotate_ccw",
    "swipe_right",
    "swipe_left",
    "swipe_up",
    "swipe_down",
    "swipe_x",
    "swipe_plus",
    "swipe_v",
    "shake",
)
RAISED_FINGERS = {
    "open_palm": "11111",
    "fist": "00000",
    "thumb_up": "10000",
    "thumb_down": "10000",
    "victory": "01100",
    "pointing": "01000",
    "love_you": "11001",
    "ok": "00111",
}
"""From the thumb to the little finger."""
NAMED_POSES = tuple(RAISED_FINGERS)
POSES = (*NAMED_POSES, *(f"fingers_{count}" for count in range(1, 6)))
NO_GESTURE = "none"
DIAL_LABEL = "dial"
COUNTED = "fingers"
POSE_CLASSES = (*NAMED_POSES, COUNTED, NO_GESTURE)
"""What the pose network tells apart: the named poses, any other fingers raised on purpose, and a hand at ease."""

_OPPOSITE = {"left": "right", "right": "left", "cw": "ccw", "ccw": "cw"}


def gesture_of(label: str) -> str | None:
    """The built-in gesture that a label is a way of making, such as `grab` for `grab_one_finger`."""
    return next((gesture for gesture in GESTURES if f"{label}_".startswith(f"{gesture}_")), None)


def mirror_label(label: str) -> str:
    """Name what the same movement means once left and right are swapped."""
    return "_".join(_OPPOSITE.get(word, word) for word in label.split("_"))
