"""Maps the paths of a learner's own computer to the run's directory, which has no subdirectories.

This is a convenience inside the confinement, and grants no access: every mapped path is in the run's directory.
"""

import builtins
import functools
import hashlib
import io
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from numpy.lib import _datasource
from pandas.io import common as pandas_io  # type: ignore[attr-defined]

from ..runtime import TABLE_PATH_PATTERN


class PathMapper:
    def __init__(self, table_names: Iterable[str]) -> None:
        self._directory = os.getcwd()  # noqa: PTH109
        self._tables = {name.lower(): f"{name}.csv" for name in table_names}
        self._tables |= {name: f"{name}.csv" for name in table_names}

    def map_path(self, path: Any, is_written: bool = False) -> Any:
        """A file written to another directory gets a name of its own, so it cannot overwrite a table."""
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(text, str) or text == os.devnull:
            return path
        relative = os.path.normpath(text.replace("\\", "/")).removeprefix(f"{self._directory}/")
        directory, _, name = relative.rpartition("/")
        digest = hashlib.sha256(directory.encode(errors="replace")).hexdigest()[:8]
        local_name = f"{digest}-{name}" if directory else name
        if name and (is_written or _is_readable(local_name)):
            return local_name
        match = re.search(TABLE_PATH_PATTERN, text, re.IGNORECASE)
        names = [name for stem in (match.groups() if match else ()) for name in (stem, stem.lower())]
        table = next(filter(None, map(self._tables.get, names)), None)
        # A library's own file may have a table's name.
        return table if table and not _is_readable(text) else path


def _is_readable(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError, TypeError, ValueError:
        return False
    return True


def install_path_mapping(table_names: Iterable[str]) -> None:
    mapper = PathMapper(list(table_names))

    def wrap_opener(function: Callable[..., Any], mode_index: int) -> Callable[..., Any]:
        @functools.wraps(function)
        def open_mapped(file: Any, *arguments: Any, **options: Any) -> Any:
            mode = arguments[mode_index] if len(arguments) > mode_index else options.get("mode", "r")
            return function(mapper.map_path(file, bool(set("wax") & set(str(mode)))), *arguments, **options)

        return open_mapped

    def wrap_predicate(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda path, *arguments, **options: function(mapper.map_path(path), *arguments, **options)

    vars(builtins)["open"] = vars(io)["open"] = wrap_opener(io.open, 0)
    vars(_datasource)["open"] = wrap_opener(_datasource.open, 0)
    # pandas would download a URL before it calls open().
    vars(pandas_io)["_get_filepath_or_buffer"] = wrap_opener(vars(pandas_io)["_get_filepath_or_buffer"], 2)
    vars(os)["stat"] = wrap_predicate(os.stat)
    for name in ("exists", "isfile"):
        vars(os.path)[name] = wrap_predicate(getattr(os.path, name))
    list_directory = os.listdir
    vars(os)["listdir"] = lambda path=".": list_directory(path if _is_readable(path) else ".")
    vars(os)["chdir"] = vars(os)["mkdir"] = vars(os)["makedirs"] = lambda *arguments, **options: None
    sys.path.append(os.getcwd())  # noqa: PTH109
