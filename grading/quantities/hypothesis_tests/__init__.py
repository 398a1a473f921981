"""Quantities of a hypothesis test. Each module analyses one family of tests."""
