"""Converts the HTML of a question bank to Markdown. No raw HTML is kept, so none can reach a page."""
