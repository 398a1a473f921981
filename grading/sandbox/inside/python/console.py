"""Runs code like a notebook cell, and reports errors and warnings at the learner's line numbers."""

import ast
import contextlib
import functools
import linecache
import re
import site
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from statsmodels.iolib import summary, summary2, table

from ..runtime import MAX_TEXT_LENGTH, Json
from .backend import collector
from .libraries import draw_figure
from .magics import translate_cell

FILENAME = "<your code>"
# Notebook magics that only configure the environment, and are ignored.
_SETUP_MAGIC = re.compile(r"^(%matplotlib|%config|[%!](pip3?|conda) install)\b.*", re.MULTILINE)
_learner_filenames = {FILENAME}


def install_console() -> None:
    sys.argv = [FILENAME]
    # The server starts without `site`, so that no .pth file runs or extends sys.path.
    site.setquit()
    site.sethelper()
    warnings.showwarning = _show_warning
    # A child cannot delete files. They are removed with its temporary directory.
    persistent_file = functools.partial(tempfile.NamedTemporaryFile, delete=False)
    vars(tempfile).update(NamedTemporaryFile=persistent_file, TemporaryFile=persistent_file)
    for stream in (sys.stdout, sys.stderr):
        # Line buffering keeps the two streams in order, and preserves output if the run is killed.
        stream.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]


def display(*values: object, **options: object) -> None:
    for value in values:
        if figure := value if isinstance(value, Figure) else draw_figure(value):
            collector.add(figure)
        elif isinstance(value, summary.Summary | summary2.Summary | table.SimpleTable):
            print(value)
        elif value is not None and not _is_artist(value):
            print(repr(value))


def execute_code(code: str, namespace: dict[str, Any]) -> Json:
    """Return the response's ending, detail and line."""
    ending = _execute_source(code, FILENAME, lambda code: _SETUP_MAGIC.sub("", code), namespace)
    ending.pop("exits", None)
    return ending


def execute_cell(cell: Json, namespace: dict[str, Any]) -> Json:
    """For `run_cells`."""
    if cell["options"].get("eval") in ("FALSE", "F"):
        return {"ending": "finished"}
    collector.start_cell()
    code = "\n" * (cell["first_line"] - 1) + cell["code"]
    ending = _execute_source(code, f"<{cell['name']}>", translate_cell, namespace)
    is_error_allowed = cell["options"].get("error") in ("TRUE", "T")
    return {"ending": "finished"} if is_error_allowed and ending["ending"] == "code-error" else ending


def _execute_source(code: str, filename: str, translate: Callable[[str], str], namespace: dict[str, Any]) -> Json:
    _learner_filenames.add(filename)
    linecache.cache[filename] = (len(code), None, [f"{line}\n" for line in code.split("\n")], filename)
    ending: Json = {"ending": "finished"}
    for step in (lambda: _run_source(translate(code), filename, namespace), collector.show_all):
        try:
            step()
        except BaseException as error:
            if isinstance(error, SystemExit) and not error.code:
                ending["exits"] = True
            elif ending["ending"] == "finished":
                ending = _report_error(error, filename)
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(ValueError, OSError):  # The code may have closed it.
            stream.flush()  # type: ignore[union-attr]
    return ending


def _run_source(code: str, filename: str, namespace: dict[str, Any]) -> None:
    cell = ast.parse(code, filename)
    last = cell.body[-1] if cell.body and not code.rstrip().endswith(";") else None
    if isinstance(last, ast.Expr):
        cell.body.pop()
    exec(compile(cell, filename, "exec", dont_inherit=True), namespace)
    if isinstance(last, ast.Expr):
        display(eval(compile(ast.Expression(last.value), filename, "eval", dont_inherit=True), namespace))


def _is_artist(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, Artist)


def _report_error(error: BaseException, filename: str) -> Json:
    report = traceback.TracebackException.from_exception(error)
    _strip_library_frames(report)
    with contextlib.suppress(ValueError, OSError):
        print("".join(report.format()), end="", file=sys.__stderr__)
    line = next((frame.lineno for frame in reversed(report.stack) if frame.filename == filename), None)
    if isinstance(error, SyntaxError) and error.filename == filename:
        line = error.lineno or None
    if isinstance(error, MemoryError):
        return {"ending": "memory-limit", "detail": "memory", "line": line}
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return {"ending": "missing-package", "detail": error.name[:MAX_TEXT_LENGTH], "line": line}
    # A syntax error's message comes after an indented quotation of the code.
    message = next(text for text in report.format_exception_only() if not text.startswith(" "))
    return {"ending": "code-error", "detail": message.strip()[:MAX_TEXT_LENGTH], "line": line}


def _strip_library_frames(report: traceback.TracebackException) -> None:
    """Drop library frames, and chained exceptions that were raised and handled inside a library."""
    report.stack[:] = [frame for frame in report.stack if frame.filename in _learner_filenames]
    for attribute in ("__cause__", "__context__"):
        if chained := getattr(report, attribute):
            _strip_library_frames(chained)
            if not chained.stack:
                setattr(report, attribute, None)
    for member in report.exceptions or ():
        _strip_library_frames(member)


def _show_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    stack = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(sys._getframe()))
    location = next(
        (f"{name}:{line}: " for name, line in [(filename, lineno), *stack] if name in _learner_filenames), ""
    )
    print(f"{location}{category.__name__}: {message}", file=sys.stderr)
