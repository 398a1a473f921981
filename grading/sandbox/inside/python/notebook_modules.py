"""Substitutes for the modules that Jupyter and Colab provide: IPython and google.colab."""

import sys
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .console import display
from .magics import translate_cell

RICH_TYPES = "Audio FileLink HTML IFrame Image JSON Javascript Latex Markdown Math Pretty SVG Video YouTubeVideo"


def ignore_call(*arguments: Any, **options: Any) -> None:
    pass


class RichText:
    """An object of IPython.display, which is printed as its source."""

    def __init__(self, data: Any = "", *arguments: Any, **options: Any) -> None:
        self.data = data

    def __repr__(self) -> str:
        return self.data if isinstance(self.data, str) else ""


class Shell:
    """What get_ipython() returns. A notebook that is exported as a script calls its magics through this."""

    system = getoutput = magic = staticmethod(ignore_call)

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def run_line_magic(self, name: str, line: str = "") -> None:
        exec(translate_cell(f"%{name} {line}"), self.user_ns)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        exec(translate_cell(f"%%{name} {line}\n{cell}"), self.user_ns)


def install_notebook_modules(code: str, namespace: dict[str, Any], table_names: Iterable[str]) -> None:
    shell = Shell(namespace)
    namespace["get_ipython"] = lambda: shell

    def get_ipython() -> Shell | None:
        """Libraries must not take this process for a notebook."""
        return shell if sys._getframe(1).f_globals is namespace else None

    if "IPython" in code:
        members = dict.fromkeys(RICH_TYPES.split(), RichText) | {"display": display}
        members |= dict.fromkeys(["clear_output", "set_matplotlib_formats"], ignore_call)
        members |= {f"display_{name}": display for name in ("html", "latex", "markdown", "pretty")}
        _add_module("IPython", get_ipython=get_ipython, version_info=(9, 0), __version__="9.0")
        _add_module("IPython.display", **members)
        _add_module("IPython.core.display", **members)
        _add_module("IPython.core.interactiveshell", InteractiveShell=Shell)
    if "google.colab" in code:
        files = [Path(f"{name}.csv") for name in table_names]
        _add_module("google.colab.drive", mount=ignore_call, flush_and_unmount=ignore_call)
        _add_module("google.colab.data_table", enable_dataframe_formatter=ignore_call)
        _add_module(
            "google.colab.files", upload=lambda: {file.name: file.read_bytes() for file in files}, download=ignore_call
        )


def _add_module(name: str, **members: Any) -> types.ModuleType:
    module = sys.modules.setdefault(name, types.ModuleType(name))
    vars(module).update(members, __path__=[])
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(_add_module(parent), child, module)
    return module
