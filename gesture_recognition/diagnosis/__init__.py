"""Finding out why no gestures come."""
