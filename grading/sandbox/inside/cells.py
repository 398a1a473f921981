"""Runs the cells of an uploaded file in order, in either language."""

import os
from collections.abc import Callable

from .runtime import CELL_MARKER, Json


def run_cells(job: Json, execute_cell: Callable[[Json], Json], count_plots: Callable[[], int]) -> Json:
    """Return the ending of the first cell that fails, or else "finished".

    `execute_cell` returns an ending, with `exits` if the code asked to stop.
    """
    first_failure = None
    for cell in job["cells"]:
        # The marker is in the output, so that the owner can name the cell even if it kills the process.
        os.write(2, f"{CELL_MARKER}{count_plots()}{CELL_MARKER}".encode())
        ending = execute_cell(cell)
        if ending.pop("exits", False):
            break
        if ending["ending"] != "finished":
            first_failure = first_failure or ending
            if not job["continues_after_error"]:
                break
    return first_failure or {"ending": "finished"}
