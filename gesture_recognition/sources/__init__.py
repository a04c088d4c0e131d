"""Bags, videos and landmark recordings, all as frames."""
