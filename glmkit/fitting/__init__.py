"""Maximises the likelihood, or reports why no maximum exists. Operates on arrays, independently of formulas."""
