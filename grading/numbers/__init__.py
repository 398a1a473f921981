"""Parsing, evaluation and formatting of numbers, in pure Python."""
