"""Parses a formula and expands its terms, without reading data or executing any input."""
