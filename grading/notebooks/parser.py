"""Reads any accepted file of code, by its suffix."""

from collections import Counter
from collections.abc import Sequence

from grading.core.attachments import CODE_SUFFIXES, MAX_FILE_BYTES, get_suffix
from grading.core.diagnoses import InvalidAnswerError
from grading.notebooks.cells import EMBEDDED_IMAGE, MAX_TEXT_CHARACTERS, Notebook, NotebookCell, check_code_length
from grading.notebooks.documents import parse_document_cells
from grading.notebooks.jupyter import parse_jupyter_cells

_SCRIPT_LANGUAGES = {".py": "python", ".r": "r"}


def parse_notebook(filename: str, text: str) -> Notebook:
    """Raises InvalidAnswerError with a code from `grading.notebooks.diagnoses`."""
    suffix, text = get_suffix(filename), text.removeprefix("\N{BYTE ORDER MARK}")
    if len(text) > MAX_FILE_BYTES:
        raise InvalidAnswerError("file-too-large", limit=MAX_FILE_BYTES // 2**20)
    if suffix == ".ipynb":
        cells = parse_jupyter_cells(text)
        _check_text_length(sum(len(EMBEDDED_IMAGE.sub("", cell.source)) for cell in cells))
        notebook = Notebook("cell", _select_language(cells), cells)
    elif suffix in (".rmd", ".qmd"):
        _check_text_length(len(text))
        cells = parse_document_cells(_normalize_text(text))
        notebook = Notebook("chunk", _select_language(cells), cells)
    elif language := _SCRIPT_LANGUAGES.get(suffix):
        notebook = Notebook("script", language, [NotebookCell(language, _normalize_text(text))])
    else:
        raise InvalidAnswerError("wrong-file-type", suffixes=", ".join(CODE_SUFFIXES))
    if not notebook.code_cells:
        raise InvalidAnswerError("no-code")
    check_code_length(len(notebook.code))
    return notebook


def _normalize_text(text: str) -> str:
    if "\0" in text:
        raise InvalidAnswerError("not-text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_text_length(character_count: int) -> None:
    if character_count > MAX_TEXT_CHARACTERS:
        raise InvalidAnswerError("file-text-too-long", limit=MAX_TEXT_CHARACTERS)


def _select_language(cells: Sequence[NotebookCell]) -> str:
    """One run has one language: that of most of the code. Setup for the other one is discounted."""
    lengths = Counter({"python": 0, "r": 0})
    for cell in cells:
        is_setup = cell.label in ("setup", "params") or "rpy2" in cell.source or "reticulate" in cell.source
        if cell.language in lengths and cell.source.strip():
            lengths[cell.language] += 1 if is_setup or cell.is_skipped else len(cell.source)
    return lengths.most_common(1)[0][0]
