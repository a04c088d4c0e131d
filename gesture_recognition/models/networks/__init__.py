"""PyTorch networks, one a file. Only training imports them."""
