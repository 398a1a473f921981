"""Reads a notebook in nbformat 4. It is more lenient than the format's schema, which Colab's files often violate."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, FailFast, ValidationError

from grading.core.diagnoses import InvalidAnswerError
from grading.notebooks.cells import MARKDOWN, MimeBundle, NotebookCell, check_cell_count
from grading.notebooks.chunk_options import parse_comment_options

_OPTIONS_BY_TAG = {"raises-exception": ("error", "TRUE"), "skip-execution": ("eval", "FALSE")}
# rpy2's cell magic, with which R is used in Colab.
_R_MAGIC = re.compile(r"\s*%%R\b.*")


def join_lines(value: Any) -> Any:
    return "".join(map(str, value)) if isinstance(value, list) else value


class _CellMetadata(BaseModel):
    tags: Annotated[list[str], FailFast()] = []


class _Cell(BaseModel):
    cell_type: str
    source: Annotated[str, BeforeValidator(join_lines)] = ""
    metadata: _CellMetadata = _CellMetadata()
    outputs: Annotated[list[dict[str, Any]], FailFast()] | None = None
    attachments: dict[str, dict[str, Any]] | None = None


class _Kernel(BaseModel):
    language: str | None = None
    name: str | None = None


class _Metadata(BaseModel):
    kernelspec: _Kernel = _Kernel()
    language_info: _Kernel = _Kernel()


class _File(BaseModel):
    cells: Annotated[list[Any], FailFast()]
    metadata: _Metadata = _Metadata()


def parse_jupyter_cells(text: str) -> list[NotebookCell]:
    try:
        file = _File.model_validate_json(text)
        check_cell_count(len(file.cells))
        cells = [_Cell.model_validate(cell) for cell in file.cells]
    except ValidationError as error:
        raise InvalidAnswerError("not-a-notebook") from error
    language = _get_language(file.metadata)
    return [_convert_cell(cell, number, language) for number, cell in enumerate(cells, start=1)]


def _get_language(metadata: _Metadata) -> str:
    kernel = metadata.kernelspec
    # Colab leaves `language_info` as it was when the runtime is changed to R.
    name = kernel.language or ("r" if kernel.name == "ir" else metadata.language_info.name) or "python"
    return "python" if "python" in name.lower() else name.lower()


def _convert_cell(cell: _Cell, number: int, language: str) -> NotebookCell:
    source = re.sub(r"\r\n?", "\n", cell.source)
    if cell.cell_type != "code":
        return NotebookCell(MARKDOWN, source, number, images=cell.attachments or {})
    if magic := _R_MAGIC.match(source):
        language, source = "r", "\n" * magic[0].count("\n") + source[magic.end() :]
    options = dict(_OPTIONS_BY_TAG[tag] for tag in cell.metadata.tags if tag in _OPTIONS_BY_TAG)
    options |= parse_comment_options(source)
    outputs = [_get_mime_bundle(output) for output in cell.outputs or ()]
    return NotebookCell(language, source, number, options=options, saved_outputs=outputs)


def _get_mime_bundle(output: dict[str, Any]) -> MimeBundle:
    if isinstance(output.get("data"), dict):
        return output["data"]
    return {"text/plain": output.get("text", f"{output.get('ename', '')}: {output.get('evalue', '')}")}
