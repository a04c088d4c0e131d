"""An articulated hand of our own that performs gestures, and a camera that films it."""
