"""The `test` source."""
