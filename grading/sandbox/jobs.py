"""The sandbox's input (Job) and output (Run)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grading.core.factors import FactorsByTable
from grading.sandbox.scripts import ScriptReport
from grading.sandbox.values import Plot, Value

Ending = Literal["finished", "code-error", "time-limit", "memory-limit", "output-limit", "crashed", "missing-package"]


@dataclass(frozen=True)
class Limits:
    seconds: float = 5.0
    memory_mib: int = 512
    output_bytes: int = 200_000
    scratch_mib: int = 32
    files: int = 100
    threads: int = 32


@dataclass(frozen=True)
class Cell:
    """`name` and `first_line` locate its errors. `options` holds knitr's `eval` and `error`, as R expressions."""

    name: str
    code: str
    first_line: int = 1
    options: Mapping[str, str] = field(default_factory=dict)


class CellStart(NamedTuple):
    """Where a cell's results begin in `Run.output` and `Run.plots`."""

    output_offset: int
    plot_index: int


@dataclass(frozen=True)
class Job:
    """Each table is CSV text, and becomes both a data frame `name` and a file `name.csv`.

    Without `draw_plots`, plots are still returned with their points and lines, but with no image.
    `cells` are those of an uploaded file. They run in place of `code`, which is then their concatenation.
    """

    language: str
    code: str
    tables: Mapping[str, str] = field(default_factory=dict)
    variables: Sequence[str] = ()
    seed: int = 0
    draw_plots: bool = True
    limits: Limits = Limits()
    factors: FactorsByTable = field(default_factory=dict)  # columns to load as R factors or pandas categoricals
    cells: Sequence[Cell] = ()
    continues_after_error: bool = False  # whether the cells after a failed one still run


@dataclass(frozen=True)
class ScriptJob(Job):
    """An author's script, for a `ScriptSession`. Each of `parameters` becomes a variable.

    Its `variables`, or all with `exports_all`, are returned in `Run.script`. Its standard error is discarded.
    """

    parameters: Mapping[str, bool | int | float | str] = field(default_factory=dict)
    exports_all: bool = False


@dataclass(frozen=True)
class Run:
    """`values` holds those of the job's variables that the code set, even if it then stopped with an error.

    `detail` is the error's message (code-error), the package's name (missing-package), the signal or exit status
    (crashed), or what ran out: "memory" or "threads" (memory-limit); "output", "files" or "results" (output-limit).
    `line` is the line of the code at which an error arose. `packages` lists the installed ones, after missing-package.
    `package_dataset` is the first data set of an R package that the code refers to.
    `cell_starts` has an entry for each of the job's cells that was reached.
    """

    ending: Ending
    output: str = ""
    values: Mapping[str, Value] = field(default_factory=dict)
    plots: Sequence[Plot] = ()
    detail: str = ""
    line: int | None = None
    packages: Sequence[str] = ()
    package_dataset: str = ""
    script: ScriptReport | None = None
    cell_starts: Sequence[CellStart] = ()
