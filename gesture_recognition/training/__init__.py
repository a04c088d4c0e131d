"""Data sets, augmentation and the one training loop."""
