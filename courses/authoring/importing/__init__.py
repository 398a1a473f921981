"""Imports a Moodle XML question bank as course files."""
