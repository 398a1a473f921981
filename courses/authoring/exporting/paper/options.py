"""Options of papers that the form and the command share."""

# Typst holds a whole document in memory: about 20 MB for a paper with five figures and data sets.
MAX_VERSIONS = 30
PAGE_SIZES = {"a4": "A4", "us-letter": "US Letter"}  # by Typst's name
