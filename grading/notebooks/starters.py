"""A self-contained Jupyter notebook or R Markdown file, with a question's text, data and starting code.

The data cell writes each table to a file unless that file exists, and then reads it. In the sandbox the path always
exists, as the visible or the hidden table, so the embedded copy is never used in grading.
"""

import hashlib
import json
import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext

from grading.core.csv_tables import prepare_learner_tables
from grading.core.factors import FactorsByTable

# Larger tables would make the file slow to edit, so they are downloaded separately.
MAX_EMBEDDED_CHARACTERS = 200_000
LINE_LENGTH = 100
_RESERVED_WORDS = {
    "python": keyword.kwlist,
    "r": "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split(),  # noqa: SIM905
}

# Values that are not listed, such as the ids of resampled clusters in the hidden data, follow the listed levels.
_PYTHON_SET_LEVELS = """
def set_levels(column, levels, ordered):
    values = set(column.dropna())
    levels = [level for level in levels if level in values] + sorted(values - set(levels))
    return pd.Categorical(column.astype(object), levels, ordered=ordered)
"""
_R_SET_LEVELS = """\
set_levels <- function(column, levels, ordered) {
  factor(column, union(levels[levels %in% column], sort(column)), ordered = ordered)
}"""


@dataclass(frozen=True, slots=True)
class Starter:
    title: str
    prompt: str  # Markdown
    code: str
    tables: Mapping[str, str]
    factors: FactorsByTable


def build_jupyter_starter(starter: Starter) -> str:
    def create_cell(cell_id: str, source: str, cell_type: str = "code", **metadata: Any) -> dict[str, Any]:
        cell = {"id": cell_id, "cell_type": cell_type, "metadata": metadata, "source": source.splitlines(True)}
        return cell | {"execution_count": None, "outputs": []} if cell_type == "code" else cell

    cells = [create_cell("question", f"# {starter.title}\n\n{starter.prompt}", "markdown")]
    if starter.tables:
        data_code = build_data_code("python", starter.tables, starter.factors)
        cells += [
            create_cell("data-note", _describe_data(starter.tables, "python"), "markdown"),
            create_cell("data", data_code, jupyter={"source_hidden": True}),
        ]
    cells.append(create_cell("answer", starter.code))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def build_rmd_starter(starter: Starter) -> str:
    blocks = [f"---\ntitle: {_quote(starter.title)}\noutput: html_document\n---", starter.prompt]
    if starter.tables:
        data_code = build_data_code("r", starter.tables, starter.factors)
        blocks += [_describe_data(starter.tables, "r"), f"```{{r data, include=FALSE}}\n{data_code}\n```"]
    return "\n\n".join([*blocks, f"```{{r answer}}\n{starter.code.rstrip()}\n\n```\n"])


def remove_data_code(code: str, language: str, tables: Mapping[str, str], factors: FactorsByTable) -> str:
    """`code` without the starter's data cell, which the learner did not write."""
    return code.replace(build_data_code(language, tables, factors), "", 1).lstrip("\n")


def build_data_code(language: str, tables: Mapping[str, str], factors: FactorsByTable) -> str:
    has_factors = any(factors.get(name) for name in tables)
    if language == "python":
        blocks = ["from pathlib import Path\nimport pandas as pd" + (f"\n\n{_PYTHON_SET_LEVELS}" * has_factors)]
    else:
        blocks = [_R_SET_LEVELS] * has_factors
    generate_lines = _generate_python_lines if language == "python" else _generate_r_lines
    for name, csv in prepare_learner_tables(tables).items():
        # The digest keeps the files of different variants apart.
        directory = f"data/{hashlib.sha256(csv.encode()).hexdigest()[:8]}" if _can_embed(tables) else None
        blocks.append("\n".join(generate_lines(name, csv, directory, factors.get(name, {}))))
    return "\n\n".join(blocks)


def _generate_python_lines(name: str, csv: str, directory: str | None, factors: Mapping[str, Any]) -> Iterator[str]:
    path = _quote(f"{directory}/{name}.csv" if directory else f"{name}.csv")
    if directory:
        yield f"if not Path({path}).exists():"
        yield f"    Path({_quote(directory)}).mkdir(parents=True, exist_ok=True)"
        yield f'    Path({path}).write_text("\\n".join([\n{_format_rows(csv, " " * 8)}\n    ]), encoding="utf-8")'
    types = f", dtype={dict.fromkeys(columns, 'str')}" if (columns := _get_text_factors(factors)) else ""
    name = _get_variable_name(name, "python")
    yield f'{name} = pd.read_csv({path}, keep_default_na=False, na_values=["", "NA"]{types})'
    for column, factor in factors.items():
        reference = f"{name}[{column!r}]"
        yield f"{reference} = set_levels({reference}, {list(factor['levels'])}, ordered={factor['ordered']})"


def _generate_r_lines(name: str, csv: str, directory: str | None, factors: Mapping[str, Any]) -> Iterator[str]:
    path = _quote(f"{directory}/{name}.csv" if directory else f"{name}.csv")
    if directory:
        yield f"if (!file.exists({path})) {{"
        yield f"  dir.create({_quote(directory)}, recursive = TRUE, showWarnings = FALSE)"
        yield f"  writeLines(c(\n{_format_rows(csv, ' ' * 4)}\n  ), {path}, useBytes = TRUE)\n}}"
    classes = ", ".join(f'{_quote(column)} = "character"' for column in _get_text_factors(factors))
    options = 'check.names = FALSE, na.strings = c("", "NA"), encoding = "UTF-8"'
    name = _get_variable_name(name, "r")
    yield f"{name} <- read.csv({path}, {options}{f', colClasses = c({classes})' if classes else ''})"
    for column, factor in factors.items():
        reference = f"{name}[[{_quote(column)}]]"
        levels = ", ".join(
            _quote(level) if isinstance(level, str) else str(level).upper() for level in factor["levels"]
        )
        yield f"{reference} <- set_levels({reference}, c({levels}), ordered = {str(factor['ordered']).upper()})"


def _get_variable_name(table_name: str, language: str) -> str:
    """A file's stem need not be an identifier."""
    name = "".join(character if f"_{character}".isidentifier() else "_" for character in table_name)
    return name if name[0].isalpha() and name not in _RESERVED_WORDS[language] else f"data_{name}"


def _get_text_factors(factors: Mapping[str, Any]) -> list[str]:
    return [column for column, factor in factors.items() if str in map(type, factor["levels"])]


def _format_rows(csv: str, indent: str) -> str:
    """String literals, several to a line."""
    lines = [""]
    for literal in map(_quote, csv.removesuffix("\n").split("\n")):
        if lines[-1] and len(lines[-1]) + len(literal) > LINE_LENGTH:
            lines.append("")
        lines[-1] += f"{literal}, "
    return "\n".join(indent + line.rstrip() for line in lines).removesuffix(",")


def _quote(text: str) -> str:
    """A string literal that is valid in Python, R and YAML."""
    return json.dumps(text, ensure_ascii=False)


def _can_embed(tables: Mapping[str, str]) -> bool:
    return sum(map(len, tables.values())) <= MAX_EMBEDDED_CHARACTERS


def _describe_data(tables: Mapping[str, str], language: str) -> str:
    names = {"tables": ", ".join(f"`{_get_variable_name(name, language)}`" for name in tables)}
    message = gettext("The code below loads your data: %(tables)s. Run it first, and leave it as it is.") % names
    if _can_embed(tables):
        return message
    return f"{message} {gettext('Download the data as CSV from the exercise, into the same directory as this file.')}"
