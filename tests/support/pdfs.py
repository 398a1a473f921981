import subprocess


def read_pdf_text(content):
    """The text of a PDF, with a form feed after each page."""
    return subprocess.run(["pdftotext", "-", "-"], input=content, capture_output=True, check=True).stdout.decode()
