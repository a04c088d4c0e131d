"""Bags, videos, landmark recordings and the synthetic camera, all as frames."""
