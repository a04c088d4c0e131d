"""Importers for public data sets and for users' own recordings. None needs PyTorch."""
