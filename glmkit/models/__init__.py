"""Model types: one package for each, listed in `registry`."""
