"""Reference values from one R session and from statsmodels, cached on disk. Nothing here imports Fitmark."""

import hashlib
import shelve
import subprocess
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.audit.processes import SendRequest, start_json_process

SESSION_SCRIPT = Path(__file__).with_name("session.R")
PYTHON_IMPORTS = """\
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
"""


@dataclass(frozen=True)
class Table:
    name: str
    path: Path  # named by a hash of the content, so that it can be part of a cache key

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.read_csv(self.path, keep_default_na=False, na_values=["", "NA"])


@dataclass(frozen=True)
class Program:
    language: str
    setup: str  # shared by many programs, and run once
    code: str  # assigns `result`

    @property
    def source(self) -> str:
        return "\n".join(filter(None, [self.setup, self.code]))


@dataclass(frozen=True)
class Evaluation:
    values: np.ndarray
    printed: str = ""  # as the console shows one or two numbers
    error: str | None = None


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


class Reference(ExitStack):
    def __init__(self, cache_directory: Path) -> None:
        super().__init__()
        r_version = subprocess.run(["Rscript", "--version"], capture_output=True, text=True, check=True)
        versions = [r_version.stdout, r_version.stderr, *map(version, ("statsmodels", "pandas", "numpy", "scipy"))]
        self._directory = cache_directory / hash_text(repr([*versions, SESSION_SCRIPT.read_text()]))
        self._directory.mkdir(parents=True, exist_ok=True)
        self._cache = self.enter_context(shelve.open(self._directory / "values"))  # noqa: SIM115
        self._namespaces: dict[tuple[Path, str], dict[str, Any]] = {}

    def export_table(self, name: str, source: str) -> Table:
        response = self._get_cached(source, lambda: self._send_to_r({"source": source}))
        if "error" in response:
            raise RuntimeError(f"R cannot evaluate source={source!r}: {response['error']}")
        return self.store_table(name, response["text"])

    def store_table(self, name: str, csv_text: str) -> Table:
        path = self._directory / f"{name}-{hash_text(csv_text)}.csv"
        path.write_text(csv_text, "utf-8")
        return Table(name, path)

    def evaluate_program(self, table: Table, program: Program) -> Evaluation:
        evaluate = self._evaluate_r if program.language == "r" else self._evaluate_python
        return self._get_cached(f"{table.path.name} {program}", lambda: evaluate(table, program))

    def _get_cached[T](self, key: str, compute: Callable[[], T]) -> T:
        if (value := self._cache.get(hash_text(key))) is None:
            value = self._cache[hash_text(key)] = compute()
        return value

    @cached_property
    def _send_to_r(self) -> SendRequest:
        return self.enter_context(start_json_process(["Rscript", SESSION_SCRIPT]))

    def _evaluate_r(self, table: Table, program: Program) -> Evaluation:
        request = {"table": table.name, "path": str(table.path), "setup": program.setup, "code": program.code}
        response = self._send_to_r(request)
        values = np.array([float(text.replace("NA", "nan")) for text in response.get("values", [])])
        return Evaluation(values, response.get("text", ""), response.get("error"))

    def _evaluate_python(self, table: Table, program: Program) -> Evaluation:
        key = (table.path, program.setup)
        try:
            with warnings.catch_warnings(record=True):
                if key not in self._namespaces:
                    namespace = {table.name: table.frame.copy()}
                    exec(PYTHON_IMPORTS + program.setup, namespace)
                    self._namespaces[key] = namespace
                scope = dict(self._namespaces[key])
                exec(program.code, scope)
            values = np.asarray(scope["result"], dtype=float).ravel(order="F")
        except Exception as error:  # reported as an idiom that does not run
            return Evaluation(np.empty(0), error=repr(error))
        return Evaluation(values, repr(scope["result"]) if len(values) <= 2 else "")
