"""Hands from colour, stable identities, and metric joints from depth."""
