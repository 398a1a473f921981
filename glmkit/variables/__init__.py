"""Computes the variables of a formula, such as log(x) or factor(g), from a data frame."""
