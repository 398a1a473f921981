"""Split a matrix into cells, whether typed by hand or printed by R, NumPy, pandas or patsy.

This module has no access to the key. The row count is given in the question.
"""

import re

from grading.core.diagnoses import InvalidAnswerError

Cells = list[list[str]]

EMPTY_CELL = "?"  # what the grid sends for a cell that was skipped
_NOISE = re.compile(
    r"""
      ^[ ]*(?:\#\#|\#>)[ ]?                          # knitr and reprex
    | ^[ ]*(?:>|>>>|In[ ]?\[\d+\]:)[ ].*\n           # the command itself
    | Out[ ]?\[\d+\]: | ^```.* | \$ | \\(?:left|right)
    | \\begin\{array\}\{[lcr|]*\} | \\(?:begin|end)\{\w+\}
    | DesignMatrix[ ]with[ ]shape.* | \[\d+[ ]rows[ ]x[ ]\d+[ ]columns\]
    | ,\s{0,20}dtype=[\w.'"]+
    | ^(?=.*--)[-|: ]*$                              # the rule of a Markdown table
    | (?<=[ ])\\$                                    # pandas, before it wraps
    """,
    re.VERBOSE | re.MULTILINE,
)
_TRAILER = re.compile(r"attr\(,|Terms:")
_ASSIGNMENT = re.compile(r"\s*[A-Za-z][\w.]*\s*(?:=|<-)")
_NUMPY_CALL = re.compile(r"(?:np\.|numpy\.|pd\.)?(?:array|asarray|matrix|DataFrame)\((\s*\[.*\])\s*\)", re.DOTALL)
_R_MATRIX = re.compile(r"matrix\(\s*(?:data\s*=\s*)?c(\(.*\))([^()]*)\)", re.DOTALL)
_R_BIND = re.compile(r"([rc])bind\((.*)\)", re.DOTALL)
_OPENING = re.compile(r"([\[({][\[({\s]*)(?=[-+.\d]|true|false)", re.IGNORECASE)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_ROW_NAME = re.compile(r"^\s*(?:\[\d+,\]|[\w ]{1,40}:(?=\s))")
_CELL = re.compile(r"(?:\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\[,\d+\]|[^\s;|&,]|,(?=[^\s;|&]))+")
_BARE_COMMA = re.compile(r",(?![^()]{0,40}\))")
_NUMBER = re.compile(r"true|false|\?|(?=.*\d)(?:[-+*/^().,\d]|(?<=[\d.])e|(?:log|ln|exp|sqrt)\()+", re.IGNORECASE)
_DUMMIES = re.compile("[01]{2,}")  # a row typed without its spaces
_ROW_SEPARATORS = [";", r"\|", "/", r",\s", r"\s"]


def find_cells(text: str, row_count: int, is_one_column: bool) -> Cells:
    """`is_one_column` only decides whether "1,5" or "10" alone on a line is one number or two."""
    text = _NOISE.sub("", _TRAILER.split(text, maxsplit=1)[0]).replace("\\\\", "\n")
    if assignment := _ASSIGNMENT.match(text):
        text = text[assignment.end() :]
    code = text.strip()
    if call := _R_MATRIX.fullmatch(code):
        return _parse_r_matrix(_split_cells(call[1][1:-1].replace(",", ", ")), call[2], row_count)
    if call := _R_BIND.fullmatch(code):
        vectors = [
            _split_cells(vector.replace(",", ", ")) for vector in re.findall(r"\bc\(((?:[^()]|\([^()]*\))*)\)", code)
        ]
        if len(vectors) != len(_split_cells(call[2].replace(" ", "").replace(",", ", "))):
            raise InvalidAnswerError("not-a-matrix")
        return vectors if call[1] == "r" else _transpose_cells(vectors)
    if call := _NUMPY_CALL.fullmatch(code):
        code = text = call[1].strip()
    if not _ROW_NAME.match(code) and (opening := _OPENING.match(code)):
        text = _strip_brackets(code, "".join(opening[1].split()))
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) == 1 and row_count > 1:
        lines = _split_line_into_rows(lines[0], row_count)
    rows = _parse_lines(lines, is_one_column)
    is_unseparated = not is_one_column and all(len(row) == 1 and _DUMMIES.fullmatch(row[0]) for row in rows)
    return [list(row[0]) for row in rows] if is_unseparated else rows


def _split_cells(line: str, splits_bare_commas: bool = False) -> list[str]:
    cells = _CELL.findall(line)
    if splits_bare_commas and len(cells) == 1:
        cells = [cell for cell in _BARE_COMMA.split(cells[0]) if cell]
    return cells


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _transpose_cells(vectors: Cells) -> Cells:
    if len(set(map(len, vectors))) > 1:
        raise InvalidAnswerError("not-a-matrix")
    return [list(row) for row in zip(*vectors, strict=True)]


def _split_into_rows(cells: list[str], row_count: int) -> Cells:
    if not cells or not row_count or len(cells) % row_count:
        raise InvalidAnswerError("unclear-rows")
    width = len(cells) // row_count
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _parse_r_matrix(cells: list[str], arguments: str, row_count: int) -> Cells:
    """R fills a matrix by column unless `byrow` is true."""
    if rows := re.search(r"(?:nr\w*\s*=|^\s*,)\s*(\d{1,3})", arguments):
        row_count = int(rows[1])
    elif columns := re.search(r"nc\w*\s*=\s*([1-9]\d{0,2})", arguments):
        row_count = len(_split_into_rows(cells, int(columns[1]))[0])
    by_rows = _split_into_rows(cells, row_count)
    return (
        by_rows
        if re.search(r"\bT(?:RUE)?\b", arguments)
        else _transpose_cells(_split_into_rows(cells, len(by_rows[0])))
    )


def _strip_brackets(text: str, openers: str) -> str:
    opener, closer = re.escape(openers[-1]), re.escape(_CLOSERS[openers[-1]])
    rows = re.split(rf"{closer}[\s,;]*{opener}", text)
    # With brackets around each row, a line break inside one is only NumPy wrapping it.
    text = "\n".join(row.replace("\n", " ") for row in rows) if len(rows) > 1 else text
    for bracket in openers:
        text = text.strip().rstrip(",").removeprefix(bracket).removesuffix(_CLOSERS[bracket])
    return text


def _split_line_into_rows(line: str, row_count: int) -> list[str]:
    for separator in _ROW_SEPARATORS:
        rows = [row for row in re.split(separator, line) if row.strip()]
        if len(rows) > 1 and any(len(_split_cells(row, splits_bare_commas=True)) > 1 for row in rows):
            return rows
    cells = _split_cells(line.replace(" / ", " "), splits_bare_commas=True)
    names = next((count for count, cell in enumerate(cells) if _is_number(cell)), None)
    if names is None:
        raise InvalidAnswerError("not-a-matrix")
    return [" ".join(row) for row in [cells[:names], *_split_into_rows(cells[names:], row_count)] if row]


def _parse_lines(lines: list[str], is_one_column: bool) -> Cells:
    """A wide matrix is printed in blocks, one under the other, each with its own line of column names."""
    blocks: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        cells = _split_cells(line, splits_bare_commas=True)
        if cells and not _is_number(cells[0]) and not _is_number(cells[-1]):
            blocks.append((line, []))
        elif cells:
            blocks[-1][1].append(line)
    parsed_blocks = [_parse_block(header, rows, is_one_column) for header, rows in blocks if rows]
    if not parsed_blocks or len(set(map(len, parsed_blocks))) > 1:
        raise InvalidAnswerError("not-a-matrix")
    return [[cell for piece in pieces for cell in piece] for pieces in zip(*parsed_blocks, strict=True)]


def _parse_block(header: str, lines: list[str], is_one_column: bool) -> Cells:
    rows = [_split_cells(_ROW_NAME.sub("", line), splits_bare_commas=not is_one_column) for line in lines]
    if (
        not header
        and len(rows) > 1
        and _is_sequence_from(0, rows[0])
        and {len(row) - 1 for row in rows[1:]} == {len(rows[0])}
    ):
        header, lines, rows = lines[0], lines[1:], rows[1:]  # pandas numbers the columns that have no names
    if not all(rows):
        raise InvalidAnswerError("not-a-matrix")
    if not any(_is_number(row[0]) for row in rows):
        return [row[next((n for n, cell in enumerate(row) if _is_number(cell)), 0) :] for row in rows]
    is_numbered = not _ROW_NAME.match(lines[0]) and _has_row_numbers(header, lines[0], rows)
    return [row[1:] for row in rows] if is_numbered else rows


def _is_sequence_from(start: int, cells: list[str]) -> bool:
    return cells == [str(start + count) for count in range(len(cells))]


def _has_row_numbers(header: str, first_line: str, rows: Cells) -> bool:
    first_cells, width = [row[0] for row in rows], min(map(len, rows))
    if width < 2 or not all(cell.isdigit() for cell in first_cells) or len(set(first_cells)) < len(first_cells):
        return False
    if not header:  # R's output was copied without its header
        return len(rows) > 1 and width > 2 and _is_sequence_from(1, first_cells) and all(row[1] == "1" for row in rows)
    names = _split_cells(header, splits_bare_commas=True)
    if len(names) == width - 1:
        return True
    # A name containing a space breaks that count, so use the header's indentation and its first name.
    starts_right_of_numbers = len(header) - len(header.lstrip()) > first_line.index(first_cells[0]) + len(
        first_cells[0]
    )
    is_sequential = len(rows) > 1 and (_is_sequence_from(0, first_cells) or _is_sequence_from(1, first_cells))
    return is_sequential and (starts_right_of_numbers or len(names) > width or "intercept" in names[0].casefold())
