"""Takes, and models taught from them. None of it needs PyTorch."""
