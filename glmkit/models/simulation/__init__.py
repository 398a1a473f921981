"""Writes a simulated response back into a table, and keeps the columns derived from it consistent."""
