"""Pictures of what the recognizer sees."""
