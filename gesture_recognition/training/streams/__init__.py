"""Endless training streams, stitched from recorded and synthetic episodes."""
