"""The variables, tables, output and plots of one run of a script.

A result records what is read of it. Only that is stored with the question, and requested for the other variants.
"""

import hashlib
import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from grading.core.schema import SpecError
from grading.sandbox import Frame, Numbers, Run, ScriptText, ScriptVariable, Value

MAX_LISTED_VARIABLES = 30
_TRUTH_VALUES: dict[object, bool] = {0.0: False, 1.0: True, "False": False, "True": True}


class ScriptResult:
    def __init__(
        self, name: str, seed: int, run: Run, table_names: Collection[str], original: ScriptResult | None
    ) -> None:
        """`original` is the result in variant 0, or None if this is that result."""
        assert run.script
        self.name, self.seed, self.original, self.is_random = name, seed, original or self, run.script.is_random
        self.read_variables: set[str] = set()
        self.read_plots: set[int] = set()
        # By variable; see `grading.kinds.code.checks.scripts`.
        self.relative_errors: dict[str, float] = {}
        self._run, self._variables, self._is_output_read = run, run.script.variables, False
        self._tables = {table_name: self._convert_table(table_name) for table_name in table_names}

    @property
    def variable_names(self) -> list[str]:
        return list(self._variables)

    def has_variable(self, variable: str) -> bool:
        return variable in self._variables

    def get_variable(self, variable: str) -> Value | ScriptText:
        return self._read_variable(variable).value

    def is_logical(self, variable: str) -> bool:
        return self._read_variable(variable).is_logical

    def is_integer(self, variable: str) -> bool:
        """Variant 0 must agree, because a mean or a median can be an integer by chance."""
        values = [result.get_variable(variable) for result in (self, self.original)]
        return all(isinstance(value, Numbers) and all(map(_is_integer, value.values)) for value in values)

    def get_text(self, variable: str) -> str:
        """The items of a character vector, one on each line."""
        if not isinstance(value := self.get_variable(variable), ScriptText):
            raise SpecError((), f"{self.describe_variable(variable)}, and not text.")
        return "\n".join("NA" if item is None else item for item in value.values)

    def get_table(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def get_output(self) -> str:
        self._is_output_read = True
        return self._run.output

    def get_plot(self, number: int = 1) -> bytes:
        """The PNG image of a plot. They are numbered from 1, in the order of drawing."""
        self.read_plots.add(number)
        if not 1 <= number <= (count := len(self._run.plots)):
            raise SpecError((), f'The script "{self.name}" has no plot {number}: it draws {count}.')
        if not (png := self._run.plots[number - 1].png):
            raise SpecError((), f'Plot {number} of the script "{self.name}" has no image, or one of over 1 MiB.')
        return png

    def describe_variable(self, variable: str) -> str:
        match value := self.get_variable(variable):
            case Numbers(values=(number,)):
                description = f"the number {number:g}"
            case Numbers():
                description = f"a {'matrix' if len(value.shape) > 1 else 'vector'} of {len(value.values)} numbers"
            case Frame():
                description = "a data frame"
            case ScriptText():
                description = "text"
            case _:
                description = f'an object of type "{getattr(value, "type", value.kind)}", or too large'
        return f'The variable "{variable}" of the script "{self.name}" is {description}'

    def repeats_original(self) -> bool:
        """Whether every variable, plot and line of output that this run returned is that of variant 0."""
        original = self.original
        return (
            all(variable == original._variables[name] for name, variable in self._variables.items())
            and self._run.output == original._run.output
            and (not original.read_plots or self._run.plots == original._run.plots)
        )

    def compute_digest(self) -> str:
        """Of what has been read. Two variants with one digest are the same to a learner."""
        digest = hashlib.sha256(self._run.output.encode() if self._is_output_read else b"")
        for variable in sorted(self.read_variables):
            digest.update(self._variables[variable].value.model_dump_json().encode())
        for number in sorted(self.read_plots):
            digest.update(self.get_plot(number))
        return digest.hexdigest()[:16]

    def _read_variable(self, variable: str) -> ScriptVariable:
        if variable not in self._variables:
            names = ", ".join(sorted(self._variables)[:MAX_LISTED_VARIABLES]) or "none"
            raise SpecError((), f'The script "{self.name}" has no variable "{variable}". It has: {names}.')
        self.read_variables.add(variable)
        return self._variables[variable]

    def _convert_table(self, name: str) -> pd.DataFrame:
        variable = self._read_variable(name)
        if not isinstance(frame := variable.value, Frame):
            raise SpecError(("tables",), f"{self.describe_variable(name)}, and not a data frame.")
        if not (frame.names and frame.columns):
            raise SpecError(("tables",), f'The data frame "{name}" of the script "{self.name}" is empty.')
        columns = (frame.index_columns or {}) | frame.columns
        return pd.DataFrame({label: _convert_column(label, cells, variable) for label, cells in columns.items()})


def _convert_column(label: str, cells: tuple[float | str | None, ...], variable: ScriptVariable) -> object:
    """With the type that the column would have if it were read from a file."""
    if levels := (variable.levels or {}).get(label):
        present = set(cells)
        is_ordered = label in (variable.ordered_columns or ())
        return pd.Categorical(cells, [level for level in levels if level in present], ordered=is_ordered)
    if label in (variable.logical_columns or ()):
        # pandas serializes a logical column with missing values as text.
        return pd.Series([_TRUTH_VALUES.get(cell) for cell in cells])
    if not isinstance(cells[0], float):
        return pd.array([cell or None for cell in cells], dtype="str")
    numbers = np.array(cells)
    return numbers.astype(np.int64) if all(map(_is_integer, numbers.tolist())) else numbers


def _is_integer(number: float) -> bool:
    return math.isfinite(number) and abs(number) < 1e15 and number.is_integer()
