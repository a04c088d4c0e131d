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
POSES = (
    *("open_palm", "fist", "thumb_up", "thumb_down", "victory", "pointing", "love_you", "ok"),
    *(f"fingers_{count}" for count in range(1, 6)),
)
NO_GESTURE = "none"

_OPPOSITE = {"left": "right", "right": "left", "cw": "ccw", "ccw": "cw"}


def mirror_label(label: str) -> str:
    """Name what the same movement means once left and right are swapped."""
    return "_".join(_OPPOSITE.get(word, word) for word in label.split("_"))
