"""The windowed buffer, the spotters and the recognizer: hands in, gestures out."""
