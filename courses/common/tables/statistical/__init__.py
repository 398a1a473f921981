"""Readers of R, SPSS and Stata data files. They parse uploads outside the sandbox, so none uses a C parser."""
