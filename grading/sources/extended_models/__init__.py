"""The results of `model` sources that are not GLMs: categorical, two-part count and mixed models."""
