"""The web page that shows what the recognizer sees."""
