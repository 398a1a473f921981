"""The code that runs in the fork servers and their children.

A child can read all the memory that it inherits, so this package runs standalone, as `python -m inside`, and imports
nothing else from Fitmark.
"""
