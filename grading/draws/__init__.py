"""The context in which a kind builds the key of one variant."""
