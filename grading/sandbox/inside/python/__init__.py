"""The Python runtime, which behaves like a notebook cell."""
