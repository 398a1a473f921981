"""Jupyter notebooks, R Markdown and Quarto documents, and scripts: parsing, rendering and starter files."""
