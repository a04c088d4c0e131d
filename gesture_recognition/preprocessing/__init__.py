"""Depth threshold, gVar, hand crops and skeleton normalisation."""
