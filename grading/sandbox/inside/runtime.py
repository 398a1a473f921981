"""The interface of a language. Its module is `<language>.runtime`, whose `load()` returns a Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

# The JSON forms of Job and ChildResponse, and of the classes in ../values.py.
Json = dict[str, Any]

MAX_PLOTS = 8
MAX_NOTEBOOK_PLOTS = 50
# Printed before each cell, on both sides of the number of plots so far.
CELL_MARKER = "\x1e\x1f"
# A path or URL of a table's file. Group 1 is the stem; group 2 omits the number that browsers give a repeated download.
TABLE_PATH_PATTERN = r"(?:^|[/\\])(([^/\\]+?)(?: ?\(\d+\))?)\.csv(?:\?.*)?$"
# A course's largest table, and one more column.
MAX_CELLS = 600_000
# Limits on a fit; see FittedModel in ../values.py.
MAX_DESIGN_CELLS = 100_000
MAX_FIT_ROWS = 100_000
MAX_TEXT_LENGTH = 2000

WARM_UP_TABLE = "x,y,group\n" + "".join(f"{x / 2},{x * x % 5 // 3},{'abc'[x % 3]}\n" for x in range(30))


class RuntimeUnavailableError(Exception):
    """Its arguments are the cause, reason and remediation of a SandboxUnavailable."""


class Runtime(Protocol):
    version: str
    packages: Sequence[str]
    # What the language reads besides Python's and the system's libraries.
    readable: Sequence[str]
    # Typical code, "fit" and "plot", that reads the table `rehearsal` and assigns `model` and `estimate`.
    warm_up_scripts: Mapping[str, str]

    def prepare(self, job: Json) -> None:
        """Clear the workspace, set the seed and load the tables. The working directory is the run's temporary one."""

    def run(self, job: Json) -> Json:
        """Run the code, printing to stdout and stderr, and return the response."""


def is_script(job: Json) -> bool:
    """Whether `job` is a ScriptJob."""
    return "parameters" in job


def get_max_plot_count(job: Json) -> int:
    return MAX_NOTEBOOK_PLOTS if job.get("cells") else MAX_PLOTS


def warm_up(runtime: Runtime, code: str, draw_plots: bool = True) -> None:
    """Run trusted code, so that what learners' code needs is imported, compiled and paged in."""
    job = {
        "code": code,
        "tables": {"rehearsal": WARM_UP_TABLE},
        "variables": ["model", "estimate"],
        "seed": 0,
        "draw_plots": draw_plots,
    }
    runtime.prepare(job)
    response = runtime.run(job)
    if response["ending"] != "finished":
        raise RuntimeError(f"Warm-up code failed: {response['detail']}")
